//! The gated agent can write the project's file, so that file may only tighten until the user
//! accepts its digest.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use gate_core::{Digest, Mode, Severity};
use gate_engine::Registry;
use serde::Deserialize;
use serde_json::Value;

use super::{Schema, Settings, config_folder, entry::Entry, sources, store::Location};
use crate::host::Host;

/// Whether the entry leaves every check at least as strict as the settings below it. What is not
/// listed here does not.
pub(super) fn tightens(entry: &Entry, below: &Settings, host: &Host) -> bool {
    let registry = &host.registry;
    let value = &entry.value;
    match entry.steps().as_slice() {
        ["lang" | "log"] | ["gates", _, "timeout" | "max_findings"] => true,
        ["gates", gate, "mode"] => {
            let current = below.gates.get(*gate).and_then(|set| set.mode);
            Mode::deserialize(value).is_ok_and(|mode| mode >= current.unwrap_or(Mode::Enforce))
        }
        ["gates", gate, "severity", rule] => {
            let current = current_severity(gate, rule, below, registry).unwrap_or(Severity::Error);
            Severity::deserialize(value).is_ok_and(|severity| severity >= current)
        }
        ["gates", gate, path @ ..] => {
            current_value(gate, path, below, registry).as_ref() == Some(value)
                || is_harmless(gate, path, value, below, registry)
        }
        [name, path @ ..] => {
            let rule = host
                .schema
                .find_table(name)
                .and_then(|table| table.tightens);
            rule.is_some_and(|tightens| tightens(path, value, below))
        }
        [] => false,
    }
}

fn current_severity(
    gate: &str,
    rule: &str,
    below: &Settings,
    registry: &Registry,
) -> Option<Severity> {
    if let Some(set) = below.gates.get(gate)
        && let Some(severity) = set.severity.get(rule)
    {
        return Some(*severity);
    }
    let about = registry.get(gate).ok()?.about();
    about.rule(rule).map(|rule| rule.severity)
}

/// The value that one of a gate's own settings has already, if only by default.
fn current_value(
    gate: &str,
    path: &[&str],
    below: &Settings,
    registry: &Registry,
) -> Option<Value> {
    let given = below.config(gate).ok()?;
    let resolved = registry.get(gate).ok()?.resolve(&given).ok()?;
    let pointer = format!("/{}", path.join("/"));
    Value::from(resolved).pointer(&pointer).cloned()
}

/// Whether the gate calls the setting harmless, and the user has not chosen another value for it.
fn is_harmless(
    gate: &str,
    path: &[&str],
    value: &Value,
    below: &Settings,
    registry: &Registry,
) -> bool {
    let Some(key) = path.first() else {
        return false;
    };
    let chosen = below.gates.get(gate).and_then(|set| set.own.get(*key));
    if chosen.is_some_and(|chosen| chosen != value) {
        return false;
    }
    registry
        .get(gate)
        .is_ok_and(|gate| gate.about().harmless_settings.contains(key))
}

pub(super) fn holds(file: &Path, digest: Digest) -> bool {
    let Ok(record) = record_of(file) else {
        return false;
    };
    fs::read_to_string(record).is_ok_and(|text| text.lines().next() == Some(&digest.to_string()))
}

/// Accepts the file as it is now. Returns its digest, and what it sets.
pub fn grant(file: &Path, schema: &Schema) -> Result<(Digest, Vec<String>)> {
    let record = record_of(file)?;
    let read = sources::file(file, schema)?;
    write_record(&record, file, read.digest)
        .with_context(|| format!("cannot write {}", record.display()))?;
    let lines = read.entries.iter().map(line).collect::<Result<_>>()?;
    Ok((read.digest, lines))
}

fn write_record(record: &Path, file: &Path, digest: Digest) -> io::Result<()> {
    if let Some(folder) = record.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(record, format!("{digest}\n{}\n", file.display()))
}

fn line(entry: &Entry) -> Result<String> {
    let key = entry.key();
    let value = match entry.value.as_str() {
        // A database's URL may hold its password.
        Some(store) if key == "store" => Location::parse(store)?.to_string().into(),
        _ => entry.value.clone(),
    };
    Ok(format!("{key} = {value}"))
}

pub fn revoke(file: &Path) -> Result<()> {
    match fs::remove_file(record_of(file)?) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(error).context("cannot withdraw the trust")
        }
        _ => Ok(()),
    }
}

/// Trust is given to one content at one path: the same text elsewhere would name other programs.
pub(super) fn record_of(file: &Path) -> Result<PathBuf> {
    let name = Digest::of(file.as_os_str().as_encoded_bytes()).to_string();
    Ok(config_folder()?.join("trusted").join(name))
}
