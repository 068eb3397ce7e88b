//! A file, as a list of entries.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use gate_core::{Artifact, Digest};
use gate_values::{text, toml::Document};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Schema, entry::Entry, store};

pub(super) const MOST_FILE_BYTES: u64 = 1 << 20;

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

pub(super) fn json_or_text(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
