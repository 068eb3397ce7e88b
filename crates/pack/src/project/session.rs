//! The projects in one session. Two projects may both have a session called `march`.

use gate_core::Digest;

use super::Owner;
use crate::entry::{Body, Entry, RunEvent};

#[derive(Default)]
pub(super) struct Session {
    /// In order, and without overlap.
    ranges: Vec<OwnedRange>,
    /// The `seq` at which each run of a workflow starts. What came before says nothing of a run's
    /// project.
    run_starts: Vec<u64>,
    /// The hashes of records in shared streams that named this session before its work. They take
    /// the project of its next check.
    pub(super) awaiting_owner: Vec<Digest>,
}

/// Records whose project is known, by `seq`.
struct OwnedRange {
    first: u64,
    last: u64,
    owner: Owner,
}

impl Session {
    /// Takes the session's next record, with the owner that it names.
    pub(super) fn note(&mut self, entry: &Entry, named: Option<Owner>) {
        if matches!(entry.body, Body::Run(RunEvent::Started)) {
            self.run_starts.push(entry.seq);
        }
        if let Some(owner) = named
            && self.owner_at(entry.seq).is_none()
        {
            // A check is followed by its events.
            let events = entry
                .check()
                .map_or(0, |check| check.record.outcome.events.len());
            self.ranges.push(OwnedRange {
                first: entry.seq,
                last: entry.seq + events as u64,
                owner,
            });
        }
    }

    /// The last owner that was named, unless a run has started since.
    pub(super) fn latest_owner(&self) -> Option<Owner> {
        let range = self.ranges.last()?;
        let is_same_run = self
            .run_starts
            .last()
            .is_none_or(|start| *start <= range.first);
        is_same_run.then_some(range.owner)
    }

    /// The owner of a record that names one, or that is an event of a check.
    pub(super) fn owner_at(&self, seq: u64) -> Option<Owner> {
        let range = self.ranges.get(self.ranges_before(seq))?;
        (range.first <= seq).then_some(range.owner)
    }

    /// The owner of the ranges just before and after a record in its run, if they agree.
    pub(super) fn owner_around(&self, seq: u64) -> Option<Owner> {
        let (earlier, later) = self.ranges.split_at_checked(self.ranges_before(seq))?;
        let mut owners = [earlier.last(), later.first()]
            .into_iter()
            .flatten()
            .filter(|range| self.run_of(range.first) == self.run_of(seq))
            .map(|range| range.owner);
        let owner = owners.next()?;
        owners.all(|other| other == owner).then_some(owner)
    }

    fn ranges_before(&self, seq: u64) -> usize {
        self.ranges.partition_point(|range| range.last < seq)
    }

    fn run_of(&self, seq: u64) -> usize {
        self.run_starts.partition_point(|start| *start <= seq)
    }
}
