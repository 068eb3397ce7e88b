use std::{
    iter,
    path::Path,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use gate_core::log::{Appended, Batch, LogError};
use rusqlite::Connection;
use tokio::sync::oneshot;

use super::{error::StoreError, write};
use crate::group::{MOST_AT_ONCE, Pending};

type Work = Box<dyn FnOnce(Result<&Connection, LogError>) + Send>;
type Open = fn(&Path) -> Result<Connection, StoreError>;

enum Job {
    Append(Pending),
    /// Runs in a snapshot, which it may share.
    Read(Work),
    /// Runs outside any transaction.
    Run(Work),
}

/// A thread that owns a connection.
#[derive(Debug)]
pub(super) struct Worker {
    pub(super) path: Arc<Path>,
    // Fields drop in order: closing the queue ends the thread, which is then joined.
    jobs: mpsc::Sender<Job>,
    _thread: JoinOnDrop,
}

#[derive(Debug)]
struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            thread.join().ok();
        }
    }
}

impl Worker {
    /// The first job opens the connection.
    pub(super) fn start(path: Arc<Path>, open: Open) -> Result<Self, LogError> {
        let (jobs, queue) = mpsc::channel();
        let file = Arc::clone(&path);
        let thread = thread::Builder::new()
            .name("gate-store".to_owned())
            .spawn(move || serve(&queue, &file, open))
            .map_err(|error| StoreError::Io(error).at(&path))?;
        Ok(Self {
            path,
            jobs,
            _thread: JoinOnDrop(Some(thread)),
        })
    }

    pub(super) async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        let (reply, result) = oneshot::channel();
        self.submit(Job::Append(Pending { batch, reply }), result)
            .await
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, LogError> {
        self.call(Job::Read, work).await
    }

    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, LogError> {
        self.call(Job::Run, work).await
    }

    async fn call<T: Send + 'static>(
        &self,
        job: fn(Work) -> Job,
        work: impl FnOnce(&Connection) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, LogError> {
        let (reply, result) = oneshot::channel();
        let path = Arc::clone(&self.path);
        let work: Work = Box::new(move |db| {
            let outcome = db.and_then(|db| work(db).map_err(|error| error.at(&path)));
            reply.send(outcome).ok();
        });
        self.submit(job(work), result).await
    }

    async fn submit<T>(
        &self,
        job: Job,
        result: oneshot::Receiver<Result<T, LogError>>,
    ) -> Result<T, LogError> {
        // A job that cannot be queued is dropped, and its reply with it.
        self.jobs.send(job).ok();
        result.await.unwrap_or_else(|_| {
            Err(StoreError::Io(std::io::Error::other("its thread has stopped")).at(&self.path))
        })
    }
}

/// Takes the jobs that are waiting, as many at a time as may be. If the store cannot be opened,
/// they fail, and the next ones try again.
fn serve(queue: &mpsc::Receiver<Job>, path: &Path, open: Open) {
    let mut connection = None;
    for first in queue {
        let db = match connection.take() {
            Some(db) => Ok(db),
            None => open(path).map_err(|error| error.at(path)),
        };
        let jobs = iter::once(first).chain(queue.try_iter()).take(MOST_AT_ONCE);
        match db {
            Ok(db) => {
                run_together(&db, jobs, path);
                connection = Some(db);
            }
            Err(error) => fail(jobs, &error),
        }
    }
}

/// The reads share one snapshot, and the appends one sync.
fn run_together(db: &Connection, jobs: impl Iterator<Item = Job>, path: &Path) {
    let mut appends = Vec::new();
    let mut reads = Vec::new();
    for job in jobs {
        match job {
            Job::Append(pending) => appends.push(pending),
            Job::Read(work) => reads.push(work),
            Job::Run(work) => work(Ok(db)),
        }
    }

    if !reads.is_empty() {
        // It is taken after these reads were asked for, so it holds every commit that had returned
        // by then.
        let snapshot = db
            .unchecked_transaction()
            .map_err(|error| StoreError::from(error).at(path));
        for work in reads {
            work(snapshot.as_deref().map_err(Clone::clone));
        }
    }
    write::commit(db, appends, path);
}

fn fail(jobs: impl Iterator<Item = Job>, error: &LogError) {
    for job in jobs {
        match job {
            Job::Append(pending) => {
                pending.reply.send(Err(error.clone())).ok();
            }
            Job::Read(work) | Job::Run(work) => work(Err(error.clone())),
        }
    }
}
