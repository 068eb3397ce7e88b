//! Values as PHP writes them: a number may be a string, and nothing may be `null`, `""`, `false` or
//! `[]`.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use gate_values::{Amount, Date, DateError, DecimalMark, read_date};
use jiff::{
    Timestamp,
    tz::{Offset, TimeZone},
};
use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;

use crate::DolibarrError;

/// Declares, for each object of the API, a struct with a [`Field`] for each key that is read, and
/// for a key of another type, that type.
macro_rules! rows {
    ($($row:ident { $($key:ident)* $(; $other:ident: $type:ty)? })*) => {$(
        #[derive(Default, serde::Deserialize)]
        #[serde(default, expecting = "an object of Dolibarr's API")]
        pub(super) struct $row {
            $($key: Field,)*
            $($other: $type)?
        }
    )*};
}
pub(super) use rows;

/// Reads each row of the list at this JSON pointer.
pub(super) fn each<R, T>(
    list: &str,
    zone: Option<&TimeZone>,
    rows: Option<Vec<R>>,
    read: impl Fn(R, Place<'_>) -> Result<T, DolibarrError>,
) -> Result<Vec<T>, DolibarrError> {
    let place = |index| Place {
        pointer: format!("{list}/{index}"),
        zone,
    };
    let rows = rows.unwrap_or_default().into_iter().enumerate();
    rows.map(|(index, row)| read(row, place(index))).collect()
}

/// Reads a list that a snapshot may lack.
pub(super) fn each_if_read<R, T>(
    list: &str,
    zone: Option<&TimeZone>,
    rows: Option<Vec<R>>,
    read: impl Fn(R, Place<'_>) -> Result<T, DolibarrError>,
) -> Result<Option<Vec<T>>, DolibarrError> {
    rows.map(|rows| each(list, zone, Some(rows), read))
        .transpose()
}

/// A scalar as text, if it is set.
#[derive(Debug, Default)]
pub(super) struct Field(pub Option<String>);

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match Value::deserialize(deserializer)? {
            Value::String(text) => Some(text).filter(|text| !text.trim().is_empty()),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(true) => Some("1".to_owned()),
            _ => None,
        }))
    }
}

impl Field {
    /// Versions name some fields differently.
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn is(&self, text: &str) -> bool {
        self.0.as_deref() == Some(text)
    }

    /// In capitals, with no spaces.
    pub fn iban(self) -> Option<String> {
        let typed = self.0?;
        Some(String::from_iter(typed.split_whitespace()).to_uppercase())
    }

    pub fn instant(self) -> Option<Timestamp> {
        let seconds = self.link()?.parse().ok()?;
        Timestamp::from_second(seconds).ok()
    }

    /// A link to another row, which is 0 or -1 when unset.
    pub fn link(self) -> Option<String> {
        self.0.filter(|id| id != "0" && id != "-1")
    }
}

/// An object's place, to read its fields and name the one at fault.
pub(super) struct Place<'a> {
    pub pointer: String,
    pub zone: Option<&'a TimeZone>,
}

impl Place<'_> {
    pub fn required<T>(&self, key: &str, value: Option<T>) -> Result<T, DolibarrError> {
        value.ok_or_else(|| self.fault(key, "it is missing".to_owned()))
    }

    pub fn amount(&self, key: &str, field: Field) -> Result<Option<Amount>, DolibarrError> {
        let Some(text) = field.0 else {
            return Ok(None);
        };
        text.parse()
            .or_else(|_| Amount::read(&text, Some(DecimalMark::Point)))
            .map(Some)
            .map_err(|_| self.fault(key, format!("`{text:.40}` is not an amount")))
    }

    pub fn amount_or_zero(&self, key: &str, field: Field) -> Result<Amount, DolibarrError> {
        self.amount(key, field).map(Option::unwrap_or_default)
    }

    pub fn required_amount(&self, key: &str, field: Field) -> Result<Amount, DolibarrError> {
        let amount = self.amount(key, field)?;
        self.required(key, amount)
    }

    /// Unix seconds, or the server's local time as text.
    pub fn date(&self, key: &str, field: Field) -> Result<Option<Date>, DolibarrError> {
        // MySQL writes `0000-00-00` for no date.
        let Some(text) = field.link().filter(|text| !text.starts_with("0000-")) else {
            return Ok(None);
        };
        let date = match text.parse() {
            Ok(seconds) => self.day_of(seconds),
            Err(_) => read_date(&text, None),
        };
        date.map(Some)
            .map_err(|error| self.fault(key, format!("`{text:.40}`: {error}")))
    }

    /// With no zone, UTC+13 gives the right day for a midnight anywhere from UTC-10 to UTC+13.
    fn day_of(&self, seconds: i64) -> Result<Date, DateError> {
        let instant = Timestamp::from_second(seconds).map_err(|_| DateError::NotADate)?;
        let local = match self.zone {
            Some(zone) => zone.to_datetime(instant),
            None => Offset::constant(13).to_datetime(instant),
        };
        Ok(local.date())
    }

    fn fault(&self, key: &str, problem: String) -> DolibarrError {
        DolibarrError::Field {
            pointer: format!("{}/{key}", self.pointer),
            problem,
        }
    }
}

/// Lists by key. PHP writes an empty map as `[]`.
pub(super) struct Keyed<T>(pub BTreeMap<String, Vec<T>>);

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Keyed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lists<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Lists<T> {
            type Value = Keyed<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of lists")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Keyed<T>, A::Error> {
                BTreeMap::deserialize(MapAccessDeserializer::new(map)).map(Keyed)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Keyed<T>, A::Error> {
                match items.next_element::<IgnoredAny>()? {
                    Some(_) => Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
                    None => Ok(Keyed::default()),
                }
            }

            fn visit_unit<E>(self) -> Result<Keyed<T>, E> {
                Ok(Keyed::default())
            }
        }

        deserializer.deserialize_any(Lists(PhantomData))
    }
}
