//! What a run writes in its session. Stores keep these shapes for ever: a field may only be added, with a default.

use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{Digest, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[expect(clippy::enum_variant_names, reason = "they are the stored type names")]
pub(crate) enum WorkflowEvent {
    WorkflowStartedEvent {
        run: String,
        workflow: PathBuf,
        inputs: BTreeMap<String, Input>,
    },
    WorkflowResumedEvent {
        run: String,
    },
    ArtifactCreatedEvent {
        stage: String,
        artifact: String,
        attempt: u32,
        producer: String,
        digest: Digest,
        content: String,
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
    StageCompletedEvent {
        stage: String,
        definition: Digest,
        verdict: Verdict,
    },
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
    /// Finds those by which a runner takes the session.
    pub(crate) const OWNER_KEY: &str = "workflow-owner";

    pub(crate) fn owner(&self) -> Option<&str> {
        match self {
            Self::WorkflowStartedEvent { run, .. } | Self::WorkflowResumedEvent { run } => Some(run),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub(crate) path: PathBuf,
    pub(crate) digest: Digest,
}
