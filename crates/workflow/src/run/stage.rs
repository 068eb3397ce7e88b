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
struct AttemptResult {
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

impl AttemptResult {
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
    pub(super) async fn run_stage(
        &mut self,
        stage: &Stage,
        run: &mut StageRun,
    ) -> Result<Option<Stop>, GateError> {
        if let Some(stop) = self.clear_doubt(stage, run).await? {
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
            let result = match self.attempt(stage, &attempt, run).await {
                Ok(result) => result,
                Err(error @ (GateError::Log(_) | GateError::Cancelled)) => return Err(error),
                Err(error) => AttemptResult::new(Verdict::Error, error.to_string()),
            };

            run.verdict = result.verdict;
            if result.verdict.proceeds() {
                let name = stage.name.clone();
                let completed =
                    StageCompleted::new(name, stage.digest, result.verdict, result.files);
                self.record_one(WorkflowEvent::StageCompletedEvent(completed))
                    .await?;
                return Ok(None);
            }

            let mut events = Vec::new();
            if result.is_refused {
                events.push(WorkflowEvent::AttemptFailedEvent {
                    stage: stage.name.clone(),
                    attempt: attempt.number,
                    feedback: result.reason.clone(),
                });
            }
            if result.is_retryable && attempt.number <= retries {
                self.record(events).await?;
                (self.runner.observer)(Step::Feedback(&result.reason));
                continue;
            }

            let stop = Stop {
                verdict: result.verdict,
                reason: result.reason,
            };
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
    ) -> Result<AttemptResult, GateError> {
        if !self.history.current.is_done()
            && !matches!(stage.work, Work::GatesAlone)
            && let Some(refusal) = self.work(stage, attempt).await?
        {
            return Ok(refusal);
        }

        self.run_gates(stage, run).await
    }

    async fn run_gates(
        &self,
        stage: &Stage,
        run: &mut StageRun,
    ) -> Result<AttemptResult, GateError> {
        let runner = self.runner;
        let files = self.pin_files(stage)?;
        let mut artifacts = self.artifacts();
        for (name, pinned) in &files {
            artifacts.insert(name.clone(), pinned.artifact.clone());
        }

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

        // What could not be copied may have changed while the gates read it.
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
        Ok(AttemptResult {
            files,
            ..AttemptResult::of(&run.reports)
        })
    }

    /// Does the stage's work, and records it. Returns a result if the work is not fit for the
    /// gates.
    async fn work(
        &mut self,
        stage: &Stage,
        attempt: &Attempt,
    ) -> Result<Option<AttemptResult>, GateError> {
        let runner = self.runner;
        let is_command = runner.command_of(stage).is_some();
        if is_command {
            self.verify_before_command()?;
        }
        // An attempt is not given what the last one produced.
        if let Some(name) = &stage.produces {
            self.artifacts.remove(name);
        }

        let lock = self.locks.command_lock()?;
        let deadline = runner.engine.now().checked_add(stage.timeout);
        let started = Started {
            stage: stage.name.clone(),
            attempt: attempt.number,
            repeat: stage.repeat(),
            approved_write: stage.is_approved_write(),
            deadline: deadline.unwrap_or(Timestamp::MAX),
        };
        self.record_one(WorkflowEvent::StageStartedEvent(started))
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
                self.record_one(ran).await?;
            }
            Produced::CutShort(_) => {
                return Ok(Some(AttemptResult {
                    is_retryable: true,
                    ..AttemptResult::new(Verdict::Fail, CUT_SHORT.to_owned())
                }));
            }
            Produced::TimedOut(reason) => {
                self.record_one(WorkflowEvent::StageInterruptedEvent {
                    stage: stage.name.clone(),
                })
                .await?;
                return Ok(Some(AttemptResult::new(
                    Verdict::Error,
                    GateError::Unavailable(reason).to_string(),
                )));
            }
        }
        if is_command && let Err(changed) = self.verify_after_command() {
            return Ok(Some(AttemptResult {
                is_refused: true,
                ..AttemptResult::new(Verdict::Error, changed.to_string())
            }));
        }
        Ok(None)
    }

    fn verify_before_command(&self) -> Result<(), GateError> {
        let pins = self.pins();
        pins.verify_before_command()?;
        for (name, path) in &self.input_paths {
            if let Some(input) = self.history.inputs.get(name) {
                pins.verify_input(name, path, input.digest)?;
            }
        }
        Ok(())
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

    /// The files that the stage's gates name directly. One that is missing is left for its gate to
    /// report.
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
