//! Where a run stands: a fold over its events, the same live and after a crash.

use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{GateError, Timestamp, Verdict, log::StoredEvent};
use gate_events::workflows::{
    EffectStatus, Input, Output, Repeat, StageCompleted, Started, WorkflowEvent,
};

use crate::produce::Attempt;

#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    /// The workflow file, once a run has started.
    pub(crate) workflow: Option<PathBuf>,
    pub(crate) project: Option<PathBuf>,
    /// Whether the log no longer says which files the run began with.
    pub(crate) is_erased: bool,
    /// When each stage last finished.
    pub(crate) finished_at: BTreeMap<String, Timestamp>,
    pub(crate) is_completed: bool,
    pub(crate) began_in_format_1: bool,
    /// The id of the runner that last took the session.
    pub(crate) runner: String,
    /// The folder of that runner's locks.
    pub(crate) hold: Option<PathBuf>,
    pub(crate) inputs: BTreeMap<String, Input>,
    /// What the finished stages produced.
    pub(crate) outputs: Vec<Output>,
    pub(crate) finished: Vec<StageCompleted>,
    /// The first stage that has not finished.
    pub(crate) current: Current,
    has_made_approved_write: bool,
    /// Whether an approved write that may not be repeated has started.
    pub(crate) has_written_once: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Current {
    pub(crate) stage: String,
    pub(crate) latest: Option<Latest>,
    /// Whether the latest attempt did its work, and no gate has refused that.
    pub(crate) is_unjudged: bool,
    /// What that attempt produced.
    pub(crate) output: Option<Output>,
    /// The last attempt that failed; number 0 if none has.
    pub(crate) failed: Attempt,
    /// Whether the run has failed here.
    pub(crate) has_failed: bool,
    /// Whether its gates wait for a person.
    is_paused: bool,
}

/// A stage's latest attempt.
#[derive(Debug, Clone)]
pub(crate) struct Latest {
    /// Unique in the session.
    pub(crate) id: String,
    pub(crate) started: Started,
    pub(crate) progress: Progress,
    /// What a person said of it.
    pub(crate) took_effect: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Running,
    Done,
    CutOff,
    /// The command ended with an error.
    Broken,
    /// It did its work, which then failed its checks.
    Refused,
}

impl Latest {
    /// Whether only a person can say what comes next.
    pub(crate) fn is_in_doubt(&self) -> bool {
        let is_unsafe = match self.progress {
            Progress::Running | Progress::Done => false,
            Progress::CutOff => self.started.repeat != Repeat::Freely,
            Progress::Broken | Progress::Refused => self.started.repeat == Repeat::Never,
        };
        is_unsafe && self.took_effect.is_none()
    }

    /// What happened to it, to follow "It".
    pub(crate) fn cause(&self) -> &'static str {
        match self.progress {
            Progress::Running | Progress::CutOff => "was cut off",
            Progress::Broken => "ended with an error",
            Progress::Done | Progress::Refused => "ran, and did not pass its checks",
        }
    }
}

impl History {
    /// Like [`apply`](Self::apply), with what the log says of the event besides.
    pub(crate) fn apply_stored(&mut self, stored: StoredEvent) -> Result<(), GateError> {
        let event: WorkflowEvent = stored.event.into_typed()?;
        self.apply(event.clone());
        match event {
            WorkflowEvent::WorkflowStartedEvent { project_id, .. } => {
                self.project = project_id;
                self.is_erased = stored.erased;
            }
            WorkflowEvent::StageCompletedEvent(completed) => {
                self.finished_at.insert(completed.stage, stored.at);
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn apply(&mut self, event: WorkflowEvent) {
        match event {
            WorkflowEvent::WorkflowStartedEvent {
                run,
                workflow,
                inputs,
                lock_folder: hold,
                ..
            } => {
                let began_in_format_1 = hold.is_none();
                *self = Self {
                    workflow: Some(workflow),
                    began_in_format_1,
                    runner: run,
                    hold,
                    inputs,
                    ..Self::default()
                };
            }
            WorkflowEvent::WorkflowResumedEvent {
                run,
                lock_folder: hold,
            } => {
                self.runner = run;
                self.hold = hold;
            }
            WorkflowEvent::StageStartedEvent(started) => {
                self.has_made_approved_write |= started.approved_write;
                self.has_written_once |= started.approved_write && started.repeat != Repeat::Freely;
                let id = format!("{}/{}", self.runner, started.attempt);
                let current = self.at(&started.stage);
                current.latest = Some(Latest {
                    id,
                    started,
                    progress: Progress::Running,
                    took_effect: None,
                });
                current.is_unjudged = false;
                current.output = None;
                current.has_failed = false;
                current.is_paused = false;
            }
            WorkflowEvent::StageInterruptedEvent { stage } => {
                self.at(&stage).advance(Progress::CutOff)
            }
            WorkflowEvent::StageResolvedEvent { stage, took_effect } => {
                let current = self.at(&stage);
                current.is_unjudged = false;
                if let Some(latest) = &mut current.latest {
                    latest.took_effect = Some(took_effect);
                }
            }
            WorkflowEvent::ArtifactCreatedEvent { stage, output, .. } => {
                self.at(&stage).done(Some(output))
            }
            WorkflowEvent::StageRanEvent { stage, .. } => self.at(&stage).done(None),
            WorkflowEvent::AttemptFailedEvent {
                stage,
                attempt,
                feedback,
            } => {
                let current = self.at(&stage);
                let rejected = current
                    .output
                    .as_ref()
                    .and_then(|output| output.content.clone());
                current.failed = Attempt {
                    number: attempt,
                    feedback: Some(feedback),
                    rejected,
                };
                current.is_unjudged = false;
                current.advance(Progress::Refused);
            }
            WorkflowEvent::StageCompletedEvent(completed) => {
                let output = self.at(&completed.stage).output.take();
                self.outputs.extend(output);
                self.finished.push(completed);
                self.current = Current::default();
            }
            WorkflowEvent::WorkflowFailedEvent { stage, verdict, .. } => {
                let current = self.at(&stage);
                // Resuming gives the stage its retries again.
                current.failed.number = 0;
                current.has_failed = true;
                current.is_paused = false;
                if verdict == Verdict::Error && current.progress() == Some(Progress::Running) {
                    current.advance(Progress::Broken);
                }
            }
            WorkflowEvent::WorkflowCompletedEvent {} => {
                self.is_completed = true;
                self.current = Current::default();
            }
            WorkflowEvent::WorkflowPausedEvent { stage, .. } => self.at(&stage).is_paused = true,
        }
    }

    /// What was known of a stage does not pass to another that has taken its place in the file.
    fn at(&mut self, stage: &str) -> &mut Current {
        if self.current.stage != stage {
            self.current = Current {
                stage: stage.to_owned(),
                ..Current::default()
            };
        }
        &mut self.current
    }

    /// Where the run's writes stand, for the digest.
    pub(crate) fn effect_status(&self) -> EffectStatus {
        if let Some(latest) = &self.current.latest {
            let is_unchecked = match latest.progress {
                Progress::Running | Progress::CutOff => true,
                Progress::Done => !self.current.is_paused,
                Progress::Broken | Progress::Refused => false,
            };
            if latest.is_in_doubt()
                || latest.started.approved_write && is_unchecked && latest.took_effect.is_none()
            {
                return EffectStatus::Unknown;
            }
            match latest.took_effect {
                Some(false) => return EffectStatus::Settled,
                Some(true) if !self.current.has_failed => return EffectStatus::Unknown,
                Some(true) | None => {}
            }
        }
        if self.has_made_approved_write && self.current.has_failed {
            EffectStatus::Failed
        } else {
            EffectStatus::Settled
        }
    }
}

impl Current {
    pub(crate) fn progress(&self) -> Option<Progress> {
        self.latest.as_ref().map(|latest| latest.progress)
    }

    /// Whether only the gates are left to run.
    pub(crate) fn is_done(&self) -> bool {
        self.is_unjudged || self.took_effect() == Some(true)
    }

    pub(crate) fn took_effect(&self) -> Option<bool> {
        self.latest.as_ref()?.took_effect
    }

    fn advance(&mut self, progress: Progress) {
        if let Some(latest) = &mut self.latest {
            latest.progress = progress;
        }
    }

    fn done(&mut self, output: Option<Output>) {
        self.output = output;
        self.is_unjudged = true;
        self.advance(Progress::Done);
    }
}
