//! What a workflow's run tells the gates that ask people, and the digest.

use std::collections::BTreeMap;

use gate_core::{Digest, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stream that says where each session's writes stand. A session's last event there holds.
pub const STREAM: &str = "__effects__";

/// How long a person's approval of artifacts waits for its run, unless the gate's `lapse` says otherwise. Month-end work
/// may wait over a weekend.
pub const APPROVAL_LAPSE: &str = "7d";

/// The gate through which a run puts a [`Question`] to a person.
pub const EFFECT_GATE: &str = "effect";

/// A stage's gates have let it through. That spends the approvals that they rested on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageCompleted {
    /// The stage's name.
    pub stage: String,
    /// The digest of its entry in the workflow file.
    pub definition: Digest,
    /// `pass` or `flag`.
    pub verdict: Verdict,
    /// The digest of each file that its gates named directly, by that name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Digest>,
}

impl StageCompleted {
    /// The event's type, in a session's stream.
    pub const TYPE: &str = "StageCompletedEvent";

    /// See the fields.
    pub fn new(
        stage: String,
        definition: Digest,
        verdict: Verdict,
        files: BTreeMap<String, Digest>,
    ) -> Self {
        Self {
            stage,
            definition,
            verdict,
            files,
        }
    }
}

/// A change in where a session's writes stand, in [`STREAM`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "EffectStatusEvent")]
#[non_exhaustive]
pub struct EffectStatusChanged {
    /// The run's session.
    pub session: String,
    /// The stage that the run has reached.
    pub stage: String,
    /// Where its writes now stand.
    pub status: EffectStatus,
}

impl EffectStatusChanged {
    /// See the fields.
    pub fn new(session: String, stage: String, status: EffectStatus) -> Self {
        Self {
            session,
            stage,
            status,
        }
    }
}

/// Where a run's writes stand.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EffectStatus {
    /// Nothing was written, or all that was written has passed its gates.
    #[default]
    Settled,
    /// A stage has started, and neither its gates nor a person have said what came of it.
    Unknown,
    /// An approved write was made, and then the run failed.
    Failed,
}

/// What a run asks about an attempt that may have taken effect. These are the settings of [`EFFECT_GATE`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Question {
    /// The attempt's id. An answer holds for that attempt alone.
    pub attempt: String,
    /// What happened to the attempt, such as `was cut off`.
    pub cause: String,
    /// Whether a person has said that it took no effect, so that the question is now whether to run it again.
    pub again: bool,
}

impl Question {
    /// Did the attempt take effect?
    pub fn took_effect(attempt: String, cause: String) -> Self {
        Self {
            attempt,
            cause,
            again: false,
        }
    }

    /// It did not: may the stage run once more?
    pub fn run_again(attempt: String, cause: String) -> Self {
        Self {
            attempt,
            cause,
            again: true,
        }
    }
}
