//! Paths as they really are: after `~`, `..` and symbolic links.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{self, Component, Path, PathBuf},
};

use gate_core::{GateError, Scope};
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    holders::{self, Holder},
};

const MOST_LINKS: u32 = 40;
const LONGEST_PATH: usize = 4096;
/// Where a remote call's relative paths start, if its project has no root.
const UNKNOWN_ROOT: &str = "/(project)";
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// What the file system said, recorded so that a replay need not ask it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Places {
    /// The projects whose rules apply: this one, and if it is no repository, the folders above it.
    pub(crate) projects: Vec<PathBuf>,
    /// What relative paths and globs start from: the project, or its worktree.
    pub(crate) base: PathBuf,
    /// By the text given. One that cannot be resolved is absent.
    pub(crate) paths: BTreeMap<String, Place>,
    /// The folders above the call's own paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) holders: Vec<Holder>,
    /// A remote caller's own settings and hook files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) protected: Vec<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) real: PathBuf,
    /// With its links left as they are.
    pub(crate) written: PathBuf,
}

impl Places {
    pub(crate) fn look_up<'a>(scope: &Scope, call: &Call, paths: impl IntoIterator<Item = &'a str>) -> Self {
        let base =
            scope.checkout.clone().or(scope.project.clone()).unwrap_or_else(|| env::current_dir().unwrap_or_default());
        let above = |root: &PathBuf| {
            Vec::from_iter(
                root.ancestors().take(if root.join(".git").exists() { 1 } else { usize::MAX }).map(Path::to_owned),
            )
        };
        let from = call.cwd.as_ref().map_or(base.clone(), |cwd| base.join(cwd));
        let place = |text: &str| {
            let path = Some(from.join(expand_home(text))).filter(|_| is_usable(text))?;
            let place = Place { real: real(&path)?, written: resolve(&path, None)? };
            place.real.to_str().map(|_| (text.to_owned(), place.clone()))
        };
        let paths = BTreeMap::from_iter(BTreeSet::from_iter(paths).into_iter().filter_map(place));
        let named = call.paths().into_iter().filter_map(|text| paths.get(text));
        Self {
            holders: holders::of(named.flat_map(|place| [&place.real, &place.written])),
            projects: scope.project.iter().flat_map(above).collect(),
            paths,
            base,
            protected: Vec::new(),
        }
    }

    /// For a call on another machine, of which nothing is known: no link is followed, and no home folder is expanded.
    pub(crate) fn as_written<'a>(scope: &Scope, call: &Call, paths: impl IntoIterator<Item = &'a str>) -> Self {
        let base = scope.project.clone().filter(|root| root.has_root()).unwrap_or_else(|| UNKNOWN_ROOT.into());
        let from = call.cwd.as_ref().map_or(base.clone(), |cwd| base.join(cwd));
        let place = |text: &str| {
            let path = Some(from.join(text)).filter(|_| is_usable(text) && below_home(text).is_none())?;
            let climbs_out =
                path.starts_with(UNKNOWN_ROOT) && path.components().any(|step| step == Component::ParentDir);
            let written = resolve(&path, None).filter(|_| !climbs_out && path.as_os_str().len() <= 2 * LONGEST_PATH)?;
            Some((text.to_owned(), Place { real: written.clone(), written }))
        };
        let paths = BTreeMap::from_iter(BTreeSet::from_iter(paths).into_iter().filter_map(place));
        let named = call.paths().into_iter().filter_map(|text| Some(&paths.get(text)?.written));
        let (holders, projects) = (holders::as_written(named), Vec::from_iter(scope.project.clone()));
        Self { holders, projects, paths, base, protected: Vec::new() }
    }
}

fn is_usable(text: &str) -> bool {
    !text.is_empty() && text.len() <= LONGEST_PATH && !text.contains('\0')
}

fn below_home(text: &str) -> Option<&str> {
    ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| text.strip_prefix(home)).or((text == "~").then_some(""))
}

fn expand_home(text: &str) -> PathBuf {
    below_home(text).and_then(|rest| Some(env::home_dir()?.join(rest))).unwrap_or_else(|| text.into())
}

/// Windows and macOS take `SRC` for `src`, so the part that exists is spelt as the disk has it.
fn real(path: &Path) -> Option<PathBuf> {
    let resolved = resolve(path, Some(&mut 0))?;
    if !cfg!(any(windows, target_os = "macos")) {
        return Some(resolved);
    }
    // Windows also drops the dots and spaces that end a name.
    let resolved = path::absolute(resolved).ok()?;
    let spelt = |above: &Path| {
        let rest = resolved.strip_prefix(above).ok()?.components();
        Some(dunce::canonicalize(above).ok()?.components().chain(rest).collect())
    };
    Some(resolved.ancestors().find_map(spelt).unwrap_or_else(|| resolved.clone()))
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet, as writing through it would.
fn resolve(path: &Path, mut links: Option<&mut u32>) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => resolved = resolved.parent().map_or(resolved.clone(), Path::to_owned),
            step => resolved.push(step),
        }
        if let Some(followed) = links.as_deref_mut()
            && let Ok(target) = fs::read_link(&resolved)
        {
            *followed = Some(*followed + 1).filter(|count| *count <= MOST_LINKS)?;
            resolved = resolve(&resolved.parent()?.join(target), Some(followed))?;
        }
    }
    Some(resolved)
}

/// With `/` between steps on every platform.
pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}

/// The whole steps of a glob before its first wildcard.
pub(crate) fn literal_start(glob: &str) -> &str {
    let Some((before, _)) = glob.split_once(|c| WILDCARDS.contains(&c) || c == '\\') else { return glob };
    before.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A glob that matches this path alone.
pub(crate) fn escape(path: &str) -> String {
    path.chars().flat_map(|c| "*?[]{}!\\".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A folder stands for all that is in it.
pub(crate) fn written_glob(glob: &str) -> Result<String, GateError> {
    if below_home(glob).is_some() {
        return Err(GateError::Input(format!("`{glob}` names a home folder that is not known; write it in full")));
    }
    let glob = if glob == "." { "**" } else { glob.trim_start_matches("./") };
    if glob.is_empty() || glob.starts_with('!') || glob.split('/').any(|step| step == "..") {
        return Err(GateError::Input(format!("`{glob}` cannot be a grant's path: it is blank, negated or has `..`")));
    }
    Ok(if glob.ends_with('/') { format!("{glob}**") } else { glob.to_owned() })
}

/// On this machine, an absolute glob also starts from its real place.
pub(crate) fn normalise_glob(glob: &str) -> Result<String, GateError> {
    let glob = written_glob(&slashed(&expand_home(glob.trim())))?;
    let start = literal_start(&glob);
    let real = Path::new(start).is_absolute().then(|| real(start.as_ref())).flatten();
    Ok(real.map_or(glob.clone(), |real| glob.replacen(start, &escape(&slashed(&real)), 1)))
}
