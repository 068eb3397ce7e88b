//! All that a score depends on, in parts, so that a change can be named.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use gate_core::{Artifact, Digest, Gate, GateError};
use serde::{Deserialize, Serialize};
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::{Atom, files, layout::Layout, named::named_files};
use crate::{GoldenGate, InjectionGate};

const DIGITS: usize = 16;
/// Also ends a loop of links.
const DEEPEST: usize = 16;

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
        let (folder, comparison) = (&atom.folder, &atom.golden.comparison);
        let prompt = atom
            .prompt
            .as_ref()
            .map(|prompt| files::digest(&Artifact::from_path(folder.join(prompt))));
        let mut own = parts([
            ("command", Some(short(json!(atom.command).to_string()))),
            ("model", atom.model.clone()),
            (
                "prompt",
                prompt.transpose()?.map(|digest| digest.short(DIGITS)),
            ),
            ("version", atom.version.clone()),
        ]);
        for name in named_files(&atom.command, folder).iter().chain(&atom.files) {
            own.insert(
                format!("file {name}"),
                tree(&Artifact::from_path(folder.join(name)), 0)?.short(DIGITS),
            );
        }
        let program = |words: &Option<Vec<String>>| {
            words
                .as_ref()
                .map(|words| program(words, folder))
                .transpose()
        };
        let sorted = |names: &[String]| {
            Vec::from_iter(BTreeSet::from_iter(names).into_iter().cloned()).join(", ")
        };
        let rules = [GoldenGate::ABOUT.version, InjectionGate::ABOUT.version];
        let rules = json!([
            sorted(&comparison.ordered),
            comparison.dates,
            comparison.kinds,
            atom.injection.refusal,
            rules
        ]);
        let test = parts([
            ("bar", Some(atom.golden.bar.to_string())),
            ("comparison", Some(short(rules.to_string()))),
            ("critical fields", Some(sorted(&comparison.critical))),
            ("golden set", Some(set(&atom.golden_set()?)?)),
            (
                "injection suite",
                atom.injection_set()?.as_ref().map(set).transpose()?,
            ),
            ("name", Some(atom.name.clone())),
            ("scorer", program(&atom.scorer)?),
            ("set-up", program(&atom.setup)?),
        ]);
        Ok(Self { atom: own, test })
    }

    pub(super) fn fingerprint(&self) -> String {
        short(json!(self.atom).to_string())
    }

    /// The names of the parts that differ.
    pub(super) fn changes(&self, other: &Self) -> Vec<String> {
        let differing = |(one, other): (&Parts, &Parts)| {
            BTreeSet::from_iter(
                one.keys()
                    .chain(other.keys())
                    .filter(|key| one.get(*key) != other.get(*key))
                    .cloned(),
            )
        };
        [(&self.atom, &other.atom), (&self.test, &other.test)]
            .into_iter()
            .flat_map(differing)
            .collect()
    }
}

fn parts<const N: usize>(parts: [(&str, Option<String>); N]) -> Parts {
    parts
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .collect()
}

fn short(text: String) -> String {
    Digest::of(text).short(DIGITS)
}

fn program(words: &[String], folder: &Path) -> Result<String, GateError> {
    let chain =
        |digest: Digest, name| Ok(digest.chain(tree(&Artifact::from_path(folder.join(name)), 0)?));
    let mut named = named_files(words, folder).into_iter();
    named
        .try_fold(Digest::of(json!(words).to_string()), chain)
        .map(|digest| digest.short(DIGITS))
}

fn set(layout: &Layout) -> Result<String, GateError> {
    let inputs = listing(layout.inputs.values(), 0)?;
    Ok(inputs.chain(listing(&layout.expected, 0)?).short(DIGITS))
}

/// A file, or all that a folder holds.
fn tree(entry: &Artifact, depth: usize) -> Result<Digest, GateError> {
    match entry.path().is_some_and(Path::is_dir) {
        true if depth > DEEPEST => Err(GateError::Limit(format!(
            "{} is over {DEEPEST} folders deep",
            entry.name()
        ))),
        true => listing(&entry.files()?, depth + 1),
        false => files::digest(entry),
    }
}

fn listing<'a>(
    entries: impl IntoIterator<Item = &'a Artifact>,
    depth: usize,
) -> Result<Digest, GateError> {
    let mut digests = BTreeMap::new();
    // Python fills this folder as it runs.
    for entry in entries
        .into_iter()
        .filter(|entry| entry.file_name() != Some("__pycache__"))
    {
        digests.insert(
            String::from_iter(entry.file_name().unwrap_or_default().nfc()),
            tree(entry, depth)?,
        );
    }
    Ok(Digest::of(json!(digests).to_string()))
}
