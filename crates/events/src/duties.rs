//! Work that falls overdue unless it is done again: drills, the reconciliation, the FEC.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stream of every duty that was performed.
pub const STREAM: &str = "__duties__";

/// The type of [`DutyEvent::DutyPerformedEvent`].
pub const PERFORMED: &str = "DutyPerformedEvent";
/// The type of [`DutyEvent::DrillStartedEvent`].
pub const DRILL_STARTED: &str = "DrillStartedEvent";

/// The gates whose results are kept here only so that a failure is reported. They have no period
/// unless given one.
pub const BOOK_CHECKS: [&str; 3] = ["append-only", "blockedlog", "numbering"];

/// A result of format 1 does not say whether it is a drill's. These are the gates that wrote one.
const GATES_OF_FORMAT_1: [&str; 5] = ["append-only", "blockedlog", "fec", "numbering", "reconcile"];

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
    /// A session became a drill's. Its checks are of a sandbox, whether or not the drill comes to a
    /// result.
    DrillStartedEvent {
        /// The drill's name.
        duty: String,
        /// The session.
        session: String,
    },
}

impl DutyEvent {
    /// The name of its gate or drill.
    pub fn duty(&self) -> &str {
        let (Self::DutyPerformedEvent(Performed { duty, .. })
        | Self::DrillStartedEvent { duty, .. }) = self;
        duty
    }

    /// Its lookup keys.
    pub fn keys(&self) -> Vec<String> {
        vec![key(self.duty())]
    }

    /// The session that this shows to be a drill's, if any.
    pub fn drill_session(&self) -> Option<&str> {
        match self {
            Self::DutyPerformedEvent(performed) => {
                performed.is_drill().then_some(performed.session.as_str())
            }
            Self::DrillStartedEvent { session, .. } => Some(session),
        }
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
    /// Whether it is a drill's result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    drill: Option<bool>,
}

impl Performed {
    /// The result of a gate's check.
    pub fn check(gate: impl Into<String>, passed: bool, session: impl Into<String>) -> Self {
        Self {
            duty: gate.into(),
            passed,
            session: session.into(),
            note: None,
            drill: Some(false),
        }
    }

    /// The result of a drill, with no note.
    pub fn drill(name: impl Into<String>, passed: bool, session: impl Into<String>) -> Self {
        Self {
            duty: name.into(),
            passed,
            session: session.into(),
            note: None,
            drill: Some(true),
        }
    }

    /// Whether it is a drill's result, and not a gate's. A drill's own checks are of a sandbox.
    pub fn is_drill(&self) -> bool {
        self.drill
            .unwrap_or_else(|| !GATES_OF_FORMAT_1.contains(&self.duty.as_str()))
    }
}
