//! Whether a recursive program would come upon a file that a rule is about.

use std::path::{Path, PathBuf};

use gate_values::git;
use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};

use super::{globs::RulePaths, slashed};
use crate::access::Filter;

pub(super) const MOST_ENTRIES: usize = 500_000;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Search {
    pub(crate) folder: PathBuf,
    pub(crate) filter: Filter,
    #[serde(rename = "ruled")]
    pub(crate) rule_paths: RulePaths,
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
        self.rule_paths
            .reaching_below(&self.folder)
            .next()
            .is_some()
    }

    /// With no disk to look at, only a name that the program skips can be ruled out, as `.env` is
    /// for one that skips hidden files.
    pub(crate) fn guess(&self) -> Found {
        // An ignore file may let a hidden file back in.
        let skips_hidden = self.filter.skips_hidden && !self.filter.skips_ignored;
        let is_skipped = |glob: &str| {
            let name = glob.rsplit('/').next().unwrap_or_default();
            skips_hidden && name.starts_with('.')
        };
        if self.rule_paths.reaching_below(&self.folder).all(is_skipped) {
            Found::Nothing
        } else {
            Found::Unknown
        }
    }

    pub(crate) fn run(&self) -> Found {
        let index = self.git_index();
        let is_tracked = |file: &Path| match &index {
            Some((top, index)) => file
                .strip_prefix(top)
                .is_ok_and(|inside| index.may_hold(&slashed(inside))),
            None => true,
        };

        // This is ripgrep's own walk, so a hidden file that an ignore file lets back in is found
        // too.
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
            if is_taken && self.rule_paths.covers(entry.path()) && is_tracked(entry.path()) {
                return Found::File(entry.path().display().to_string());
            }
        }
        Found::Nothing
    }

    /// The top of the repository and its index, for a program that takes only tracked files.
    fn git_index(&self) -> Option<(&Path, git::Index)> {
        if !self.filter.only_tracked {
            return None;
        }
        let top = self
            .folder
            .ancestors()
            .find(|above| git::is_repository(above))?;
        Some((top, git::Index::read(top)?))
    }

    fn enters(&self, folder: &Path) -> bool {
        let may_hold = self.rule_paths.covers(folder)
            || self.rule_paths.reaching_below(folder).next().is_some();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        may_hold && self.filter.enters(&name)
    }
}
