//! Beginning a run, or taking one up again.

use std::collections::BTreeMap;

use gate_core::{GateError, log::Query};
use gate_events::workflows::{APPROVAL_LAPSE, Repeat, WorkflowEvent};
use serde_json::Value;

use super::{Run, Running, StageRun};
use crate::{
    Runner, WorkflowError,
    history::{Current, History, Progress},
    hold::{self, Hold, Holder},
    scratch::Scratch,
};

impl<'r> Running<'r> {
    /// Reads the session's history, and refuses a session in which another runner may be at work.
    pub(super) async fn open(runner: &'r Runner<'r>) -> Result<Self, GateError> {
        let query = Query::stream(runner.session()?).key(WorkflowEvent::KEY);
        let mut history = History::default();
        let mut seen = 0;
        for stored in runner.engine.log()?.events(&query).await? {
            seen = stored.seq;
            history.apply_stored(stored)?;
        }
        if let Some(why) = why_held(runner, &history) {
            return Err(GateError::Unavailable(format!(
                "the session `{}` is busy: {why}",
                runner.session()?
            )));
        }
        let hold = Hold::new()?;
        let scratch = Scratch::within(&hold)?;
        let status = history.effect_status();
        Ok(Self {
            runner,
            history,
            seen,
            status,
            artifacts: BTreeMap::new(),
            input_paths: Vec::new(),
            scratch,
            hold,
        })
    }

    /// Begins a new run. If it must first wait for a person, returns what to tell the caller.
    pub(super) async fn start(&mut self) -> Result<Option<Run>, WorkflowError> {
        let runner = self.runner;
        let originals = runner.gather()?;
        runner.refuse_clashes(&originals)?;
        runner.refuse_bypassed_inputs()?;
        runner
            .preflight(&Vec::from_iter(&runner.workflow.stages), &originals, [])
            .await?;
        let inputs = self.pin_inputs(&originals).await?;

        if let Some(waiting) = self.close_last_run().await? {
            return Ok(Some(waiting));
        }
        let left_behind = self.history.hold.clone();
        let started = WorkflowEvent::WorkflowStartedEvent {
            run: self.hold.id(),
            workflow: runner
                .workflow
                .folder
                .join(runner.workflow.path.file_name().unwrap_or_default()),
            inputs,
            project_id: runner.scope.project.clone(),
            lock_folder: Some(self.hold.folder().to_owned()),
        };
        self.record(vec![started]).await?;
        if let Some(folder) = left_behind {
            hold::clear_away(&folder);
        }
        Ok(None)
    }

    /// Starting over must not be a way round the question whether a stage took effect.
    async fn close_last_run(&mut self) -> Result<Option<Run>, GateError> {
        let current = &self.history.current;
        let may_have_acted = current
            .latest
            .as_ref()
            .is_some_and(|latest| latest.started.repeat != Repeat::Freely);
        if !may_have_acted && self.unrecorded_start().is_empty() {
            return Ok(None);
        }
        self.take_session().await?;
        let stage = self.history.current.stage.clone();
        // A write that no gate has passed is about to lose the run that would have checked it.
        if let Some(latest) = &self.history.current.latest
            && latest.progress == Progress::Done
            && latest.started.repeat == Repeat::Never
        {
            let feedback = "a new run began before its gates had passed".to_owned();
            let attempt = latest.started.attempt;
            self.record(vec![WorkflowEvent::AttemptFailedEvent {
                stage: stage.clone(),
                attempt,
                feedback,
            }])
            .await?;
        }
        let mut run = StageRun::new(&stage, "earlier run".to_owned());
        let Some(stop) = self.resolve_doubt(&mut run).await? else {
            return Ok(None);
        };
        run.verdict = stop.verdict;
        Ok(Some(Run {
            verdict: stop.verdict,
            session: self.runner.session()?.to_owned(),
            reason: Some(stop.reason),
            stages: vec![run],
            artifacts: BTreeMap::new(),
        }))
    }

    pub(super) async fn resume(&mut self) -> Result<(), WorkflowError> {
        let runner = self.runner;
        if let Some(why) = self.why_not_resumable() {
            return Err(self.refusal(&why).into());
        }
        let left = Vec::from_iter(
            runner
                .workflow
                .stages
                .iter()
                .skip(self.history.finished.len()),
        );
        if !self.history.has_written_once
            && left.iter().any(|stage| stage.is_approved_write())
            && let Some(stage) = self.lapsed_approval()?
        {
            let why =
                format!("the approval of its stage `{stage}` has lapsed unused; start a new run");
            return Err(self.refusal(&why).into());
        }
        if left
            .first()
            .is_none_or(|next| next.name != self.history.current.stage)
        {
            self.history.current = Current::default();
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
        let project = self
            .history
            .project
            .as_ref()
            .filter(|_| self.runner.scope.project.is_some());
        if let Some(project) = project
            && self.runner.scope.project.as_ref() != Some(project)
            && !self.runner.takes_over
        {
            return Some(format!(
                "its run belongs to the project {}; resume it there, or add `--take-over` if that project has moved here",
                project.display()
            ));
        }
        if self.history.is_erased {
            return Some("its inputs were erased from the log; start a new run".to_owned());
        }
        let added = self.runner.workflow.stages.get(self.history.finished.len());
        if let Some(stage) = added.filter(|_| self.history.is_completed) {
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
        let next = self.runner.workflow.stages.get(self.history.finished.len());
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
                let check = runner.check(entry, &BTreeMap::new())?;
                let setting = check
                    .settings()
                    .get("lapse")
                    .and_then(Value::as_str)
                    .unwrap_or(APPROVAL_LAPSE);
                let lapse = gate_values::read_duration(setting)
                    .map_err(|error| GateError::Setting(error.to_string()))?;
                if finished_at
                    .checked_add(lapse)
                    .is_ok_and(|end| runner.engine.now() >= end)
                {
                    return Ok(Some(&stage.name));
                }
            }
        }
        Ok(None)
    }

    /// The first finished stage that is not in the file as it was.
    pub(super) fn changed_stage(&self) -> Option<&str> {
        let mut stages = self.runner.workflow.stages.iter();
        let mut finished = self.history.finished.iter();
        let changed = finished.find(|completed| {
            stages
                .next()
                .is_none_or(|stage| stage.digest != completed.definition)
        });
        changed.map(|completed| completed.stage.as_str())
    }

    pub(super) fn refusal(&self, why: &str) -> GateError {
        let session = self.runner.scope.session.as_deref().unwrap_or_default();
        GateError::Input(format!("the session `{session}` cannot be resumed: {why}"))
    }

    /// Becomes the session's runner. A stage that the last one left running was cut off.
    async fn take_session(&mut self) -> Result<(), GateError> {
        let left_behind = self.history.hold.clone();
        let hold = Some(self.hold.folder().to_owned());
        let mut events = vec![WorkflowEvent::WorkflowResumedEvent {
            run: self.hold.id(),
            lock_folder: hold,
        }];
        events.extend(self.unrecorded_start());
        if self.history.current.progress() == Some(Progress::Running) {
            events.push(WorkflowEvent::StageInterruptedEvent {
                stage: self.history.current.stage.clone(),
            });
        }
        self.record(events).await?;
        if let Some(folder) = left_behind {
            hold::clear_away(&folder);
        }
        Ok(())
    }
}

/// Why the session's last runner may still be at work.
fn why_held(runner: &Runner<'_>, history: &History) -> Option<String> {
    let running = history
        .current
        .latest
        .as_ref()
        .filter(|latest| latest.progress == Progress::Running);
    let running = running.map(|latest| &latest.started);
    match (Holder::of(history.hold.as_ref()?), running) {
        (Holder::Alive, _) => Some("another `gate run` is at work in it".to_owned()),
        (Holder::Orphan, Some(started)) => Some(format!(
            "the command of the stage `{}` has outlived its `gate run`; wait for it to end, or end it",
            started.stage
        )),
        (Holder::Unseen, Some(started))
            if runner.engine.now() < started.deadline && !runner.takes_over =>
        {
            Some(format!(
                "the stage `{}` may be running on another machine, and times out at {:.0}; if you know that it has \
                 stopped, add `--take-over`",
                started.stage, started.deadline
            ))
        }
        // Between stages, a runner that is alive elsewhere loses the session, and stops at its next step.
        _ => None,
    }
}
