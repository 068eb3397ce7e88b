//! Lines in and out of the proxy's pipes.

use std::io;

use futures_util::{Stream, stream};
use tokio::{
    io::{
        AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt,
        BufReader,
    },
    sync::mpsc,
};

use super::envelope::{Envelope, Scanner};

pub(super) const MOST_BYTES: usize = 64 << 20;
pub(super) const TOO_LARGE: &str = "the message is over 64 MiB";
/// How many lines may wait for a peer that is slow to read.
const QUEUED_LINES: usize = 256;

pub(super) enum Line {
    /// Without its end.
    Whole(Vec<u8>),
    TooLarge(Vec<Envelope>),
}

/// A line half read survives a `select!`, since the stream keeps it.
pub(super) fn lines(pipe: impl AsyncRead + Unpin) -> impl Stream<Item = io::Result<Line>> {
    stream::try_unfold(BufReader::new(pipe), async |mut pipe| {
        Ok(read_line(&mut pipe).await?.map(|line| (line, pipe)))
    })
}

async fn read_line(pipe: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Line>> {
    let mut piece = Vec::new();
    let mut is_whole = read_piece(pipe, &mut piece).await?;
    if piece.is_empty() {
        return Ok(None);
    }
    if is_whole {
        piece.truncate(piece.trim_ascii_end().len());
        return Ok(Some(Line::Whole(piece)));
    }
    // The id may come last.
    let mut scanner = Scanner::default();
    scanner.feed(&piece);
    while !is_whole {
        is_whole = read_piece(pipe, &mut piece).await?;
        scanner.feed(&piece);
    }
    Ok(Some(Line::TooLarge(scanner.finish())))
}

/// Whether the piece reaches the end of the line.
async fn read_piece(
    pipe: &mut (impl AsyncBufRead + Unpin),
    piece: &mut Vec<u8>,
) -> io::Result<bool> {
    piece.clear();
    pipe.take(MOST_BYTES as u64)
        .read_until(b'\n', piece)
        .await?;
    Ok(piece.len() < MOST_BYTES || piece.ends_with(b"\n"))
}

/// The lines on their way to one peer.
pub(super) fn queue() -> (mpsc::Sender<Vec<u8>>, mpsc::Receiver<Vec<u8>>) {
    mpsc::channel(QUEUED_LINES)
}

/// Writes the queue's lines until it ends, and then closes the pipe.
pub(super) async fn write(
    mut queue: mpsc::Receiver<Vec<u8>>,
    mut pipe: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(mut line) = queue.recv().await {
        // To JSON these are spaces, but a reader that ends a line there would see a message that we
        // did not.
        for byte in line.iter_mut().filter(|byte| matches!(byte, b'\r' | b'\n')) {
            *byte = b' ';
        }
        line.push(b'\n');
        pipe.write_all(&line).await?;
        pipe.flush().await?;
    }
    pipe.shutdown().await
}
