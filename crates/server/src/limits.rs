use std::{sync::Arc, time::Duration};

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::answer::Problem;

/// The most bytes in a JSON body, and the most bytes of an upload that are kept in memory.
pub(crate) const MOST_JSON_BYTES: usize = 8 << 20;
pub(crate) const MOST_FILES: usize = 10_000;
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// How long a caller may stay silent: before its headers end, or within its body.
pub(crate) const SILENCE: Duration = Duration::from_secs(30);

/// How much the server takes on. Past a limit it refuses at once, and queues nothing.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Limits {
    /// Requests at work, for each kind of token, so that busy agents cannot lock the operator out.
    pub requests: u16,
    /// Requests that wait for a person or follow a stream, for each kind of token.
    pub waits: u16,
    /// The bytes of one multipart upload.
    pub upload_bytes: u64,
    /// How long requests at work may go on once the server is told to stop.
    pub grace: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { requests: 128, waits: 256, upload_bytes: 2 << 30, grace: Duration::from_secs(20) }
    }
}

/// The room left for one kind of token.
pub(crate) struct Room {
    working: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
}

impl Room {
    pub(crate) fn new(limits: &Limits) -> Self {
        let places = |count: u16| Arc::new(Semaphore::new(count.into()));
        Self { working: places(limits.requests), waiting: places(limits.waits) }
    }

    pub(crate) fn work(&self) -> Result<OwnedSemaphorePermit, Problem> {
        take(&self.working, "too many requests are at work; try again")
    }

    pub(crate) fn wait(&self) -> Result<OwnedSemaphorePermit, Problem> {
        take(&self.waiting, "too many requests are waiting; try again")
    }
}

fn take(places: &Arc<Semaphore>, refusal: &str) -> Result<OwnedSemaphorePermit, Problem> {
    Arc::clone(places).try_acquire_owned().map_err(|_| Problem::new(StatusCode::TOO_MANY_REQUESTS, refusal))
}

pub(crate) fn read_wait(text: &str) -> Result<Duration, Problem> {
    match gate_values::read_duration(text) {
        Ok(wait) if wait <= LONGEST_WAIT => Ok(wait),
        Ok(_) => Err(Problem::invalid("`wait` is at most 1h; ask again to wait longer")),
        Err(error) => Err(Problem::invalid(format!("`wait`: {error}"))),
    }
}
