//! Clean months: whole calendar months in UTC, at A2, with work in each and all of it approved as it was.

use std::collections::BTreeMap;

use gate_core::Timestamp;
use jiff::{civil::Date, tz::Offset};

use super::{
    Level,
    career::{Approved, Career},
};

pub(super) const CLEAN_MONTHS: usize = 3;

/// Counted from the year 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Month(i32);

impl Month {
    fn of(at: Timestamp) -> Self {
        let date: Date = Offset::UTC.to_datetime(at).date();
        Self(i32::from(date.year()) * 12 + i32::from(date.month()) - 1)
    }

    /// The first month that begins at this time or later.
    fn first_whole(from: Timestamp) -> Self {
        Self::of(
            from.checked_sub(jiff::SignedDuration::from_nanos(1))
                .unwrap_or(from),
        )
        .plus(1)
    }

    fn plus(self, months: usize) -> Self {
        Self(self.0 + months as i32)
    }

    fn name(self) -> String {
        format!(
            "{:04}-{:02}",
            self.0.div_euclid(12),
            self.0.rem_euclid(12) + 1
        )
    }
}

/// The first three clean months in a row, or else those that could still grow into three.
///
/// Taking the first, and not the last, keeps an audit and a dossier valid while time passes.
pub(super) struct Window<'a> {
    start: Month,
    months: Vec<Vec<&'a Approved>>,
}

impl<'a> Window<'a> {
    pub(super) fn of(career: &'a Career, now: Timestamp) -> Self {
        let present = Month::of(now);
        let Some(first) = career
            .clean_since
            .filter(|_| career.level == Level::A2)
            .map(Month::first_whole)
        else {
            return Self {
                start: present,
                months: Vec::new(),
            };
        };
        let mut worked: BTreeMap<Month, Vec<&Approved>> = BTreeMap::new();
        career.streak.iter().for_each(|approved| {
            worked
                .entry(Month::of(approved.at))
                .or_default()
                .push(approved)
        });
        let mut window = Self {
            start: first,
            months: Vec::new(),
        };
        for (month, items) in worked
            .into_iter()
            .filter(|(month, _)| (first..present).contains(month))
        {
            if month != window.end() {
                window = Self {
                    start: month,
                    months: Vec::new(),
                };
            }
            window.months.push(items);
            if window.is_complete() {
                return window;
            }
        }
        if window.end() < present {
            Self {
                start: present,
                months: Vec::new(),
            }
        } else {
            window
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.months.len() == CLEAN_MONTHS
    }

    /// As in `2026-03`.
    pub(super) fn names(&self) -> Vec<String> {
        (0..self.months.len())
            .map(|rank| self.start.plus(rank).name())
            .collect()
    }

    pub(super) fn months(&self) -> &[Vec<&'a Approved>] {
        &self.months
    }

    /// The day on which it will be complete, if all goes well.
    pub(super) fn earliest(&self) -> String {
        format!("{}-01", self.start.plus(CLEAN_MONTHS).name())
    }

    fn end(&self) -> Month {
        self.start.plus(self.months.len())
    }
}
