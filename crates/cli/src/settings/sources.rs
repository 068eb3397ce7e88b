//! Each layer, as a list of entries.

use std::{ffi::OsString, path::Path};

use anyhow::{Context, Result, anyhow};
use gate_core::{Artifact, Digest};
use gate_values::{text, toml::Document};
use serde_json::Value;

use super::entry::Entry;
use crate::{args::Cli, commands::Command};

const MOST_FILE_BYTES: u64 = 1 << 20;
const PREFIX: &str = "GATE_";
const RESERVED: [&str; 6] = [
    "SESSION",
    "STAGE",
    "PROJECT",
    "TOKEN",
    "AGENT_TOKEN",
    "STORE_PASSWORD",
];

pub struct File {
    pub entries: Vec<Entry>,
    /// Of the very bytes that gave the entries.
    pub digest: Digest,
}

pub fn file(path: &Path) -> Result<File> {
    let (artifact, name) = (Artifact::from_path(path), path.display());
    let bytes = artifact.read(MOST_FILE_BYTES)?;
    let text = text::decode(&bytes).with_context(|| name.to_string())?;
    let document = Document::parse(&text)
        .map_err(|error| anyhow!("{name}:{}: {}", error.line, error.message))?;
    let mut entries = Entry::leaves(Vec::new(), document.value().clone(), &|path| {
        format!("{name}:{}", document.line(path))
    });
    for entry in &mut entries {
        // A path in a file is relative to that file.
        if let (["store"] | [.., "embedder", "folder"], Some(given), Some(folder)) = (
            entry.steps().as_slice(),
            entry.value.as_str(),
            path.parent(),
        ) && !super::store::is_address(given)
        {
            let in_home = given
                .strip_prefix("~/")
                .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
            entry.value = in_home
                .unwrap_or_else(|| folder.join(given))
                .display()
                .to_string()
                .into();
        }
    }
    Ok(File {
        entries,
        digest: Digest::of(&bytes),
    })
}

/// `GATE_GATES__BRIEF_ECHO__MODE` sets `gates.brief-echo.mode`. An empty variable sets nothing.
pub fn environment(variables: impl Iterator<Item = (OsString, OsString)>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (name, value) in variables {
        let name = name.to_string_lossy();
        let Some(key) = name
            .strip_prefix(PREFIX)
            .filter(|key| !RESERVED.contains(key) && !value.is_empty())
        else {
            continue;
        };
        let text = value
            .to_str()
            .with_context(|| format!("{name} is not UTF-8"))?;
        let mut path: Vec<String> = key.to_lowercase().split("__").map(str::to_owned).collect();
        let names_gate = path.first().is_some_and(|key| key == "gates");
        let names_rule = path.get(2).is_some_and(|key| key == "severity");
        for (_, step) in path
            .iter_mut()
            .enumerate()
            .filter(|(rank, _)| *rank == 1 && names_gate || *rank == 3 && names_rule)
        {
            *step = step.replace('_', "-");
        }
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

pub fn flags(cli: &Cli) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut add = |flag: &str, path: &[&str], value: Value| {
        entries.extend(Entry::leaves(
            path.iter().map(|step| (*step).to_owned()).collect(),
            value,
            &|_| flag.to_owned(),
        ));
    };
    cli.global
        .store
        .iter()
        .for_each(|store| add("--store", &["store"], store.as_str().into()));
    cli.global
        .server
        .iter()
        .for_each(|server| add("--server", &["server"], server.as_str().into()));
    cli.global
        .lang
        .iter()
        .for_each(|lang| add("--lang", &["lang"], lang.as_str().into()));
    for (key, value) in cli.command.source().iter().flat_map(|source| &source.set) {
        add("--set", &Vec::from_iter(key.split('.')), value.clone());
    }
    if let Command::Check(check) = &cli.command {
        for (key, value) in &check.options.set {
            add(
                "--set",
                &Vec::from_iter(["gates", &check.gate].into_iter().chain(key.split('.'))),
                value.clone(),
            );
        }
        check.options.mode.iter().for_each(|mode| {
            add(
                "--mode",
                &["gates", &check.gate, "mode"],
                mode.as_str().into(),
            )
        });
    }
    entries
}

/// For `#[serde(deserialize_with)]`, on a `Duration` or an optional one. A bare number is told that it lacks its unit.
pub fn duration<'de, D: serde::Deserializer<'de>, T: From<std::time::Duration>>(
    from: D,
) -> Result<T, D::Error> {
    let value: Value = serde::Deserialize::deserialize(from)?;
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    gate_values::read_duration(&text)
        .map(T::from)
        .map_err(serde::de::Error::custom)
}

/// `KEY=VALUE`.
pub fn assignment(text: &str) -> Result<(String, Value), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().to_owned(), json_or_text(value)))
        .ok_or("write it as KEY=VALUE")
}

fn json_or_text(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
