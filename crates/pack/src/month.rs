//! A month of the calendar, and its bounds in a time zone.

use std::{fmt, str::FromStr};

use gate_core::{GateError, Lang, Text, Timestamp};
use gate_values::{Date, month_named};
use jiff::{ToSpan, tz::TimeZone};
use serde::{Serialize, Serializer};

const NAMES: [Text; 12] = [
    Text::new("January", "janvier"),
    Text::new("February", "février"),
    Text::new("March", "mars"),
    Text::new("April", "avril"),
    Text::new("May", "mai"),
    Text::new("June", "juin"),
    Text::new("July", "juillet"),
    Text::new("August", "août"),
    Text::new("September", "septembre"),
    Text::new("October", "octobre"),
    Text::new("November", "novembre"),
    Text::new("December", "décembre"),
];

/// A month of the calendar, written `2026-03`.
///
/// It is also read from `03/2026`, `202603`, `March 2026`, `mars 2026` and the like. The year has
/// four digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month(Date);

impl Month {
    pub(crate) fn first_day(self) -> Date {
        self.0
    }

    pub(crate) fn last_day(self) -> Date {
        self.0.last_of_month()
    }

    pub(crate) fn holds(self, day: Date) -> bool {
        day.first_of_month() == self.0
    }

    /// `March 2026`.
    pub(crate) fn name(self, lang: Lang) -> String {
        let index = usize::from(self.0.month().unsigned_abs()) - 1;
        let name = NAMES.get(index).map_or("", |name| name.get(lang));
        format!("{name} {}", self.0.year())
    }

    /// The first and last months of a month, a quarter (`2026-Q1`, `T1 2026`) or a year.
    pub(crate) fn span(period: &str) -> Option<(Self, Self)> {
        if let Ok(month) = period.parse() {
            return Some((month, month));
        }

        let period = period.to_uppercase().replace(['Q', 'T'], " Q");
        let words = period
            .split([' ', '-', '/'])
            .filter(|word| !word.is_empty());
        let (years, rest): (Vec<_>, Vec<_>) = words.partition(|word| word.len() == 4);
        let (first, last) = match rest.as_slice() {
            [] => ("1", "12"),
            ["Q1"] => ("1", "3"),
            ["Q2"] => ("4", "6"),
            ["Q3"] => ("7", "9"),
            ["Q4"] => ("10", "12"),
            _ => return None,
        };
        let [year] = years.as_slice() else {
            return None;
        };
        Self::from_words(year, first).zip(Self::from_words(year, last))
    }

    /// The month is a number or a name: `2026` with `03` or `mars` gives 2026-03.
    fn from_words(year: &str, month: &str) -> Option<Self> {
        let year = year
            .parse()
            .ok()
            .filter(|year| (1970..9000).contains(year))?;
        let month = match month.parse() {
            Ok(number) => number,
            Err(_) => month_named(month)?.try_into().ok()?,
        };
        Date::new(year, month, 1).ok().map(Self)
    }
}

impl FromStr for Month {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let words = Vec::from_iter(
            text.split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty()),
        );
        let found = match words.as_slice() {
            [first, second] => {
                Self::from_words(first, second).or_else(|| Self::from_words(second, first))
            }
            [joined] if joined.len() == 6 => joined
                .split_at_checked(4)
                .and_then(|(year, month)| Self::from_words(year, month)),
            _ => None,
        };
        found.ok_or_else(|| {
            GateError::Input(format!(
                "`{text:.40}` is not a month; write it as 2026-03, 03/2026 or March 2026"
            ))
        })
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%Y-%m").fmt(f)
    }
}

impl Serialize for Month {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A month in a time zone, and the days after it in which its books are closed.
pub(crate) struct Period {
    pub month: Month,
    pub zone: TimeZone,
    pub start: Timestamp,
    /// The first instant of the next month.
    pub end: Timestamp,
    /// The first instant after the days of closing.
    pub closing_end: Timestamp,
}

impl Period {
    pub fn new(month: Month, zone: &str, closing_days: u8) -> Result<Self, GateError> {
        let zone = TimeZone::get(zone.trim()).map_err(|_| {
            GateError::Setting(format!(
                "`{zone:.40}` is not a time zone; write it as Europe/Paris or UTC"
            ))
        })?;
        let midnight = |day: Date| {
            zone.to_timestamp(day.into())
                .map_err(|error| GateError::Input(error.to_string()))
        };
        let next = month.0.saturating_add(1.month());
        let closing_end = midnight(next.saturating_add(i64::from(closing_days).days()))?;
        Ok(Self {
            month,
            start: midnight(month.0)?,
            end: midnight(next)?,
            closing_end,
            zone,
        })
    }

    pub fn holds(&self, at: Timestamp) -> bool {
        (self.start..self.end).contains(&at)
    }

    pub fn is_closing(&self, at: Timestamp) -> bool {
        (self.end..self.closing_end).contains(&at)
    }

    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }
}
