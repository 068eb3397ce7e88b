use std::time::Duration;

use gate_core::did_you_mean;
use gate_values::toml::Document;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::workflow::Mistakes;

/// A table of the file. A value that cannot be read is noted at its line, and reads as absent.
pub(super) struct Table<'a> {
    document: &'a Document<'a>,
    path: Vec<String>,
    value: &'a Value,
}

impl<'a> Table<'a> {
    pub(super) fn root(document: &'a Document<'a>) -> Self {
        Self {
            document,
            path: Vec::new(),
            value: document.value(),
        }
    }

    /// The value under a key, or at an index written in digits. It is null if there is none.
    pub(super) fn child(&self, key: &str) -> Self {
        let value = self
            .value
            .get(key)
            .or_else(|| self.value.get(key.parse::<usize>().ok()?));
        Self {
            document: self.document,
            path: [self.path.as_slice(), &[key.to_owned()]].concat(),
            value: value.unwrap_or(&Value::Null),
        }
    }

    /// Like [`child`](Self::child), and it is a mistake if the value is no table.
    pub(super) fn subtable(&self, key: &str, mistakes: &mut Mistakes) -> Self {
        self.get::<Map<String, Value>>(key, mistakes);
        self.child(key)
    }

    /// A string without its quotes, or any other value as JSON.
    pub(super) fn text(&self, key: &str) -> Option<String> {
        match self.value.get(key)? {
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }

    pub(super) fn value(&self) -> &'a Value {
        self.value
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.value.get(key).is_some()
    }

    /// The key's line, or the table's own.
    pub(super) fn line(&self, key: &str) -> usize {
        self.document.line(&self.child(key).path)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.value
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys().map(String::as_str))
    }

    /// Any key but these is a mistake.
    pub(super) fn allow(&self, known: &[&str], mistakes: &mut Mistakes) {
        for key in self.keys().filter(|key| !known.contains(key)) {
            let hint = did_you_mean(key, known.iter().copied());
            mistakes.add(self.line(key), format!("unknown key `{key}`; {hint}"));
        }
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str, mistakes: &mut Mistakes) -> Option<T> {
        let value = self.value.get(key)?;
        let read = T::deserialize(value).map_err(|error| format!("`{key}`: {error}"));
        mistakes.ok_or_add(self.line(key), read)
    }

    pub(super) fn require<T: DeserializeOwned>(
        &self,
        key: &str,
        mistakes: &mut Mistakes,
    ) -> Option<T> {
        if !self.has(key) {
            mistakes.add(self.line(key), format!("`{key}` is missing"));
        }
        self.get(key, mistakes)
    }

    pub(super) fn duration(&self, key: &str, mistakes: &mut Mistakes) -> Option<Duration> {
        let text = self.text(key)?;
        mistakes.ok_or_add(self.line(key), gate_values::read_duration(&text))
    }

    /// The tables of an array such as `[[stage]]`.
    pub(super) fn tables(&self, key: &str, mistakes: &mut Mistakes) -> Vec<Self> {
        match self.value.get(key) {
            None => Vec::new(),
            Some(Value::Array(items)) if items.iter().all(Value::is_object) => {
                let list = self.child(key);
                let indices = 0..items.len();
                indices
                    .map(|index| list.child(&index.to_string()))
                    .collect()
            }
            Some(_) => {
                mistakes.add(self.line(key), format!("`{key}` must be a list of tables"));
                Vec::new()
            }
        }
    }
}
