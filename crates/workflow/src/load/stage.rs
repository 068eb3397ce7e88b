//! One `[[stage]]` of the file.

use std::{path::Path, time::Duration};

use gate_core::Digest;
use gate_engine::Registry;
use gate_values::json;
use serde::Deserialize;
use serde_json::Value;

use super::{gates, read_text, table::Table};
use crate::workflow::{Located, Mistakes, Stage, Work};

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

pub(super) fn read(
    table: &Table<'_>,
    folder: &Path,
    registry: &Registry,
    mistakes: &mut Mistakes,
) -> Stage {
    table.allow(&STAGE_KEYS, mistakes);
    let name: String = table.require("name", mistakes).unwrap_or_default();
    if table.has("name") && (name.trim().is_empty() || name.contains(char::is_control)) {
        mistakes.add(
            table.line("name"),
            "a stage's name must be one line of text",
        );
    }

    let work = read_work(table, folder, mistakes);
    let produces: Option<String> = table.get("produces", mistakes);
    if produces
        .as_deref()
        .is_some_and(|name| !is_artifact_name(name))
    {
        let message = "an artifact's name takes letters, digits, `_`, `-` and `.`";
        mistakes.add(table.line("produces"), message);
    }

    let retries = table.get("retries", mistakes).unwrap_or(0);
    let gates = gates::read(table, produces.as_deref(), registry, mistakes);
    let repeatable = table.get("repeatable", mistakes);
    check_repetition(table, retries, repeatable, mistakes);
    check_purpose(table, produces.is_some(), mistakes);

    Stage {
        name,
        produces,
        work,
        writes: table.get("writes", mistakes).unwrap_or_default(),
        retries,
        repeatable,
        // It is set once every stage is read.
        is_behind_approval: false,
        timeout: table
            .duration("timeout", mistakes)
            .unwrap_or(DEFAULT_TIMEOUT),
        gates,
        metadata: table.child("metadata").value().clone(),
        digest: Digest::of(table.value().to_string()),
    }
}

/// It must be safe as a file's name: `plan.json` is, and `.env` and `../plan` are not.
fn is_artifact_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_allowed)
}

fn check_repetition(
    table: &Table<'_>,
    retries: u32,
    repeatable: Option<bool>,
    mistakes: &mut Mistakes,
) {
    if retries > MOST_RETRIES {
        mistakes.add(table.line("retries"), "`retries` may be 100 at most");
    }
    if repeatable.is_some() && !table.has("run") {
        mistakes.add(table.line("repeatable"), "`repeatable` goes with `run`");
    }
    if repeatable == Some(false) && retries > 0 {
        let message = "a stage that is not `repeatable` has no `retries`";
        mistakes.add(table.line("retries"), message);
    }
}

/// A stage must do or check something, and only work produces an artifact.
fn check_purpose(table: &Table<'_>, has_artifact: bool, mistakes: &mut Mistakes) {
    let has_work = table.has("run") || table.has("prompt");
    if !has_work && has_artifact {
        let message = "a stage with no `run` or `prompt` produces nothing";
        mistakes.add(table.line("produces"), message);
    }
    if !has_work && !table.has("gates") && !table.has("metadata") {
        let message = "the stage has no `run`, `prompt` or `gates`";
        mistakes.add(table.line("name"), message);
    }
    if table.has("prompt") && !table.has("produces") {
        let message = "a stage with a `prompt` needs `produces`";
        mistakes.add(table.line("prompt"), message);
    }
}

fn read_work(table: &Table<'_>, folder: &Path, mistakes: &mut Mistakes) -> Work {
    let run = read_command(table, "run", mistakes);
    let scripted = read_command(table, "scripted", mistakes);
    let prompt = read_file(table, "prompt", folder, mistakes);
    let schema = read_schema(table, folder, mistakes);

    if table.has("run") && table.has("prompt") {
        mistakes.add(
            table.line("prompt"),
            "a stage has `run` or `prompt`, not both",
        );
    }
    for key in ["schema", "scripted"] {
        if table.has(key) && !table.has("prompt") {
            mistakes.add(table.line(key), format!("`{key}` goes with `prompt`"));
        }
    }

    match (run, prompt) {
        (Some(command), _) => Work::Command(command),
        (None, Some(template)) => Work::Prompt {
            template,
            schema,
            scripted,
        },
        (None, None) => Work::GatesAlone,
    }
}

fn read_command(
    table: &Table<'_>,
    key: &str,
    mistakes: &mut Mistakes,
) -> Option<Located<Vec<String>>> {
    let words = table.value().get(key)?;
    let line = table.line(key);
    match Vec::<String>::deserialize(words) {
        Ok(value) if !value.is_empty() => Some(Located { value, line }),
        _ => {
            let example = r#"["python3", "plan.py"]"#;
            let message = format!(
                "`{key}` must list a program and its arguments, as in {example}; no shell reads it"
            );
            mistakes.add(line, message);
            None
        }
    }
}

/// The text of the file that a key names.
fn read_file(
    table: &Table<'_>,
    key: &str,
    folder: &Path,
    mistakes: &mut Mistakes,
) -> Option<Located<String>> {
    let name: String = table.get(key, mistakes)?;
    let line = table.line(key);
    let value = mistakes.ok_or_add(line, read_text(&folder.join(name)))?;
    Some(Located { value, line })
}

fn read_schema(
    table: &Table<'_>,
    folder: &Path,
    mistakes: &mut Mistakes,
) -> Option<Located<Value>> {
    let Located { value: text, line } = read_file(table, "schema", folder, mistakes)?;
    let parsed =
        json::Document::parse(&text).map_err(|error| format!("the schema is not JSON: {error}"));
    let value = mistakes.ok_or_add(line, parsed)?.value().clone();
    Some(Located { value, line })
}
