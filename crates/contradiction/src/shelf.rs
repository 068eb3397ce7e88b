//! Finds the decision records among a project's files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, GateError};

use crate::Record;

/// The records in some files and folders.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Shelf {
    /// By file name.
    pub records: Vec<Record>,
    /// Each other Markdown file, and why it is not a record.
    pub skipped: Vec<(String, String)>,
}

impl Shelf {
    /// Reads files, and the Markdown under folders. A record is named from the top of the canonical `checkout`, so that
    /// every clone and worktree agrees.
    pub fn read(paths: &[PathBuf], checkout: &Path) -> Result<Self, GateError> {
        let (mut files, mut shelf) = (Vec::new(), Self::default());
        for path in paths {
            let listed =
                dunce::canonicalize(path).and_then(|real| markdown_files(real, true, &mut files));
            listed.map_err(|cause| Artifact::from_path(path).read_error(cause))?;
        }
        files.sort();
        files.dedup();
        for file in files {
            let name = file
                .strip_prefix(checkout)
                .unwrap_or(&file)
                .display()
                .to_string()
                .replace('\\', "/");
            match record(&file, &name) {
                Ok(record) => shelf.records.push(record),
                Err(reason) => shelf.skipped.push((name, reason)),
            }
        }
        Ok(shelf)
    }
}

fn record(file: &Path, name: &str) -> Result<Record, String> {
    if is_template(file) {
        return Err("it is a template".to_owned());
    }
    if is_index(file) {
        return Err("it is an index".to_owned());
    }
    let read =
        Record::read(&Artifact::from_path(file).named(name)).map_err(|error| error.to_string())?;
    read.ok_or_else(|| "it has no Decision section".to_owned())
}

/// Unless each record has a numbered folder of its own, as in `0007-cache/README.md`.
fn is_index(file: &Path) -> bool {
    let (stem, folder) = (
        file.file_stem().unwrap_or_default(),
        file.parent().and_then(Path::file_name).unwrap_or_default(),
    );
    let is_numbered = folder
        .to_string_lossy()
        .to_lowercase()
        .trim_start_matches("adr-")
        .starts_with(|c: char| c.is_ascii_digit());
    !is_numbered
        && ["readme", "index", "_index", "toc"]
            .iter()
            .any(|name| stem.eq_ignore_ascii_case(name))
}

/// `template.md` and `0000-adr-template.md` are; `0007-choose-a-template-engine.md` is not.
fn is_template(file: &Path) -> bool {
    let stem = file
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let mut words = stem
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    stem.contains("template")
        && words.all(|word| {
            [
                "template", "adr", "madr", "decision", "record", "bare", "minimal",
            ]
            .contains(&word)
        })
}

/// A link to a folder is not followed, since it may loop.
fn markdown_files(path: PathBuf, is_named: bool, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if fs::symlink_metadata(&path)?.is_dir() {
        return fs::read_dir(path)?
            .try_for_each(|entry| markdown_files(entry?.path(), false, files));
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    files.extend(
        (is_named
            || ["md", "markdown", "mdx"]
                .iter()
                .any(|known| extension == *known))
        .then_some(path),
    );
    Ok(())
}
