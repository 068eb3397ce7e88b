//! Where a run stands: a fold over its events, the same live and after a crash.

use std::collections::BTreeMap;

use gate_core::{Digest, Verdict};

use crate::{
    event::{Input, WorkflowEvent},
    produce::Attempt,
};

#[derive(Debug, Default)]
pub(crate) struct History {
    pub(crate) is_started: bool,
    pub(crate) is_completed: bool,
    pub(crate) inputs: BTreeMap<String, Input>,
    /// The text of what the finished stages produced.
    pub(crate) artifacts: BTreeMap<String, String>,
    pub(crate) finished: Vec<(String, Digest, Verdict)>,
    /// The stage that the fields below are about.
    pub(crate) stage: String,
    /// The last attempt that failed; number 0 if none has.
    pub(crate) failed: Attempt,
    /// Work that is done and not yet judged, with its artifact's name and text if it has one.
    pub(crate) unjudged: Option<Option<(String, String)>>,
}

impl History {
    pub(crate) fn apply(&mut self, event: WorkflowEvent) {
        match event {
            WorkflowEvent::WorkflowStartedEvent { inputs, .. } => {
                *self = Self { is_started: true, inputs, ..Self::default() }
            }
            WorkflowEvent::ArtifactCreatedEvent { stage, artifact, content, .. } => {
                (self.stage, self.unjudged) = (stage, Some(Some((artifact, content))))
            }
            WorkflowEvent::StageRanEvent { stage, .. } => (self.stage, self.unjudged) = (stage, Some(None)),
            WorkflowEvent::AttemptFailedEvent { stage, attempt, feedback } => {
                let rejected = self.unjudged.take().flatten().map(|(_, text)| text);
                (self.stage, self.failed) = (stage, Attempt { number: attempt, feedback: Some(feedback), rejected });
            }
            WorkflowEvent::StageCompletedEvent { stage, definition, verdict } => {
                self.artifacts.extend(self.unjudged.take().flatten());
                self.finished.push((stage, definition, verdict));
                self.failed = Attempt::default();
            }
            // Resuming gives the stage its retries again.
            WorkflowEvent::WorkflowFailedEvent { .. } => self.failed.number = 0,
            WorkflowEvent::WorkflowCompletedEvent {} => self.is_completed = true,
            WorkflowEvent::WorkflowResumedEvent { .. } | WorkflowEvent::WorkflowPausedEvent { .. } => {}
        }
    }
}
