//! The work that closes a month's books after its last day.

use std::{collections::HashMap, ops::RangeInclusive};

use gate_core::log::Record;

use crate::{
    entry::{Body, Entry, RunEvent},
    month::Period,
};

/// The checks made after the month that are about it, each with the workflow run that holds it.
#[derive(Default)]
pub(super) struct ClosingWork {
    /// The first `seq` of each session's unfinished run.
    run_starts: HashMap<String, u64>,
    /// The records to keep, by session.
    ranges: HashMap<String, Vec<RangeInclusive<u64>>>,
}

impl ClosingWork {
    /// Takes the project's next record.
    pub(super) fn note(&mut self, entry: &Entry, period: &Period) {
        // A drill's checks are of a restored copy, and close nothing.
        if let Some(drill) = entry.drill_result() {
            self.ranges.remove(&drill.session);
        }
        let session = &entry.raw_stream;
        if matches!(entry.body, Body::Run(RunEvent::Started)) {
            self.run_starts.insert(session.clone(), entry.seq);
        }

        let first = self.run_starts.get(session).copied().unwrap_or(entry.seq);
        let last_range = self.ranges.get_mut(session).and_then(|all| all.last_mut());
        if let Some(range) = last_range.filter(|range| *range.start() == first) {
            *range = first..=entry.seq;
        } else if is_closing_check(entry, period) {
            let ranges = self.ranges.entry(session.clone()).or_default();
            ranges.push(first..=entry.seq);
        }

        if matches!(entry.body, Body::Run(RunEvent::Completed)) {
            self.run_starts.remove(session);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub(super) fn holds(&self, record: &Record) -> bool {
        let mut ranges = self.ranges.get(&record.stream).into_iter().flatten();
        ranges.any(|range| range.contains(&record.seq))
    }
}

/// A check of the books that names the month, or that names no days and is made soon after it.
fn is_closing_check(entry: &Entry, period: &Period) -> bool {
    let Some(check) = entry.check() else {
        return false;
    };
    entry.at >= period.end
        && check.is_of_book_gate()
        && check
            .is_about(period.month)
            .unwrap_or(period.is_closing(entry.at))
}
