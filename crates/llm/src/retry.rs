//! Which failures pass, and how long to wait for that.

use std::{io::ErrorKind, time::Duration};

use gate_http::ureq;

use crate::LlmError;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// What trying again is worth, after a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retry {
    Never,
    /// Something broke on the way, and may well break again.
    Briefly,
    /// The server is busy or loading.
    Patiently,
}

impl Retry {
    /// The statuses are those that OpenAI's own client tries again.
    pub(crate) fn after_status(status: u16) -> Self {
        match status {
            429 | 503 => Self::Patiently,
            408 | 409 | 500..=599 => Self::Briefly,
            _ => Self::Never,
        }
    }

    /// A connection that broke is made again. One that could not be made is reported at once.
    pub(crate) fn after_error(error: &ureq::Error) -> Self {
        let ureq::Error::Io(error) = error else {
            return Self::Never;
        };
        match error.kind() {
            ErrorKind::ConnectionReset
            | ErrorKind::ConnectionAborted
            | ErrorKind::BrokenPipe
            | ErrorKind::UnexpectedEof => Self::Briefly,
            _ => Self::Never,
        }
    }
}

/// The retries of one request so far.
#[derive(Default)]
pub(crate) struct Backoff {
    brief: u32,
    patient: u32,
}

impl Backoff {
    /// The pause before the next try, if there is to be one. The server may have `asked` for its
    /// own.
    pub(crate) fn next(&mut self, retry: Retry, asked: Option<Duration>) -> Option<Duration> {
        let (done, most) = match retry {
            Retry::Never => return None,
            Retry::Briefly => (&mut self.brief, 3),
            // About two minutes of pauses, which is time for a model to load.
            Retry::Patiently => (&mut self.patient, 10),
        };
        if *done == most {
            return None;
        }
        let growing = LONGEST_PAUSE.min(FIRST_PAUSE * 2_u32.pow(*done));
        *done += 1;
        Some(asked.unwrap_or(growing))
    }
}

/// Why one try failed.
pub(crate) struct Failure {
    pub(crate) error: LlmError,
    pub(crate) retry: Retry,
    /// The pause that the server asks for.
    pub(crate) pause: Option<Duration>,
}

impl Failure {
    pub(crate) fn new(error: LlmError, retry: Retry) -> Self {
        Self {
            error,
            retry,
            pause: None,
        }
    }
}
