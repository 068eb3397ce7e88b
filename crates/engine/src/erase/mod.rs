//! Erases for good. What remains of each type of event is in [`gate_events::erasure`].

mod eraser;
mod inventory;
mod redact;
mod selection;

use std::fmt;

use gate_core::{Digest, GateError, Timestamp};
use serde::Serialize;

use crate::Engine;
use eraser::Eraser;

/// What to erase.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum EraseTarget {
    /// An artifact, and the contents of every event that names or quotes it.
    Artifact(Digest),
    /// The contents of a session's events and of their copies, and the artifacts that no other
    /// session uses.
    Session(String),
    /// The contents of every event before this time, and the artifacts that no later event uses.
    Before(Timestamp),
}

/// What an erasure has done.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ErasureReport {
    /// How many events lost their contents.
    pub events: u64,
    /// How many artifacts were removed.
    pub artifacts: u64,
    /// How many artifacts stay, because an event that was not erased uses them.
    pub artifacts_in_use: u64,
}

impl Engine {
    /// Erases for good, and records the engine's actor and the reason. Chains and earlier
    /// checkpoints still hold.
    ///
    /// It reads the whole log, and refuses a broken chain. If it is cut off, the same call finishes
    /// the work.
    pub async fn erase(
        &self,
        target: EraseTarget,
        reason: &str,
    ) -> Result<ErasureReport, GateError> {
        let reason = gate_secrets::Secrets::default().mask(reason);
        if reason.trim().is_empty() {
            return Err(GateError::Input("an erasure needs a reason".to_owned()));
        }
        if let EraseTarget::Session(id) = &target {
            self.session(id).await?;
        }

        let report = Eraser::new(self, target, reason.trim()).run().await?;
        self.log()?.purge().await.map_err(|error| {
            GateError::Unavailable(format!(
                "it is erased, but copies remain in the store's files; erase it again: {error}"
            ))
        })?;
        Ok(report)
    }
}

impl fmt::Display for EraseTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Artifact(digest) => write!(f, "artifact {digest}"),
            Self::Session(id) => write!(f, "session {id}"),
            Self::Before(date) => write!(f, "before {date}"),
        }
    }
}
