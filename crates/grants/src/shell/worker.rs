//! Reads a line on a thread of its own. A host takes a dead or silent hook for consent, so the
//! parser may neither overflow the stack nor keep the caller waiting, whatever `cost` lets by.

use std::{
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use super::{Script, unread, walk};

const STACK_BYTES: usize = 128 << 20;
const TIMEOUT: Duration = Duration::from_secs(5);
/// A thread cannot be stopped, so this bounds the cores that a server can lose.
const MOST_ABANDONED: usize = 2;

static ABANDONED: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

fn abandoned() -> MutexGuard<'static, Vec<JoinHandle<()>>> {
    ABANDONED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn script(line: &str) -> Script {
    abandoned().retain(|worker| !worker.is_finished());
    if abandoned().len() >= MOST_ABANDONED {
        return unread("the parser is still busy with earlier commands");
    }

    let line = line.to_owned();
    let (sender, receiver) = mpsc::channel();
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            // It fails only if the caller has stopped waiting.
            sender.send(walk::script(&line)).ok();
        });

    match receiver.recv_timeout(TIMEOUT) {
        Ok(script) => script,
        Err(RecvTimeoutError::Disconnected) => unread("the command could not be parsed"),
        Err(RecvTimeoutError::Timeout) => {
            if let Ok(worker) = worker {
                abandoned().push(worker);
            }
            unread("the command took too long to be read")
        }
    }
}
