//! A stage that may have taken effect: a person says whether it did, and whether it may run again.

use gate_core::{Artifact, GateError, Report, Verdict};
use gate_engine::Check;
use gate_events::workflows::{EFFECT_GATE, Question, WorkflowEvent};

use super::{Running, StageRun, Step, Stop, stage::reason_of};
use crate::workflow::Stage;

impl Running<'_> {
    /// Returns why the run cannot yet go on with this stage, if it cannot.
    pub(super) async fn clear_doubt(
        &mut self,
        stage: &Stage,
        run: &mut StageRun,
    ) -> Result<Option<Stop>, GateError> {
        if let Some(stop) = self.resolve_doubt(run).await? {
            return Ok(Some(stop));
        }
        let Some(latest) = &self.history.current.latest else {
            return Ok(None);
        };
        match latest.took_effect {
            None => Ok(None),
            Some(true) => self.recover_output(stage).await,
            Some(false) => {
                let question = Question::run_again(latest.id.clone(), latest.cause().to_owned());
                let report = self.ask(&stage.name, question).await;
                match report.verdict() {
                    Verdict::Pass => Ok(None),
                    _ => self.stop_at(report, run).await.map(Some),
                }
            }
        }
    }

    /// Records a person's answer to whether the stage took effect, or stops the run until there is
    /// one.
    pub(super) async fn resolve_doubt(
        &mut self,
        run: &mut StageRun,
    ) -> Result<Option<Stop>, GateError> {
        let Some(question) = self.doubt() else {
            return Ok(None);
        };
        let report = self.ask(&run.name, question).await;
        let took_effect = match report.verdict() {
            Verdict::Pass => true,
            Verdict::Fail => false,
            _ => return self.stop_at(report, run).await.map(Some),
        };
        let stage = run.name.clone();
        self.record_one(WorkflowEvent::StageResolvedEvent { stage, took_effect })
            .await?;
        Ok(None)
    }

    /// Opens the request as soon as a stage has failed, so that it is in the queue before anyone
    /// resumes.
    pub(super) async fn raise_doubt(&self, stage: &str) {
        if let Some(question) = self.doubt() {
            let report = self.ask(stage, question).await;
            (self.runner.observer)(Step::Question(&reason_of(&report)));
        }
    }

    fn doubt(&self) -> Option<Question> {
        let latest = self.history.current.latest.as_ref()?;
        if !latest.is_in_doubt() {
            return None;
        }
        Some(Question::took_effect(
            latest.id.clone(),
            latest.cause().to_owned(),
        ))
    }

    async fn ask(&self, stage: &str, question: Question) -> Report {
        let mut check = Check::new(EFFECT_GATE);
        for (key, value) in question.to_settings() {
            check = check.set(key, value);
        }
        let mut scope = self.runner.scope.clone();
        scope.stage = Some(stage.to_owned());
        self.runner.engine.check(check, &scope).await
    }

    async fn stop_at(&mut self, report: Report, run: &mut StageRun) -> Result<Stop, GateError> {
        let stop = Stop {
            verdict: report.verdict(),
            reason: reason_of(&report),
        };
        // The question itself is the reason, and has no finding to show.
        if stop.verdict != Verdict::Pending {
            run.reports = vec![report];
        }
        self.record_one(stop.event(&run.name)).await?;
        Ok(stop)
    }

    /// The stage will not run again, so what it printed, if that was lost or wrong, must come from
    /// the caller.
    async fn recover_output(&mut self, stage: &Stage) -> Result<Option<Stop>, GateError> {
        let Some(name) = &stage.produces else {
            return Ok(None);
        };
        if let Some(path) = self.runner.inputs.get(name) {
            let file = Artifact::from_path(path);
            let artifact = self.runner.artifact_of(name, &file, &self.scratch)?;
            let latest = self.history.current.latest.as_ref();
            let attempt = latest.map_or(1, |latest| latest.started.attempt);
            self.record_output(stage, attempt, "person".to_owned(), artifact)
                .await?;
        }
        if self.history.current.output.is_some() {
            return Ok(None);
        }

        let reason = format!(
            "it took effect, and what it printed was lost; put that in a file, and resume \
             with `--input {name}=FILE`"
        );
        let stop = Stop {
            verdict: Verdict::Pending,
            reason,
        };
        self.record_one(stop.event(&stage.name)).await?;
        Ok(Some(stop))
    }
}
