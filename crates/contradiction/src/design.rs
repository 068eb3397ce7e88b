//! The text of a design, from JSON or Markdown.

use gate_core::{Artifact, GateError, Location};
use gate_values::{
    answer::{self, Missing},
    json::Document,
    text,
};
use serde_json::Value;

use crate::outline::Outline;

pub(crate) const MOST_BYTES: u64 = 1 << 20;
const MOST_CHARACTERS: usize = 8000;
const LONGEST_TITLE: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Design {
    pub title: String,
    pub text: String,
}

impl Design {
    pub(crate) fn new(title: &str, text: &str) -> Self {
        let start = |text: &str, length| text.trim().chars().take(length).collect();
        Self {
            title: start(title, LONGEST_TITLE),
            text: start(
                if text.trim().is_empty() { title } else { text },
                MOST_CHARACTERS,
            ),
        }
    }

    /// Also gives the line at which its approach stands.
    pub(crate) fn read(artifact: &Artifact) -> Result<(Self, Location), GateError> {
        let unusable = |why: &dyn std::fmt::Display| {
            GateError::Input(format!("{} is not a design: {why}", artifact.name()))
        };
        let bytes = artifact.read(MOST_BYTES)?;
        let text = text::decode(&bytes).map_err(|error| unusable(&error))?;
        let outline = Outline::of(if text.trim_start().starts_with('{') {
            ""
        } else {
            &text
        });
        let decided = outline.decision();
        let whole = answer::whole(&text)
            .filter(|_| decided.is_none())
            .unwrap_or_default();
        let field = |key: &str| {
            whole
                .as_object()?
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(key))
                .and_then(|(_, value)| prose(value))
        };
        let found = |key| answer::find(&text, key, &|value| prose(value).is_some());
        let title = || {
            field("title")
                .or_else(|| prose(&found("title").ok()?.value))
                .unwrap_or_default()
        };
        // A snippet of JSON in a document that states its decision is only an example.
        let inner = found("approach").and_then(|found| {
            if decided.is_none() {
                Ok(found)
            } else {
                Err(Missing::Absent)
            }
        });
        let (design, offset) = match (field("approach"), inner) {
            (Some(approach), found) => (
                Self::new(&title(), &approach),
                found.map_or(0, |found| found.offset),
            ),
            (None, Ok(found)) => (
                Self::new(&title(), &prose(&found.value).unwrap_or_default()),
                found.offset,
            ),
            (None, Err(missing))
                if text.trim_start().starts_with('{')
                    || whole.is_object()
                    || whole.is_array()
                    || missing == Missing::Unclosed =>
            {
                return Err(match Document::parse(&text) {
                    Err(error) if !whole.is_object() => unusable(&error),
                    _ => unusable(&"it has no `approach`, as text"),
                });
            }
            (None, Err(_)) => {
                let (decision, offset) = decided.unwrap_or_else(|| (outline.body(), 0));
                (Self::new(&outline.title(), &decision), offset)
            }
        };
        if !design.text.contains(char::is_alphanumeric) {
            return Err(unusable(&"it says nothing"));
        }
        let line = text
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count() as u64
            + 1;
        Ok((design, Location::new(artifact.name()).line(line)))
    }
}

/// What is embedded of a design or a decision.
pub(crate) fn wording(title: &str, text: &str) -> String {
    if title.is_empty() || title == text {
        text.to_owned()
    } else {
        format!("{title}. {text}")
    }
}

/// A text, or a list of texts.
fn prose(value: &Value) -> Option<String> {
    let lines: Option<Vec<&str>> = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .map(Value::as_str)
        .collect();
    lines.map(|lines| lines.join("\n"))
}
