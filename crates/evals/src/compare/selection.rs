//! Fields as people name them.

use gate_values::json::child;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::{Place, is_within};

/// Some fields, each with all that is under it.
pub(crate) struct Selection(Vec<Name>);

/// `total`, `lines.amount`, `lines[].amount`, `lines.0.amount` or a JSON pointer.
struct Name {
    written: String,
    /// A dot may set keys apart, or be part of one.
    pointers: [String; 2],
}

impl Selection {
    pub(crate) fn new<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        Self(names.into_iter().map(|name| Name::new(name)).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn covers(&self, place: &Place) -> bool {
        self.0.iter().any(|name| name.covers(place))
    }

    /// As they were written.
    pub(crate) fn names(&self) -> Vec<&str> {
        self.0.iter().map(|name| name.written.as_str()).collect()
    }

    /// The names that cover none of these places.
    pub(crate) fn unused<'a>(&self, places: impl Iterator<Item = &'a Place> + Clone) -> Vec<&str> {
        let unused = self
            .0
            .iter()
            .filter(|name| !places.clone().any(|place| name.covers(place)));
        unused.map(|name| name.written.as_str()).collect()
    }
}

impl Name {
    fn new(written: &str) -> Self {
        Self {
            written: written.to_owned(),
            pointers: [pointer_of(written), child("", written)],
        }
    }

    fn covers(&self, place: &Place) -> bool {
        self.pointers
            .iter()
            .any(|own| is_within(&place.shape, own) || is_within(&place.pointer, own))
    }
}

/// The pointer that a name spells. A step that stands for every item is dropped.
///
/// `lines[].amount` and `/lines/*/amount` both give `/lines/amount`.
pub(crate) fn pointer_of(name: &str) -> String {
    if name.starts_with('/') {
        return name.replace("/*", "");
    }
    name.split(['.', '/', '[', ']'])
        .filter(|step| !["", "*"].contains(step))
        .fold(String::new(), |at, step| child(&at, step))
}

/// For `#[serde(deserialize_with)]`: a list of names, or one text with commas between them.
pub(crate) fn names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let names: Vec<String> = match Value::deserialize(deserializer)? {
        Value::String(text) => text.split(',').map(str::to_owned).collect(),
        list => serde_json::from_value(list).map_err(Error::custom)?,
    };
    let named = |name: String| match name.trim() {
        "" => Err(Error::custom("a field's name is empty")),
        name => Ok(name.to_owned()),
    };
    names.into_iter().map(named).collect()
}
