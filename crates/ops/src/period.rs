use std::{borrow::Cow, fmt, str::FromStr, time::Duration};

use gate_core::{GateError, Lang, Text, Timestamp, say};
use jiff::{ToSpan, tz::TimeZone};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

const DAY: u64 = 86_400;
const LONGEST: Duration = Duration::from_secs(3660 * DAY);
/// The periods that have a name. Settings use the English one.
const NAMED: [(Text, Length); 7] = [
    (Text::new("off", "jamais"), Length::Off),
    (
        Text::new("hourly", "une fois par heure"),
        Length::Fixed(Duration::from_secs(3600)),
    ),
    (Text::new("daily", "une fois par jour"), Period::DAILY.0),
    (
        Text::new("weekly", "une fois par semaine"),
        Period::WEEKLY.0,
    ),
    (Text::new("monthly", "une fois par mois"), Period::MONTHLY.0),
    (
        Text::new("quarterly", "une fois par trimestre"),
        Period::QUARTERLY.0,
    ),
    (Text::new("yearly", "une fois par an"), Length::Months(12)),
];

/// How long something may wait: a duration such as `90m`, a word from `hourly` to `yearly`, or
/// `off`.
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
            Length::Months(months) => {
                let start = TimeZone::UTC.to_datetime(start);
                let end = start.checked_add(months.months()).ok()?;
                TimeZone::UTC.to_timestamp(end).ok()
            }
        }
    }

    pub(crate) fn has_run_out(self, start: Timestamp, now: Timestamp) -> bool {
        self.after(start).is_some_and(|end| now > end)
    }

    /// What follows "it is expected": `monthly`, or `every 90m`.
    pub(crate) fn frequency(self, lang: Lang) -> String {
        match self.name() {
            Some(name) => name.get(lang).to_owned(),
            None => say!(lang, "every {self}", "à intervalles de {self}"),
        }
    }

    fn name(self) -> Option<Text> {
        let (name, _) = NAMED.into_iter().find(|(_, length)| *length == self.0)?;
        Some(name)
    }
}

impl FromStr for Period {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        for (name, length) in NAMED {
            if text.trim().eq_ignore_ascii_case(name.get(Lang::En)) {
                return Ok(Self(length));
            }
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
    /// By its name, else in the largest unit that is exact: `daily`, `36h`, `90m`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name() {
            return f.write_str(name.get(Lang::En));
        }
        // Every other kind of length has a name.
        let Length::Fixed(length) = self.0 else {
            return Ok(());
        };
        let seconds = length.as_secs();
        for (size, unit) in [(DAY, 'd'), (3600, 'h'), (60, 'm')] {
            if seconds.is_multiple_of(size) {
                return write!(f, "{}{unit}", seconds / size);
            }
        }
        write!(f, "{seconds}s")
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
