//! Reads a workflow file, and reports all of its mistakes at once.

mod gates;
mod stage;
mod table;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, GateError};
use gate_engine::Registry;
use gate_values::{text, toml::Document};

use crate::workflow::{Mistakes, Stage, Workflow, WorkflowError};
use table::Table;

const MOST_FILE_BYTES: u64 = 1 << 20;

impl Workflow {
    /// Reads and validates a file, with the prompts and schemas that it names.
    pub fn load(path: &Path, registry: &Registry) -> Result<Self, WorkflowError> {
        let text = read_text(path)?;
        let document = Document::parse(&text).map_err(|error| {
            let mistake = format!("{}:{}: {}", path.display(), error.line, error.message);
            WorkflowError::Invalid(vec![mistake])
        })?;
        let absolute = std::path::absolute(path)
            .map_err(|cause| Artifact::from_path(path).read_error(cause))?;
        let folder = absolute.parent().unwrap_or(&absolute).to_owned();

        let root = Table::root(&document);
        let mut mistakes = Mistakes::default();
        let defaults: BTreeMap<String, String> =
            root.get("inputs", &mut mistakes).unwrap_or_default();
        let inputs = defaults
            .into_iter()
            .map(|(name, file)| (name, folder.join(file)))
            .collect();
        let stages = read_stages(&root, &folder, &inputs, registry, &mut mistakes);
        mistakes.finish(path)?;

        Ok(Self {
            path: path.to_owned(),
            folder,
            inputs,
            stages,
        })
    }
}

fn read_stages(
    root: &Table<'_>,
    folder: &Path,
    inputs: &BTreeMap<String, PathBuf>,
    registry: &Registry,
    mistakes: &mut Mistakes,
) -> Vec<Stage> {
    let tables = root.tables("stage", mistakes);
    if tables.is_empty() {
        mistakes.add(
            root.line("stage"),
            "a workflow needs at least one [[stage]]",
        );
    }

    let mut stages: Vec<Stage> = Vec::new();
    for table in tables {
        let stage = stage::read(&table, folder, registry, mistakes);
        let name = &stage.name;
        if !name.is_empty() && stages.iter().any(|earlier| earlier.name == *name) {
            mistakes.add(table.line("name"), format!("two stages are named `{name}`"));
        }
        if let Some(artifact) = &stage.produces {
            let is_produced = stages.iter().any(|other| other.produces == stage.produces);
            if is_produced || inputs.contains_key(artifact) {
                let message = format!("two artifacts are named `{artifact}`");
                mistakes.add(table.line("produces"), message);
            }
        }
        stages.push(stage);
    }

    let asks_people = |stage: &Stage| stage.gates.iter().any(|entry| entry.asks_people);
    let first_approval = stages.iter().position(asks_people);
    for (index, stage) in stages.iter_mut().enumerate() {
        stage.is_behind_approval = first_approval.is_some_and(|approval| index > approval);
    }
    stages
}

pub(crate) fn read_text(path: &Path) -> Result<String, GateError> {
    let file = Artifact::from_path(path);
    let bytes = file.read(MOST_FILE_BYTES)?;
    text::decode(&bytes)
        .map(String::from)
        .map_err(|error| GateError::Input(format!("{}: {error}", path.display())))
}
