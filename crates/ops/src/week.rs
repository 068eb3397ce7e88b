use std::{fmt, str::FromStr};

use gate_core::{GateError, Timestamp};
use jiff::{
    ToSpan,
    civil::{Date, ISOWeekDate, Weekday},
    tz::TimeZone,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An earlier week, once written, could not be read again.
const FIRST_YEAR: i16 = 1970;

/// An ISO week, from Monday to Sunday in UTC, written `2026-W09`. It is also read from any of its
/// dates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Week {
    monday: Date,
}

impl Week {
    /// The week that holds an instant.
    pub fn of(at: Timestamp) -> Self {
        Self::of_date(TimeZone::UTC.to_datetime(at).date())
    }

    /// The week that a person asks to review: `this`, or one that parses. By default, the last that
    /// is over.
    pub fn to_review(asked: Option<&str>, now: Timestamp) -> Result<Self, GateError> {
        match asked {
            None => Ok(Self::of(now).previous()),
            Some(word) if word.eq_ignore_ascii_case("this") => Ok(Self::of(now)),
            Some(week) => week.parse(),
        }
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
        if let Some((year @ FIRST_YEAR.., week)) = year_and_week(text) {
            return match ISOWeekDate::new(year, week, Weekday::Monday) {
                Ok(monday) => Ok(Self::of_date(monday.date())),
                Err(_) => Err(GateError::Input(format!("{year} has no week {week}"))),
            };
        }
        match gate_values::read_date(text, None) {
            Ok(date) if date.iso_week_date().year() >= FIRST_YEAR => Ok(Self::of_date(date)),
            _ => Err(GateError::Input(format!(
                "`{text}` is not a week; write it as 2026-W09, or give a date as 2026-02-25"
            ))),
        }
    }
}

/// `2026-W09`, `2026w9` and the French `2026 S9` all give 2026 and 9.
fn year_and_week(text: &str) -> Option<(i16, i8)> {
    let (year, week) = text.trim().split_once(['W', 'w', 'S', 's'])?;
    let year = year.trim_end_matches(['-', ' ']).parse().ok()?;
    let week = week.parse().ok()?;
    Some((year, week))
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
