use std::{borrow::Cow, fmt, str::FromStr, time::Duration};

use gate_core::{GateError, Lang, Timestamp, say};
use jiff::{ToSpan, tz::TimeZone};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

const DAY: u64 = 86_400;
const LONGEST: Duration = Duration::from_secs(3660 * DAY);
const NAMED: [(&str, &str, Length); 7] = [
    ("off", "jamais", Length::Off),
    ("hourly", "heure", Length::Fixed(Duration::from_secs(3600))),
    ("daily", "jour", Period::DAILY.0),
    ("weekly", "semaine", Period::WEEKLY.0),
    ("monthly", "mois", Period::MONTHLY.0),
    ("quarterly", "trimestre", Period::QUARTERLY.0),
    ("yearly", "an", Length::Months(12)),
];

/// How long something may wait: a duration such as `90m`, a word from `hourly` to `yearly`, or `off`.
///
/// Months are those of the calendar, in UTC: a month after 31 January is the last day of February.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period(Length);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Length {
    Off,
    Fixed(Duration),
    Months(i8),
}

impl Period {
    pub(crate) const DAILY: Self = Self(Length::Fixed(Duration::from_secs(DAY)));
    pub(crate) const WEEKLY: Self = Self(Length::Fixed(Duration::from_secs(7 * DAY)));
    pub(crate) const MONTHLY: Self = Self(Length::Months(1));
    pub(crate) const QUARTERLY: Self = Self(Length::Months(3));

    pub(crate) fn is_off(self) -> bool {
        self.0 == Length::Off
    }

    /// When a period that began at `start` ends, if it ever does.
    pub(crate) fn after(self, start: Timestamp) -> Option<Timestamp> {
        match self.0 {
            Length::Off => None,
            Length::Fixed(length) => start.checked_add(length).ok(),
            Length::Months(months) => TimeZone::UTC
                .to_timestamp(
                    TimeZone::UTC
                        .to_datetime(start)
                        .checked_add(months.months())
                        .ok()?,
                )
                .ok(),
        }
    }

    pub(crate) fn has_run_out(self, start: Timestamp, now: Timestamp) -> bool {
        self.after(start).is_some_and(|end| now > end)
    }

    /// As in "it is expected once a month".
    pub(crate) fn pace(self, lang: Lang) -> String {
        match self.named() {
            Some((english, french, Length::Off)) => lang.pick(english, french).to_owned(),
            Some((english, french, _)) => say!(lang, "{english}", "une fois par {french}"),
            None => say!(lang, "every {self}", "à intervalles de {self}"),
        }
    }

    fn named(self) -> Option<(&'static str, &'static str, Length)> {
        NAMED.into_iter().find(|(.., length)| *length == self.0)
    }
}

impl FromStr for Period {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        if let Some((.., length)) = NAMED
            .iter()
            .find(|(word, ..)| text.trim().eq_ignore_ascii_case(word))
        {
            return Ok(Self(*length));
        }
        match gate_values::read_duration(text) {
            Ok(length) if (Duration::from_secs(1)..=LONGEST).contains(&length) => {
                Ok(Self(Length::Fixed(Duration::from_secs(length.as_secs()))))
            }
            Ok(_) => Err(GateError::Setting(format!(
                "`{text}` is not between one second and ten years"
            ))),
            Err(_) => Err(GateError::Setting(format!(
                "`{text}` is not a period; write a number and its unit, as in 30m, 26h or 10d, \
                 or one of hourly, daily, weekly, monthly, quarterly, yearly, off"
            ))),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (None, Length::Fixed(length)) = (self.named(), self.0) else {
            return f.write_str(self.named().map_or("", |(word, ..)| word));
        };
        let mut units = [(DAY, 'd'), (3600, 'h'), (60, 'm')].into_iter();
        let (size, unit) = units
            .find(|(size, _)| length.as_secs().is_multiple_of(*size))
            .unwrap_or((1, 's'));
        write!(f, "{}{unit}", length.as_secs() / size)
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match Value::deserialize(from)? {
            Value::Bool(false) => Ok(Self(Length::Off)),
            Value::String(text) => text.parse().map_err(de::Error::custom),
            other => other.to_string().parse().map_err(de::Error::custom),
        }
    }
}

impl JsonSchema for Period {
    fn schema_name() -> Cow<'static, str> {
        "Period".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, { "const": false }] })
    }
}
