//! A workflow file, once it is read.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use gate_core::{Artifact, Digest, GateError, Mode, Severity, did_you_mean};
use serde_json::{Map, Value};

/// A workflow file that has been read and found well formed.
#[derive(Debug, Clone)]
pub struct Workflow {
    /// As the user wrote it.
    pub(crate) path: PathBuf,
    /// Absolute.
    pub(crate) folder: PathBuf,
    /// The default of each input.
    pub(crate) inputs: BTreeMap<String, PathBuf>,
    pub(crate) stages: Vec<Stage>,
}

/// A value, and the line that gives it.
#[derive(Debug, Clone)]
pub(crate) struct Located<T> {
    pub(crate) value: T,
    pub(crate) line: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Stage {
    pub(crate) name: String,
    pub(crate) produces: Option<String>,
    pub(crate) work: Work,
    pub(crate) writes: Vec<String>,
    pub(crate) retries: u32,
    /// What the file says, if anything, of running it twice.
    pub(crate) repeatable: Option<bool>,
    /// Whether an earlier stage asks a person.
    pub(crate) is_behind_approval: bool,
    pub(crate) timeout: Duration,
    pub(crate) gates: Vec<GateUse>,
    pub(crate) metadata: Value,
    /// Of its definition, so that resuming notices a finished stage that was edited.
    pub(crate) digest: Digest,
}

impl Stage {
    /// Its first entry for this gate.
    pub(crate) fn gate(&self, name: &str) -> Option<&GateUse> {
        self.gates.iter().find(|entry| entry.gate == name)
    }

    /// The artifacts and files that its gates name.
    pub(crate) fn gate_inputs(&self) -> impl Iterator<Item = &str> {
        self.gates
            .iter()
            .flat_map(|entry| &entry.inputs)
            .map(|(_, name)| name.value.as_str())
    }

    /// Whether it puts this artifact or file before a person.
    pub(crate) fn approves(&self, name: &str) -> bool {
        let asking = self.gates.iter().filter(|entry| entry.asks_people);
        asking
            .flat_map(|entry| &entry.inputs)
            .any(|(_, given)| given.value == name)
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Work {
    GatesAlone,
    Command(Located<Vec<String>>),
    Prompt {
        template: Located<String>,
        schema: Option<Located<Value>>,
        scripted: Option<Located<Vec<String>>>,
    },
}

/// One entry of a stage's `gates`.
#[derive(Debug, Clone, Default)]
pub(crate) struct GateUse {
    pub(crate) gate: String,
    pub(crate) asks_people: bool,
    pub(crate) line: usize,
    /// Each input of the gate, and the artifact or file that it takes.
    pub(crate) inputs: Vec<(String, Located<String>)>,
    pub(crate) mode: Option<Mode>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) severity: BTreeMap<String, Severity>,
    pub(crate) settings: Map<String, Value>,
}

impl GateUse {
    /// The name of the first artifact or file that this input takes.
    pub(crate) fn input(&self, input: &str) -> Option<&str> {
        let (_, name) = self.inputs.iter().find(|(given, _)| given == input)?;
        Some(&name.value)
    }

    pub(crate) fn add_input(&mut self, input: &str, name: &str, line: usize) {
        let value = name.to_owned();
        self.inputs
            .push((input.to_owned(), Located { value, line }));
    }
}

/// Why a workflow could not start. Once it has, what goes wrong is part of its [`Run`](crate::Run).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorkflowError {
    /// Every mistake in the file, each as `file:line: message`.
    #[error("{}", .0.join("\n"))]
    Invalid(Vec<String>),
    /// The file, an input or the log could not be used.
    #[error(transparent)]
    Gate(#[from] GateError),
}

impl Workflow {
    /// The top-level keys that are the workflow's own. Others are left to the caller, as settings.
    pub const KEYS: [&str; 4] = ["stage", "inputs", "name", "description"];

    /// A file that a gate names, shown by its path from where the user is.
    pub(crate) fn file(&self, name: &str) -> Artifact {
        let shown = self.path.with_file_name("").join(name);
        Artifact::from_path(self.folder.join(name)).named(shown.display().to_string())
    }

    /// Whether a stage lists this file in `writes`.
    pub(crate) fn is_written(&self, path: &Path) -> bool {
        self.stages
            .iter()
            .flat_map(|stage| &stage.writes)
            .any(|name| self.folder.join(name) == path)
    }

    pub(crate) fn stage(&self, name: &str) -> Result<&Stage, GateError> {
        if let Some(stage) = self.stages.iter().find(|stage| stage.name == name) {
            return Ok(stage);
        }
        let hint = did_you_mean(name, self.stages.iter().map(|stage| stage.name.as_str()));
        Err(GateError::Input(format!("unknown stage `{name}`; {hint}")))
    }
}

/// The mistakes found so far, each after its line.
#[derive(Default)]
pub(crate) struct Mistakes(Vec<(usize, String)>);

impl Mistakes {
    pub(crate) fn add(&mut self, line: usize, message: impl ToString) {
        self.0.push((line, message.to_string()));
    }

    /// The value, or else the error becomes a mistake.
    pub(crate) fn ok_or_add<T>(
        &mut self,
        line: usize,
        result: Result<T, impl ToString>,
    ) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.add(line, error);
                None
            }
        }
    }

    /// An error that lists them by line, if there are any.
    pub(crate) fn finish(mut self, path: &Path) -> Result<(), WorkflowError> {
        if self.0.is_empty() {
            return Ok(());
        }
        self.0.sort_by_key(|(line, _)| *line);
        let path = path.display();
        let lines = self
            .0
            .iter()
            .map(|(line, message)| format!("{path}:{line}: {message}"));
        Err(WorkflowError::Invalid(lines.collect()))
    }
}
