//! Append-only streams of hash-chained JSON events.
//!
//! State is a fold over events. A decision reads some streams and appends to others, so
//! [`Log::append`] takes the expected head of **every stream that was read**: an approval must not
//! land after the revocation that it missed.

mod batch;
mod chains;
mod checkpoint;
pub mod conformance;
mod erasure;
mod memory;
mod record;
mod verify;

use async_trait::async_trait;

pub use batch::{Appended, Batch, Tip};
pub use chains::Chains;
pub use checkpoint::Checkpoint;
pub use erasure::{ERASURES, Erased, Erasure};
pub use memory::MemoryLog;
pub use record::{Record, StoredEvent};
pub use verify::{Verification, scan_checkpoint, verify, verify_stream};

use crate::Digest;

/// The most bytes of JSON in one event.
pub const MAX_EVENT_BYTES: usize = 16 << 20;
/// The most bytes in one blob: a small artifact, or a part of a large one.
pub const MAX_BLOB_BYTES: usize = 1 << 20;
/// The most bytes in a stream's name, a lookup key or an idempotency key.
pub const MAX_NAME_BYTES: usize = 1024;

/// Where events are kept. To put them in your own database, implement this and pass
/// [`conformance::run`].
#[async_trait]
pub trait Log: Send + Sync {
    /// Commits a batch wholly and durably, or not at all. [`Batch::seal`] checks it and builds the
    /// records.
    ///
    /// A batch whose key was seen before commits nothing, and gets the first answer again.
    async fn append(&self, batch: Batch) -> Result<Appended, LogError>;

    /// The records of one stream that match, oldest first.
    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError>;

    /// The `seq` of a stream's last event, or 0.
    async fn head(&self, stream: &str) -> Result<u64, LogError>;

    /// The names of the streams, in byte order.
    async fn streams(&self) -> Result<Vec<String>, LogError>;

    /// Up to `limit` records of all streams in commit order, each with its position, from after a
    /// position.
    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError>;

    /// A stored artifact.
    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError>;

    /// What is wrong with whatever the store keeps beside the chains: its indexes, its artifacts,
    /// its pages.
    async fn audit(&self) -> Result<Vec<String>, LogError>;

    /// [`read`](Self::read), parsed.
    async fn events(&self, query: &Query) -> Result<Vec<StoredEvent>, LogError> {
        let records = self.read(query).await?;
        records.iter().map(Record::parse).collect()
    }

    /// The [`head`](Self::head) of the query's stream, and the records up to it that match. A store
    /// across a network should answer both in one round trip.
    async fn read_with_head(&self, query: &Query) -> Result<(u64, Vec<Record>), LogError> {
        let head = self.head(&query.stream).await?;
        if head <= query.after || query.limit == 0 {
            return Ok((head, Vec::new()));
        }
        let bounded = query.clone().up_to(query.up_to.min(head));
        let records = self.read(&bounded).await?;
        Ok((head, records))
    }

    /// The checkpoint of every event so far. By default it reads them all.
    ///
    /// A store that keeps it, and moves it with each commit, answers at once. [`verify`] then also
    /// finds deleted events.
    async fn checkpoint(&self) -> Result<Checkpoint, LogError> {
        scan_checkpoint(self).await
    }

    /// In one transaction, replaces the `json` of the erasure's records, deletes its blobs, and
    /// appends the batch that records it. [`Erasure::allows`] says whether it still may. By default
    /// it refuses.
    async fn erase(&self, _erasure: Erasure, _batch: Batch) -> Result<(), LogError> {
        Err(cannot_erase())
    }

    /// Removes what was erased from the store's own files: its free space and its journal. By
    /// default it refuses.
    async fn purge(&self) -> Result<(), LogError> {
        Err(cannot_erase())
    }
}

fn refused(cause: impl ToString) -> LogError {
    LogError::Refused(cause.to_string())
}

fn cannot_erase() -> LogError {
    refused("this store cannot erase")
}

/// Which events of a stream to read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The stream.
    pub stream: String,
    /// Only events with a greater `seq`.
    pub after: u64,
    /// Only events with this `seq` or a smaller one.
    pub up_to: u64,
    /// If not empty, only events whose type or one of whose lookup keys is among these.
    pub keys: Vec<String>,
    /// At most this many, the oldest.
    pub limit: usize,
}

impl Query {
    /// A whole stream.
    pub fn stream(stream: impl Into<String>) -> Self {
        Self {
            stream: stream.into(),
            after: 0,
            up_to: u64::MAX,
            keys: Vec::new(),
            limit: usize::MAX,
        }
    }

    /// Starts after this `seq`.
    pub fn after(self, after: u64) -> Self {
        Self { after, ..self }
    }

    /// Stops at this `seq`, included.
    pub fn up_to(self, up_to: u64) -> Self {
        Self { up_to, ..self }
    }

    /// Adds an event type or a lookup key to look for.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.keys.push(key.into());
        self
    }

    /// Stops after this many events.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }
}

/// Why the log did not do what was asked.
///
/// A failed append has committed nothing, unless a store across a network says that it could not
/// find out. Appending again under the same key is always safe.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// A stream moved after it was read. Read it and decide again.
    #[error("the stream `{stream}` changed while the decision was being made")]
    Conflict {
        /// The stream.
        stream: String,
    },
    /// The batch is malformed or past a limit.
    #[error("{0}")]
    Refused(String),
    /// What is stored is not what was written.
    #[error("the log is damaged: {0}")]
    Damaged(String),
    /// The store failed, or cannot be used.
    #[error("{0}")]
    Store(String),
}
