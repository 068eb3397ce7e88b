//! Reads the keys of an `atom.toml`, so that each mistake has its line.

use std::{path::Path, time::Duration};

use gate_core::{GateError, did_you_mean};
use gate_values::{read_duration, toml::Document};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::GoldenConfig;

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

pub(super) struct AtomFile<'a> {
    path: &'a Path,
    document: Document<'a>,
}

impl<'a> AtomFile<'a> {
    /// Fails on an unknown key.
    pub(super) fn parse(path: &'a Path, text: &'a str) -> Result<Self, GateError> {
        let document = Document::parse(text)
            .map_err(|error| GateError::Input(format!("{}: {error}", path.display())))?;
        let file = Self { path, document };
        file.refuse_unknown_keys()?;
        Ok(file)
    }

    /// The keys that are settings of the `golden` gate.
    pub(super) fn golden(&self) -> Result<GoldenConfig, GateError> {
        // One key at a time first, to learn which one is wrong.
        for key in GOLDEN_KEYS {
            if let Some(value) = self.value(key) {
                self.typed::<GoldenConfig>(key, json!({ key: value }))?;
            }
        }
        self.typed("critical", self.document.value().clone())
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, GateError> {
        self.value(key)
            .map(|value| self.typed(key, value.clone()))
            .transpose()
    }

    /// One line of text. A number will do, as in `version = 3`.
    pub(super) fn label(&self, key: &str) -> Result<Option<String>, GateError> {
        let value = self.value(key).unwrap_or(&Value::Null);
        match gate_values::name::optional(value) {
            Ok(Some(label)) if label.contains(char::is_control) => {
                Err(self.mistake(key, "must be one line of text"))
            }
            Ok(label) => Ok(label),
            Err(error) => Err(self.wrong(key, error)),
        }
    }

    pub(super) fn command(&self, key: &str) -> Result<Option<Vec<String>>, GateError> {
        match self.get::<Vec<String>>(key) {
            Ok(None) => Ok(None),
            Ok(Some(words)) if !words.is_empty() => Ok(Some(words)),
            _ => Err(self.mistake(
                key,
                "must list a program and its arguments, as in [\"python3\", \"x.py\"]; no shell \
                 reads it",
            )),
        }
    }

    pub(super) fn duration(&self, key: &str) -> Result<Option<Duration>, GateError> {
        let Some(text) = self.label(key)? else {
            return Ok(None);
        };
        match read_duration(&text) {
            Ok(Duration::ZERO) => Err(self.mistake(key, "must be more than zero")),
            Ok(duration) => Ok(Some(duration)),
            Err(error) => Err(self.wrong(key, error)),
        }
    }

    pub(super) fn mistake(&self, key: &str, why: &str) -> GateError {
        let line = self.document.line(&[key]);
        GateError::Setting(format!("{}:{line}: `{key}` {why}", self.path.display()))
    }

    fn wrong(&self, key: &str, error: impl std::fmt::Display) -> GateError {
        self.mistake(key, &format!("is wrong: {error}"))
    }

    fn refuse_unknown_keys(&self) -> Result<(), GateError> {
        let known = [OWN_KEYS.as_slice(), &GOLDEN_KEYS].concat();
        for (key, _) in self.document.value().as_object().into_iter().flatten() {
            if !known.contains(&key.as_str()) {
                let hint = did_you_mean(key, known);
                return Err(self.mistake(key, &format!("is unknown; {hint}")));
            }
        }
        Ok(())
    }

    fn value(&self, key: &str) -> Option<&Value> {
        self.document.value().get(key)
    }

    fn typed<T: DeserializeOwned>(&self, key: &str, value: Value) -> Result<T, GateError> {
        serde_json::from_value(value).map_err(|error| self.wrong(key, error))
    }
}
