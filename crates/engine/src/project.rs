use std::{
    io,
    path::{Path, PathBuf},
};

use gate_core::GateError;
use gate_values::git;

/// The project that a folder belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Project {
    /// Its identity: the canonical path of the repository's main checkout, else of the folder
    /// itself.
    pub root: PathBuf,
    /// The top of the checkout that holds the folder. It differs from `root` in a git worktree.
    pub checkout: PathBuf,
}

impl Project {
    /// Finds the project of a folder. Sub-folders, symlinks and git worktrees of a repository have
    /// one root.
    pub fn of(folder: &Path) -> Result<Self, GateError> {
        let unusable = |cause| GateError::Read {
            artifact: format!("the project folder {}", folder.display()),
            cause,
        };
        let folder = dunce::canonicalize(folder).map_err(unusable)?;
        if !folder.is_dir() {
            return Err(unusable(io::ErrorKind::NotADirectory.into()));
        }
        let checkout = folder
            .ancestors()
            .find(|above| git::is_repository(above))
            .unwrap_or(&folder)
            .to_owned();
        let root = git::main_checkout(&checkout).unwrap_or_else(|| checkout.clone());
        Ok(Self { root, checkout })
    }
}
