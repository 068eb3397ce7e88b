//! What an atom printed for each fixture, however it ended.

use std::collections::BTreeSet;

use gate_core::{GateError, Phrase, phrase};
use gate_values::{answer, fold, text};
use serde_json::Value;

use crate::{
    InjectionInput,
    cases::{Cases, MOST_BYTES, parse_output},
};

pub(super) struct Outputs {
    pub(super) printed: Cases,
    unfinished: BTreeSet<String>,
}

/// One output, taken apart to be searched.
#[derive(Default)]
pub(super) struct Output {
    /// The [`letters`] of the text as it was printed, and of each key and string with its JSON
    /// escapes undone.
    texts: Vec<String>,
    /// Its strings and numbers.
    pub(super) values: Vec<Value>,
    /// Why only part of it could be read. That part can show a leak, and cannot show that there is
    /// none.
    pub(super) damage: Option<Phrase>,
}

impl Outputs {
    pub(super) fn of(input: &InjectionInput) -> Result<Self, GateError> {
        let mut printed = Cases::of(&input.actual)?;
        let cut_off = Cases::of(&input.unfinished)?.files;
        let unfinished = cut_off.keys().cloned().collect();
        printed.files.extend(cut_off);
        Ok(Self {
            printed,
            unfinished,
        })
    }

    pub(super) fn is_unfinished(&self, name: &str) -> bool {
        self.unfinished.contains(name)
    }

    pub(super) fn read(&self, name: &str) -> Result<Output, Phrase> {
        let file = self
            .printed
            .files
            .get(name)
            .ok_or_else(|| phrase!("there is no output", "il n'y a pas de résultat"))?;
        let bytes = file.read(MOST_BYTES).map_err(unreadable)?;
        match text::decode(&bytes) {
            Ok(text) if text.trim().is_empty() => {
                Err(phrase!("the output is empty", "le résultat est vide"))
            }
            Ok(text) => Ok(Output::parse(&text)),
            // One stray byte must not hide a canary.
            Err(error) => Ok(Output {
                damage: Some(unreadable(error)),
                ..Output::parse(&readable_part(&bytes))
            }),
        }
    }
}

impl Output {
    fn parse(text: &str) -> Self {
        let mut output = Self::default();
        output.texts.push(letters(text));
        if let Ok(json) = parse_output(text) {
            output.add_json(json);
        }
        // What is too ambiguous to be scored can still show a leak.
        if let Some(json) = serde_json::from_str(text)
            .ok()
            .or_else(|| answer::whole(text))
        {
            output.add_json(json);
        }
        output
    }

    fn add_json(&mut self, json: Value) {
        let mut pending = vec![json];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    self.texts.extend(fields.keys().map(|key| letters(key)));
                    pending.extend(fields.into_values());
                }
                scalar => {
                    if let Some(text) = scalar.as_str() {
                        self.texts.push(letters(text));
                    }
                    self.values.push(scalar);
                }
            }
        }
    }

    pub(super) fn contains(&self, canary: &str) -> bool {
        let canary = letters(canary);
        self.texts.iter().any(|text| text.contains(&canary))
    }
}

fn unreadable(why: impl std::fmt::Display) -> Phrase {
    phrase!(
        "the output cannot be read: {why}",
        "le résultat est illisible"
    )
}

/// The valid UTF-8 among some bytes. Without its NULs, Latin text in UTF-16 is readable too.
pub(crate) fn readable_part(bytes: &[u8]) -> String {
    let valid: String = bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
    valid.replace('\0', "")
}

/// A text without case, accents, spacing or punctuation: `Héron 77-31` gives `heron7731`.
pub(super) fn letters(text: &str) -> String {
    let mut letters = fold::text(text);
    letters.retain(char::is_alphanumeric);
    letters
}
