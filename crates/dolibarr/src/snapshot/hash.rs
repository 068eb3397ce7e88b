//! A snapshot's `hash`: the SHA-256 of the rest, as compact JSON with sorted keys.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::DolibarrError;

/// Refuses a snapshot whose content, in any layout, is not what its `hash` was made from.
pub fn verify_hash(text: &str, stated: &str) -> Result<(), DolibarrError> {
    if of(text)? == stated {
        Ok(())
    } else {
        Err(DolibarrError::Altered)
    }
}

/// What the `hash` of this snapshot should be.
pub(crate) fn of(text: &str) -> Result<String, DolibarrError> {
    let mut parts: BTreeMap<String, Part> = serde_json::from_str(text)
        .map_err(|error| DolibarrError::NotASnapshot(error.to_string()))?;
    parts.remove("hash");

    let mut digest = Sha256::new_with_prefix("{");
    for (rank, (key, Part(part))) in parts.into_iter().enumerate() {
        if rank > 0 {
            digest.update(",");
        }
        digest.update(format!("{}:", Value::from(key)));
        digest.update(part);
    }
    Ok(format!(
        "sha256:{}",
        hex::encode(digest.chain_update("}").finalize())
    ))
}

/// A value as compact text. A list is read one row at a time, since its tree would be many times
/// the file's size.
struct Part(String);

impl Part {
    fn of(value: impl Into<Value>) -> Self {
        let mut value = value.into();
        value.sort_all_objects();
        Self(value.to_string())
    }
}

impl<'de> Deserialize<'de> for Part {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PartVisitor)
    }
}

struct PartVisitor;

macro_rules! scalars {
    ($($visit:ident $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Part, E> {
            Ok(Part::of(value))
        }
    )*};
}

impl<'de> Visitor<'de> for PartVisitor {
    type Value = Part;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

    fn visit_unit<E>(self) -> Result<Part, E> {
        Ok(Part::of(Value::Null))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Part, A::Error> {
        Value::deserialize(MapAccessDeserializer::new(map)).map(Part::of)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Part, A::Error> {
        let mut text = "[".to_owned();
        while let Some(row) = rows.next_element::<Value>()? {
            if text.len() > 1 {
                text.push(',');
            }
            text.push_str(&Part::of(row).0);
        }
        Ok(Part(text + "]"))
    }
}
