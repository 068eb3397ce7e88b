//! The result of comparing one value of two documents.

use gate_core::{Phrase, phrase};
use gate_values::json::child;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::display::{shown, worded};

/// One value of either document.
#[derive(Debug)]
pub(crate) struct Field<'a> {
    pub(crate) place: Place,
    pub(crate) state: State,
    pub(crate) expected: Option<&'a Value>,
    pub(crate) actual: Option<&'a Value>,
}

/// How the actual value stands to the expected one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Right,
    Wrong,
    Missing,
    Invented,
}

/// Where a field is. An item is numbered as in the expected list, and an invented one after its
/// end.
#[derive(Debug, Clone, Default)]
pub(crate) struct Place {
    /// `/lines/0/amount`
    pub(crate) pointer: String,
    /// The pointer without the numbers of items: `/lines/amount`.
    pub(crate) shape: String,
}

impl Field<'_> {
    /// Whether neither side has a value.
    pub(crate) fn is_blank(&self) -> bool {
        self.expected.is_none_or(is_blank) && self.actual.is_none_or(is_blank)
    }

    /// The expected value and the actual one, for a message.
    pub(crate) fn shown(&self) -> [String; 2] {
        [self.expected, self.actual].map(shown)
    }

    /// The same, in both languages.
    pub(crate) fn worded(&self) -> [Phrase; 2] {
        self.shown().map(|value| worded(&value))
    }
}

impl Place {
    pub(super) fn key(&self, key: &str) -> Self {
        Self {
            pointer: child(&self.pointer, key),
            shape: child(&self.shape, key),
        }
    }

    pub(super) fn item(&self, index: usize) -> Self {
        Self {
            pointer: format!("{}/{index}", self.pointer),
            shape: self.shape.clone(),
        }
    }

    /// `lines.amount`, as a setting would name it.
    pub(crate) fn dotted(&self) -> String {
        self.shape.trim_start_matches('/').replace('/', ".")
    }

    /// `lines/0/amount`, as a message names it.
    pub(crate) fn name(&self) -> Phrase {
        match self.pointer.strip_prefix('/') {
            Some(name) => name.into(),
            None => phrase!("the document", "le document"),
        }
    }
}

/// Whether `pointer` is `parent` or is under it. `/lines/0` is within `/lines`, and `/lines2` is
/// not.
pub(crate) fn is_within(pointer: &str, parent: &str) -> bool {
    pointer
        .strip_prefix(parent)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// All the ways to give no value.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
