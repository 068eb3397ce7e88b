use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

/// Something that happened, as flat JSON: `{"type": "SomethingEvent", ...}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The type's name.
    #[serde(rename = "type")]
    pub kind: String,
    /// The other fields.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
    /// What the log indexes the event under, besides its type.
    #[serde(rename = "lookupKeys", default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    /// The stream that gets a copy, besides the session's.
    #[serde(skip)]
    pub shared_stream: Option<&'static str>,
}

/// The fields that the log adds to a stored event, then those of [`Event`] itself.
const RESERVED: [&str; 8] = [
    "stream",
    "seq",
    "at",
    "actor",
    "eventFormat",
    "erased",
    "type",
    "lookupKeys",
];

impl Event {
    /// Converts a value that serialises as an object with a `type`.
    pub fn from_typed(event: &impl Serialize) -> Result<Self, EventError> {
        Self::from_json(serde_json::to_value(event).map_err(EventError::Shape)?)
    }

    fn from_json(json: Value) -> Result<Self, EventError> {
        let event: Self = serde_json::from_value(json).map_err(EventError::Shape)?;
        event.validate()?;
        Ok(event)
    }

    /// Converts back. Fields that `T` does not know are ignored, so an event can gain some.
    pub fn to_typed<T: DeserializeOwned>(&self) -> Result<T, EventError> {
        serde_json::from_value(self.to_json()?).map_err(EventError::Shape)
    }

    fn to_json(&self) -> Result<Value, EventError> {
        serde_json::to_value(self).map_err(EventError::Shape)
    }

    /// Like [`to_typed`](Self::to_typed), without copying the fields.
    pub fn into_typed<T: DeserializeOwned>(self) -> Result<T, EventError> {
        serde_json::from_value(self.into_json_without_keys()).map_err(EventError::Shape)
    }

    fn into_json_without_keys(mut self) -> Value {
        self.fields.insert("type".to_owned(), self.kind.into());
        Value::Object(self.fields)
    }

    /// Adds lookup keys.
    pub fn keyed(mut self, keys: impl IntoIterator<Item = String>) -> Self {
        self.keys.extend(keys);
        self
    }

    /// Every key that finds this event: its type, then its lookup keys.
    pub fn all_keys(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.kind)
            .chain(&self.keys)
            .map(String::as_str)
    }

    pub(crate) fn validate(&self) -> Result<(), EventError> {
        for field in RESERVED {
            if self.fields.contains_key(field) {
                return Err(EventError::Reserved {
                    kind: self.kind.clone(),
                    field,
                });
            }
        }
        Ok(())
    }
}

impl JsonSchema for Event {
    fn schema_name() -> Cow<'static, str> {
        "Event".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": { "type": { "type": "string" } },
            "required": ["type"],
        })
    }
}

/// The events of a gate that has none.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum NoEvent {}

/// Why a value is not an event, or not the expected one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EventError {
    /// It does not have the expected fields.
    #[error("malformed event: {0}")]
    Shape(serde_json::Error),
    /// It has a field that the log would overwrite.
    #[error("{kind} has a field `{field}`, which the log reserves")]
    Reserved {
        /// The event's type.
        kind: String,
        /// The field.
        field: &'static str,
    },
}
