use std::{fmt, str::FromStr};

use gate_core::{GateError, Lang};
use gate_values::{Amount, DecimalMark};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An exact amount, written as a decimal string. All amounts of one store are in one currency.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money(pub(crate) Amount);

impl Money {
    /// To the cent, unless that would show as nothing.
    pub(crate) fn shown(&self, lang: Lang) -> String {
        let cents = self.0.round_half_up(2);
        lang.number(if cents.is_zero() { &self.0 } else { &cents })
    }

    /// For drawing only.
    pub(crate) fn approximate(&self) -> Option<f64> {
        self.0
            .to_string()
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    }
}

impl FromStr for Money {
    type Err = GateError;

    /// A lone point marks decimals, since a model's cost is often `0.125`.
    fn from_str(text: &str) -> Result<Self, GateError> {
        if let Some(amount) = Amount::plain(text.trim().as_bytes(), DecimalMark::Point) {
            return Ok(Self(amount));
        }
        match Amount::read(text, None) {
            Ok(amount) => Ok(Self(amount)),
            Err(error) => Err(GateError::Input(error.to_string())),
        }
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Money {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?
            .parse()
            .map_err(de::Error::custom)
    }
}
