//! Taking a run up again, and the reasons not to.

use std::time::Duration;

use gate_core::GateError;
use gate_events::workflows::{Repeat, approval_lapse};

use super::Running;
use crate::{WorkflowError, history::CurrentStage, runner::Artifacts, workflow::GateUse};

impl Running<'_> {
    pub(super) async fn resume(&mut self) -> Result<(), WorkflowError> {
        let runner = self.runner;
        if let Some(why) = self.why_not_resumable() {
            return Err(self.refusal(&why).into());
        }

        let finished = self.history.finished.len();
        let left: Vec<_> = runner.workflow.stages.iter().skip(finished).collect();
        if !self.history.has_written_once
            && left.iter().any(|stage| stage.is_approved_write())
            && let Some(stage) = self.lapsed_approval()?
        {
            let why =
                format!("the approval of its stage `{stage}` has lapsed unused; start a new run");
            return Err(self.refusal(&why).into());
        }
        let current = &self.history.current.stage;
        if left.first().is_none_or(|next| next.name != *current) {
            self.history.current = CurrentStage::default();
        }

        self.pin_files_of_format_1().await?;
        self.restore_inputs().await?;
        let inputs = self.artifacts();
        let made = self
            .history
            .outputs
            .iter()
            .map(|output| output.artifact.as_str());
        runner.preflight(&left, &inputs, made).await?;
        self.restore_outputs().await?;
        if !self.history.is_completed {
            self.take_session().await?;
        }
        Ok(())
    }

    fn why_not_resumable(&self) -> Option<String> {
        if self.history.workflow.is_none() {
            return Some("no workflow has run in it".to_owned());
        }
        if let Some(project) = &self.history.project
            && let Some(here) = &self.runner.scope.project
            && project != here
            && !self.runner.takes_over
        {
            return Some(format!(
                "its run belongs to the project {}; resume it there, or add `--take-over` if that \
                 project has moved here",
                project.display()
            ));
        }
        if self.history.is_erased {
            return Some("its inputs were erased from the log; start a new run".to_owned());
        }
        let next = self.runner.workflow.stages.get(self.history.finished.len());
        if let Some(stage) = next
            && self.history.is_completed
        {
            return Some(format!(
                "its run has completed, without the stage `{}`; start a new run",
                stage.name
            ));
        }
        if let Some(name) = self.changed_stage() {
            return Some(format!("the stage `{name}` has changed since it finished"));
        }

        // Under another name, the same command would look like one that has never run.
        let started = &self.history.current.latest.as_ref()?.started;
        let has_moved = next.is_none_or(|next| next.name != started.stage);
        (has_moved && started.repeat != Repeat::Freely).then(|| {
            format!(
                "the stage `{}` has started, and is no longer the next in the file",
                started.stage
            )
        })
    }

    /// A stage that a person let through too long ago.
    fn lapsed_approval(&self) -> Result<Option<&str>, GateError> {
        let runner = self.runner;
        for stage in &runner.workflow.stages {
            let Some(finished_at) = self.history.finished_at.get(&stage.name) else {
                continue;
            };
            for entry in stage.gates.iter().filter(|entry| entry.asks_people) {
                let lapses_at = finished_at.checked_add(self.lapse_of(entry)?);
                if lapses_at.is_ok_and(|end| runner.engine.now() >= end) {
                    return Ok(Some(&stage.name));
                }
            }
        }
        Ok(None)
    }

    /// How long an approval by this gate waits for its use.
    fn lapse_of(&self, entry: &GateUse) -> Result<Duration, GateError> {
        let check = self.runner.check(entry, &Artifacts::new())?;
        gate_values::read_duration(approval_lapse(check.settings()))
            .map_err(|error| GateError::Setting(error.to_string()))
    }

    /// The first finished stage that is not in the file as it was.
    pub(super) fn changed_stage(&self) -> Option<&str> {
        for (index, completed) in self.history.finished.iter().enumerate() {
            let stage = self.runner.workflow.stages.get(index);
            if stage.is_none_or(|stage| stage.digest != completed.definition) {
                return Some(&completed.stage);
            }
        }
        None
    }

    pub(super) fn refusal(&self, why: &str) -> GateError {
        let session = self.runner.scope.session.as_deref().unwrap_or_default();
        GateError::Input(format!("the session `{session}` cannot be resumed: {why}"))
    }
}
