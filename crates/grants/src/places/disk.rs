//! Asks this machine's file system about a call's paths.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{self, Component, Path, PathBuf},
};

use gate_core::Scope;
use gate_values::git;

use super::{Holder, Place, Places, expand, links, without_dots};
use crate::{Call, GrantsConfig, judge::Subject, patterns};

const MOST_LINKS: u32 = 40;
/// How many paths the globs of one call may match.
const MOST_MATCHES: usize = 2000;

impl Places {
    pub(crate) fn look_up(scope: &Scope, subject: &Subject, config: &GrantsConfig) -> Self {
        let checkout = scope.checkout.clone().or(scope.project.clone());
        let mut places = Self {
            has_no_project: checkout.is_none() && config.hook.is_some(),
            base: checkout.unwrap_or_else(|| env::current_dir().unwrap_or_default()),
            projects: scope.project.as_deref().map(projects).unwrap_or_default(),
            home: env::home_dir().map(|home| real(&home).unwrap_or(home)),
            ..Self::default()
        };
        if places
            .home
            .as_ref()
            .is_some_and(|home| home.starts_with(&places.base))
        {
            places.workspace = scope.workspace.as_deref().and_then(real);
        }
        let mut texts = BTreeSet::new();
        let mut matches_left = MOST_MATCHES;
        for pattern in subject.patterns() {
            texts.insert(patterns::as_path(&pattern));
            if patterns::has_wildcard(&pattern)
                && let Some(matches) = expand::matches(
                    &pattern,
                    &|text| places.locate(subject.call, text),
                    matches_left,
                )
            {
                matches_left -= matches.len();
                texts.extend(matches.iter().cloned());
                places.matches.insert(pattern, matches);
            }
        }
        places.note_links(subject);
        texts.extend(places.links.values().flatten().cloned());
        let found = Vec::from_iter(
            texts
                .iter()
                .filter_map(|text| places.note(subject.call, text)),
        );
        let names = Vec::from_iter(found.iter().flat_map(Place::names));
        places.holders = holders(&names, &places);
        let folders = BTreeSet::from_iter(
            names
                .iter()
                .filter_map(|name| name.ancestors().find(|above| above.is_dir())),
        );
        places.ignores_case = folders.into_iter().any(ignores_case);
        if names.iter().all(|name| places.inside(name).is_some()) && !subject.names_home() {
            places.home = None;
        }
        places
    }

    fn note_links(&mut self, subject: &Subject) {
        let mut too_many = Vec::new();
        for (pattern, filter) in subject.followed() {
            for text in self.expand(pattern).unwrap_or_default() {
                let folder = self.locate(subject.call, &text).as_deref().and_then(real);
                let Some(folder) = folder.filter(|folder| folder.is_dir()) else {
                    continue;
                };
                let Some(found) = links::below(&folder, filter) else {
                    too_many.push(text);
                    continue;
                };
                let start = if text.is_empty() {
                    ".".to_owned()
                } else {
                    text.clone()
                };
                self.links
                    .entry(text)
                    .or_default()
                    .extend(found.iter().map(|link| format!("{start}/{link}")));
            }
        }
        self.links.retain(|text, _| !too_many.contains(text));
    }

    /// Records what the spelling of a path does not say.
    fn note(&mut self, call: &Call, text: &str) -> Option<Place> {
        let path = self.locate(call, text)?;
        let Some(real) = real(&path).filter(|real| real.to_str().is_some()) else {
            self.unresolved.insert(text.to_owned());
            return None;
        };
        if self.is_folder(text) != Some(true) && real.is_dir() {
            self.folders.insert(text.to_owned());
        }
        let top = PathBuf::from_iter(real.components().take(if cfg!(windows) { 3 } else { 2 }));
        let is_like_route = Path::new(text).has_root() && Path::new(text).extension().is_none();
        if is_like_route && !top.exists() && !patterns::has_wildcard(&top.to_string_lossy()) {
            self.rootless.insert(text.to_owned());
        }
        let place = Place {
            real,
            written: without_dots(&path),
        };
        if place.real != place.written {
            self.paths.insert(text.to_owned(), place.clone());
        }
        Some(place)
    }
}

fn projects(root: &Path) -> Vec<PathBuf> {
    let count = if git::is_repository(root) {
        1
    } else {
        usize::MAX
    };
    root.ancestors().take(count).map(Path::to_owned).collect()
}

fn holders(names: &[&Path], places: &Places) -> Vec<Holder> {
    let holder = |folder: &Path| {
        let real = dunce::canonicalize(folder)
            .ok()
            .filter(|real| real.is_dir())?;
        let is_repository = git::is_repository(&real);
        if !is_repository && real == folder {
            return None;
        }
        let is_listed = real == folder && git::main_checkout(&real).is_some();
        let project = git::claimed_main_checkout(&real).unwrap_or(real);
        project.to_str().and(folder.to_str())?;
        Some(Holder {
            folder: folder.to_owned(),
            project,
            is_repository,
            is_listed,
        })
    };
    let mut folders = BTreeSet::from_iter(names.iter().flat_map(|name| name.ancestors()));
    folders.remove(places.base.as_path());
    folders.into_iter().filter_map(holder).collect()
}

/// Whether a name in this folder is also found in other letters. An empty folder is judged by its own name.
fn ignores_case(folder: &Path) -> bool {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .take(8);
    let with_twin = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        let other = [name.to_ascii_uppercase(), name.to_ascii_lowercase()]
            .into_iter()
            .find(|other| other != name)?;
        Some(path.with_file_name(other))
    };
    // Two files whose names differ only in case pass for one, which can only make a deny rule hold more widely.
    entries
        .chain([folder.to_owned()])
        .find_map(with_twin)
        .is_some_and(|twin| twin.symlink_metadata().is_ok())
}

/// Windows and macOS take `SRC` for `src`, so the part that exists is spelt as the disk has it.
pub(super) fn real(path: &Path) -> Option<PathBuf> {
    let resolved = follow_links(path, &mut 0)?;
    if !cfg!(any(windows, target_os = "macos")) {
        return Some(resolved);
    }
    // Windows also drops the dots and spaces that end a name.
    let resolved = path::absolute(resolved).ok()?;
    let spelt = |above: &Path| {
        let rest = resolved.strip_prefix(above).ok()?.components();
        Some(
            dunce::canonicalize(above)
                .ok()?
                .components()
                .chain(rest)
                .collect(),
        )
    };
    Some(
        resolved
            .ancestors()
            .find_map(spelt)
            .unwrap_or_else(|| resolved.clone()),
    )
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet, as writing through it would.
fn follow_links(path: &Path, followed: &mut u32) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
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
            resolved = follow_links(&resolved.parent()?.join(target), followed)?;
        }
    }
    Some(resolved)
}
