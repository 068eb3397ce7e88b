//! Reads a workflow file, and reports all of its mistakes at once.

mod gates;
mod table;

use std::{collections::BTreeMap, path::Path, time::Duration};

use gate_core::{Artifact, Digest, GateError};
use gate_engine::Registry;
use gate_values::{json, text, toml::Document};

use crate::{
    repeat::Position,
    workflow::{Mistakes, Placed, Stage, Work, Workflow, WorkflowError},
};
use table::Table;

const MOST_FILE_BYTES: u64 = 1 << 20;
const MOST_RETRIES: u32 = 100;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const STAGE_KEYS: [&str; 13] = [
    "name",
    "description",
    "produces",
    "run",
    "prompt",
    "schema",
    "scripted",
    "writes",
    "retries",
    "repeatable",
    "timeout",
    "metadata",
    "gates",
];

impl Workflow {
    /// Reads and validates a file, with the prompts and schemas that it names.
    pub fn load(path: &Path, registry: &Registry) -> Result<Self, WorkflowError> {
        let text = read_text(path)?;
        let document = Document::parse(&text).map_err(|error| {
            WorkflowError::Invalid(vec![format!(
                "{}:{}: {}",
                path.display(),
                error.line,
                error.message
            )])
        })?;
        let absolute = std::path::absolute(path)
            .map_err(|cause| Artifact::from_path(path).read_error(cause))?;
        let folder = absolute.parent().unwrap_or(&absolute).to_owned();
        let (root, mut mistakes) = (Table::root(&document), Mistakes::default());

        let defaults: BTreeMap<String, String> =
            root.get("inputs", &mut mistakes).unwrap_or_default();
        let inputs: BTreeMap<_, _> = defaults
            .into_iter()
            .map(|(name, file)| (name, folder.join(file)))
            .collect();
        let tables = root.tables("stage", &mut mistakes);
        if tables.is_empty() {
            mistakes.add(
                root.line("stage"),
                "a workflow needs at least one [[stage]]",
            );
        }
        let mut stages: Vec<Stage> = Vec::new();
        for table in tables {
            let stage = stage(&table, &folder, registry, &mut mistakes);
            if !stage.name.is_empty() && stages.iter().any(|earlier| earlier.name == stage.name) {
                mistakes.add(
                    table.line("name"),
                    format!("two stages are named `{}`", stage.name),
                );
            }
            if let Some(name) = stage.produces.as_ref().filter(|name| {
                inputs.contains_key(*name)
                    || stages
                        .iter()
                        .any(|earlier| earlier.produces == stage.produces)
            }) {
                mistakes.add(
                    table.line("produces"),
                    format!("two artifacts are named `{name}`"),
                );
            }
            stages.push(stage);
        }
        let first_approval = stages
            .iter()
            .position(|stage| stage.gates.iter().any(|entry| entry.asks_people));
        for (rank, stage) in stages.iter_mut().enumerate() {
            stage.position = Position::of(rank, first_approval);
        }
        mistakes.finish(path).map(|()| Self {
            path: path.to_owned(),
            folder,
            inputs,
            stages,
        })
    }
}

fn stage(table: &Table<'_>, folder: &Path, registry: &Registry, mistakes: &mut Mistakes) -> Stage {
    table.allow(&STAGE_KEYS, mistakes);
    let name: String = table.require("name", mistakes).unwrap_or_default();
    if table.has("name") && (name.trim().is_empty() || name.contains(char::is_control)) {
        mistakes.add(
            table.line("name"),
            "a stage's name must be one line of text",
        );
    }
    let (work, produces) = (
        work(table, folder, mistakes),
        table.get::<String>("produces", mistakes),
    );
    if produces.as_ref().is_some_and(|name| {
        name.is_empty()
            || name.starts_with('.')
            || !name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.".contains(c))
    }) {
        mistakes.add(
            table.line("produces"),
            "an artifact's name takes letters, digits, `_`, `-` and `.`",
        );
    }
    let retries = table.get("retries", mistakes).unwrap_or(0);
    let gates = gates::read(table, produces.as_deref(), registry, mistakes);
    let repeatable = table.get("repeatable", mistakes);
    let has_work = table.has("run") || table.has("prompt");
    for (is_wrong, key, message) in [
        (
            retries > MOST_RETRIES,
            "retries",
            "`retries` may be 100 at most",
        ),
        (
            repeatable.is_some() && !table.has("run"),
            "repeatable",
            "`repeatable` goes with `run`",
        ),
        (
            repeatable == Some(false) && retries > 0,
            "retries",
            "a stage that is not `repeatable` has no `retries`",
        ),
        (
            !has_work && produces.is_some(),
            "produces",
            "a stage with no `run` or `prompt` produces nothing",
        ),
        (
            !has_work && !table.has("gates") && !table.has("metadata"),
            "name",
            "the stage has no `run`, `prompt` or `gates`",
        ),
        (
            table.has("prompt") && !table.has("produces"),
            "prompt",
            "a stage with a `prompt` needs `produces`",
        ),
    ] {
        if is_wrong {
            mistakes.add(table.line(key), message);
        }
    }
    Stage {
        name,
        produces,
        work,
        writes: table.get("writes", mistakes).unwrap_or_default(),
        retries,
        repeatable,
        position: Position::Unsupervised,
        timeout: table
            .duration("timeout", mistakes)
            .unwrap_or(DEFAULT_TIMEOUT),
        gates,
        metadata: table.child("metadata").value().clone(),
        digest: Digest::of(table.value().to_string()),
    }
}

fn work(table: &Table<'_>, folder: &Path, mistakes: &mut Mistakes) -> Work {
    let mut command = |key: &str| {
        let words = table.value().get(key).map(|words| {
            serde_json::from_value::<Vec<String>>(words.clone())
                .ok()
                .filter(|words| !words.is_empty())
        })?;
        let wrong = format!(
            r#"`{key}` must list a program and its arguments, as in ["python3", "plan.py"]; no shell reads it"#
        );
        mistakes
            .or(table.line(key), words.ok_or(wrong))
            .map(|value| Placed {
                value,
                line: table.line(key),
            })
    };
    let (run, scripted) = (command("run"), command("scripted"));
    let mut file = |key: &str| {
        let name = table.get::<String>(key, mistakes)?;
        mistakes.or(table.line(key), read_text(&folder.join(name)))
    };
    let (prompt, schema) = (file("prompt"), file("schema"));
    let schema = schema.and_then(|text| {
        mistakes.or(
            table.line("schema"),
            json::Document::parse(&text)
                .map(|schema| Placed {
                    value: schema.value().clone(),
                    line: table.line("schema"),
                })
                .map_err(|error| format!("the schema is not JSON: {error}")),
        )
    });
    if table.has("run") && table.has("prompt") {
        mistakes.add(
            table.line("prompt"),
            "a stage has `run` or `prompt`, not both",
        );
    }
    for key in ["schema", "scripted"]
        .into_iter()
        .filter(|key| table.has(key) && !table.has("prompt"))
    {
        mistakes.add(table.line(key), format!("`{key}` goes with `prompt`"));
    }
    match (run, prompt) {
        (Some(command), _) => Work::Command(command),
        (None, Some(value)) => Work::Prompt {
            template: Placed {
                value,
                line: table.line("prompt"),
            },
            schema,
            scripted,
        },
        (None, None) => Work::GatesAlone,
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, GateError> {
    let file = Artifact::from_path(path);
    let bytes = file.read(MOST_FILE_BYTES)?;
    text::decode(&bytes)
        .map(String::from)
        .map_err(|error| GateError::Input(format!("{}: {error}", path.display())))
}
