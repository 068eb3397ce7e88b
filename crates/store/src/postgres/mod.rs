mod audit;
mod columns;
mod connect;
mod erase;
mod error;
mod insert;
mod parameters;
mod password_file;
mod pool;
mod read;
mod schema;
mod session;
mod state;
mod tls;
mod transfer;
mod url;
mod write;

use std::{
    fmt,
    io::{Read, Write},
};

use futures_util::TryFutureExt;
use gate_core::{
    Digest, async_trait,
    log::{Appended, Batch, Checkpoint, Erasure, Log, LogError, Query, Record, scan_checkpoint},
};
use tokio::sync::{mpsc, oneshot};

pub use url::PostgresUrl;

use crate::{
    Transferred,
    group::{Pending, Reply},
    rows::signed,
};
use connect::Connector;
use error::StoreError;
use pool::Pool;
use read::Request;
use schema::Tables;

const MOST_READERS: usize = 7;

const CHECKPOINT: &str = "SELECT events, digest FROM gate_log";
const BLOB: &str = "SELECT bytes FROM gate_blobs WHERE digest = $1";
const SCAN: &str = "SELECT stream, seq, json, hash, position FROM gate_events \
                    WHERE position > $1 ORDER BY position LIMIT $2";
/// Jumps from one name to the next in the index, where DISTINCT would walk every event.
const STREAMS: &str = "
    WITH RECURSIVE names (stream) AS (
        (SELECT stream FROM gate_events ORDER BY stream LIMIT 1)
        UNION ALL SELECT next.stream FROM names, LATERAL (
            SELECT stream FROM gate_events WHERE stream > names.stream ORDER BY stream LIMIT 1
        ) AS next
    )
    SELECT stream FROM names ORDER BY stream";

/// A log in a PostgreSQL database. Any number of processes, on any number of machines, may have it
/// open.
///
/// It runs on the Tokio runtime that opened it, and keeps up to eight connections.
///
/// If the connection is lost during a commit, it finds out whether the commit was kept, and sends
/// it again if not. If the database cannot be asked for 30 seconds, the append fails with a message
/// that says that it may have been kept. Any other failed append has committed nothing.
pub struct PostgresLog {
    readers: Box<Pool>,
    tables: Tables,
    reads: mpsc::UnboundedSender<Request>,
    appends: mpsc::UnboundedSender<Pending>,
}

impl PostgresLog {
    /// Opens a store, and creates its tables if there are none. The database must exist.
    ///
    /// An older format is migrated. A newer one, or another program's tables, are refused and left
    /// as they are.
    pub async fn open(url: &PostgresUrl) -> Result<Self, LogError> {
        Self::connect(url, true)
            .await
            .map_err(|error| error.at(url))
    }

    /// Opens a store only if there is one, so that reading never leaves tables behind.
    ///
    /// An older format that the role may not migrate is opened to be read.
    pub async fn open_existing(url: &PostgresUrl) -> Result<Option<Self>, LogError> {
        let log = Self::connect(url, false)
            .await
            .map_err(|error| error.at(url))?;
        Ok((log.tables != Tables::Absent).then_some(log))
    }

    /// Writes the whole log as text, as it was at one moment. Appends may go on meanwhile.
    pub async fn export(&self, out: impl Write + Send + 'static) -> Result<Transferred, LogError> {
        let dump = |sink| {
            transfer::dump(&self.readers, self.tables, sink).map_err(|error| self.log_error(error))
        };
        crate::transfer::export(out, dump).await
    }

    /// Fills an empty store from an export, wholly or not at all.
    pub async fn import(&self, text: impl Read + Send + 'static) -> Result<Transferred, LogError> {
        self.require_current()?;
        let load =
            |source| transfer::load(&self.readers, source).map_err(|error| self.log_error(error));
        crate::transfer::import(text, load).await
    }

    async fn connect(url: &PostgresUrl, to_write: bool) -> Result<Self, StoreError> {
        let runtime = tokio::runtime::Handle::try_current()
            .map_err(|_| StoreError::Unusable("it needs a Tokio runtime".to_owned()))?;
        let connector = Connector::new(&url.parameters()?)?;
        let readers = Pool::new(url, &connector, MOST_READERS)?;
        // The writer has a connection of its own, so that no number of reads can hold it up.
        let writer = Pool::new(url, &connector, 1)?;

        let lease = readers.lease().await?;
        let tables = schema::prepare(lease.session()?, to_write).await?;
        lease.release();

        let (reads, read_queue) = mpsc::unbounded_channel();
        let (appends, append_queue) = mpsc::unbounded_channel();
        runtime.spawn(read::serve(readers.clone(), read_queue));
        runtime.spawn(write::serve(writer, append_queue));
        Ok(Self {
            readers: Box::new(readers),
            tables,
            reads,
            appends,
        })
    }

    async fn submit<J, T>(
        &self,
        queue: &mpsc::UnboundedSender<J>,
        job: impl FnOnce(Reply<T>) -> J,
    ) -> Result<T, LogError> {
        let (reply, result) = oneshot::channel();
        // A job that cannot be queued is dropped, and its reply with it.
        queue.send(job(reply)).ok();
        self.receive(result).await
    }

    async fn receive<T>(
        &self,
        result: oneshot::Receiver<Result<T, LogError>>,
    ) -> Result<T, LogError> {
        result.await.unwrap_or_else(|_| {
            Err(self.log_error(StoreError::Unusable("its runtime has stopped".to_owned())))
        })
    }

    fn require_current(&self) -> Result<(), LogError> {
        if self.tables == Tables::Current {
            Ok(())
        } else {
            Err(self.log_error(StoreError::Outdated))
        }
    }

    fn log_error(&self, error: StoreError) -> LogError {
        error.at(&self.readers.url)
    }
}

#[async_trait]
impl Log for PostgresLog {
    async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        self.require_current()?;
        self.submit(&self.appends, |reply| Pending { batch, reply })
            .await
    }

    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        self.submit(&self.reads, |reply| Request::Read(query.clone(), reply))
            .await
    }

    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        self.submit(&self.reads, |reply| Request::Head(stream.to_owned(), reply))
            .await
    }

    async fn streams(&self) -> Result<Vec<String>, LogError> {
        let rows = self.readers.query(STREAMS, &[]).await?;
        rows.iter().map(|row| columns::text(row, 0)).collect()
    }

    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        let page = self
            .readers
            .query(SCAN, &[&signed(after), &signed(limit)])
            .await?;
        page.iter()
            .map(|row| Ok((columns::number(row, 4)?, columns::record(row)?)))
            .collect()
    }

    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError> {
        let rows = self.readers.query(BLOB, &[&digest.as_ref()]).await?;
        match rows.first() {
            Some(row) => columns::get(row, 0).map(Some),
            None => Ok(None),
        }
    }

    async fn audit(&self) -> Result<Vec<String>, LogError> {
        audit::problems(&self.readers)
            .await
            .map_err(|error| self.log_error(error))
    }

    async fn read_with_head(&self, query: &Query) -> Result<(u64, Vec<Record>), LogError> {
        let (head_reply, head) = oneshot::channel();
        let request = |reply| Request::Both(query.clone(), head_reply, reply);
        let records = self.submit(&self.reads, request).await?;
        let head = self.receive(head).await?;
        Ok((head, records))
    }

    async fn checkpoint(&self) -> Result<Checkpoint, LogError> {
        if self.tables == Tables::Outdated {
            return scan_checkpoint(self).await;
        }
        columns::checkpoint(&self.readers.query(CHECKPOINT, &[]).await?)
    }

    async fn erase(&self, erasure: Erasure, batch: Batch) -> Result<(), LogError> {
        self.require_current()?;
        erase::erase(&self.readers, &erasure, &batch)
            .await
            .map_err(|error| self.log_error(error))
    }

    async fn purge(&self) -> Result<(), LogError> {
        erase::purge(&self.readers)
            .await
            .map_err(|error| self.log_error(error))
    }
}

impl fmt::Debug for PostgresLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PostgresLog")
            .field(&self.readers.url)
            .finish()
    }
}
