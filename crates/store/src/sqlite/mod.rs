mod audit;
mod fault;
mod open;
mod queries;
mod worker;

use std::path::{Path, PathBuf};

use gate_core::{
    Digest, async_trait,
    log::{Appended, Batch, Log, LogError, Query, Record},
};

use worker::Worker;

/// A log in one SQLite file. Any number of processes may have it open.
///
/// Dropping it waits for the file to be closed.
#[derive(Debug)]
pub struct SqliteLog(Worker);

impl SqliteLog {
    /// Opens a store, and creates it, private to the user, if there is none.
    ///
    /// An older format is migrated. A newer one, or another program's file, is refused and left as it is.
    pub async fn open(path: impl Into<PathBuf>) -> Result<Self, LogError> {
        Worker::start(path.into()).await.map(Self)
    }

    /// Opens a store only if there is one, so that reading never leaves a file behind.
    pub async fn open_existing(path: impl AsRef<Path>) -> Result<Option<Self>, LogError> {
        let path = path.as_ref();
        match path.metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Ok(metadata) if metadata.is_file() && metadata.len() == 0 => Ok(None),
            _ => Self::open(path).await.map(Some),
        }
    }
}

#[async_trait]
impl Log for SqliteLog {
    async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        self.0.call(move |db| queries::append(db, &batch)).await
    }

    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        let query = query.clone();
        self.0.call(move |db| queries::read(db, &query)).await
    }

    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        let stream = stream.to_owned();
        self.0.call(move |db| Ok(queries::tip(db, &stream)?.map_or(0, |(seq, _)| seq))).await
    }

    async fn streams(&self) -> Result<Vec<String>, LogError> {
        self.0.call(|db| queries::streams(db)).await
    }

    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        self.0.call(move |db| queries::scan(db, after, limit)).await
    }

    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError> {
        self.0.call(move |db| queries::blob(db, digest)).await
    }

    async fn audit(&self) -> Result<Vec<String>, LogError> {
        self.0.call(audit::problems).await
    }
}
