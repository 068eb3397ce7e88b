//! Lines in and out of the proxy's pipes.

use std::io;

use futures_util::{Stream, stream};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    sync::Mutex,
};

use crate::HookError;

const MOST_BYTES: u64 = 64 << 20;

/// The lines, without their ends. A line half read survives a `select!`, since the stream keeps it.
pub(super) fn lines(
    side: &'static str,
    pipe: impl AsyncRead + Unpin,
) -> impl Stream<Item = Result<Vec<u8>, HookError>> {
    stream::try_unfold(BufReader::new(pipe), move |mut pipe| async move {
        let mut line = Vec::new();
        let read = (&mut pipe).take(MOST_BYTES).read_until(b'\n', &mut line).await;
        match read.map_err(|cause| HookError::Pipe { side, cause })? as u64 {
            0 => Ok(None),
            MOST_BYTES => Err(HookError::Pipe { side, cause: io::Error::other("a message is over 64 MiB") }),
            _ => {
                line.truncate(line.trim_ascii_end().len());
                Ok(Some((line, pipe)))
            }
        }
    })
}

/// A pipe that several futures write whole lines to.
pub(super) struct Outlet<W> {
    side: &'static str,
    pipe: Mutex<W>,
}

impl<W: AsyncWrite + Unpin> Outlet<W> {
    pub(super) fn new(side: &'static str, pipe: W) -> Self {
        Self { side, pipe: Mutex::new(pipe) }
    }

    pub(super) async fn pass(&self, mut line: Vec<u8>) -> Result<(), HookError> {
        // To JSON it is a space, but some readers end a line there, and would see a message that we did not.
        line.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b' ');
        line.push(b'\n');
        let mut pipe = self.pipe.lock().await;
        let written = async { pipe.write_all(&line).await.and(pipe.flush().await) };
        written.await.map_err(|cause| HookError::Pipe { side: self.side, cause })
    }

    pub(super) async fn send(&self, message: &Value) -> Result<(), HookError> {
        self.pass(message.to_string().into_bytes()).await
    }
}
