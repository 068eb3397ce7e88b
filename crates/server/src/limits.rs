use std::time::Duration;

use crate::answer::Problem;

/// The most bytes in a JSON body, and the most bytes of an upload that are kept in memory.
pub(crate) const MOST_JSON_BYTES: usize = 8 << 20;
/// The most bytes in a request's line and headers.
pub(crate) const MOST_HEAD_BYTES: usize = 64 << 10;
/// A body of up to this many bytes is read before its request takes a place.
pub(crate) const SMALL_BODY_BYTES: u64 = 64 << 10;
pub(crate) const MOST_FILES: usize = 10_000;
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// How long a caller may take over its headers, stay silent within its body, or leave an answer
/// unread.
pub(crate) const SILENCE: Duration = Duration::from_secs(30);
/// The least average pace of a body that takes longer than [`SILENCE`].
pub(crate) const LEAST_BYTES_A_SECOND: u64 = 4 << 10;

/// The files that the process needs besides those of its connections: the store, its own, and a
/// gate's.
const RESERVED_FILES: u64 = 64;
/// The socket, and the temporary file of an upload.
const FILES_A_CONNECTION: u64 = 2;
const FEWEST_CONNECTIONS: u16 = 8;

/// How much the server takes on. Past a limit it refuses at once, and queues nothing.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Limits {
    /// Open connections. A further one closes the oldest of whoever holds the most, idle ones
    /// counting as one holder.
    pub connections: u16,
    /// Requests at work for each caller, and as many again with a large body.
    pub requests: u16,
    /// Requests that wait for a person or follow a stream, for each caller.
    pub waits: u16,
    /// The bytes of one multipart upload.
    pub upload_bytes: u64,
    /// How long requests at work may go on once the server is told to stop.
    pub grace: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 2048,
            requests: 128,
            waits: 256,
            upload_bytes: 2 << 30,
            grace: Duration::from_secs(20),
        }
    }
}

impl Limits {
    /// Raises the process's limit on open files to what the connections need. If it cannot, there
    /// are fewer of them.
    pub fn fit_to_open_files(&mut self) {
        let files =
            raise_open_files(RESERVED_FILES + u64::from(self.connections) * FILES_A_CONNECTION);
        let possible = u16::try_from(files.saturating_sub(RESERVED_FILES) / FILES_A_CONNECTION)
            .unwrap_or(u16::MAX);
        self.connections = self.connections.min(possible.max(FEWEST_CONNECTIONS));
    }
}

/// Returns the limit that then holds.
#[cfg(unix)]
fn raise_open_files(wanted: u64) -> u64 {
    use rustix::process::{Resource, getrlimit, setrlimit};

    let mut limit = getrlimit(Resource::Nofile);
    let current = limit.current.unwrap_or(u64::MAX);
    let raised = wanted.min(limit.maximum.unwrap_or(u64::MAX));
    limit.current = Some(raised);
    if raised > current && setrlimit(Resource::Nofile, limit).is_ok() {
        raised
    } else {
        current
    }
}

#[cfg(not(unix))]
fn raise_open_files(wanted: u64) -> u64 {
    wanted
}

pub(crate) fn read_wait(text: &str) -> Result<Duration, Problem> {
    match gate_values::read_duration(text) {
        Ok(wait) if wait <= LONGEST_WAIT => Ok(wait),
        Ok(_) => Err(Problem::invalid(
            "`wait` is at most 1h; ask again to wait longer",
        )),
        Err(error) => Err(Problem::invalid(format!("`wait`: {error}"))),
    }
}
