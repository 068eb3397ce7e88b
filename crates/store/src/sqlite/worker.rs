use std::{
    iter,
    path::Path,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use gate_core::log::{Appended, Batch, LogError};
use rusqlite::Connection;
use tokio::sync::oneshot;

use super::{fault::Fault, write};
use crate::group::{MOST_AT_ONCE, Pending};

type Work = Box<dyn FnOnce(Result<&Connection, LogError>) + Send>;
type Open = fn(&Path) -> Result<Connection, Fault>;

enum Job {
    Append(Pending),
    /// Runs in a snapshot, which it may share.
    Read(Work),
    /// Runs outside any transaction.
    Alone(Work),
}

/// A thread that owns a connection.
#[derive(Debug)]
pub(super) struct Worker {
    pub(super) path: Arc<Path>,
    // Fields drop in order: closing the queue ends the thread, which is then joined.
    jobs: mpsc::Sender<Job>,
    _thread: Joined,
}

#[derive(Debug)]
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

impl Worker {
    /// The first job opens the connection.
    pub(super) fn start(path: Arc<Path>, open: Open) -> Result<Self, LogError> {
        let ((jobs, queue), file) = (mpsc::channel(), Arc::clone(&path));
        let thread = thread::Builder::new()
            .name("gate-store".to_owned())
            .spawn(move || serve(&queue, &file, open));
        let thread = thread.map_err(|error| Fault::Io(error).at(&path))?;
        Ok(Self {
            path,
            jobs,
            _thread: Joined(Some(thread)),
        })
    }

    pub(super) async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        let (reply, result) = oneshot::channel();
        self.ask(Job::Append(Pending { batch, reply }), result)
            .await
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, LogError> {
        self.call(Job::Read, work).await
    }

    pub(super) async fn alone<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, LogError> {
        self.call(Job::Alone, work).await
    }

    async fn call<T: Send + 'static>(
        &self,
        job: fn(Work) -> Job,
        work: impl FnOnce(&Connection) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, LogError> {
        let ((reply, result), path) = (oneshot::channel(), Arc::clone(&self.path));
        let work: Work = Box::new(move |db| {
            reply
                .send(db.and_then(|db| work(db).map_err(|fault| fault.at(&path))))
                .ok();
        });
        self.ask(job(work), result).await
    }

    async fn ask<T>(
        &self,
        job: Job,
        result: oneshot::Receiver<Result<T, LogError>>,
    ) -> Result<T, LogError> {
        // A job that cannot be queued is dropped, and its reply with it.
        self.jobs.send(job).ok();
        result.await.unwrap_or_else(|_| {
            Err(Fault::Io(std::io::Error::other("its thread has stopped")).at(&self.path))
        })
    }
}

fn serve(queue: &mpsc::Receiver<Job>, path: &Path, open: Open) {
    let mut kept = None;
    for first in queue {
        let db = kept
            .take()
            .map_or_else(|| open(path), Ok)
            .map_err(|fault| fault.at(path));
        let lent = || db.as_ref().map_err(Clone::clone);
        let (mut appends, mut reads) = (Vec::new(), Vec::new());
        for job in iter::once(first).chain(queue.try_iter()).take(MOST_AT_ONCE) {
            match job {
                Job::Append(pending) => appends.push(pending),
                Job::Read(work) => reads.push(work),
                Job::Alone(work) => work(lent()),
            }
        }
        if !reads.is_empty() {
            // It is taken after these reads were asked for, so it holds every commit that had returned by then.
            let snapshot = lent().and_then(|db| {
                db.unchecked_transaction()
                    .map_err(|error| Fault::from(error).at(path))
            });
            reads
                .into_iter()
                .for_each(|work| work(snapshot.as_deref().map_err(Clone::clone)));
        }
        match lent() {
            Ok(db) => write::commit(db, appends, path),
            Err(error) => appends
                .into_iter()
                .for_each(|pending| drop(pending.reply.send(Err(error.clone())))),
        }
        kept = db.ok();
    }
}
