//! Findings that a person has explained, so that they stop weighing on verdicts.

use serde::{Deserialize, Serialize};

/// The stream of every acknowledgement. An event's lookup key is the name of the finding's gate.
pub const STREAM: &str = "__acks__";

/// The type of [`AckEvent::FindingAcknowledgedEvent`].
pub const ACKNOWLEDGED: &str = "FindingAcknowledgedEvent";
/// The type of [`AckEvent::AcknowledgementRevokedEvent`].
pub const REVOKED: &str = "AcknowledgementRevokedEvent";

/// What the engine records of an acknowledgement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum AckEvent {
    /// A person explained a finding.
    FindingAcknowledgedEvent {
        /// The finding's id, as a report prints it.
        finding: String,
        /// The explanation.
        reason: String,
    },
    /// The finding counts again.
    AcknowledgementRevokedEvent {
        /// The finding's id, as a report prints it.
        finding: String,
    },
}

impl AckEvent {
    /// The id of the finding that it is about.
    pub fn finding(&self) -> &str {
        let (Self::FindingAcknowledgedEvent { finding, .. }
        | Self::AcknowledgementRevokedEvent { finding }) = self;
        finding
    }
}
