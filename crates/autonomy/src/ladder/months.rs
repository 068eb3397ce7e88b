//! Clean months: whole calendar months in UTC, at A2, with work in each and all of it approved as
//! it was.

use std::collections::BTreeMap;

use gate_core::Timestamp;
use jiff::{civil::Date, tz::Offset};

use super::{
    Level,
    state::{Approved, AtomState},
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

    /// The first month that begins at this time or later: 15 January gives February, and so does
    /// midnight on 1 February.
    fn first_whole(from: Timestamp) -> Self {
        let just_before = from.checked_sub(jiff::SignedDuration::from_nanos(1));
        Self::of(just_before.unwrap_or(from)).plus(1)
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
pub(super) struct CleanMonths<'a> {
    start: Month,
    /// The items of each month.
    items: Vec<Vec<&'a Approved>>,
}

impl<'a> CleanMonths<'a> {
    /// With work in February, April, May and June, this gives April to June from 1 July on.
    pub(super) fn of(state: &'a AtomState, now: Timestamp) -> Self {
        let present = Month::of(now);
        let first = match state.clean_since {
            Some(since) if state.level == Level::A2 => Month::first_whole(since),
            _ => return Self::starting(present),
        };

        let mut worked: BTreeMap<Month, Vec<&Approved>> = BTreeMap::new();
        for approved in &state.streak {
            let month = Month::of(approved.at);
            if (first..present).contains(&month) {
                worked.entry(month).or_default().push(approved);
            }
        }

        // A month with no work starts the count again.
        let mut clean = Self::starting(first);
        for (month, items) in worked {
            if month != clean.end() {
                clean = Self::starting(month);
            }
            clean.items.push(items);
            if clean.is_complete() {
                return clean;
            }
        }
        if clean.end() < present {
            return Self::starting(present);
        }
        clean
    }

    fn starting(start: Month) -> Self {
        Self {
            start,
            items: Vec::new(),
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.items.len() == CLEAN_MONTHS
    }

    /// As in `2026-03`.
    pub(super) fn names(&self) -> Vec<String> {
        (0..self.items.len())
            .map(|rank| self.start.plus(rank).name())
            .collect()
    }

    pub(super) fn items(&self) -> &[Vec<&'a Approved>] {
        &self.items
    }

    /// The day on which it will be complete, if all goes well.
    pub(super) fn earliest(&self) -> String {
        format!("{}-01", self.start.plus(CLEAN_MONTHS).name())
    }

    fn end(&self) -> Month {
        self.start.plus(self.items.len())
    }
}
