//! What a run writes in its session. Stores keep these shapes for ever: a field may only be added, with a default.

use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{Digest, Timestamp, Verdict};
use gate_events::workflows::StageCompleted;
use serde::{Deserialize, Serialize};

use crate::repeat::Repeat;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[expect(clippy::enum_variant_names, reason = "they are the stored type names")]
pub(crate) enum WorkflowEvent {
    WorkflowStartedEvent {
        run: String,
        workflow: PathBuf,
        inputs: BTreeMap<String, Input>,
        /// So that a run with no check still has a project, for the audit pack.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        project_id: Option<PathBuf>,
        /// The folder of the runner's locks. A runner that names none did not record the start of its stages.
        #[serde(default)]
        hold: Option<PathBuf>,
    },
    WorkflowResumedEvent {
        run: String,
        #[serde(default)]
        hold: Option<PathBuf>,
    },
    StageStartedEvent(Started),
    /// Nobody saw how the stage ended: its runner died, or it timed out.
    StageInterruptedEvent {
        stage: String,
    },
    /// A person has said what came of the stage's last attempt.
    StageResolvedEvent {
        stage: String,
        took_effect: bool,
    },
    ArtifactCreatedEvent {
        stage: String,
        attempt: u32,
        producer: String,
        #[serde(flatten)]
        output: Output,
    },
    /// A stage with no artifact has done its work.
    StageRanEvent {
        stage: String,
        attempt: u32,
    },
    AttemptFailedEvent {
        stage: String,
        attempt: u32,
        feedback: String,
    },
    StageCompletedEvent(StageCompleted),
    WorkflowPausedEvent {
        stage: String,
        reason: String,
    },
    WorkflowFailedEvent {
        stage: String,
        verdict: Verdict,
        reason: String,
    },
    WorkflowCompletedEvent {},
}

impl WorkflowEvent {
    /// Finds all of them, and only the runner writes it.
    pub(crate) const KEY: &str = "workflow";
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub(crate) path: PathBuf,
    pub(crate) digest: Digest,
}

/// An attempt at a stage's work, recorded before the work begins.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Started {
    pub(crate) stage: String,
    pub(crate) attempt: u32,
    pub(crate) repeat: Repeat,
    pub(crate) approved_write: bool,
    /// When its time-out ends it.
    pub(crate) deadline: Timestamp,
}

/// What a stage produced.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Output {
    /// Its name.
    pub(crate) artifact: String,
    pub(crate) digest: Digest,
    /// A large one is stored apart, under its digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) content: Option<String>,
}
