//! Moves a log between a database and text. The text is handled on a thread of its own, a few rows
//! at a time.

mod checker;
mod line;
mod read;
mod write;

use std::{
    io::{Read, Write},
    thread,
};

use gate_core::{
    Digest,
    log::{Checkpoint, LogError, Record},
};
use tokio::sync::{mpsc, oneshot};

use crate::rows::Rows;

/// What an export or an import has moved.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transferred {
    /// How many events.
    pub events: u64,
    /// How many blobs: small artifacts, and parts of large ones.
    pub artifacts: u64,
    /// The checkpoint of the events, as [`verify`](gate_core::log::verify) gives it.
    pub head: Checkpoint,
}

/// One row of a store. Events come first, then artifacts, then receipts.
pub(crate) enum Item {
    Event(Record),
    Blob(Digest, Vec<u8>),
    Receipt(String, Vec<u64>),
    /// With the store's own checkpoint, if it keeps one.
    End(Option<Checkpoint>),
}

/// Takes a store's rows.
pub(crate) struct Sink(mpsc::Sender<Item>);

/// Gives rows that have been checked. It ends only once the whole text has been.
pub(crate) struct Source(mpsc::Receiver<Result<Option<Rows>, LogError>>);

pub(crate) async fn export<F: Future<Output = Result<(), LogError>>>(
    out: impl Write + Send + 'static,
    dump: impl FnOnce(Sink) -> F,
) -> Result<Transferred, LogError> {
    let (sink, items) = mpsc::channel(32);
    let written = in_background(move || write::all(items, out))?;
    let dumped = dump(Sink(sink)).await;
    let written = written.await.map_err(|_| stopped())?;

    // If the writer has failed, it is why the dump did.
    let moved = written?;
    dumped?;
    moved.ok_or_else(stopped)
}

pub(crate) async fn import<F: Future<Output = Result<(), LogError>>>(
    text: impl Read + Send + 'static,
    load: impl FnOnce(Source) -> F,
) -> Result<Transferred, LogError> {
    let (pages, source) = mpsc::channel(1);
    let read = in_background(move || {
        let read = read::all(text, |rows| {
            pages.blocking_send(Ok(Some(rows))).map_err(|_| stopped())
        });
        // The loader commits only on this last message, once the whole text is known to be sound.
        let end = match &read {
            Ok(_) => Ok(None),
            Err(error) => Err(error.clone()),
        };
        pages.blocking_send(end).ok();
        read
    })?;
    load(Source(source)).await?;
    read.await.map_err(|_| stopped())?
}

fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<oneshot::Receiver<T>, LogError> {
    let (done, result) = oneshot::channel();
    thread::Builder::new()
        .name("gate-transfer".to_owned())
        .spawn(move || {
            done.send(work()).ok();
        })
        .map_err(|error| LogError::Store(format!("cannot start a thread: {error}")))?;
    Ok(result)
}

#[cfg(feature = "sqlite")]
impl Sink {
    pub(crate) fn blocking_send(&self, item: Item) -> Result<(), LogError> {
        self.0.blocking_send(item).map_err(|_| stopped())
    }
}

#[cfg(feature = "sqlite")]
impl Source {
    pub(crate) fn blocking_next(&mut self) -> Result<Option<Rows>, LogError> {
        self.0.blocking_recv().ok_or_else(stopped)?
    }
}

#[cfg(feature = "postgres")]
impl Sink {
    pub(crate) async fn send(&self, item: Item) -> Result<(), LogError> {
        self.0.send(item).await.map_err(|_| stopped())
    }
}

#[cfg(feature = "postgres")]
impl Source {
    pub(crate) async fn next(&mut self) -> Result<Option<Rows>, LogError> {
        self.0.recv().await.ok_or_else(stopped)?
    }
}

pub(crate) fn not_empty() -> LogError {
    LogError::Refused("the store already holds events; import into a new one".to_owned())
}

fn stopped() -> LogError {
    LogError::Store("the transfer stopped before its end".to_owned())
}
