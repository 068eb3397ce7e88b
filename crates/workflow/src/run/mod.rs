//! Stages in order, each tried until its gates let it through.

mod doubt;
mod format_1;
mod inputs;
mod outcome;
mod record;
mod resume;
mod stage;
mod start;

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use gate_core::{GateError, Verdict};
use gate_events::workflows::{EffectStatus, WorkflowEvent};

use crate::{
    Runner, WorkflowError,
    history::History,
    locks::RunnerLocks,
    pins::Pins,
    produce::texts,
    runner::Artifacts,
    scratch::{Pinned, Scratch},
    workflow::Stage,
};
pub use outcome::{Run, StageRun, Step};

/// A run under way.
struct Running<'r> {
    runner: &'r Runner<'r>,
    history: History,
    /// The `seq` of the last event that this runner has read or written.
    seen: u64,
    /// What the digest was last told.
    status: EffectStatus,
    /// The inputs and the stages' outputs, by name.
    artifacts: BTreeMap<String, Pinned>,
    /// Each path at which a command might open an input, with the input's name.
    input_paths: Vec<(String, PathBuf)>,
    scratch: Scratch,
    locks: RunnerLocks,
}

/// Why a run stops short of its end.
struct Stop {
    verdict: Verdict,
    reason: String,
}

impl Runner<'_> {
    /// Runs from the first stage. Dropping the future ends any command, and leaves a run that can
    /// be resumed.
    ///
    /// If the session's last run left a stage in doubt, nothing runs until a person has said
    /// whether it took effect.
    pub async fn run(&self) -> Result<Run, WorkflowError> {
        let mut running = Running::open(self).await?;
        match running.start().await? {
            Some(waiting) => Ok(waiting),
            None => Ok(running.finish().await?),
        }
    }

    /// Goes on with the session's last run. Work that was done is judged again, and not done again.
    pub async fn resume(&self) -> Result<Run, WorkflowError> {
        let mut running = Running::open(self).await?;
        running.resume().await?;
        Ok(running.finish().await?)
    }
}

impl Running<'_> {
    /// Runs the stages that are left, until one stops the run.
    async fn finish(mut self) -> Result<Run, GateError> {
        let runner = self.runner;
        let mut stages = Vec::new();
        let mut reason = None;
        for (rank, stage) in runner.workflow.stages.iter().enumerate() {
            let mut run = StageRun::new(&stage.name, runner.producer(stage));
            if let Some(completed) = self.history.finished.get(rank) {
                run = self.earlier_stage(stage, completed.verdict).await?;
            } else if let Some(stop) = self.run_stage(stage, &mut run).await? {
                run.verdict = stop.verdict;
                reason = Some(stop.reason);
            }
            (runner.observer)(Step::Finished(&run));
            stages.push(run);
            if reason.is_some() {
                break;
            }
        }
        if reason.is_none() {
            if !self.history.is_completed {
                self.record_one(WorkflowEvent::WorkflowCompletedEvent {})
                    .await?;
            }
            runner.engine.complete(runner.session()?).await?;
        }

        let produced = self.finished_outputs();
        if let Some(folder) = &runner.save {
            save(&produced, folder)?;
        }
        let gravest = stages.iter().map(|stage| stage.verdict).max();
        Ok(Run {
            verdict: gravest.unwrap_or(Verdict::Error),
            session: runner.session()?.to_owned(),
            reason,
            stages,
            artifacts: texts(&produced)
                .into_iter()
                .map(|(name, text)| (name.to_owned(), text))
                .collect(),
        })
    }

    /// A stage that an earlier run finished, with the reports of its last attempt, so that one
    /// report covers the run.
    async fn earlier_stage(&self, stage: &Stage, verdict: Verdict) -> Result<StageRun, GateError> {
        let runner = self.runner;
        let course = self.history.courses.get(&stage.name);
        let course = course.cloned().unwrap_or_default();

        let artifacts = self.artifacts();
        let mut checks = Vec::new();
        for entry in &stage.gates {
            checks.push(runner.check(entry, &artifacts)?);
        }
        let scope = runner.scope_of(stage);
        let reports = runner
            .engine
            .stage_reports(&scope, &checks, course.end)
            .await?;

        let producer = course.producer.unwrap_or_else(|| runner.producer(stage));
        Ok(StageRun {
            verdict,
            attempts: course.attempts,
            reports,
            is_earlier: true,
            ..StageRun::new(&stage.name, producer)
        })
    }

    fn artifacts(&self) -> Artifacts {
        self.artifacts
            .iter()
            .map(|(name, pinned)| (name.clone(), pinned.artifact.clone()))
            .collect()
    }

    /// What the finished stages produced.
    fn finished_outputs(&self) -> Artifacts {
        let outputs = &self.history.outputs;
        let mut artifacts = self.artifacts();
        artifacts.retain(|name, _| outputs.iter().any(|output| output.artifact == *name));
        artifacts
    }

    fn pins(&self) -> Pins {
        Pins::of(self.runner.workflow, &self.history, &self.input_paths)
    }
}

fn save(artifacts: &Artifacts, folder: &Path) -> Result<(), GateError> {
    let failed = |error: io::Error| {
        GateError::Unavailable(format!(
            "cannot save the artifacts in {}: {error}",
            folder.display()
        ))
    };
    // Whoever allowed the run saw the folder's name, and neither the artifacts' nor a link's
    // target.
    for name in artifacts.keys() {
        if name.eq_ignore_ascii_case("gate.toml") {
            let why = format!("`{name}` is the name of gate's settings; rename the artifact");
            return Err(failed(io::Error::other(why)));
        }
        if folder.join(name).is_symlink() {
            let why = format!("`{name}` is a link there; remove it, or name another folder");
            return Err(failed(io::Error::other(why)));
        }
    }

    fs::create_dir_all(folder).map_err(failed)?;
    for (name, artifact) in artifacts {
        let mut file = fs::File::create(folder.join(name)).map_err(failed)?;
        io::copy(&mut artifact.open(0)?, &mut file).map_err(failed)?;
    }
    Ok(())
}
