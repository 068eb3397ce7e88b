use std::{
    path::PathBuf,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use futures_channel::oneshot;
use gate_core::log::LogError;
use rusqlite::Connection;

use super::{fault::Fault, open};

type Job = Box<dyn FnOnce(&mut Connection) + Send>;

/// The thread that owns the connection.
#[derive(Debug)]
pub(super) struct Worker {
    path: Arc<PathBuf>,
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
    pub(super) async fn start(path: PathBuf) -> Result<Self, LogError> {
        let path = Arc::new(path);
        let (jobs, queue) = mpsc::channel::<Job>();
        let (opened, is_open) = oneshot::channel();
        let file = Arc::clone(&path);
        let serve = move || match open::connect(&file) {
            Ok(mut db) => {
                opened.send(Ok(())).ok();
                queue.into_iter().for_each(|job| job(&mut db));
            }
            Err(fault) => drop(opened.send(Err(fault))),
        };
        let thread = thread::Builder::new().name("gate-store".to_owned()).spawn(serve);
        let thread = thread.map_err(|error| Fault::Io(error).at(&path))?;
        let worker = Self { path, jobs, _thread: Joined(Some(thread)) };
        worker.answer(is_open).await?;
        Ok(worker)
    }

    pub(super) async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, LogError> {
        let (done, result) = oneshot::channel();
        // A job that cannot be queued is dropped, which `answer` reports.
        self.jobs.send(Box::new(move |db| drop(done.send(work(db))))).ok();
        self.answer(result).await
    }

    async fn answer<T>(&self, result: oneshot::Receiver<Result<T, Fault>>) -> Result<T, LogError> {
        let stopped = |_| Err(Fault::Io(std::io::Error::other("its thread has stopped")));
        result.await.unwrap_or_else(stopped).map_err(|fault| fault.at(&self.path))
    }
}
