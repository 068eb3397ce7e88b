//! What a workflow's run writes in its session, and what it tells other gates.

use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{Digest, Timestamp, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The stream that says where each session's writes stand. A session's last event there holds.
pub const STREAM: &str = "__effects__";

/// How long a person's approval of artifacts waits for its run, unless the gate's `lapse` says
/// otherwise. Month-end work may wait over a weekend.
pub const APPROVAL_LAPSE: &str = "7d";

/// How long an approval waits, given the settings of the gate that asked for it.
pub fn approval_lapse(settings: &Map<String, Value>) -> &str {
    crate::mentions::text(settings, "lapse").unwrap_or(APPROVAL_LAPSE)
}

/// The gate through which a run puts a [`Question`] to a person.
pub const EFFECT_GATE: &str = "effect";

/// The type of [`WorkflowEvent::WorkflowStartedEvent`].
pub const STARTED: &str = "WorkflowStartedEvent";
/// The type of [`WorkflowEvent::WorkflowResumedEvent`].
pub const RESUMED: &str = "WorkflowResumedEvent";
/// The type of [`WorkflowEvent::StageStartedEvent`].
pub const STAGE_STARTED: &str = "StageStartedEvent";
/// The type of [`WorkflowEvent::StageInterruptedEvent`].
pub const STAGE_INTERRUPTED: &str = "StageInterruptedEvent";
/// The type of [`WorkflowEvent::StageResolvedEvent`].
pub const STAGE_RESOLVED: &str = "StageResolvedEvent";
/// The type of [`WorkflowEvent::ArtifactCreatedEvent`].
pub const ARTIFACT_CREATED: &str = "ArtifactCreatedEvent";
/// The type of [`WorkflowEvent::StageRanEvent`].
pub const STAGE_RAN: &str = "StageRanEvent";
/// The type of [`WorkflowEvent::AttemptFailedEvent`].
pub const ATTEMPT_FAILED: &str = "AttemptFailedEvent";
/// The type of [`WorkflowEvent::WorkflowPausedEvent`].
pub const PAUSED: &str = "WorkflowPausedEvent";
/// The type of [`WorkflowEvent::WorkflowFailedEvent`].
pub const FAILED: &str = "WorkflowFailedEvent";
/// The type of [`WorkflowEvent::WorkflowCompletedEvent`].
pub const COMPLETED: &str = "WorkflowCompletedEvent";

/// What a run writes in its session.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum WorkflowEvent {
    /// A run began at the first stage.
    WorkflowStartedEvent {
        /// The id of the runner.
        run: String,
        /// The workflow file.
        workflow: PathBuf,
        /// The files that it began with, by name.
        inputs: BTreeMap<String, Input>,
        /// So that a run with no check still has a project, for the audit pack.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        project_id: Option<PathBuf>,
        /// The folder of the runner's locks. A runner of format 1 names none, and did not record
        /// the start of its stages.
        #[serde(default, rename = "hold")]
        lock_folder: Option<PathBuf>,
    },
    /// Another runner took the run up.
    WorkflowResumedEvent {
        /// The id of that runner.
        run: String,
        /// The folder of its locks.
        #[serde(default, rename = "hold")]
        lock_folder: Option<PathBuf>,
    },
    /// An attempt at a stage's work is about to begin.
    StageStartedEvent(Started),
    /// Nobody saw how the stage ended: its runner died, or it timed out.
    StageInterruptedEvent {
        /// The stage's name.
        stage: String,
    },
    /// A person has said what came of the stage's last attempt.
    StageResolvedEvent {
        /// The stage's name.
        stage: String,
        /// The person's answer.
        took_effect: bool,
    },
    /// A stage has done its work, and produced an artifact.
    ArtifactCreatedEvent {
        /// The stage's name.
        stage: String,
        /// The attempt's number, from 1.
        attempt: u32,
        /// Who did the work, such as `command` or `model NAME`.
        producer: String,
        /// What it produced.
        #[serde(flatten)]
        output: Output,
    },
    /// A stage with no artifact has done its work.
    StageRanEvent {
        /// The stage's name.
        stage: String,
        /// The attempt's number, from 1.
        attempt: u32,
    },
    /// An attempt's work was refused.
    AttemptFailedEvent {
        /// The stage's name.
        stage: String,
        /// The attempt's number, from 1.
        attempt: u32,
        /// What the next attempt is told.
        feedback: String,
    },
    /// A stage's gates have let it through.
    StageCompletedEvent(StageCompleted),
    /// The run waits for a person.
    WorkflowPausedEvent {
        /// The stage that waits.
        stage: String,
        /// What is to be decided.
        reason: String,
    },
    /// The run has stopped short of its end.
    WorkflowFailedEvent {
        /// The stage at which it stopped.
        stage: String,
        /// `fail` or `error`.
        verdict: Verdict,
        /// What went wrong.
        reason: String,
    },
    /// Every stage has completed.
    WorkflowCompletedEvent {},
}

impl WorkflowEvent {
    /// The lookup key that finds all of a run's events. Only the runner writes it.
    pub const KEY: &str = "workflow";

    /// The `type` of each variant.
    pub const TYPES: [&str; 12] = [
        STARTED,
        RESUMED,
        STAGE_STARTED,
        STAGE_INTERRUPTED,
        STAGE_RESOLVED,
        ARTIFACT_CREATED,
        STAGE_RAN,
        ATTEMPT_FAILED,
        PAUSED,
        FAILED,
        COMPLETED,
        StageCompleted::TYPE,
    ];
}

/// A file that a run began with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Its absolute path.
    pub path: PathBuf,
    /// The digest that it must still have when the run is resumed.
    pub digest: Digest,
}

/// An attempt at a stage's work, recorded before the work begins.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    /// The stage's name.
    pub stage: String,
    /// The attempt's number, from 1.
    pub attempt: u32,
    /// When it may run again. It is recorded here so that editing the file settles no doubt.
    pub repeat: Repeat,
    /// Whether it is a command that acts on a person's approval.
    pub approved_write: bool,
    /// When its time-out ends it.
    pub deadline: Timestamp,
}

/// When a stage's work may be done a second time without asking anyone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Repeat {
    /// Whatever became of the first time.
    Freely,
    /// After a failure, but not when nobody saw how it ended.
    UnlessCutOff,
    /// Only once a person has said that it took no effect.
    Never,
}

/// What a stage produced.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Output {
    /// The artifact's name.
    pub artifact: String,
    /// The digest of its content.
    pub digest: Digest,
    /// Its text. A large one is stored apart, under its digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
}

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
    /// The event's `type`.
    pub const TYPE: &str = "StageCompletedEvent";

    /// The event for a stage, with the files that its gates named.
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
    /// The event's `type`.
    pub const TYPE: &str = "EffectStatusEvent";

    /// The event for a run that has reached this stage.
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

/// What a run asks about an attempt that may have taken effect. These are the settings of
/// [`EFFECT_GATE`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Question {
    /// The attempt's id. An answer holds for that attempt alone.
    pub attempt: String,
    /// What happened to the attempt, such as `was cut off`.
    pub cause: String,
    /// Whether a person has said that it took no effect, so that the question is now whether to run
    /// it again.
    pub again: bool,
}

impl Question {
    /// The question as the settings of a check.
    pub fn to_settings(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(settings)) => settings,
            _ => Map::new(),
        }
    }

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
