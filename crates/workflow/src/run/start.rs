//! Opening a session, and beginning a run in it.

use std::collections::BTreeMap;

use gate_core::{GateError, log::Query};
use gate_events::workflows::{Repeat, WorkflowEvent};

use super::{Run, Running, StageRun};
use crate::{
    Runner, WorkflowError,
    history::{History, Progress},
    locks::{self, Liveness, RunnerLocks},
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
        if let Some(why) = why_busy(runner, &history) {
            return Err(GateError::Unavailable(format!(
                "the session `{}` is busy: {why}",
                runner.session()?
            )));
        }
        let locks = RunnerLocks::new()?;
        let scratch = Scratch::within(&locks)?;
        let status = history.effect_status();
        Ok(Self {
            runner,
            history,
            seen,
            status,
            artifacts: BTreeMap::new(),
            input_paths: Vec::new(),
            scratch,
            locks,
        })
    }

    /// Begins a new run. If it must first wait for a person, returns what to tell the caller.
    pub(super) async fn start(&mut self) -> Result<Option<Run>, WorkflowError> {
        let runner = self.runner;
        let originals = runner.original_inputs()?;
        runner.refuse_clashes(&originals)?;
        runner.refuse_bypassed_inputs()?;
        runner
            .preflight(&Vec::from_iter(&runner.workflow.stages), &originals, [])
            .await?;
        let inputs = self.pin_inputs(&originals).await?;

        if let Some(waiting) = self.close_last_run().await? {
            return Ok(Some(waiting));
        }
        let left_behind = self.history.lock_folder.clone();
        let file_name = runner.workflow.path.file_name().unwrap_or_default();
        let started = WorkflowEvent::WorkflowStartedEvent {
            run: self.locks.id(),
            workflow: runner.workflow.folder.join(file_name),
            inputs,
            project_id: runner.scope.project.clone(),
            lock_folder: Some(self.locks.folder().to_owned()),
        };
        self.record_one(started).await?;
        if let Some(folder) = left_behind {
            locks::remove_if_dead(&folder);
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
            self.record_one(WorkflowEvent::AttemptFailedEvent {
                stage: stage.clone(),
                attempt,
                feedback,
            })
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

    /// Becomes the session's runner. A stage that the last one left running was cut off.
    pub(super) async fn take_session(&mut self) -> Result<(), GateError> {
        let left_behind = self.history.lock_folder.clone();

        let mut events = vec![WorkflowEvent::WorkflowResumedEvent {
            run: self.locks.id(),
            lock_folder: Some(self.locks.folder().to_owned()),
        }];
        events.extend(self.unrecorded_start());
        if self.history.current.progress() == Some(Progress::Running) {
            events.push(WorkflowEvent::StageInterruptedEvent {
                stage: self.history.current.stage.clone(),
            });
        }
        self.record(events).await?;
        if let Some(folder) = left_behind {
            locks::remove_if_dead(&folder);
        }
        Ok(())
    }
}

/// Why the session's last runner may still be at work.
fn why_busy(runner: &Runner<'_>, history: &History) -> Option<String> {
    let lock_folder = history.lock_folder.as_ref()?;
    let running = match &history.current.latest {
        Some(latest) if latest.progress == Progress::Running => Some(&latest.started),
        _ => None,
    };
    match (Liveness::of(lock_folder), running) {
        (Liveness::Alive, _) => Some("another `gate run` is at work in it".to_owned()),
        (Liveness::Orphan, Some(started)) => Some(format!(
            "the command of the stage `{}` has outlived its `gate run`; wait for it to end, or \
             end it",
            started.stage
        )),
        (Liveness::Unseen, Some(started))
            if runner.engine.now() < started.deadline && !runner.takes_over =>
        {
            Some(format!(
                "the stage `{}` may be running on another machine, and times out at {:.0}; if you \
                 know that it has stopped, add `--take-over`",
                started.stage, started.deadline
            ))
        }
        // Between stages, a runner that is alive elsewhere loses the session, and stops at its next
        // step.
        _ => None,
    }
}
