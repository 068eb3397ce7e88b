//! Stages in order, each tried until its gates let it through.

mod start;
mod told;

use gate_core::{Artifact, Change, Digest, GateError, Report, Verdict, log::Query};

use crate::{
    Runner, WorkflowError,
    event::WorkflowEvent::{self, *},
    history::History,
    produce::{Attempt, CUT_SHORT},
    runner::Artifacts,
    workflow::{Stage, Work},
};
pub use told::{Run, StageRun, Step};

/// A run under way.
struct Running<'r> {
    runner: &'r Runner<'r>,
    id: String,
    history: History,
    inputs: Artifacts,
}

impl Runner<'_> {
    /// Runs from the first stage. Dropping the future ends any command, and leaves a run that can be resumed.
    pub async fn run(&self) -> Result<Run, WorkflowError> {
        Ok(Running::start(self).await?.finish().await?)
    }

    /// Goes on with the session's last run. Work that was done is judged again, and not done again.
    pub async fn resume(&self) -> Result<Run, WorkflowError> {
        Ok(Running::resume(self).await?.finish().await?)
    }
}

impl Running<'_> {
    async fn finish(mut self) -> Result<Run, GateError> {
        let (runner, mut stages, mut reason) = (self.runner, Vec::new(), None);
        for (rank, stage) in runner.workflow.stages.iter().enumerate() {
            let mut run = StageRun {
                name: stage.name.clone(),
                producer: runner.producer(stage),
                verdict: Verdict::Error,
                attempts: 0,
                reports: Vec::new(),
            };
            match self.history.finished.get(rank) {
                Some((_, _, verdict)) => {
                    (run.verdict, run.producer) = (*verdict, "earlier run".to_owned());
                    // Those of its last attempt, so that one report covers the whole run.
                    let mut reports = runner.engine.stage_reports(runner.session()?, &stage.name).await?;
                    run.reports = reports.split_off(reports.len().saturating_sub(stage.gates.len()));
                }
                None => reason = self.stage(stage, &mut run).await?,
            }
            (runner.observer)(Step::Finished(&run));
            stages.push(run);
            if reason.is_some() {
                break;
            }
        }
        if reason.is_none() {
            if !self.history.is_completed {
                self.record([WorkflowCompletedEvent {}]).await?;
            }
            runner.engine.complete(runner.session()?).await?;
        }
        let verdict = stages.iter().map(|stage| stage.verdict).max().unwrap_or(Verdict::Error);
        Ok(Run { verdict, session: runner.session()?.to_owned(), reason, stages, artifacts: self.history.artifacts })
    }

    /// Returns why the workflow stops here, if it does.
    async fn stage(&mut self, stage: &Stage, run: &mut StageRun) -> Result<Option<String>, GateError> {
        let name = || stage.name.clone();
        if self.history.stage != stage.name {
            (self.history.unjudged, self.history.failed) = (None, Attempt::default());
        }
        loop {
            let attempt = Attempt { number: self.history.failed.number + 1, ..self.history.failed.clone() };
            (self.runner.observer)(Step::Attempt {
                stage: &stage.name,
                producer: &run.producer,
                number: attempt.number,
                of: stage.retries + 1,
            });
            (run.attempts, run.reports) = (attempt.number, Vec::new());
            let (verdict, is_retryable, reason) = match self.attempt(stage, &attempt).await {
                Ok(Some(reports)) => {
                    run.reports = reports;
                    judge(&run.reports)
                }
                Ok(None) => (Verdict::Fail, true, CUT_SHORT.to_owned()),
                Err(error @ (GateError::Log(_) | GateError::Cancelled)) => return Err(error),
                Err(error) => (Verdict::Error, false, error.to_string()),
            };
            run.verdict = verdict;
            let refused = AttemptFailedEvent { stage: name(), attempt: attempt.number, feedback: reason.clone() };
            let failed = WorkflowFailedEvent { stage: name(), verdict, reason: reason.clone() };
            match verdict {
                Verdict::Pass | Verdict::Flag => {
                    self.record([StageCompletedEvent { stage: name(), definition: stage.digest, verdict }]).await?
                }
                Verdict::Pending => {
                    self.record([WorkflowPausedEvent { stage: name(), reason: reason.clone() }]).await?
                }
                Verdict::Error => self.record([failed]).await?,
                Verdict::Fail
                    if is_retryable && attempt.number <= stage.retries && !matches!(stage.work, Work::GatesAlone) =>
                {
                    self.record([refused]).await?;
                    (self.runner.observer)(Step::Feedback(&reason));
                    continue;
                }
                Verdict::Fail => self.record([refused, failed]).await?,
            }
            return Ok((!verdict.proceeds()).then_some(reason));
        }
    }

    /// The gates' reports, or `None` for a reply that was cut short.
    async fn attempt(&mut self, stage: &Stage, attempt: &Attempt) -> Result<Option<Vec<Report>>, GateError> {
        let runner = self.runner;
        if self.history.unjudged.is_none() && !matches!(stage.work, Work::GatesAlone) {
            let produced = runner.produce(stage, &self.artifacts(), attempt).await?;
            if produced.is_cut_short {
                return Ok(None);
            }
            let (name, attempt, producer, digest) =
                (stage.name.clone(), attempt.number, runner.producer(stage), Digest::of(&produced.text));
            let done = match stage.produces.clone() {
                Some(artifact) => {
                    ArtifactCreatedEvent { stage: name, artifact, attempt, producer, digest, content: produced.text }
                }
                None => StageRanEvent { stage: name, attempt },
            };
            self.record([done]).await?;
        }
        let artifacts = self.artifacts();
        let checks = stage.gates.iter().map(|entry| runner.check(entry, &artifacts)).collect::<Result<Vec<_>, _>>()?;
        Ok(Some(if checks.is_empty() {
            Vec::new()
        } else {
            runner.engine.check_all(checks, &runner.scope_of(stage)).await
        }))
    }

    fn artifacts(&self) -> Artifacts {
        let unjudged = self.history.unjudged.iter().flatten().map(|(name, text)| (name, text));
        let produced = self
            .history
            .artifacts
            .iter()
            .chain(unjudged)
            .map(|(name, text)| (name.clone(), Artifact::from_bytes(name, text.as_str())));
        self.inputs.clone().into_iter().chain(produced).collect()
    }

    /// Commits events, unless another runner has taken the session since.
    async fn record<const N: usize>(&mut self, events: [WorkflowEvent; N]) -> Result<(), GateError> {
        let (session, id, events_ref) = (self.runner.session()?, self.id.as_str(), &events);
        let decide = |cx: gate_core::Context| async move {
            let last = cx.read(Query::stream(session).key(WorkflowEvent::OWNER_KEY)).await?.pop();
            let last: Option<WorkflowEvent> = last.map(|stored| stored.event.to_typed()).transpose()?;
            if events_ref.iter().chain(&last).find_map(WorkflowEvent::owner) != Some(id) {
                return Err(gate_core::log::LogError::Refused(format!(
                    "another run has taken over the session `{session}`"
                ))
                .into());
            }
            let keys = |event: &WorkflowEvent| {
                [Some(WorkflowEvent::KEY), event.owner().map(|_| WorkflowEvent::OWNER_KEY)]
                    .into_iter()
                    .flatten()
                    .map(str::to_owned)
            };
            Ok(events_ref
                .iter()
                .try_fold(Change::new(()), |change, event| change.event(session, event, keys(event)))?)
        };
        self.runner.engine.commit(decide).await?;
        events.into_iter().for_each(|event| self.history.apply(event));
        Ok(())
    }
}

/// The stage's verdict, whether trying again could change it, and why it does not proceed.
fn judge(reports: &[Report]) -> (Verdict, bool, String) {
    let verdict = reports.iter().map(Report::verdict).fold(Verdict::Pass, Ord::max);
    let gravest = || reports.iter().filter(|report| report.verdict() == verdict);
    let reason = |report: &Report| match (&report.error, &report.outcome.feedback) {
        (Some(error), _) => format!("{} could not check: {error}", report.gate),
        (None, Some(feedback)) => feedback.clone(),
        (None, None) => format!("{} says {verdict}", report.gate),
    };
    (verdict, gravest().all(|report| report.outcome.retryable), gravest().map(reason).collect::<Vec<_>>().join("\n"))
}
