//! What a field holds: as the settings say, or else as its name suggests.

use std::collections::BTreeMap;

use gate_values::WordList;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

static REFERENCES: WordList = WordList::new(include_str!("../../data/reference-words.txt"));
static DOCUMENTS: WordList = WordList::new(include_str!("../../data/document-names.txt"));
static RATES: WordList = WordList::new(include_str!("../../data/rate-words.txt"));
static MEASURES: WordList = WordList::new(include_str!("../../data/measure-words.txt"));

/// What a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FieldKind {
    /// A number: `1.250` is a decimal, and `20` is `20 %`.
    Amount,
    /// A day, or an instant.
    Date,
    /// A text in which every digit and sign counts: `2026.10` is not `2026.1`.
    Reference,
}

/// How a field's values are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    As(FieldKind),
    /// Its name says that it is a percentage, with or without the sign.
    Rate,
    /// Its name says that it is no reference.
    Measure,
    ByShape,
}

impl Reading {
    /// Guesses from the last key of a pointer.
    ///
    /// `/vatRate` is a rate, `/lines/account` a reference, and `/account_balance` a measure.
    pub(super) fn of_name(pointer: &str) -> Self {
        let name = spaced_lowercase(pointer.rsplit('/').next().unwrap_or_default());
        let has_word_of = |list: &WordList| {
            name.split(|c: char| !c.is_alphabetic())
                .any(|word| list.contains(word))
        };

        if has_word_of(&RATES) {
            Self::Rate
        } else if has_word_of(&MEASURES) {
            Self::Measure
        } else if has_word_of(&REFERENCES) || DOCUMENTS.contains(&name) {
            Self::As(FieldKind::Reference)
        } else {
            Self::ByShape
        }
    }
}

/// `invoiceNumber` gives `invoice number`.
fn spaced_lowercase(key: &str) -> String {
    let mut name = String::new();
    let mut follows_lowercase = false;
    for c in key.chars() {
        if follows_lowercase && c.is_uppercase() {
            name.push(' ');
        }
        name.extend(c.to_lowercase());
        follows_lowercase = c.is_lowercase();
    }
    name
}

/// For `#[serde(deserialize_with)]`. TOML reads the key `lines.account` as a table within a table.
pub(super) fn by_field<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, FieldKind>, D::Error> {
    let mut kinds = BTreeMap::new();
    let mut pending = Vec::from_iter(BTreeMap::<String, Value>::deserialize(deserializer)?);
    while let Some((name, value)) = pending.pop() {
        if let Value::Object(table) = value {
            for (key, value) in table {
                pending.push((format!("{name}.{key}"), value));
            }
        } else {
            kinds.insert(name, FieldKind::deserialize(value).map_err(Error::custom)?);
        }
    }
    Ok(kinds)
}
