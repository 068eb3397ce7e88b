//! Git checkouts, recognised from their files and without running git.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Whether this folder is the top of a checkout: a repository's own, a worktree or a submodule.
///
/// A `.git` that holds nothing does not count. Sandboxes leave such folders behind, even in `/tmp`.
pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git/HEAD").is_file() || linked_git_dir(folder).is_some()
}

/// The main checkout of a worktree, or the repository itself if that is bare. `None` for any other
/// folder.
///
/// Anyone can write a `.git` file that claims a repository, so the repository must list the
/// worktree in return.
pub fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let git_dir = linked_git_dir(worktree)?;
    let common_dir = read_link_file(&git_dir, "commondir", "")?;
    let listed = read_link_file(&git_dir, "gitdir", "")?;
    let own = dunce::canonicalize(worktree).ok()?.join(".git");

    let is_registered = git_dir.parent()? == common_dir.join("worktrees");
    if !is_registered || listed != own {
        return None;
    }
    checkout_of(common_dir)
}

/// Like [`main_checkout`], on the worktree's word alone. Use it only where a false claim gains
/// nothing, as for deny rules.
pub fn claimed_main_checkout(worktree: &Path) -> Option<PathBuf> {
    let git_dir = linked_git_dir(worktree)?;
    checkout_of(read_link_file(&git_dir, "commondir", "")?)
}

/// Where the `.git` file of a worktree or a submodule points.
fn linked_git_dir(folder: &Path) -> Option<PathBuf> {
    read_link_file(folder, ".git", "gitdir:").filter(|git_dir| git_dir.is_dir())
}

fn checkout_of(common_dir: PathBuf) -> Option<PathBuf> {
    if common_dir.ends_with(".git") {
        common_dir.parent().map(Path::to_owned)
    } else {
        Some(common_dir)
    }
}

/// Reads a file that holds `prefix` and a path, which may be relative to `folder`.
fn read_link_file(folder: &Path, name: &str, prefix: &str) -> Option<PathBuf> {
    let file = folder.join(name);
    // Reading a named pipe would never end.
    if !file.is_file() {
        return None;
    }
    let text = fs::read_to_string(file).ok()?;
    let target = text.strip_prefix(prefix)?.trim();
    if target.is_empty() {
        return None;
    }
    dunce::canonicalize(folder.join(target)).ok()
}

/// The list of the files that git tracks in a checkout.
#[derive(Debug)]
pub struct Index(Vec<u8>);

impl Index {
    /// `None` if it does not spell out every path, as the compressed and split forms do not, or
    /// cannot be read.
    pub fn read(checkout: &Path) -> Option<Self> {
        let git_dir = linked_git_dir(checkout).unwrap_or_else(|| checkout.join(".git"));
        let file = git_dir.join("index");
        if !file.exists() {
            return Some(Self(Vec::new()));
        }
        // Reading a named pipe would never end.
        if !file.is_file() {
            return None;
        }

        let bytes = fs::read(file).ok()?;
        // Versions 2 and 3 hold whole paths. Version 4 compresses them.
        let is_plain = bytes.starts_with(b"DIRC\0\0\0\x02") || bytes.starts_with(b"DIRC\0\0\0\x03");
        let mut beside = fs::read_dir(git_dir).ok()?.flatten();
        let is_split = beside.any(|entry| {
            let name = entry.file_name();
            name.to_string_lossy().starts_with("sharedindex.")
        });
        (is_plain && !is_split).then_some(Self(bytes))
    }

    /// Whether this path, from the top of the checkout, may be tracked. It errs only towards yes.
    pub fn may_hold(&self, path: &str) -> bool {
        // `a/.env` is not `.env`. But before a whole path comes the low byte of its length, which
        // may look like a slash.
        let length_looks_like_slash = path.len() % 256 == usize::from(b'/');
        let follows_slash = |at: usize| self.0.split_at(at).0.ends_with(b"/");

        let entry = format!("{path}\0");
        memchr::memmem::find_iter(&self.0, &entry)
            .any(|at| length_looks_like_slash || !follows_slash(at))
    }
}
