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
    /// How each stage got to its end.
    pub(crate) courses: BTreeMap<String, Course>,
    pub(crate) is_completed: bool,
    pub(crate) began_in_format_1: bool,
    /// The id of the runner that last took the session.
    pub(crate) runner: String,
    /// The folder of that runner's locks.
    pub(crate) lock_folder: Option<PathBuf>,
    pub(crate) inputs: BTreeMap<String, Input>,
    /// What the finished stages produced.
    pub(crate) outputs: Vec<Output>,
    pub(crate) finished: Vec<StageCompleted>,
    /// The first stage that has not finished.
    pub(crate) current: CurrentStage,
    has_made_approved_write: bool,
    /// Whether an approved write that may not be repeated has started.
    pub(crate) has_written_once: bool,
}

/// What the report of a resumed run tells of a stage that was already finished.
#[derive(Debug, Clone, Default)]
pub(crate) struct Course {
    /// Who made its artifact, if it has one.
    pub(crate) producer: Option<String>,
    pub(crate) attempts: u32,
    /// The `seq` of the event that completed it.
    pub(crate) end: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct CurrentStage {
    pub(crate) stage: String,
    pub(crate) latest: Option<LatestAttempt>,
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
pub(crate) struct LatestAttempt {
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

impl LatestAttempt {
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
        let attempts = self.current.failed.number + 1;
        self.apply(event.clone());
        match event {
            WorkflowEvent::WorkflowStartedEvent { project_id, .. } => {
                self.project = project_id;
                self.is_erased = stored.erased;
            }
            WorkflowEvent::ArtifactCreatedEvent {
                stage, producer, ..
            } => {
                self.courses.entry(stage).or_default().producer = Some(producer);
            }
            WorkflowEvent::StageCompletedEvent(completed) => {
                let course = self.courses.entry(completed.stage.clone()).or_default();
                course.attempts = attempts;
                course.end = stored.seq;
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
                lock_folder,
                ..
            } => {
                *self = Self {
                    workflow: Some(workflow),
                    began_in_format_1: lock_folder.is_none(),
                    runner: run,
                    lock_folder,
                    inputs,
                    ..Self::default()
                };
            }
            WorkflowEvent::WorkflowResumedEvent { run, lock_folder } => {
                self.runner = run;
                self.lock_folder = lock_folder;
            }
            WorkflowEvent::StageStartedEvent(started) => self.start_attempt(started),
            WorkflowEvent::StageInterruptedEvent { stage } => {
                self.at(&stage).advance(Progress::CutOff)
            }
            WorkflowEvent::StageResolvedEvent { stage, took_effect } => {
                self.at(&stage).resolve(took_effect);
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
                self.at(&stage).refuse(attempt, feedback);
            }
            WorkflowEvent::StageCompletedEvent(completed) => {
                let output = self.at(&completed.stage).output.take();
                self.outputs.extend(output);
                self.finished.push(completed);
                self.current = CurrentStage::default();
            }
            WorkflowEvent::WorkflowFailedEvent { stage, verdict, .. } => {
                self.at(&stage).fail(verdict);
            }
            WorkflowEvent::WorkflowCompletedEvent {} => {
                self.is_completed = true;
                self.current = CurrentStage::default();
            }
            WorkflowEvent::WorkflowPausedEvent { stage, .. } => self.at(&stage).is_paused = true,
        }
    }

    fn start_attempt(&mut self, started: Started) {
        self.has_made_approved_write |= started.approved_write;
        self.has_written_once |= started.approved_write && started.repeat != Repeat::Freely;

        let id = format!("{}/{}", self.runner, started.attempt);
        let current = self.at(&started.stage);
        current.latest = Some(LatestAttempt {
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

    /// The current stage, under this name. What was known of a stage does not pass to another that
    /// has taken its place in the file.
    fn at(&mut self, stage: &str) -> &mut CurrentStage {
        if self.current.stage != stage {
            self.current = CurrentStage {
                stage: stage.to_owned(),
                ..CurrentStage::default()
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
            let is_unconfirmed_write =
                latest.started.approved_write && is_unchecked && latest.took_effect.is_none();
            if latest.is_in_doubt() || is_unconfirmed_write {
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

impl CurrentStage {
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

    fn resolve(&mut self, took_effect: bool) {
        self.is_unjudged = false;
        if let Some(latest) = &mut self.latest {
            latest.took_effect = Some(took_effect);
        }
    }

    fn refuse(&mut self, number: u32, feedback: String) {
        let output = self.output.as_ref();
        self.failed = Attempt {
            number,
            feedback: Some(feedback),
            rejected: output.and_then(|output| output.content.clone()),
        };
        self.is_unjudged = false;
        self.advance(Progress::Refused);
    }

    fn fail(&mut self, verdict: Verdict) {
        // Resuming gives the stage its retries again.
        self.failed.number = 0;
        self.has_failed = true;
        self.is_paused = false;
        if verdict == Verdict::Error && self.progress() == Some(Progress::Running) {
            self.advance(Progress::Broken);
        }
    }

    fn done(&mut self, output: Option<Output>) {
        self.output = output;
        self.is_unjudged = true;
        self.advance(Progress::Done);
    }
}
