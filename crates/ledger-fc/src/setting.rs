//! Settings as people type them, for `#[serde(deserialize_with)]`.

use gate_values::{Date, read_date};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

/// An id or `20250101` arrives as a number.
pub(crate) fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}

pub(crate) fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let read = |text: String| {
        read_date(&text, None).map_err(|error| D::Error::custom(format!("`{text}`: {error}")))
    };
    text(deserializer)?.map(read).transpose()
}
