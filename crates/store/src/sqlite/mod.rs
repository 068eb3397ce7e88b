mod audit;
mod erase;
mod error;
mod open;
mod queries;
mod read_only;
mod transfer;
mod worker;
mod write;

use std::{
    io::{Read, Write},
    path::{self, Path, PathBuf},
    sync::{Arc, OnceLock},
};

use gate_core::{
    Digest, async_trait,
    log::{Appended, Batch, Checkpoint, Erasure, Log, LogError, Query, Record, scan_checkpoint},
};

use crate::Transferred;
use error::StoreError;
use worker::Worker;

/// A log in one SQLite file. Any number of processes may have it open.
///
/// Dropping it waits for the file to be closed.
#[derive(Debug)]
pub struct SqliteLog {
    reader: OnceLock<Option<Worker>>,
    writer: Worker,
    /// Each append under way holds a clone.
    appending: Arc<()>,
}

impl SqliteLog {
    /// Opens a store, and creates it, private to the user, if there is none.
    ///
    /// An older format is migrated. A newer one, or another program's file, is refused and left as
    /// it is. A store that cannot be written is opened to be read, in whichever format it has.
    pub async fn open(path: impl Into<PathBuf>) -> Result<Self, LogError> {
        let path = path.into();
        // An absolute path is never taken for `:memory:` or a URI.
        let path = path::absolute(&path).map_err(|error| StoreError::Io(error).at(&path))?;
        let writer = Worker::start(path.into(), open::connect)?;
        // An empty job opens the file, and brings back any error.
        writer.run(|_| Ok(())).await?;
        Ok(Self {
            reader: OnceLock::new(),
            writer,
            appending: Arc::default(),
        })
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

    /// Writes the whole log as text, as it was at one moment. Appends may go on meanwhile.
    pub async fn export(&self, out: impl Write + Send + 'static) -> Result<Transferred, LogError> {
        let worker = self.another_worker()?;
        let dump = |sink| worker.read(move |db| transfer::dump(db, &sink));
        crate::transfer::export(out, dump).await
    }

    /// Fills an empty store from an export, wholly or not at all.
    pub async fn import(&self, text: impl Read + Send + 'static) -> Result<Transferred, LogError> {
        let load = |source| self.writer.run(|db| transfer::load(db, source));
        crate::transfer::import(text, load).await
    }

    /// The first read that would wait behind a sync starts a second connection. A process that does
    /// one thing at a time never pays for it.
    fn reader(&self) -> &Worker {
        if Arc::strong_count(&self.appending) > 1 {
            self.reader.get_or_init(|| self.another_worker().ok());
        }
        match self.reader.get() {
            Some(Some(reader)) => reader,
            _ => &self.writer,
        }
    }

    fn another_worker(&self) -> Result<Worker, LogError> {
        Worker::start(Arc::clone(&self.writer.path), open::connect_to_read)
    }
}

#[async_trait]
impl Log for SqliteLog {
    async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        let _under_way = Arc::clone(&self.appending);
        self.writer.append(batch).await
    }

    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        let query = query.clone();
        self.reader()
            .read(move |db| queries::read(db, &query))
            .await
    }

    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        let stream = stream.to_owned();
        self.reader()
            .read(move |db| queries::head(db, &stream))
            .await
    }

    async fn streams(&self) -> Result<Vec<String>, LogError> {
        self.reader().read(queries::streams).await
    }

    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        self.reader()
            .read(move |db| queries::scan(db, after, limit))
            .await
    }

    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError> {
        self.reader()
            .read(move |db| queries::blob(db, digest))
            .await
    }

    async fn audit(&self) -> Result<Vec<String>, LogError> {
        self.reader().read(audit::problems).await
    }

    async fn read_with_head(&self, query: &Query) -> Result<(u64, Vec<Record>), LogError> {
        let query = query.clone();
        self.reader()
            .read(move |db| {
                let head = queries::head(db, &query.stream)?;
                if head <= query.after {
                    return Ok((head, Vec::new()));
                }
                let records = queries::read(db, &query)?;
                Ok((head, records))
            })
            .await
    }

    async fn checkpoint(&self) -> Result<Checkpoint, LogError> {
        match self.reader().read(queries::checkpoint_if_kept).await? {
            Some(kept) => Ok(kept),
            None => scan_checkpoint(self).await,
        }
    }

    async fn erase(&self, erasure: Erasure, batch: Batch) -> Result<(), LogError> {
        let path = Arc::clone(&self.writer.path);
        self.writer
            .run(move |db| erase::erase(db, &erasure, &batch, &path))
            .await
    }

    async fn purge(&self) -> Result<(), LogError> {
        self.writer.run(erase::purge).await
    }
}
