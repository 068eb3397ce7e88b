use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{Artifact, GateError, Scope};
use gate_engine::{Check, Engine, Session};
use gate_llm::Chat;

use crate::{
    Step, Workflow,
    workflow::{GateUse, Stage},
};

/// The artifacts so far, by name.
pub(crate) type Artifacts = BTreeMap<String, Artifact>;

type Defaults<'a> = Box<dyn Fn(&str) -> Result<Check, GateError> + Send + Sync + 'a>;

/// A workflow with all that it needs from its caller.
#[must_use]
pub struct Runner<'a> {
    pub(crate) workflow: &'a Workflow,
    pub(crate) engine: &'a Engine,
    pub(crate) scope: Scope,
    pub(crate) inputs: BTreeMap<String, PathBuf>,
    pub(crate) chat: Option<Chat>,
    pub(crate) environment: Vec<(String, String)>,
    pub(crate) save: Option<PathBuf>,
    pub(crate) takes_over: bool,
    pub(crate) observer: Box<dyn Fn(Step<'_>) + Send + Sync + 'a>,
    defaults: Defaults<'a>,
}

impl<'a> Runner<'a> {
    /// The engine needs a log, and the scope a session.
    pub fn new(workflow: &'a Workflow, engine: &'a Engine, mut scope: Scope) -> Self {
        scope.folder = Some(workflow.folder.clone());
        Self {
            workflow,
            engine,
            scope,
            inputs: BTreeMap::new(),
            chat: None,
            environment: Vec::new(),
            save: None,
            takes_over: false,
            observer: Box::new(|_| ()),
            defaults: Box::new(|gate| Ok(Check::new(gate))),
        }
    }

    /// Gives a file as an artifact that exists from the start, or as the lost output of a stage
    /// that took effect.
    pub fn input(mut self, name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        self.inputs.insert(name.into(), path.into());
        self
    }

    /// Sets the model that prompts are sent to.
    pub fn chat(self, chat: Chat) -> Self {
        Self {
            chat: Some(chat),
            ..self
        }
    }

    /// Sets a variable for the stages' commands.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Has the finished stages' artifacts written in a folder when the run stops, whatever their
    /// size.
    pub fn save(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            save: Some(folder.into()),
            ..self
        }
    }

    /// States that a stage which another machine began has stopped, so that the run need not wait
    /// for its time-out.
    pub fn take_over(self) -> Self {
        Self {
            takes_over: true,
            ..self
        }
    }

    /// Supplies each gate's settings, which a stage's entry then overrides.
    pub fn defaults(
        self,
        defaults: impl Fn(&str) -> Result<Check, GateError> + Send + Sync + 'a,
    ) -> Self {
        Self {
            defaults: Box::new(defaults),
            ..self
        }
    }

    /// Listens to the progress.
    pub fn observe(self, observer: impl Fn(Step<'_>) + Send + Sync + 'a) -> Self {
        Self {
            observer: Box::new(observer),
            ..self
        }
    }

    pub(crate) fn session(&self) -> Result<&str, GateError> {
        let Some(id) = &self.scope.session else {
            return Err(GateError::Input("a workflow needs a session".to_owned()));
        };
        Session::validate_id(id)?;
        Ok(id)
    }

    pub(crate) fn scope_of(&self, stage: &Stage) -> Scope {
        let mut scope = self.scope.clone();
        scope.stage = Some(stage.name.clone());
        scope
    }

    /// The check that an entry asks for, over the caller's defaults. An input names an artifact,
    /// else a file.
    pub(crate) fn check(&self, entry: &GateUse, artifacts: &Artifacts) -> Result<Check, GateError> {
        let mut check = (self.defaults)(&entry.gate)?;
        if let Some(mode) = entry.mode {
            check = check.mode(mode);
        }
        if let Some(timeout) = entry.timeout {
            check = check.timeout(timeout);
        }
        for (rule, severity) in &entry.severity {
            check = check.severity(rule, *severity);
        }
        for (key, value) in &entry.settings {
            check = check.set(key, value.clone());
        }
        for (input, name) in &entry.inputs {
            let artifact = match artifacts.get(&name.value) {
                Some(artifact) => artifact.clone(),
                None => self.workflow.file(&name.value),
            };
            check = check.input(input, artifact);
        }
        Ok(check)
    }
}
