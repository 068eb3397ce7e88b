//! A file or the environment, as a list of entries.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use gate_core::{Artifact, Digest};
use gate_values::{text, toml::Document};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Schema, entry::Entry, store};

const MOST_FILE_BYTES: u64 = 1 << 20;
const PREFIX: &str = "GATE_";
/// The variables with that prefix that are no settings.
const RESERVED: [&str; 6] = [
    "SESSION",
    "STAGE",
    "PROJECT",
    "TOKEN",
    "AGENT_TOKEN",
    "STORE_PASSWORD",
];

pub(super) struct File {
    pub entries: Vec<Entry>,
    /// Of the very bytes that gave the entries.
    pub digest: Digest,
}

pub(super) fn file(path: &Path, schema: &Schema) -> Result<File> {
    let name = path.display();
    let artifact = Artifact::from_path(path);
    let bytes = artifact.read(MOST_FILE_BYTES)?;
    let text = text::decode(&bytes).with_context(|| name.to_string())?;
    let document = Document::parse(&text)
        .map_err(|error| anyhow!("{name}:{}: {}", error.line, error.message))?;

    let origin = |key: &[String]| format!("{name}:{}", document.line(key));
    let mut entries = Entry::leaves(Vec::new(), document.value().clone(), &origin);
    for entry in &mut entries {
        if schema.is_path(&entry.steps())
            && let Some(given) = entry.value.as_str()
            && let Some(folder) = path.parent()
            && !store::is_address(given)
        {
            entry.value = resolve(given, folder).display().to_string().into();
        }
    }
    Ok(File {
        entries,
        digest: Digest::of(&bytes),
    })
}

/// A path in a file is relative to that file's folder, or with `~/` to the user's home.
fn resolve(given: &str, folder: &Path) -> PathBuf {
    if let Some(below_home) = given.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(below_home);
    }
    folder.join(given)
}

/// An empty variable sets nothing.
pub(super) fn environment(
    variables: impl Iterator<Item = (OsString, OsString)>,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (name, value) in variables {
        let name = name.to_string_lossy();
        let Some(key) = name.strip_prefix(PREFIX) else {
            continue;
        };
        if RESERVED.contains(&key) || value.is_empty() {
            continue;
        }
        let text = value
            .to_str()
            .with_context(|| format!("{name} is not UTF-8"))?;
        let path = path_of_variable(key);
        let value = if path.len() == 1 {
            text.into()
        } else {
            json_or_text(text)
        };
        entries.extend(Entry::leaves(path, value, &|_| name.to_string()));
    }
    entries.sort_by(|a, b| a.origin.cmp(&b.origin));
    Ok(entries)
}

/// `GATES__BRIEF_ECHO__MAX_FINDINGS` gives `gates.brief-echo.max_findings`: only the names of gates
/// and of rules have hyphens.
fn path_of_variable(key: &str) -> Vec<String> {
    let mut path: Vec<String> = key.to_lowercase().split("__").map(str::to_owned).collect();
    if let [table, gate, ..] = path.as_mut_slice()
        && table == "gates"
    {
        *gate = gate.replace('_', "-");
    }
    if let [_, _, table, rule, ..] = path.as_mut_slice()
        && table == "severity"
    {
        *rule = rule.replace('_', "-");
    }
    path
}

/// For `#[serde(deserialize_with)]`, on a `Duration` or an optional one. A bare number is told that
/// it lacks its unit.
pub fn duration<'de, D: Deserializer<'de>, T: From<Duration>>(from: D) -> Result<T, D::Error> {
    let text = match Value::deserialize(from)? {
        Value::String(text) => text,
        other => other.to_string(),
    };
    let duration = gate_values::read_duration(&text).map_err(serde::de::Error::custom)?;
    Ok(duration.into())
}

/// Parses a flag's `KEY=VALUE`. The value is read as JSON, or else as a string.
pub fn assignment(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), json_or_text(value)))
}

fn json_or_text(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
