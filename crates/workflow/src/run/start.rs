//! Beginning a run, or taking one up again.

use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{Artifact, GateError, log::Query};
use gate_engine::Session;

use super::Running;
use crate::{
    Runner, WorkflowError,
    event::{Input, WorkflowEvent},
    history::History,
    runner::Artifacts,
};

impl Runner<'_> {
    /// The inputs: the file's defaults, then `earlier`, then the caller's.
    pub(crate) fn gather(&self, earlier: impl Iterator<Item = (String, PathBuf)>) -> Result<Artifacts, GateError> {
        let defaults = self.workflow.inputs.clone().into_iter();
        let open = |(name, path): (String, PathBuf)| {
            let shown = Artifact::from_path(&path);
            let absolute = std::path::absolute(&path).map_err(|cause| shown.read_error(cause))?;
            Ok((name, Artifact::from_path(absolute).named(shown.name())))
        };
        defaults.chain(earlier).chain(self.inputs.clone()).map(open).collect()
    }
}

impl<'r> Running<'r> {
    pub(super) async fn start(runner: &'r Runner<'r>) -> Result<Self, WorkflowError> {
        let (mut running, inputs) = Self::prepare(runner, History::default()).await?;
        let workflow = runner.workflow.folder.join(runner.workflow.path.file_name().unwrap_or_default());
        running.record([WorkflowEvent::WorkflowStartedEvent { run: running.id.clone(), workflow, inputs }]).await?;
        Ok(running)
    }

    pub(super) async fn resume(runner: &'r Runner<'r>) -> Result<Self, WorkflowError> {
        let (session, mut history) = (runner.session()?, History::default());
        let refuse =
            |why: String| Err(GateError::Input(format!("the session `{session}` cannot be resumed: {why}")).into());
        for stored in runner
            .engine
            .log()?
            .events(&Query::stream(session).key(WorkflowEvent::KEY))
            .await
            .map_err(GateError::from)?
        {
            history.apply(stored.event.to_typed().map_err(GateError::from)?);
        }
        if !history.is_started {
            return refuse("no workflow has run in it".to_owned());
        }
        for (rank, (name, definition, _)) in history.finished.iter().enumerate() {
            if runner.workflow.stages.get(rank).is_none_or(|stage| stage.digest != *definition) {
                return refuse(format!("the stage `{name}` has changed since it finished"));
            }
        }
        let (mut running, inputs) = Self::prepare(runner, history).await?;
        if let Some((name, _)) = inputs
            .iter()
            .find(|(name, input)| running.history.inputs.get(*name).is_none_or(|then| then.digest != input.digest))
        {
            return refuse(format!("the input `{name}` is not the one that it began with"));
        }
        if !running.history.is_completed {
            running.record([WorkflowEvent::WorkflowResumedEvent { run: running.id.clone() }]).await?;
        }
        Ok(running)
    }

    async fn prepare(
        runner: &'r Runner<'r>,
        history: History,
    ) -> Result<(Self, BTreeMap<String, Input>), WorkflowError> {
        let (stages, _) = (&runner.workflow.stages, runner.session()?);
        let inputs = runner.gather(history.inputs.iter().map(|(name, input)| (name.clone(), input.path.clone())))?;
        if let Some(stage) =
            stages.iter().find(|stage| stage.produces.as_ref().is_some_and(|name| inputs.contains_key(name)))
        {
            return Err(
                GateError::Input(format!("an input has the name of what the stage `{}` produces", stage.name)).into()
            );
        }
        let (left, made) = (stages.iter().skip(history.finished.len()), history.artifacts.keys().map(String::as_str));
        runner.preflight(&Vec::from_iter(left), &inputs, made).await?;
        let pin = |(name, file): (&String, &Artifact)| {
            Ok((name.clone(), Input { path: file.path().unwrap_or(name.as_ref()).to_owned(), digest: file.digest()? }))
        };
        let pinned = inputs.iter().map(pin).collect::<Result<_, GateError>>()?;
        Ok((Self { runner, id: Session::new_id("run", runner.engine.now()), history, inputs }, pinned))
    }
}
