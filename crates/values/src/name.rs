//! Settings that name something.

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

const LONGEST: usize = 200;

/// For `#[serde(deserialize_with)]`. `2065` arrives as a number, and blank means none.
pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::Number(number) => Ok(Some(number.to_string())),
        Value::String(text) if text.len() <= LONGEST => match text.trim() {
            "" => Ok(None),
            name => Ok(Some(name.to_owned())),
        },
        _ => Err(Error::custom(format!(
            "a name of at most {LONGEST} bytes is needed"
        ))),
    }
}
