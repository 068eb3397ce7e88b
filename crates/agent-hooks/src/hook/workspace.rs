//! The folders that an agent works in. Cursor may have several, or none.

use std::path::{Path, PathBuf};

use gate_values::git;

use super::paths::locate;

#[derive(Debug)]
pub(super) struct Workspace {
    cwd: Option<PathBuf>,
    roots: Vec<PathBuf>,
}

impl Workspace {
    /// The hook's own directory says nothing of the agent's, so a folder that is not absolute is of
    /// no use.
    pub(super) fn new(cwd: Option<&str>, roots: &[String]) -> Self {
        let roots: Vec<PathBuf> = roots
            .iter()
            .map(|root| PathBuf::from(native(root)))
            .filter(|root| root.is_absolute())
            .collect();
        let start = roots.first().map_or(Path::new(""), PathBuf::as_path);
        let cwd = cwd
            .filter(|cwd| !cwd.is_empty())
            .map(|cwd| locate(start, cwd))
            .filter(|cwd| cwd.is_absolute());
        Self { cwd, roots }
    }

    pub(super) fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// Where commands run, and relative paths start.
    pub(super) fn working_folder(&self) -> Option<&Path> {
        self.cwd
            .as_deref()
            .or(self.roots.first().map(PathBuf::as_path))
    }

    /// The same, or with no such folder, an empty path, which leaves a relative path as it is.
    pub(super) fn base(&self) -> &Path {
        self.working_folder().unwrap_or(Path::new(""))
    }

    /// What a search covers when it names no folder.
    pub(super) fn searched_folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.base().to_owned()];
        for root in &self.roots {
            if !folders.contains(root) {
                folders.push(root.clone());
            }
        }
        folders
    }

    /// The innermost root that holds the file, once links and `..` are resolved. With no folder
    /// open, its repository.
    pub(super) fn folder_holding(&self, file: &Path) -> Option<PathBuf> {
        if !file.is_absolute() {
            return None;
        }
        // A file that is about to be written may not exist, nor may its folder.
        let existing = file
            .ancestors()
            .find_map(|above| dunce::canonicalize(above).ok())?;
        if self.working_folder().is_none() {
            return existing
                .ancestors()
                .find(|above| git::is_repository(above))
                .map(Path::to_owned);
        }
        let real_roots = self
            .roots
            .iter()
            .filter_map(|root| dunce::canonicalize(root).ok());
        real_roots
            .filter(|root| existing.starts_with(root))
            .max_by_key(|root| root.components().count())
    }
}

/// A path as this platform writes it.
pub(super) fn native(path: &str) -> &str {
    if cfg!(windows) {
        without_slash_before_drive(path)
    } else {
        path
    }
}

/// On Windows, Cursor sends the path of a URL: `/C:/shop`.
fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            path.trim_start_matches('/')
        }
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_slash_before_a_drive_is_dropped() {
        let paths = [
            "/C:/shop",
            "/d:\\shop",
            "C:/shop",
            "/c/shop",
            "//host/share",
        ];
        let expected = ["C:/shop", "d:\\shop", "C:/shop", "/c/shop", "//host/share"];
        assert_eq!(paths.map(super::without_slash_before_drive), expected);
    }
}
