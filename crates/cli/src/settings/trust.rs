//! The gated agent can write the project's file, so that file may only tighten until the user accepts its digest.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use gate_core::{Digest, Mode, Severity};
use gate_engine::Registry;
use gate_grants::Tier;
use serde::Deserialize;
use serde_json::Value;

use super::{Settings, config_folder, entry::Entry, sources, store::Location};

/// Whether the entry leaves every check at least as strict as the settings below it. What is not listed here does not.
pub(super) fn tightens(entry: &Entry, below: &Settings, registry: &Registry) -> bool {
    match entry.steps().as_slice() {
        ["lang" | "log"] | ["gates", _, "timeout" | "max_findings"] => true,
        ["gates", gate, "mode"] => {
            let standing = below
                .gates
                .get(*gate)
                .and_then(|set| set.mode)
                .unwrap_or(Mode::Enforce);
            Mode::deserialize(&entry.value).is_ok_and(|mode| mode >= standing)
        }
        ["gates", gate, "severity", rule] => {
            let set = below
                .gates
                .get(*gate)
                .and_then(|set| set.severity.get(*rule))
                .copied();
            let standing =
                set.or_else(|| Some(registry.get(gate).ok()?.about().rule(rule)?.severity));
            Severity::deserialize(&entry.value)
                .is_ok_and(|severity| severity >= standing.unwrap_or(Severity::Error))
        }
        ["gates", gate, own @ ..]
            if standing(gate, own, below, registry).as_ref() == Some(&entry.value) =>
        {
            true
        }
        ["gates", gate, key, ..] => {
            let is_free = below
                .gates
                .get(*gate)
                .is_none_or(|set| set.own.get(*key).is_none_or(|own| *own == entry.value));
            is_free
                && registry
                    .get(gate)
                    .is_ok_and(|gate| gate.about().harmless_settings.contains(key))
        }
        ["tiers", _] => {
            Tier::deserialize(&entry.value).is_ok_and(|tier| tier >= below.tiers.highest())
        }
        _ => false,
    }
}

/// The value that one of a gate's own settings has already, if only by default.
fn standing(gate: &str, path: &[&str], below: &Settings, registry: &Registry) -> Option<Value> {
    let resolved = registry
        .get(gate)
        .ok()?
        .resolve(&below.config(gate).ok()?)
        .ok()?;
    Value::from(resolved)
        .pointer(&format!("/{}", path.join("/")))
        .cloned()
}

pub(super) fn holds(file: &Path, digest: Digest) -> bool {
    let recorded = record_of(file)
        .ok()
        .and_then(|record| fs::read_to_string(record).ok());
    recorded.is_some_and(|recorded| recorded.lines().next() == Some(&digest.to_string()))
}

/// Accepts the file as it is now. Returns its digest, and what it sets.
pub fn grant(file: &Path) -> Result<(Digest, Vec<String>)> {
    let (record, read) = (record_of(file)?, sources::file(file)?);
    let write = || {
        record.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&record, format!("{}\n{}\n", read.digest, file.display()))
    };
    write().with_context(|| format!("cannot write {}", record.display()))?;
    let shown = |entry: &Entry| match (entry.key(), entry.value.as_str()) {
        // A database's URL may hold its password.
        (key, Some(store)) if key == "store" => Ok(format!(
            "{key} = {}",
            Value::from(Location::parse(store)?.to_string())
        )),
        (key, _) => Ok(format!("{key} = {}", entry.value)),
    };
    Ok((
        read.digest,
        read.entries.iter().map(shown).collect::<Result<_>>()?,
    ))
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
fn record_of(file: &Path) -> Result<PathBuf> {
    Ok(config_folder()?
        .join("trusted")
        .join(Digest::of(file.as_os_str().as_encoded_bytes()).to_string()))
}
