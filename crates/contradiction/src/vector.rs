use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A direction, in one signed byte per dimension, stored as base64. The rounding moves a cosine by
/// about 0.001, and whole numbers give the same products on every machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Vector(Vec<u8>);

impl Vector {
    /// `None` if it has no direction.
    pub(crate) fn of(values: &[f32]) -> Option<Self> {
        let largest = values.iter().map(|value| value.abs()).fold(0.0, f32::max);
        if largest == 0.0 || !values.iter().all(|value| value.is_finite()) {
            return None;
        }

        let quantise = |value: &f32| ((value / largest * 127.0).round() as i8).cast_unsigned();
        Some(Self(values.iter().map(quantise).collect()))
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.0.len()
    }

    /// 0 if the two have different dimensions.
    pub(crate) fn cosine(&self, other: &Self) -> f64 {
        let lengths = (self.dot(self) * other.dot(other)).sqrt();
        if self.0.len() == other.0.len() && lengths > 0.0 {
            self.dot(other) / lengths
        } else {
            0.0
        }
    }

    fn dot(&self, other: &Self) -> f64 {
        let products = self
            .0
            .iter()
            .zip(&other.0)
            .map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed()));
        products.fold(0, i32::wrapping_add).into()
    }
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Vector {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        BASE64_STANDARD
            .decode(String::deserialize(from)?)
            .map(Self)
            .map_err(D::Error::custom)
    }
}

impl schemars::JsonSchema for Vector {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Vector".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "contentEncoding": "base64"})
    }
}
