//! Paths as they really are: after `~`, `..`, wildcards and symbolic links.

mod disk;
mod expand;
pub(crate) mod globs;
mod links;
pub(crate) mod search;
mod surroundings;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{self, Component, Path, PathBuf},
};

use gate_core::Scope;
use serde::{Deserialize, Serialize};
pub use surroundings::Surroundings;

use crate::{Call, patterns};

const LONGEST_PATH: usize = 8192;
/// Where a remote call's relative paths start, if its project has no root.
const UNKNOWN_ROOT: &str = "/(project)";

/// What the file system said, recorded so that a replay need not ask it. What a path's spelling
/// says is left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ResolvedPaths {
    /// The projects whose rules apply: this one, and if it is no repository, the folders above it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) projects: Vec<PathBuf>,
    /// What relative paths and globs start from: the project, or its worktree.
    #[serde(skip_serializing_if = "is_blank")]
    pub(crate) base: PathBuf,
    /// Whether the agent has no folder open, so that `base` says nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_no_project: bool,
    /// Given if a path is in it or above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) home: Option<PathBuf>,
    /// The agent's own folder, if the repository around it is the whole home folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    workspace: Option<PathBuf>,
    /// The paths that go through a link, by their text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    paths: BTreeMap<String, ResolvedPath>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    unresolved: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    folders: BTreeSet<String>,
    /// Texts such as `/api/users`, whose first folder does not exist.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    rootless: BTreeSet<String>,
    /// What each glob matches. One with too many matches is absent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    matches: BTreeMap<String, Vec<String>>,
    /// The links below each folder in which a program follows them. A folder with too many is
    /// absent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) links: BTreeMap<String, BTreeSet<String>>,
    /// The other repositories and the linked folders above the paths.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "holders")]
    pub(crate) roots: Vec<Root>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ignores_case: bool,
    /// A remote caller's own settings and hook files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) protected: Vec<PathBuf>,
    /// Whether no file system was asked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_as_written: bool,
}

/// One path, made absolute.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ResolvedPath {
    pub(crate) real: PathBuf,
    /// With its links left as they are.
    pub(crate) written: PathBuf,
}

/// A folder above a path that may be another project's root: a repository, or a link to a folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Root {
    pub(crate) folder: PathBuf,
    /// Its real place, or for a worktree, the main checkout that it claims. A false claim only
    /// brings deny rules.
    pub(crate) project: PathBuf,
    pub(crate) is_repository: bool,
    /// Whether that checkout lists it as a worktree.
    #[serde(default)]
    is_listed: bool,
}

impl ResolvedPath {
    pub(crate) fn names(&self) -> [&Path; 2] {
        [&self.real, &self.written]
    }
}

impl ResolvedPaths {
    /// For a call on another machine, of which nothing is known: no link is followed, and no home
    /// folder is expanded.
    pub(crate) fn as_written(scope: &Scope) -> Self {
        Self {
            base: scope
                .project
                .clone()
                .filter(|root| root.has_root())
                .unwrap_or_else(|| UNKNOWN_ROOT.into()),
            projects: Vec::from_iter(scope.project.clone()),
            ignores_case: true,
            is_as_written: true,
            ..Self::default()
        }
    }

    /// Leaves out of the record what the check's scope says already.
    pub(crate) fn without_scope(mut self, scope: &Scope) -> Self {
        if self.projects == scope.project.as_slice()
            && scope.checkout.as_ref().or(scope.project.as_ref()) == Some(&self.base)
        {
            self.projects.clear();
            self.base.clear();
        }
        self
    }

    /// Puts that back.
    pub(crate) fn with_scope(mut self, scope: &Scope) -> Self {
        if is_blank(&self.base) {
            self.projects = scope.project.as_slice().to_vec();
            self.base = scope
                .checkout
                .clone()
                .or(scope.project.clone())
                .unwrap_or_default();
        }
        self
    }

    /// The path, with its `..` left in.
    fn locate(&self, call: &Call, text: &str) -> Option<PathBuf> {
        if text.len() > LONGEST_PATH || text.contains('\0') {
            return None;
        }
        if let Some(rest) = text.strip_prefix(patterns::TOP) {
            return self.locate_from_top(call, rest);
        }
        match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                Some(self.home.as_ref()?.join(rest.trim_start_matches('/')))
            }
            // Another user's home folder.
            Some(_) => None,
            None => {
                let path = call.cwd.as_deref().unwrap_or(Path::new("")).join(text);
                (path.has_root() || !self.has_no_project).then(|| self.base.join(path))
            }
        }
    }

    /// A path such as `$(git rev-parse --show-toplevel)/a`, which is known only for a call that
    /// runs in the project's own repository.
    fn locate_from_top(&self, call: &Call, rest: &str) -> Option<PathBuf> {
        let runs_in_project = call
            .cwd
            .as_ref()
            .is_none_or(|cwd| without_dots(&self.base.join(cwd)).starts_with(&self.base));
        let is_repository = self.projects.len() == 1;
        let is_whole_step = rest.is_empty() || rest.starts_with('/');
        (runs_in_project && is_repository && is_whole_step)
            .then(|| self.base.join(rest.trim_start_matches('/')))
    }

    /// Where a path of the call leads, if that is known.
    pub(crate) fn resolve(&self, call: &Call, text: &str) -> Option<ResolvedPath> {
        if let Some(linked) = self.paths.get(text) {
            return Some(linked.clone());
        }
        if self.unresolved.contains(text) {
            return None;
        }

        let path = self.locate(call, text)?;
        let climbs = path.components().any(|step| step == Component::ParentDir);
        if climbs && path.starts_with(UNKNOWN_ROOT) {
            return None;
        }
        let written = without_dots(&path);
        Some(ResolvedPath {
            real: written.clone(),
            written,
        })
    }

    /// `None` if that is not known.
    pub(crate) fn is_folder(&self, text: &str) -> Option<bool> {
        let is_spelt_so = text.is_empty()
            || text.ends_with('/')
            || matches!(text.rsplit('/').next(), Some("." | ".."));
        if is_spelt_so || self.folders.contains(text) {
            Some(true)
        } else {
            (!self.is_as_written).then_some(false)
        }
    }

    pub(crate) fn is_rootless(&self, text: &str) -> bool {
        self.rootless.contains(text)
    }

    /// The paths that a pattern gives a program, or `None` if they are not known. A glob that
    /// matches nothing stays as it is, and the line itself may change what it matches, so it is
    /// always one of them.
    pub(crate) fn expand(&self, pattern: &str) -> Option<Vec<String>> {
        let mut paths = vec![patterns::as_path(pattern)];
        if patterns::has_wildcard(pattern) {
            paths.extend(self.matches.get(pattern)?.iter().cloned());
        }
        Some(paths)
    }

    /// The top of each checkout of the call's project that is in play, innermost first.
    pub(crate) fn checkouts(&self) -> Vec<&Path> {
        if self.has_no_project {
            return Vec::new();
        }
        if let Some(workspace) = &self.workspace {
            return vec![workspace];
        }
        let project = self.projects.first();
        let mut checkouts: Vec<&Path> = self
            .roots
            .iter()
            .filter(|root| root.is_listed && Some(&root.project) == project)
            .map(|worktree| worktree.folder.as_path())
            .collect();
        checkouts.push(&self.base);
        if let Some(project) = project {
            checkouts.push(project);
        }
        checkouts.sort_by_key(|top| std::cmp::Reverse(top.as_os_str().len()));
        checkouts
    }

    /// The path from the top of its checkout, if it is inside the project.
    pub(crate) fn inside<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        self.checkouts()
            .into_iter()
            .find_map(|top| self.below(top, path))
    }

    /// The path from `top`, if it is part of the work there.
    ///
    /// An agent may be started in the home folder or at the root. `~/.ssh` is still not below `~`,
    /// and nothing is below `/`.
    pub(crate) fn below<'p>(&self, top: &Path, path: &'p Path) -> Option<&'p Path> {
        if let Some(home) = &self.home
            && home.starts_with(top)
            && let Ok(in_home) = path.strip_prefix(home)
            && slashed(in_home).starts_with('.')
        {
            return None;
        }
        let is_root = top.parent().is_none();
        if is_root {
            None
        } else {
            path.strip_prefix(top).ok()
        }
    }

    /// The folders above a path at which a relative rule for every project starts.
    pub(crate) fn repositories(&self) -> impl Iterator<Item = &Path> {
        let roots = self.roots.iter().filter(|root| root.is_repository);
        roots
            .map(|root| root.folder.as_path())
            .chain([self.base.as_path()])
    }
}

fn is_blank(path: &Path) -> bool {
    path.as_os_str().is_empty()
}

/// `/a/./b/../c` gives `/a/c`, whatever `b` is.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => {
                plain.pop();
            }
            step => plain.push(step),
        }
    }
    plain
}

/// With `/` between steps on every platform.
pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}
