//! A set of cases on disk: `inputs/CASE.*` and `expected/CASE.json`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use gate_core::{Artifact, GateError};

use super::{Atom, files};
use crate::cases::{same_case, split_name};

/// A recorded check lists every file in one event, of at most 16 MiB.
const MOST_CASES: usize = 20_000;
const MOST_NAMED: usize = 10;

pub(super) struct Layout {
    folder: PathBuf,
    pub(super) inputs: BTreeMap<String, Artifact>,
    pub(super) expected: Vec<Artifact>,
}

impl Atom {
    pub(super) fn golden_set(&self) -> Result<Layout, GateError> {
        Layout::of(&self.folder)
    }

    pub(super) fn injection_set(&self) -> Result<Option<Layout>, GateError> {
        let folder = self.injection_folder();
        if !folder.exists() {
            return Ok(None);
        }
        Layout::of(&folder).map(Some)
    }

    pub(super) fn injection_folder(&self) -> PathBuf {
        self.folder.join("injection")
    }
}

impl Layout {
    fn of(folder: &Path) -> Result<Self, GateError> {
        let mut inputs = BTreeMap::new();
        for file in files::list(&folder.join("inputs"))? {
            let (name, _) = split_name(file.file_name().unwrap_or_default());
            if let Some(other) = inputs.insert(name, file.clone()) {
                return Err(same_case(&other, &file));
            }
        }
        if inputs.len() > MOST_CASES {
            return Err(GateError::Limit(format!(
                "{} has {} cases, and the limit is {MOST_CASES}",
                folder.display(),
                inputs.len()
            )));
        }
        Ok(Self {
            folder: folder.to_owned(),
            inputs,
            expected: files::list(&folder.join("expected"))?,
        })
    }

    /// Fails unless the inputs are exactly those that the cases need.
    pub(super) fn require_inputs(&self, needed: &BTreeSet<&str>) -> Result<(), GateError> {
        let given = BTreeSet::from_iter(self.inputs.keys().map(String::as_str));
        let missing = Vec::from_iter(needed.difference(&given).copied());
        let extra = Vec::from_iter(given.difference(needed).copied());

        let mut faults = Vec::new();
        if !missing.is_empty() {
            faults.push(format!("inputs/ has no file for {}", first_few(&missing)));
        }
        if !extra.is_empty() {
            faults.push(format!(
                "expected/ has no CASE.json for {}",
                first_few(&extra)
            ));
        }
        if faults.is_empty() {
            return Ok(());
        }
        Err(self.error(faults.join("; ")))
    }

    /// Fails if a file is gone, as the target of a link may be.
    pub(super) fn require_files(&self) -> Result<(), GateError> {
        for file in self.inputs.values().chain(&self.expected) {
            file.size()?;
        }
        Ok(())
    }

    /// An error that says which set it is about.
    pub(super) fn error(&self, cause: impl std::fmt::Display) -> GateError {
        GateError::Input(format!("in {}, {cause}", self.folder.display()))
    }
}

fn first_few(names: &[&str]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
