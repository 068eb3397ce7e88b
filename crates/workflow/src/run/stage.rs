//! One stage: its attempts, and what its gates make of each.

use std::collections::BTreeMap;

use gate_core::{Digest, GateError, Report, Timestamp, Verdict};
use gate_events::workflows::{Repeat, StageCompleted, Started, WorkflowEvent};

use super::{Running, StageRun, Step, Stop};
use crate::{
    produce::{Attempt, CUT_SHORT, Produced},
    scratch::Pinned,
    workflow::{Stage, Work},
};

/// What came of an attempt.
struct Judgement {
    verdict: Verdict,
    /// Why it does not proceed.
    reason: String,
    /// Whether trying again could change the verdict.
    is_retryable: bool,
    /// Whether the work is at fault. Otherwise a resumed run judges the same work again.
    is_refused: bool,
    /// The files that the gates named directly.
    files: BTreeMap<String, Digest>,
}

impl Judgement {
    fn new(verdict: Verdict, reason: String) -> Self {
        Self {
            verdict,
            reason,
            is_retryable: false,
            is_refused: verdict == Verdict::Fail,
            files: BTreeMap::new(),
        }
    }

    fn of(reports: &[Report]) -> Self {
        let verdict = reports
            .iter()
            .map(Report::verdict)
            .max()
            .unwrap_or(Verdict::Pass);
        let gravest = Vec::from_iter(reports.iter().filter(|report| report.verdict() == verdict));
        let reasons = Vec::from_iter(gravest.iter().map(|report| reason_of(report)));
        let is_retryable =
            verdict == Verdict::Fail && gravest.iter().all(|report| report.outcome.retryable);
        Self {
            is_retryable,
            ..Self::new(verdict, reasons.join("\n"))
        }
    }
}

pub(super) fn reason_of(report: &Report) -> String {
    match (&report.error, &report.outcome.feedback) {
        (Some(error), _) => format!("{} could not check: {error}", report.gate),
        (None, Some(feedback)) => feedback.clone(),
        (None, None) => format!("{} says {}", report.gate, report.verdict()),
    }
}

impl Running<'_> {
    /// Returns why the workflow stops here, if it does.
    pub(super) async fn stage(
        &mut self,
        stage: &Stage,
        run: &mut StageRun,
    ) -> Result<Option<Stop>, GateError> {
        if let Some(stop) = self.settle(stage, run).await? {
            return Ok(Some(stop));
        }
        loop {
            let failed = &self.history.current.failed;
            let attempt = Attempt {
                number: failed.number + 1,
                ..failed.clone()
            };
            let retries = self.retries_of(stage);
            (self.runner.observer)(Step::Attempt {
                stage: &stage.name,
                producer: if self.history.current.is_done() {
                    "gates"
                } else {
                    &run.producer
                },
                number: attempt.number,
                of: retries + 1,
            });
            run.attempts = attempt.number;
            run.reports.clear();
            let judgement = match self.attempt(stage, &attempt, run).await {
                Ok(judgement) => judgement,
                Err(error @ (GateError::Log(_) | GateError::Cancelled)) => return Err(error),
                Err(error) => Judgement::new(Verdict::Error, error.to_string()),
            };
            let Judgement {
                verdict,
                reason,
                is_retryable,
                is_refused,
                files,
            } = judgement;
            run.verdict = verdict;
            if verdict.proceeds() {
                let completed =
                    StageCompleted::new(stage.name.clone(), stage.digest, verdict, files);
                self.record(vec![WorkflowEvent::StageCompletedEvent(completed)])
                    .await?;
                return Ok(None);
            }

            let mut events = Vec::new();
            if is_refused {
                events.push(WorkflowEvent::AttemptFailedEvent {
                    stage: stage.name.clone(),
                    attempt: attempt.number,
                    feedback: reason.clone(),
                });
            }
            if is_retryable && attempt.number <= retries {
                self.record(events).await?;
                (self.runner.observer)(Step::Feedback(&reason));
                continue;
            }
            let stop = Stop { verdict, reason };
            events.push(stop.event(&stage.name));
            self.record(events).await?;
            self.raise_doubt(&stage.name).await;
            return Ok(Some(stop));
        }
    }

    fn retries_of(&self, stage: &Stage) -> u32 {
        let current = &self.history.current;
        let started_as = current.latest.as_ref().map(|latest| latest.started.repeat);
        let is_once = stage.repeat() == Repeat::Never || started_as == Some(Repeat::Never);
        if is_once || current.took_effect() == Some(true) || matches!(stage.work, Work::GatesAlone)
        {
            0
        } else {
            stage.retries
        }
    }

    async fn attempt(
        &mut self,
        stage: &Stage,
        attempt: &Attempt,
        run: &mut StageRun,
    ) -> Result<Judgement, GateError> {
        if !self.history.current.is_done()
            && !matches!(stage.work, Work::GatesAlone)
            && let Some(refusal) = self.work(stage, attempt).await?
        {
            return Ok(refusal);
        }

        let runner = self.runner;
        let files = self.pin_files(stage)?;
        let mut artifacts = self.artifacts();
        artifacts.extend(
            files
                .iter()
                .map(|(name, pinned)| (name.clone(), pinned.artifact.clone())),
        );
        let checks = stage
            .gates
            .iter()
            .map(|entry| runner.check(entry, &artifacts))
            .collect::<Result<Vec<_>, _>>()?;
        if !checks.is_empty() {
            run.reports = runner
                .engine
                .check_all(checks, &runner.scope_of(stage))
                .await;
        }
        for name in stage.gate_inputs() {
            if let Some(pinned) = files.get(name).or(self.artifacts.get(name))
                && pinned.is_in_place
            {
                pinned.verify()?;
            }
        }
        let files = files
            .into_iter()
            .map(|(name, pinned)| (name, pinned.digest))
            .collect();
        Ok(Judgement {
            files,
            ..Judgement::of(&run.reports)
        })
    }

    /// Does the stage's work, and records it. Returns a judgement if the work is not fit for the gates.
    async fn work(
        &mut self,
        stage: &Stage,
        attempt: &Attempt,
    ) -> Result<Option<Judgement>, GateError> {
        let runner = self.runner;
        let is_command = runner.command_of(stage).is_some();
        if is_command {
            let pins = self.pins();
            pins.verify_before_command()?;
            for (name, path) in &self.input_paths {
                if let Some(input) = self.history.inputs.get(name) {
                    pins.verify_input(name, path, input.digest)?;
                }
            }
        }
        // An attempt is not given what the last one produced.
        if let Some(name) = &stage.produces {
            self.artifacts.remove(name);
        }

        let lock = self.hold.command_lock()?;
        let started = Started {
            stage: stage.name.clone(),
            attempt: attempt.number,
            repeat: stage.repeat(),
            approved_write: stage.is_approved_write(),
            deadline: runner
                .engine
                .now()
                .checked_add(stage.timeout)
                .unwrap_or(Timestamp::MAX),
        };
        self.record(vec![WorkflowEvent::StageStartedEvent(started)])
            .await?;
        let produced = runner
            .produce(stage, &self.artifacts(), attempt, &self.scratch, &lock)
            .await;
        drop(lock);

        match produced? {
            Produced::Artifact(artifact) => {
                self.record_output(stage, attempt.number, runner.producer(stage), artifact)
                    .await?
            }
            Produced::Nothing => {
                let ran = WorkflowEvent::StageRanEvent {
                    stage: stage.name.clone(),
                    attempt: attempt.number,
                };
                self.record(vec![ran]).await?;
            }
            Produced::CutShort(_) => {
                return Ok(Some(Judgement {
                    is_retryable: true,
                    ..Judgement::new(Verdict::Fail, CUT_SHORT.to_owned())
                }));
            }
            Produced::TimedOut(reason) => {
                self.record(vec![WorkflowEvent::StageInterruptedEvent {
                    stage: stage.name.clone(),
                }])
                .await?;
                return Ok(Some(Judgement::new(
                    Verdict::Error,
                    GateError::Unavailable(reason).to_string(),
                )));
            }
        }
        if is_command && let Err(changed) = self.verify_after_command() {
            return Ok(Some(Judgement {
                is_refused: true,
                ..Judgement::new(Verdict::Error, changed.to_string())
            }));
        }
        Ok(None)
    }

    fn verify_after_command(&self) -> Result<(), GateError> {
        self.pins().verify_after_command()?;
        // The command had the paths of some of the run's own copies, and could write to them.
        let files = self
            .artifacts
            .values()
            .filter(|pinned| pinned.artifact.path().is_some() && !pinned.is_in_place);
        for copy in files {
            copy.verify()?;
        }
        Ok(())
    }

    /// The files that the stage's gates name directly. One that is missing is left for its gate to report.
    fn pin_files(&self, stage: &Stage) -> Result<BTreeMap<String, Pinned>, GateError> {
        let workflow = self.runner.workflow;
        let pins = self.pins();
        let mut files = BTreeMap::new();
        for name in stage.gate_inputs() {
            if self.artifacts.contains_key(name) || files.contains_key(name) {
                continue;
            }
            let path = workflow.folder.join(name);
            if !path.is_file() && !path.is_dir() {
                continue;
            }
            let pinned = self.scratch.pin(&workflow.file(name))?;
            pins.verify_for_gate(&path, pinned.digest)?;
            files.insert(name.to_owned(), pinned);
        }
        Ok(files)
    }
}

impl Stop {
    pub(super) fn event(&self, stage: &str) -> WorkflowEvent {
        let stage = stage.to_owned();
        let reason = self.reason.clone();
        match self.verdict {
            Verdict::Pending => WorkflowEvent::WorkflowPausedEvent { stage, reason },
            verdict => WorkflowEvent::WorkflowFailedEvent {
                stage,
                verdict,
                reason,
            },
        }
    }
}
