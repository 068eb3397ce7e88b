use std::{fmt, str::FromStr};

use gate_core::{GateError, Timestamp};
use jiff::{
    ToSpan,
    civil::{Date, ISOWeekDate, Weekday},
    tz::TimeZone,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An ISO week, from Monday to Sunday in UTC, written `2026-W09`. It is also read from any of its dates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Week {
    monday: Date,
}

impl Week {
    /// The week that holds an instant.
    pub fn of(at: Timestamp) -> Self {
        Self::of_date(TimeZone::UTC.to_datetime(at).date())
    }

    /// The week before.
    pub fn previous(self) -> Self {
        Self::of_date(self.monday.saturating_sub(1.week()))
    }

    fn of_date(date: Date) -> Self {
        Self {
            monday: date.saturating_sub(date.weekday().to_monday_zero_offset().days()),
        }
    }

    pub(crate) fn monday(self) -> Date {
        self.monday
    }

    pub(crate) fn sunday(self) -> Date {
        self.monday.saturating_add(6.days())
    }

    pub(crate) fn number(self) -> i8 {
        self.monday.iso_week_date().week()
    }

    /// Finds the events of the week, in whatever order their clocks put them.
    pub(crate) fn key(self) -> String {
        format!("week:{self}")
    }
}

impl FromStr for Week {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let upper = text.trim().to_ascii_uppercase();
        let numbered = upper.split_once(['W', 'S']).and_then(|(year, week)| {
            Some((
                year.trim_end_matches(['-', ' ']).parse::<i16>().ok()?,
                week.parse::<i8>().ok()?,
            ))
        });
        let date = match numbered {
            Some((year @ 1970.., week)) => ISOWeekDate::new(year, week, Weekday::Monday)
                .map(ISOWeekDate::date)
                .map_err(|_| format!("{year} has no week {week}")),
            _ => gate_values::read_date(text, None)
                .ok()
                // An earlier week, once written, could not be read again.
                .filter(|date| date.iso_week_date().year() >= 1970)
                .ok_or_else(|| {
                    format!(
                        "`{text}` is not a week; write it as 2026-W09, or give a date as 2026-02-25"
                    )
                }),
        };
        date.map(Self::of_date).map_err(GateError::Input)
    }
}

impl fmt::Display for Week {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}-W{:02}",
            self.monday.iso_week_date().year(),
            self.number()
        )
    }
}

impl Serialize for Week {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Week {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?
            .parse()
            .map_err(de::Error::custom)
    }
}
