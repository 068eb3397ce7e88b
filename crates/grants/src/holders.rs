//! The projects that a path lies in, wherever the caller is. Only deny and ask rules follow them.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

const DEEPEST: usize = 64;

/// A folder above a path. Any folder may have been made a project.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Holder {
    pub(crate) folder: PathBuf,
    /// Its real place, or for a worktree, its main checkout.
    pub(crate) project: PathBuf,
    pub(crate) is_repository: bool,
}

pub(crate) fn of<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Vec<Holder> {
    let holder = |folder: &Path| {
        let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir())?;
        let is_repository = real.join(".git").exists();
        let project = is_repository.then(|| main_checkout(&real)).flatten().unwrap_or(real);
        project.to_str().and(folder.to_str())?;
        Some(Holder { folder: folder.to_owned(), project, is_repository })
    };
    BTreeSet::from_iter(paths.flat_map(|path| path.ancestors())).into_iter().filter_map(holder).collect()
}

/// On another machine, every folder above a path is taken for a project.
pub(crate) fn as_written<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Vec<Holder> {
    let holder = |folder: &Path| Holder { folder: folder.to_owned(), project: folder.to_owned(), is_repository: false };
    BTreeSet::from_iter(
        paths.flat_map(|path| path.ancestors().filter(|above| above.components().nth(DEEPEST).is_none())),
    )
    .into_iter()
    .map(holder)
    .collect()
}

/// The worktree's own word is enough here, since a false claim only brings more deny rules on it.
fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let follow = |folder: &Path, file: &str| {
        let pointer = fs::read_to_string(Some(folder.join(file)).filter(|file| file.is_file())?).ok()?;
        dunce::canonicalize(folder.join(pointer.trim_start_matches("gitdir:").trim())).ok()
    };
    let common = follow(&follow(worktree, ".git")?, "commondir")?;
    Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
}
