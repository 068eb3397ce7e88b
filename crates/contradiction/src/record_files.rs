//! Finds the decision records among a project's files.

use std::path::{Path, PathBuf};

use gate_core::{Artifact, GateError};
use serde::Serialize;

use crate::{Record, file_name};

const MOST_FILES: usize = 50_000;

/// The records in some files and folders.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RecordFiles {
    /// In the order of their paths.
    pub records: Vec<Record>,
    /// Each other file.
    pub skipped: Vec<Skipped>,
}

/// A file that is not a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path from the top of the checkout.
    pub file: String,
    /// Such as "it is a template".
    pub reason: String,
    /// Whether it could not be read, and so may well be a record.
    #[serde(skip)]
    pub(crate) is_unreadable: bool,
}

impl RecordFiles {
    /// Reads files, and the Markdown under folders. A record is named from the top of the canonical
    /// `checkout`, so that every clone and worktree agrees.
    pub fn read(paths: &[PathBuf], checkout: &Path) -> Result<Self, GateError> {
        let mut files = Vec::new();
        for path in paths {
            let path = dunce::canonicalize(path)
                .map_err(|cause| Artifact::from_path(path).read_error(cause))?;
            for file in list(&Artifact::from_path(path))? {
                let path = Path::new(file.name());
                let relative = path.strip_prefix(checkout).unwrap_or(path);
                let name = relative.display().to_string();
                files.push(file.named(name));
            }
        }
        Ok(Self::of(files))
    }

    /// Each record is known by its artifact's name.
    pub(crate) fn of(mut files: Vec<Artifact>) -> Self {
        files.sort_by(|a, b| Path::new(a.name()).cmp(Path::new(b.name())));
        files.dedup_by(|a, b| a.name() == b.name() && a.name() != Artifact::UNNAMED);

        let mut found = Self::default();
        for file in files {
            let name = file.name().replace('\\', "/");
            match read_record(&file.named(name)) {
                Ok(record) => found.records.push(record),
                Err(skipped) => found.skipped.push(skipped),
            }
        }
        found
    }
}

/// A file as it is, whatever its extension, or the files under a folder. Of those, one that is not
/// Markdown is given by its name alone: it is to be listed, and no log should keep its bytes.
pub(crate) fn list(named: &Artifact) -> Result<Vec<Artifact>, GateError> {
    if !named.path().is_some_and(Path::is_dir) {
        return Ok(vec![named.clone()]);
    }

    let mut files = Vec::new();
    let mut folders = vec![named.clone()];
    while let Some(folder) = folders.pop() {
        for entry in folder.files()? {
            // A link to a folder is not followed, since it may loop.
            let is_folder = |path: &Path| path.is_dir() && !path.is_symlink();
            if entry.path().is_some_and(is_folder) {
                folders.push(entry);
            } else if file_name::is_markdown(entry.name()) {
                files.push(entry);
            } else {
                files.push(Artifact::from_bytes(entry.name(), ""));
            }
        }
        if files.len() > MOST_FILES {
            return Err(GateError::Limit(format!(
                "{} holds over {MOST_FILES} files; name the folder of the records",
                named.name()
            )));
        }
    }
    Ok(files)
}

fn read_record(file: &Artifact) -> Result<Record, Skipped> {
    let name = file.name();
    let skipped = |reason: &str| Skipped {
        file: name.to_owned(),
        reason: reason.to_owned(),
        is_unreadable: false,
    };
    if file_name::is_template(name) {
        return Err(skipped("it is a template"));
    }
    if file_name::is_index(name) {
        return Err(skipped("it is an index"));
    }

    match Record::read(file) {
        Ok(Some(record)) => Ok(record),
        Ok(None) if file_name::is_markdown(name) || name == Artifact::UNNAMED => {
            Err(skipped("it has no Decision section"))
        }
        Ok(None) => Err(skipped("it is not a Markdown file")),
        Err(error) => Err(Skipped {
            is_unreadable: true,
            ..skipped(&error.to_string())
        }),
    }
}
