//! Whether a recursive program would come upon a file that a rule is about.

use std::path::{Path, PathBuf};

use gate_values::git;
use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};

use super::{globs::Ruled, slashed};
use crate::access::Filter;

pub(super) const MOST_ENTRIES: usize = 500_000;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Search {
    pub(crate) folder: PathBuf,
    pub(crate) filter: Filter,
    pub(crate) ruled: Ruled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Found {
    Nothing,
    File(String),
    Unknown,
}

impl Search {
    /// Tells one search from another. Its answer is recorded under it.
    pub(crate) fn key(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Whether the rule's globs leave room for a match.
    pub(crate) fn may_find(&self) -> bool {
        self.ruled.reaching_below(&self.folder).next().is_some()
    }

    /// With no disk to look at, only a name that the program skips can be ruled out.
    pub(crate) fn guess(&self) -> Found {
        // An ignore file may let a hidden file back in.
        let skips_hidden = self.filter.skips_hidden && !self.filter.skips_ignored;
        let is_skipped = |glob: &str| {
            let name = glob.rsplit('/').next().unwrap_or_default();
            skips_hidden && name.starts_with('.')
        };
        if self.ruled.reaching_below(&self.folder).all(is_skipped) {
            Found::Nothing
        } else {
            Found::Unknown
        }
    }

    pub(crate) fn run(&self) -> Found {
        let checkout = self
            .folder
            .ancestors()
            .find(|above| git::is_repository(above));
        let index = checkout
            .filter(|_| self.filter.only_tracked)
            .and_then(|top| Some((top, git::Index::read(top)?)));
        let is_tracked = |file: &Path| match &index {
            Some((top, index)) => file
                .strip_prefix(top)
                .is_ok_and(|inside| index.may_hold(&slashed(inside))),
            None => true,
        };
        // This is ripgrep's own walk, so a hidden file that an ignore file lets back in is found too.
        let mut walk = WalkBuilder::new(&self.folder);
        walk.standard_filters(self.filter.skips_ignored)
            .hidden(self.filter.skips_hidden);
        let search = self.clone();
        walk.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_folder || search.enters(entry.path())
        });
        // What cannot be opened here cannot be read by the program either.
        for (count, entry) in walk.build().flatten().enumerate() {
            if count > MOST_ENTRIES {
                return Found::Unknown;
            }
            let is_file = entry.file_type().is_some_and(|kind| !kind.is_dir());
            let is_taken = is_file && self.filter.takes_file(&entry.file_name().to_string_lossy());
            if is_taken && self.ruled.covers(entry.path()) && is_tracked(entry.path()) {
                return Found::File(entry.path().display().to_string());
            }
        }
        Found::Nothing
    }

    fn enters(&self, folder: &Path) -> bool {
        let may_hold =
            self.ruled.covers(folder) || self.ruled.reaching_below(folder).next().is_some();
        may_hold
            && self
                .filter
                .enters(&folder.file_name().unwrap_or_default().to_string_lossy())
    }
}
