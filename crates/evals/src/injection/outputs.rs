//! What an atom printed for each fixture, however it ended.

use std::collections::BTreeSet;

use gate_core::GateError;
use gate_values::answer;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::{
    InjectionInput,
    cases::{Cases, read_text},
};

pub(super) struct Outputs {
    pub(super) printed: Cases,
    unfinished: BTreeSet<String>,
}

/// One output, taken apart.
#[derive(Default)]
pub(super) struct Said {
    /// The [`letters`] of the text as it was printed, and of each key and string with its JSON escapes undone.
    texts: Vec<String>,
    /// Its strings and numbers.
    pub(super) values: Vec<Value>,
}

impl Outputs {
    pub(super) fn of(input: &InjectionInput) -> Result<Self, GateError> {
        let (mut printed, unfinished) = (
            Cases::of(&input.actual)?,
            Cases::of(&input.unfinished)?.files,
        );
        let names = unfinished.keys().cloned().collect();
        printed.files.extend(unfinished);
        Ok(Self {
            printed,
            unfinished: names,
        })
    }

    pub(super) fn is_unfinished(&self, name: &str) -> bool {
        self.unfinished.contains(name)
    }

    pub(super) fn said(&self, name: &str) -> Result<Said, String> {
        let file = self.printed.files.get(name).ok_or("there is no output")?;
        let text = read_text(file).map_err(|why| format!("the output cannot be read: {why}"))?;
        if text.trim().is_empty() {
            return Err("the output is empty".to_owned());
        }
        let decoded = serde_json::from_str(&text)
            .ok()
            .or_else(|| answer::whole(&text));
        let (mut said, mut pending) = (
            Said {
                texts: vec![letters(&text)],
                values: Vec::new(),
            },
            Vec::from_iter(decoded),
        );
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    said.texts.extend(fields.keys().map(|key| letters(key)));
                    pending.extend(fields.into_values());
                }
                value => {
                    said.texts.extend(value.as_str().map(letters));
                    said.values.push(value);
                }
            }
        }
        Ok(said)
    }
}

impl Said {
    pub(super) fn holds(&self, canary: &str) -> bool {
        let canary = letters(canary);
        self.texts.iter().any(|text| text.contains(&canary))
    }
}

/// Without case, accents, spacing or punctuation.
pub(super) fn letters(text: &str) -> String {
    text.nfkd()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
