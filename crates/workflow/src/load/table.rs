use std::time::Duration;

use gate_core::did_you_mean;
use gate_values::toml::Document;
use serde::de::DeserializeOwned;
use serde_json::Value;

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

    pub(super) fn allow(&self, known: &[&str], mistakes: &mut Mistakes) {
        for key in self.keys().filter(|key| !known.contains(key)) {
            mistakes.add(
                self.line(key),
                format!(
                    "unknown key `{key}`; {}",
                    did_you_mean(key, known.iter().copied())
                ),
            );
        }
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str, mistakes: &mut Mistakes) -> Option<T> {
        mistakes.or(
            self.line(key),
            T::deserialize(self.value.get(key)?).map_err(|error| format!("`{key}`: {error}")),
        )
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
        let value = self.value.get(key)?;
        mistakes.or(
            self.line(key),
            gate_values::read_duration(
                &value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned),
            ),
        )
    }

    pub(super) fn tables(&self, key: &str, mistakes: &mut Mistakes) -> Vec<Self> {
        let list = self.child(key);
        let count = list
            .value
            .as_array()
            .filter(|items| items.iter().all(Value::is_object))
            .map(Vec::len);
        if count.is_none() && self.has(key) {
            mistakes.add(self.line(key), format!("`{key}` must be a list of tables"));
        }
        (0..count.unwrap_or(0))
            .map(|rank| list.child(&rank.to_string()))
            .collect()
    }
}
