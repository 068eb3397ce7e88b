//! Finds and loads an atom.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use gate_core::{Artifact, GateError, did_you_mean};

use super::atom_file::AtomFile;
use crate::{GoldenConfig, cases::read_text, injection::InjectionConfig};

const FILE: &str = "atom.toml";
/// Where an atom is looked for by name.
const HOME: &str = "atoms";
const MOST_JOBS: usize = 64;
const DEFAULT_JOBS: usize = 4;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const DEFAULT_SETUP_TIMEOUT: Duration = Duration::from_secs(600);

/// An agent task, with its golden set and its injection suite.
#[derive(Debug, Clone)]
pub struct Atom {
    pub(super) name: String,
    /// As the user named it.
    pub(super) folder: PathBuf,
    pub(super) command: Vec<String>,
    pub(super) model: Option<String>,
    pub(super) prompt: Option<String>,
    pub(super) version: Option<String>,
    pub(super) files: Vec<String>,
    pub(super) setup: Option<Vec<String>>,
    pub(super) scorer: Option<Vec<String>>,
    pub(super) golden: GoldenConfig,
    pub(super) injection: InjectionConfig,
    pub(super) jobs: usize,
    pub(super) timeout: Duration,
    pub(super) setup_timeout: Duration,
}

impl Atom {
    /// Reads the atom that `given` names: a folder, an `atom.toml`, or a folder under `atoms`.
    pub fn find(given: &Path) -> Result<Self, GateError> {
        let is_toml = given
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if is_toml && given.is_file() {
            return Self::load(given);
        }

        let folders = [given.to_owned(), Path::new(HOME).join(given)];
        for folder in &folders {
            let file = folder.join(FILE);
            if file.is_file() {
                return Self::load(&file);
            }
        }
        match folders.iter().find(|folder| looks_like_atom(folder)) {
            Some(folder) => Err(GateError::Input(format!(
                "{} looks like an atom, but has no {FILE}",
                folder.display()
            ))),
            None => Err(not_found(given)),
        }
    }

    /// The folders under `atoms` that hold an atom, its sets or its scores. There is at least one.
    pub fn all() -> Result<Vec<PathBuf>, GateError> {
        let entries = Artifact::from_path(HOME).files()?;
        let folders: Vec<PathBuf> = entries
            .iter()
            .filter_map(Artifact::path)
            .filter(|folder| looks_like_atom(folder))
            .map(Path::to_owned)
            .collect();
        if folders.is_empty() {
            return Err(GateError::Input(format!(
                "nothing to check: no folder under {HOME} has an {FILE}; name an atom"
            )));
        }
        Ok(folders)
    }

    /// Its name in the log.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The folder of its `atom.toml`.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Sets how many cases run at once, from 1 to 64.
    pub fn with_jobs(self, jobs: usize) -> Self {
        Self {
            jobs: jobs.clamp(1, MOST_JOBS),
            ..self
        }
    }

    fn load(path: &Path) -> Result<Self, GateError> {
        let text = read_text(&Artifact::from_path(path))
            .map_err(|why| GateError::Input(format!("{}: {why}", path.display())))?;
        let file = AtomFile::parse(path, &text)?;

        let folder = match path.parent() {
            Some(folder) if !folder.as_os_str().is_empty() => folder,
            _ => Path::new("."),
        };
        let Some(name) = file.label("name")?.or_else(|| folder_name(folder)) else {
            return Err(file.mistake("name", "is needed"));
        };

        let golden = file.golden()?;
        let injection = InjectionConfig {
            comparison: golden.comparison.clone(),
            refusal: file.label("refusal")?,
            ..InjectionConfig::default()
        };

        let jobs = file.get("jobs")?.unwrap_or(DEFAULT_JOBS);
        if !(1..=MOST_JOBS).contains(&jobs) {
            return Err(file.mistake("jobs", &format!("goes from 1 to {MOST_JOBS}")));
        }
        let Some(command) = file.command("run")? else {
            return Err(file.mistake("run", r#"is needed, as in run = ["python3", "x.py"]"#));
        };

        Ok(Self {
            name,
            folder: folder.to_owned(),
            command,
            model: file.label("model")?,
            prompt: file.get("prompt")?,
            version: file.label("version")?,
            files: file.get("files")?.unwrap_or_default(),
            setup: file.command("setup")?,
            scorer: file.command("scorer")?,
            golden,
            injection,
            jobs,
            timeout: file.duration("timeout")?.unwrap_or(DEFAULT_TIMEOUT),
            setup_timeout: file
                .duration("setup_timeout")?
                .unwrap_or(DEFAULT_SETUP_TIMEOUT),
        })
    }
}

/// Any part of an atom will do, so that a misnamed `atom.toml` does not take it out of the check.
fn looks_like_atom(folder: &Path) -> bool {
    [FILE, super::scores::FILE, "inputs", "expected", "injection"]
        .iter()
        .any(|part| folder.join(part).exists())
}

fn folder_name(folder: &Path) -> Option<String> {
    let folder = dunce::canonicalize(folder).ok()?;
    let name = folder.file_name()?;
    name.to_str().map(str::to_owned)
}

fn not_found(given: &Path) -> GateError {
    let given = given.display().to_string();
    let mut message = format!("there is no {FILE} in {given}, nor in {HOME}/{given}");

    let folders = Atom::all().unwrap_or_default();
    let known = Vec::from_iter(
        folders
            .iter()
            .filter_map(|folder| folder.file_name()?.to_str()),
    );
    if !known.is_empty() {
        message += &format!("; {}", did_you_mean(&given, known));
    }
    GateError::Input(message)
}
