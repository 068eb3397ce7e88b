//! Work that falls overdue unless it is done again: drills, the reconciliation, the FEC.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stream of every duty that was performed.
pub const STREAM: &str = "__duties__";

/// The gates whose recorded results are kept here so that a failure is told. They have no period unless given one.
pub const BOOK_CHECKS: [&str; 3] = ["append-only", "blockedlog", "numbering"];

/// The lookup key of a duty.
pub fn key(duty: &str) -> String {
    format!("duty:{duty}")
}

/// What is recorded of a duty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
#[non_exhaustive]
pub enum DutyEvent {
    /// It was performed, with or without success.
    DutyPerformedEvent(Performed),
}

impl DutyEvent {
    /// Its lookup keys.
    pub fn keys(&self) -> Vec<String> {
        let Self::DutyPerformedEvent(performed) = self;
        vec![key(&performed.duty)]
    }
}

/// One performance of a duty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Performed {
    /// The name of a gate, or of a drill.
    pub duty: String,
    /// Whether it succeeded.
    pub passed: bool,
    /// The session that holds its checks.
    pub session: String,
    /// What failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Performed {
    /// A performance with no note.
    pub fn new(duty: impl Into<String>, passed: bool, session: impl Into<String>) -> Self {
        Self { duty: duty.into(), passed, session: session.into(), note: None }
    }

    /// Whether it is a drill's result, and not a gate's. A drill's own checks are of a sandbox.
    pub fn is_drill(&self) -> bool {
        !BOOK_CHECKS.iter().chain(&["fec", "reconcile"]).any(|gate| *gate == self.duty)
    }
}
