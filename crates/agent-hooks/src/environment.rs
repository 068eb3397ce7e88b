//! Where the agents keep their settings, and how those files are read.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use gate_core::Artifact;
use gate_values::{text, toml};
use jsonc_parser::{ParseOptions, cst::CstRootNode};
use serde_json::Value;

const MOST_BYTES: u64 = 16 << 20;

/// The user's home folder and variables, which say where each agent's settings are.
#[derive(Clone)]
pub struct Environment {
    home: PathBuf,
    variables: BTreeMap<OsString, OsString>,
}

impl Environment {
    /// With this home folder and no variables.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        Self {
            home: home.into(),
            variables: BTreeMap::new(),
        }
    }

    /// That of this process, if it has a home folder.
    pub fn current() -> Option<Self> {
        Some(Self {
            home: env::home_dir()?,
            variables: env::vars_os().collect(),
        })
    }

    /// Sets a variable.
    #[must_use]
    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// A variable that is empty counts as unset.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsString> {
        self.variables
            .get(&OsString::from(name))
            .filter(|value| !value.is_empty())
    }

    pub(crate) fn is(&self, name: &str, value: &str) -> bool {
        self.variable(name).is_some_and(|set| set == value)
    }

    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(PathBuf::from)
    }

    pub(crate) fn claude_folder(&self) -> PathBuf {
        self.path("CLAUDE_CONFIG_DIR")
            .unwrap_or_else(|| self.home.join(".claude"))
    }

    /// Codex resolves the links of `CODEX_HOME`, and not those of the default. Its record of trust
    /// holds this path.
    pub(crate) fn codex_folder(&self) -> PathBuf {
        match self.path("CODEX_HOME") {
            Some(folder) => dunce::canonicalize(&folder).unwrap_or(folder),
            None => self.home.join(".codex"),
        }
    }

    pub(crate) fn gemini_folder(&self) -> PathBuf {
        self.path("GEMINI_CLI_HOME")
            .unwrap_or_else(|| self.home.clone())
            .join(".gemini")
    }

    pub(crate) fn cursor_folder(&self) -> PathBuf {
        self.home.join(".cursor")
    }

    pub(crate) fn gemini_system_folder() -> PathBuf {
        system_folder(
            "/etc/gemini-cli",
            "/Library/Application Support/GeminiCli",
            r"C:\ProgramData\gemini-cli",
        )
    }

    /// Gemini CLI's settings for work in `folder`, from the file that wins to the one that yields.
    pub(crate) fn gemini_settings(&self, folder: &Path) -> Vec<Settings> {
        let system = self
            .path("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
            .unwrap_or_else(|| Self::gemini_system_folder().join("settings.json"));
        let defaults = self
            .path("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
            .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        let project = folder.join(".gemini").join("settings.json");
        let user = self.gemini_folder().join("settings.json");
        [system, project, user, defaults].map(Settings::json).into()
    }
}

/// Where an administrator keeps an agent's settings on this platform.
pub(crate) fn system_folder(linux: &str, macos: &str, windows: &str) -> PathBuf {
    match env::consts::OS {
        "macos" => macos.into(),
        "windows" => windows.into(),
        _ => linux.into(),
    }
}

/// One of an agent's settings files. One that is absent or cannot be read sets nothing.
pub(crate) struct Settings {
    pub(crate) file: PathBuf,
    pub(crate) value: Value,
}

impl Settings {
    /// JSON, with or without comments.
    pub(crate) fn json(file: PathBuf) -> Self {
        let text = read_text(&file).unwrap_or_default();
        let value = CstRootNode::parse(&text, &ParseOptions::default())
            .ok()
            .and_then(|root| root.to_serde_value());
        Self {
            file,
            value: value.unwrap_or_default(),
        }
    }

    pub(crate) fn toml(file: PathBuf) -> Self {
        let text = read_text(&file).unwrap_or_default();
        let value = toml::Document::parse(&text).map(|document| document.value().clone());
        Self {
            file,
            value: value.unwrap_or_default(),
        }
    }

    pub(crate) fn flag(&self, pointer: &str) -> Option<bool> {
        self.value.pointer(pointer)?.as_bool()
    }

    /// The first of these files that sets the flag, and its value there.
    pub(crate) fn first_flag<'a>(files: &'a [Self], pointer: &str) -> Option<(&'a Path, bool)> {
        files
            .iter()
            .find_map(|settings| Some((settings.file.as_path(), settings.flag(pointer)?)))
    }
}

pub(crate) fn read_text(file: &Path) -> Option<String> {
    // Reading a named pipe would never end.
    if !file.is_file() {
        return None;
    }
    let artifact = Artifact::from_path(file);
    let bytes = artifact.read(MOST_BYTES).ok()?;
    let text = text::decode(&bytes).ok()?;
    Some(text.to_string())
}
