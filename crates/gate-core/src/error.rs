use std::{any::Any, io, time::Duration};

use crate::{EventError, log::LogError};

/// Why a check could not be made. Bad work is never an error: it is a finding.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GateError {
    /// An artifact could not be read.
    #[error("cannot read {artifact}: {cause}")]
    Read {
        /// The artifact's name.
        artifact: String,
        /// What the system said.
        cause: io::Error,
    },
    /// An input is missing or unusable, or there is nothing to check.
    #[error("{0}")]
    Input(String),
    /// What was named does not exist, or no longer does.
    #[error("{0}")]
    NotFound(String),
    /// A setting is unknown or has a wrong value.
    #[error("{0}")]
    Setting(String),
    /// A stated limit was passed.
    #[error("{0}")]
    Limit(String),
    /// A program, server or key that the check needs did not serve.
    #[error("{0}")]
    Unavailable(String),
    /// The log could not be read or written.
    #[error(transparent)]
    Log(#[from] LogError),
    /// The gate returned an event that cannot be stored.
    #[error(transparent)]
    Event(#[from] EventError),
    /// The gate ran out of time.
    #[error("no answer within {0:?}; raise the gate's `timeout` if it needs longer")]
    TimedOut(Duration),
    /// The caller gave up.
    #[error("the check was cancelled")]
    Cancelled,
    /// The gate has a bug.
    #[error("the gate panicked: {0}")]
    Panicked(String),
    /// A replay asked for an outside fact that the recorded check did not use.
    #[error("the recorded check holds no answer from {0}")]
    NotRecorded(String),
}

impl GateError {
    /// The error for a caught panic.
    pub fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let message = if let Some(message) = payload.downcast_ref::<&str>() {
            message
        } else if let Some(message) = payload.downcast_ref::<String>() {
            message.as_str()
        } else {
            "no message"
        };
        Self::Panicked(message.to_owned())
    }
}
