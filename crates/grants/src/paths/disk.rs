//! Asks this machine's file system about a call's paths.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{self, Component, Path, PathBuf},
};

use gate_core::Scope;
use gate_values::git;

use super::{ResolvedPath, ResolvedPaths, Root, expand, links, without_dots};
use crate::{Call, GrantsConfig, authorizer::ParsedCall, patterns};

const MOST_LINKS: u32 = 40;
/// How many paths the globs of one call may match.
const MOST_MATCHES: usize = 2000;

/// How many of a folder's entries are searched for a name that has a letter.
const CASE_SAMPLES: usize = 8;

impl ResolvedPaths {
    pub(crate) fn look_up(scope: &Scope, parsed: &ParsedCall, config: &GrantsConfig) -> Self {
        let mut resolved = Self::of_project(scope, config);

        let mut texts = resolved.expand_patterns(parsed);
        resolved.note_links(parsed);
        texts.extend(resolved.links.values().flatten().cloned());

        let mut found = Vec::new();
        for text in &texts {
            found.extend(resolved.note(parsed.call, text));
        }
        let names: Vec<&Path> = found.iter().flat_map(ResolvedPath::names).collect();
        resolved.roots = roots(&names, &resolved);

        let folders: BTreeSet<&Path> = names
            .iter()
            .filter_map(|name| name.ancestors().find(|above| above.is_dir()))
            .collect();
        resolved.ignores_case = folders.into_iter().any(ignores_case);

        // All of this is recorded with the check, so the home folder is left out where it says
        // nothing.
        if names.iter().all(|name| resolved.inside(name).is_some()) && !parsed.names_home() {
            resolved.home = None;
        }
        resolved
    }

    /// What holds for any call in this scope.
    fn of_project(scope: &Scope, config: &GrantsConfig) -> Self {
        let checkout = scope.checkout.clone().or(scope.project.clone());
        let mut resolved = Self {
            has_no_project: checkout.is_none() && config.hook.is_some(),
            base: checkout.unwrap_or_else(|| env::current_dir().unwrap_or_default()),
            projects: scope.project.as_deref().map(projects).unwrap_or_default(),
            home: env::home_dir().map(|home| real(&home).unwrap_or(home)),
            ..Self::default()
        };
        if let Some(home) = &resolved.home
            && home.starts_with(&resolved.base)
        {
            resolved.workspace = scope.workspace.as_deref().and_then(real);
        }
        resolved
    }

    /// Records what the call's globs match, and returns every path that it names.
    fn expand_patterns(&mut self, parsed: &ParsedCall) -> BTreeSet<String> {
        let mut texts = BTreeSet::new();
        let mut matches_left = MOST_MATCHES;
        for pattern in parsed.patterns() {
            texts.insert(patterns::as_path(&pattern));
            if !patterns::has_wildcard(&pattern) {
                continue;
            }
            let locate = |text: &str| self.locate(parsed.call, text);
            if let Some(matches) = expand::matches(&pattern, &locate, matches_left) {
                matches_left -= matches.len();
                texts.extend(matches.iter().cloned());
                self.matches.insert(pattern, matches);
            }
        }
        texts
    }

    /// Records the links below each folder in which a program follows them.
    fn note_links(&mut self, parsed: &ParsedCall) {
        let mut too_many = Vec::new();
        for (pattern, filter) in parsed.followed() {
            for text in self.expand(pattern).unwrap_or_default() {
                let folder = self.locate(parsed.call, &text).as_deref().and_then(real);
                let Some(folder) = folder.filter(|folder| folder.is_dir()) else {
                    continue;
                };
                let Some(found) = links::below(&folder, filter) else {
                    too_many.push(text);
                    continue;
                };
                let start = if text.is_empty() { "." } else { &text };
                let paths: Vec<String> =
                    found.iter().map(|link| format!("{start}/{link}")).collect();
                self.links.entry(text).or_default().extend(paths);
            }
        }
        self.links.retain(|text, _| !too_many.contains(text));
    }

    /// Records what the spelling of a path does not say.
    fn note(&mut self, call: &Call, text: &str) -> Option<ResolvedPath> {
        let path = self.locate(call, text)?;
        let Some(real) = real(&path).filter(|real| real.to_str().is_some()) else {
            self.unresolved.insert(text.to_owned());
            return None;
        };
        if self.is_folder(text) != Some(true) && real.is_dir() {
            self.folders.insert(text.to_owned());
        }
        if is_rootless(text, &real) {
            self.rootless.insert(text.to_owned());
        }
        let linked = ResolvedPath {
            real,
            written: without_dots(&path),
        };
        if linked.real != linked.written {
            self.paths.insert(text.to_owned(), linked.clone());
        }
        Some(linked)
    }
}

/// `/api/users` is a route and no file, if there is no `/api`.
fn is_rootless(text: &str, real: &Path) -> bool {
    let is_like_route = Path::new(text).has_root() && Path::new(text).extension().is_none();
    let steps_to_top = if cfg!(windows) { 3 } else { 2 };
    let top: PathBuf = real.components().take(steps_to_top).collect();
    is_like_route && !top.exists() && !patterns::has_wildcard(&top.to_string_lossy())
}

/// The projects whose rules hold in this one: itself, and outside git, every folder above it.
fn projects(root: &Path) -> Vec<PathBuf> {
    if git::is_repository(root) {
        return vec![root.to_owned()];
    }
    root.ancestors().map(Path::to_owned).collect()
}

fn roots(names: &[&Path], resolved: &ResolvedPaths) -> Vec<Root> {
    let mut folders: BTreeSet<&Path> = names.iter().flat_map(|name| name.ancestors()).collect();
    folders.remove(resolved.base.as_path());
    folders.into_iter().filter_map(as_root).collect()
}

/// `None` for a folder that is neither a repository nor reached through a link.
fn as_root(folder: &Path) -> Option<Root> {
    let real = dunce::canonicalize(folder).ok()?;
    if !real.is_dir() {
        return None;
    }
    let is_repository = git::is_repository(&real);
    let is_linked = real != folder;
    if !is_repository && !is_linked {
        return None;
    }

    let is_listed = !is_linked && git::main_checkout(&real).is_some();
    let project = git::claimed_main_checkout(&real).unwrap_or(real);
    // The record is JSON, which holds only UTF-8.
    if project.to_str().is_none() || folder.to_str().is_none() {
        return None;
    }
    Some(Root {
        folder: folder.to_owned(),
        project,
        is_repository,
        is_listed,
    })
}

/// Whether a name in this folder is also found in other letters. An empty folder is judged by its
/// own name.
fn ignores_case(folder: &Path) -> bool {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let samples = entries.map(|entry| entry.path()).take(CASE_SAMPLES);
    // Two files whose names differ only in case pass for one, which can only make a deny rule hold
    // more widely.
    samples
        .chain([folder.to_owned()])
        .find_map(|path| in_other_case(&path))
        .is_some_and(|twin| twin.symlink_metadata().is_ok())
}

/// `a/src` gives `a/SRC`, and `a/2024` gives nothing.
fn in_other_case(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let spellings = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    let other = spellings.into_iter().find(|other| other != name)?;
    Some(path.with_file_name(other))
}

/// Windows and macOS take `SRC` for `src`, so the part that exists is spelt as the disk has it.
pub(super) fn real(path: &Path) -> Option<PathBuf> {
    let resolved = follow_links(path, &mut 0)?;
    if !cfg!(any(windows, target_os = "macos")) {
        return Some(resolved);
    }
    // Windows also drops the dots and spaces that end a name.
    let resolved = path::absolute(resolved).ok()?;
    for above in resolved.ancestors() {
        if let Ok(existing) = dunce::canonicalize(above)
            && let Ok(rest) = resolved.strip_prefix(above)
        {
            return Some(existing.components().chain(rest.components()).collect());
        }
    }
    Some(resolved)
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet, as writing through
/// it would.
fn follow_links(path: &Path, followed: &mut u32) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => {
                resolved.pop();
            }
            step => resolved.push(step),
        }
        // These lead to the folders of whichever process looks, and that is not the agent's.
        if resolved.starts_with("/proc/self") || resolved.starts_with("/proc/thread-self") {
            return None;
        }
        if let Ok(target) = fs::read_link(&resolved) {
            *followed += 1;
            if *followed > MOST_LINKS {
                return None;
            }
            let target = resolved.parent()?.join(target);
            resolved = follow_links(&target, followed)?;
        }
    }
    Some(resolved)
}
