//! Reads `atom.toml`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use gate_core::{Artifact, GateError, did_you_mean};
use gate_values::{read_duration, toml::Document};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{GoldenConfig, InjectionConfig, cases::read_text};

const FILE: &str = "atom.toml";
/// Where an atom is looked for by name.
const HOME: &str = "atoms";
const MOST_JOBS: usize = 64;
const GOLDEN_KEYS: [&str; 6] = ["critical", "ordered", "dates", "kinds", "bar", "refusal"];
const OWN_KEYS: [&str; 12] = [
    "name",
    "description",
    "run",
    "model",
    "prompt",
    "version",
    "files",
    "setup",
    "scorer",
    "jobs",
    "timeout",
    "setup_timeout",
];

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
            .is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        let places = [
            is_toml.then(|| given.to_owned()),
            Some(given.join(FILE)),
            Some(Path::new(HOME).join(given).join(FILE)),
        ];
        let file = places
            .into_iter()
            .flatten()
            .find(|file| file.is_file())
            .ok_or_else(|| {
                let known = Self::all().unwrap_or_default();
                if let Some(folder) = [given.to_owned(), Path::new(HOME).join(given)]
                    .iter()
                    .find(|at| is_laid_out(at))
                {
                    return GateError::Input(format!(
                        "{} looks like an atom, but has no {FILE}",
                        folder.display()
                    ));
                }
                let known = Vec::from_iter(
                    known
                        .iter()
                        .filter_map(|folder| folder.file_name()?.to_str()),
                );
                let given = given.display().to_string();
                let hint = if known.is_empty() {
                    String::new()
                } else {
                    format!("; {}", did_you_mean(&given, known))
                };
                GateError::Input(format!(
                    "there is no {FILE} in {given}, nor in {HOME}/{given}{hint}"
                ))
            })?;
        Self::load(&file)
    }

    /// The folders under `atoms` that hold an atom, its sets or its scores. There is at least one.
    pub fn all() -> Result<Vec<PathBuf>, GateError> {
        let entries = Artifact::from_path(HOME).files()?;
        let found = Vec::from_iter(
            entries
                .iter()
                .filter_map(Artifact::path)
                .filter(|at| is_laid_out(at))
                .map(Path::to_owned),
        );
        let none = || {
            GateError::Input(format!(
                "nothing to check: no folder under {HOME} has an {FILE}; name an atom"
            ))
        };
        Some(found)
            .filter(|found| !found.is_empty())
            .ok_or_else(none)
    }

    /// Its name in the log.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its folder.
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
        let unreadable = |why: String| GateError::Input(format!("{}: {why}", path.display()));
        let text = read_text(&Artifact::from_path(path)).map_err(unreadable)?;
        let file = File {
            path,
            document: Document::parse(&text).map_err(|error| unreadable(error.to_string()))?,
        };
        file.refuse_unknown_keys()?;
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."))
            .to_owned();
        let own_name = || {
            Some(
                dunce::canonicalize(&folder)
                    .ok()?
                    .file_name()?
                    .to_str()?
                    .to_owned(),
            )
        };
        let name = file
            .label("name")?
            .or_else(own_name)
            .ok_or_else(|| file.mistake("name", "is needed"))?;

        // One key at a time, so that a mistake has its line.
        for (key, value) in GOLDEN_KEYS
            .into_iter()
            .filter_map(|key| Some((key, file.value(key)?)))
        {
            file.typed::<GoldenConfig>(key, json!({ key: value }))?;
        }
        let golden: GoldenConfig = file.typed("critical", file.document.value().clone())?;
        let injection = InjectionConfig {
            comparison: golden.comparison.clone(),
            refusal: file.label("refusal")?,
            ..Default::default()
        };
        let jobs = file.get("jobs")?.unwrap_or(4);
        if !(1..=MOST_JOBS).contains(&jobs) {
            return Err(file.mistake("jobs", &format!("goes from 1 to {MOST_JOBS}")));
        }
        Ok(Self {
            name,
            folder,
            command: file.command("run")?.ok_or_else(|| {
                file.mistake("run", r#"is needed, as in run = ["python3", "x.py"]"#)
            })?,
            model: file.label("model")?,
            prompt: file.get("prompt")?,
            version: file.label("version")?,
            files: file.get("files")?.unwrap_or_default(),
            setup: file.command("setup")?,
            scorer: file.command("scorer")?,
            golden,
            injection,
            jobs,
            timeout: file
                .duration("timeout")?
                .unwrap_or(Duration::from_secs(120)),
            setup_timeout: file
                .duration("setup_timeout")?
                .unwrap_or(Duration::from_secs(600)),
        })
    }
}

/// A misnamed file must not take an atom out of the check.
fn is_laid_out(folder: &Path) -> bool {
    [FILE, super::scores::FILE, "inputs", "expected", "injection"]
        .iter()
        .any(|part| folder.join(part).exists())
}

struct File<'a> {
    path: &'a Path,
    document: Document<'a>,
}

impl File<'_> {
    fn mistake(&self, key: &str, why: &str) -> GateError {
        GateError::Setting(format!(
            "{}:{}: `{key}` {why}",
            self.path.display(),
            self.document.line(&[key])
        ))
    }

    fn refuse_unknown_keys(&self) -> Result<(), GateError> {
        let known = OWN_KEYS.into_iter().chain(GOLDEN_KEYS);
        let mut keys = self
            .document
            .value()
            .as_object()
            .into_iter()
            .flat_map(|table| table.keys());
        match keys.find(|key| !known.clone().any(|known| known == *key)) {
            Some(key) => {
                Err(self.mistake(key, &format!("is unknown; {}", did_you_mean(key, known))))
            }
            None => Ok(()),
        }
    }

    fn value(&self, key: &str) -> Option<&Value> {
        self.document.value().get(key)
    }

    fn typed<T: DeserializeOwned>(&self, key: &str, value: Value) -> Result<T, GateError> {
        serde_json::from_value(value)
            .map_err(|error| self.mistake(key, &format!("is wrong: {error}")))
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, GateError> {
        self.value(key)
            .map(|value| self.typed(key, value.clone()))
            .transpose()
    }

    fn label(&self, key: &str) -> Result<Option<String>, GateError> {
        let label = gate_values::name::optional(self.value(key).unwrap_or(&Value::Null));
        match label.map_err(|error| self.mistake(key, &format!("is wrong: {error}")))? {
            Some(label) if label.contains(char::is_control) => {
                Err(self.mistake(key, "must be one line of text"))
            }
            label => Ok(label),
        }
    }

    fn command(&self, key: &str) -> Result<Option<Vec<String>>, GateError> {
        match self.get::<Vec<String>>(key) {
            Ok(words) if words.as_ref().is_none_or(|words| !words.is_empty()) => Ok(words),
            _ => Err(self.mistake(
                key,
                r#"must list a program and its arguments, as in ["python3", "x.py"]; no shell reads it"#,
            )),
        }
    }

    fn duration(&self, key: &str) -> Result<Option<Duration>, GateError> {
        match self.label(key)?.as_deref().map(read_duration).transpose() {
            Ok(Some(Duration::ZERO)) => Err(self.mistake(key, "must be more than zero")),
            read => read.map_err(|error| self.mistake(key, &format!("is wrong: {error}"))),
        }
    }
}
