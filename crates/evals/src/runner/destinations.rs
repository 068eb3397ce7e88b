//! The files that a caller asks for, beside `scores.json`.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gate_core::GateError;

/// Where an evaluation also writes its outputs and its Markdown report. By default, nowhere.
#[derive(Debug, Clone, Default)]
pub struct Destinations {
    pub(super) outputs: Option<PathBuf>,
    markdown: Option<PathBuf>,
}

impl Destinations {
    /// A folder for the atom's outputs, and a file for the report.
    ///
    /// Fails if either cannot be written, so that a wrong path is found before any model is paid
    /// for.
    pub fn new(outputs: Option<PathBuf>, markdown: Option<PathBuf>) -> Result<Self, GateError> {
        if let Some(folder) = &outputs {
            require_writable_folder(folder).map_err(GateError::Input)?;
        }
        if let Some(file) = &markdown {
            require_writable_file(file, outputs.as_deref()).map_err(GateError::Input)?;
        }
        Ok(Self { outputs, markdown })
    }

    pub(super) fn write_markdown(&self, text: impl FnOnce() -> String) -> Result<(), GateError> {
        let Some(file) = &self.markdown else {
            return Ok(());
        };
        fs::write(file, text()).map_err(|error| {
            GateError::Unavailable(format!("cannot write {}: {error}", file.display()))
        })
    }
}

fn require_writable_folder(folder: &Path) -> Result<(), String> {
    let existing = folder
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(Path::new("."));
    let shown = existing.display();
    if !existing.is_dir() {
        return Err(format!("`--save` needs a folder, and {shown} is a file"));
    }
    try_writing_in(existing).map_err(|error| format!("`--save` cannot write in {shown}: {error}"))
}

/// `made_first` is a folder that will exist by the time the file is written.
fn require_writable_file(file: &Path, made_first: Option<&Path>) -> Result<(), String> {
    let shown = file.display();
    if file.is_dir() {
        return Err(format!(
            "`--markdown` needs a file, and {shown} is a folder"
        ));
    }
    match file.parent() {
        Some(folder) if !file.exists() && Some(folder) != made_first => try_writing_in(folder)
            .map_err(|error| format!("`--markdown` cannot write {shown}: {error}")),
        _ => Ok(()),
    }
}

fn try_writing_in(folder: &Path) -> io::Result<()> {
    // The parent of a bare file name is the empty path.
    tempfile::tempfile_in(Path::new(".").join(folder))?;
    Ok(())
}
