use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gate_core::GateError;

/// The project that a folder belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Project {
    /// Its identity: the canonical path of the repository's main checkout, else of the folder itself.
    pub root: PathBuf,
    /// The top of the checkout that holds the folder. It differs from `root` in a git worktree.
    pub checkout: PathBuf,
}

impl Project {
    /// Finds the project of a folder. Sub-folders, symlinks and git worktrees of a repository have one root.
    pub fn of(folder: &Path) -> Result<Self, GateError> {
        let unusable = |cause| GateError::Read { artifact: format!("the project folder {}", folder.display()), cause };
        let folder = dunce::canonicalize(folder).map_err(unusable)?;
        if !folder.is_dir() {
            return Err(unusable(io::ErrorKind::NotADirectory.into()));
        }
        let checkout = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&folder).to_owned();
        Ok(Self { root: main_checkout(&checkout).unwrap_or_else(|| checkout.clone()), checkout })
    }
}

fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let follow = |folder: &Path, file: &str| {
        let pointer = fs::read_to_string(Some(folder.join(file)).filter(|file| file.is_file())?).ok()?;
        dunce::canonicalize(folder.join(pointer.trim_start_matches("gitdir:").trim())).ok()
    };
    let admin = follow(worktree, ".git")?;
    let common = follow(&admin, "commondir")?;
    // Anyone can write a `.git` file that claims a repository. Only the repository can list the worktree in return.
    if admin.parent()? != common.join("worktrees") || follow(&admin, "gitdir")? != worktree.join(".git") {
        return None;
    }
    Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
}
