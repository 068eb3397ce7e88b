//! Replaces a file wholly or not at all.

use std::{
    fs::{self, File},
    io,
    path::{self, Path, PathBuf},
};

use tempfile::NamedTempFile;

/// The next content of a file. Dropping it leaves the file as it was.
pub struct Draft {
    content: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// A link is followed, since settings are often kept in a repository of their own.
    pub fn of(file: &Path) -> io::Result<Self> {
        let target = dunce::canonicalize(file).or_else(|_| path::absolute(file))?;
        Ok(Self {
            content: NamedTempFile::new_in(target.parent().unwrap_or(&target))?,
            target,
        })
    }

    /// Where to write the content.
    pub fn file(&self) -> &File {
        self.content.as_file()
    }

    /// A file that exists keeps its permissions, and a new one is private.
    pub fn publish(self) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.target) {
            self.file().set_permissions(old.permissions())?;
        }
        self.file().sync_all()?;
        Ok(self.content.persist(self.target).map(drop)?)
    }
}
