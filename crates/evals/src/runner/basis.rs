//! All that a score depends on, in parts, so that a change can be named.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use gate_core::{Artifact, Digest, Gate, GateError};
use gate_values::fold;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Atom, files, layout::Layout, named_files::named_files, source_files::source_files};
use crate::{GoldenGate, InjectionGate};

const SET_FOLDERS: [&str; 3] = ["inputs/", "expected/", "injection/"];
const DIGITS: usize = 16;
/// Also ends a loop of links.
const DEEPEST: usize = 16;

/// A value or a short digest, by the name that a message gives it.
type Parts = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Basis {
    /// What is measured.
    atom: Parts,
    /// What it is measured with.
    test: Parts,
}

impl Basis {
    pub(super) fn of(atom: &Atom) -> Result<Self, GateError> {
        Ok(Self {
            atom: atom_parts(atom)?,
            test: test_parts(atom)?,
        })
    }

    pub(super) fn fingerprint(&self) -> String {
        short(json!(self.atom).to_string())
    }

    /// The names of the parts that differ.
    pub(super) fn changes(&self, other: &Self) -> Vec<String> {
        let mut changes = differing(&self.atom, &other.atom);
        changes.extend(differing(&self.test, &other.test));
        changes
    }
}

fn atom_parts(atom: &Atom) -> Result<Parts, GateError> {
    let mut parts = Parts::new();
    parts.insert("command".into(), short(json!(atom.command).to_string()));
    if let Some(model) = &atom.model {
        parts.insert("model".into(), model.clone());
    }
    if let Some(prompt) = &atom.prompt {
        let digest = files::digest(&Artifact::from_path(atom.folder.join(prompt)))?;
        parts.insert("prompt".into(), digest.short(DIGITS));
    }
    if let Some(version) = &atom.version {
        parts.insert("version".into(), version.clone());
    }

    let mut names = source_files(&atom.folder)?;
    // These belong to the test.
    for command in atom.scorer.iter().chain(&atom.setup) {
        names = &names - &named_files(command, &atom.folder);
    }
    names.retain(|name| !SET_FOLDERS.iter().any(|set| name.starts_with(set)));
    names.extend(named_files(&atom.command, &atom.folder));
    names.extend(atom.files.iter().cloned());
    for name in &names {
        let digest = tree_digest(&Artifact::from_path(atom.folder.join(name)), 0)?;
        parts.insert(format!("file {name}"), digest.short(DIGITS));
    }
    Ok(parts)
}

fn test_parts(atom: &Atom) -> Result<Parts, GateError> {
    let comparison = &atom.golden.comparison;
    let rules = json!([
        sorted_list(&comparison.ordered),
        comparison.dates,
        comparison.kinds,
        atom.injection.refusal,
        [GoldenGate::ABOUT.version, InjectionGate::ABOUT.version],
    ]);

    let mut parts = Parts::new();
    parts.insert("name".into(), atom.name.clone());
    parts.insert("bar".into(), atom.golden.bar.to_string());
    parts.insert("comparison".into(), short(rules.to_string()));
    parts.insert("critical fields".into(), sorted_list(&comparison.critical));
    parts.insert("golden set".into(), set_digest(&atom.golden_set()?)?);
    if let Some(suite) = atom.injection_set()? {
        parts.insert("injection suite".into(), set_digest(&suite)?);
    }
    if let Some(scorer) = &atom.scorer {
        parts.insert("scorer".into(), command_digest(scorer, &atom.folder)?);
    }
    if let Some(setup) = &atom.setup {
        parts.insert("set-up".into(), command_digest(setup, &atom.folder)?);
    }
    Ok(parts)
}

fn differing(one: &Parts, other: &Parts) -> Vec<String> {
    let names = BTreeSet::from_iter(one.keys().chain(other.keys()));
    names
        .into_iter()
        .filter(|name| one.get(*name) != other.get(*name))
        .cloned()
        .collect()
}

fn sorted_list(names: &[String]) -> String {
    let sorted = BTreeSet::from_iter(names.iter().map(String::as_str));
    Vec::from_iter(sorted).join(", ")
}

fn short(text: String) -> String {
    Digest::of(text).short(DIGITS)
}

/// A command, with the files that it names.
fn command_digest(words: &[String], folder: &Path) -> Result<String, GateError> {
    let mut digest = Digest::of(json!(words).to_string());
    for name in named_files(words, folder) {
        digest = digest.chain(tree_digest(&Artifact::from_path(folder.join(name)), 0)?);
    }
    Ok(digest.short(DIGITS))
}

fn set_digest(layout: &Layout) -> Result<String, GateError> {
    let inputs = listing_digest(layout.inputs.values(), 0)?;
    let expected = listing_digest(&layout.expected, 0)?;
    Ok(inputs.chain(expected).short(DIGITS))
}

/// A file, or all that a folder holds.
fn tree_digest(entry: &Artifact, depth: usize) -> Result<Digest, GateError> {
    if !entry.path().is_some_and(Path::is_dir) {
        return files::digest(entry);
    }
    if depth > DEEPEST {
        return Err(GateError::Limit(format!(
            "{} is over {DEEPEST} folders deep",
            entry.name()
        )));
    }
    listing_digest(&entry.files()?, depth + 1)
}

fn listing_digest<'a>(
    entries: impl IntoIterator<Item = &'a Artifact>,
    depth: usize,
) -> Result<Digest, GateError> {
    let mut digests = BTreeMap::new();
    for entry in entries {
        let name = entry.file_name().unwrap_or_default();
        // Python fills this folder as it runs.
        if name != "__pycache__" {
            digests.insert(fold::composed(name), tree_digest(entry, depth)?);
        }
    }
    Ok(Digest::of(json!(digests).to_string()))
}
