//! Finds the decision records among a project's files.

use std::{
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, GateError};
use gate_values::WordList;
use serde::Serialize;

use crate::Record;

static INDEX_NAMES: WordList = WordList::new(include_str!("../data/index-names.txt"));
static TEMPLATE_WORDS: WordList = WordList::new(include_str!("../data/template-words.txt"));

/// The records in some files and folders.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RecordFiles {
    /// In the order of their paths.
    pub records: Vec<Record>,
    /// Each other Markdown file.
    pub skipped: Vec<Skipped>,
}

/// A Markdown file that is not a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path from the top of the checkout.
    pub file: String,
    /// Such as "it is a template".
    pub reason: String,
}

impl RecordFiles {
    /// Reads files, and the Markdown under folders. A record is named from the top of the canonical
    /// `checkout`, so that every clone and worktree agrees.
    pub fn read(paths: &[PathBuf], checkout: &Path) -> Result<Self, GateError> {
        let mut files = Vec::new();
        for path in paths {
            list(path, &mut files).map_err(|cause| Artifact::from_path(path).read_error(cause))?;
        }
        files.sort();
        files.dedup();

        let mut found = Self::default();
        for path in files {
            let relative = path.strip_prefix(checkout).unwrap_or(&path);
            let file = relative.display().to_string().replace('\\', "/");
            match read_record(&path, &file) {
                Ok(record) => found.records.push(record),
                Err(reason) => found.skipped.push(Skipped { file, reason }),
            }
        }
        Ok(found)
    }
}

/// A file that is named is taken whatever its extension.
fn list(named: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    let path = dunce::canonicalize(named)?;
    if fs::metadata(&path)?.is_dir() {
        list_markdown(&path, files)
    } else {
        files.push(path);
        Ok(())
    }
}

/// A link to a folder is not followed, since it may loop.
fn list_markdown(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let extension = lowercase(path.extension());
        if fs::symlink_metadata(&path)?.is_dir() {
            list_markdown(&path, files)?;
        } else if matches!(extension.as_str(), "md" | "markdown" | "mdx") {
            files.push(path);
        }
    }
    Ok(())
}

fn read_record(path: &Path, name: &str) -> Result<Record, String> {
    if is_template(path) {
        return Err("it is a template".to_owned());
    }
    if is_index(path) {
        return Err("it is an index".to_owned());
    }

    match Record::read(&Artifact::from_path(path).named(name)) {
        Ok(Some(record)) => Ok(record),
        Ok(None) => Err("it has no Decision section".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

/// `adr/README.md` is. `0007-cache/README.md` is a record that has a folder of its own.
fn is_index(path: &Path) -> bool {
    let folder = lowercase(path.parent().and_then(Path::file_name));
    let is_numbered = folder
        .trim_start_matches("adr-")
        .starts_with(|c: char| c.is_ascii_digit());
    !is_numbered && INDEX_NAMES.contains(&lowercase(path.file_stem()))
}

/// `template.md` and `0000-adr-template.md` are; `0007-choose-a-template-engine.md` is not.
fn is_template(path: &Path) -> bool {
    let stem = lowercase(path.file_stem());
    let mut words = stem.split(|c: char| !c.is_alphabetic());
    stem.contains("template") && words.all(|word| word.is_empty() || TEMPLATE_WORDS.contains(word))
}

fn lowercase(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}
