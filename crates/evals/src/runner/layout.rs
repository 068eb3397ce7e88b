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
        folder.exists().then(|| Layout::of(&folder)).transpose()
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
            let (folder, count) = (folder.display(), inputs.len());
            return Err(GateError::Limit(format!(
                "{folder} has {count} cases, and the limit is {MOST_CASES}"
            )));
        }
        Ok(Self {
            folder: folder.to_owned(),
            inputs,
            expected: files::list(&folder.join("expected"))?,
        })
    }

    /// Fails unless there is a case, and the inputs are exactly those that the cases need.
    pub(super) fn require_inputs(&self, needed: &BTreeSet<&str>) -> Result<(), GateError> {
        let given = BTreeSet::from_iter(self.inputs.keys().map(String::as_str));
        let listed = |what: &str, names: Vec<&str>| {
            let more = names
                .len()
                .checked_sub(MOST_NAMED)
                .filter(|more| *more > 0)
                .map(|more| format!(" and {more} more"));
            let shown = Vec::from_iter(names.iter().copied().take(MOST_NAMED)).join(", ");
            (!names.is_empty()).then(|| format!("{what} {shown}{}", more.unwrap_or_default()))
        };
        let faults = [
            listed(
                "inputs/ has no file for",
                needed.difference(&given).copied().collect(),
            ),
            listed(
                "expected/ has no CASE.json for",
                given.difference(needed).copied().collect(),
            ),
        ];
        match Vec::from_iter(faults.into_iter().flatten()).as_slice() {
            [] => Ok(()),
            faults => Err(GateError::Input(format!(
                "in {}, {}",
                self.folder.display(),
                faults.join("; ")
            ))),
        }
    }

    /// Says which set an error is about.
    pub(super) fn blame(&self, error: GateError) -> GateError {
        GateError::Input(format!("in {}, {error}", self.folder.display()))
    }
}
