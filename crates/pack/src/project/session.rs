//! The projects in one session. Two projects may both have a session called `march`.

use gate_core::Digest;

use super::Owner;
use crate::entry::Entry;

#[derive(Default)]
pub(super) struct Session {
    /// In order, and apart.
    marks: Vec<Mark>,
    /// Where each run of a workflow starts. What came before says nothing of a run's project.
    runs: Vec<u64>,
    /// The records of shared streams that came before its work, and take the project of its next check.
    pub(super) announced: Vec<Digest>,
}

/// Records whose project is known, by `seq`.
struct Mark {
    first: u64,
    last: u64,
    owner: Owner,
}

impl Session {
    pub(super) fn note(&mut self, entry: &Entry, named: Option<Owner>) {
        if entry.kind() == "WorkflowStartedEvent" {
            self.runs.push(entry.seq);
        }
        let Some(owner) = named.filter(|_| self.marked(entry.seq).is_none()) else {
            return;
        };
        // A check is followed by its events.
        let last = entry.seq + entry.items("/events").len() as u64;
        self.marks.push(Mark {
            first: entry.seq,
            last,
            owner,
        });
    }

    /// Of the last record that was noted, unless a run has started since.
    pub(super) fn latest(&self) -> Option<Owner> {
        let mark = self.marks.last()?;
        self.runs
            .last()
            .is_none_or(|run| *run <= mark.first)
            .then_some(mark.owner)
    }

    pub(super) fn marked(&self, seq: u64) -> Option<Owner> {
        let mark = self
            .marks
            .get(self.marks.partition_point(|mark| mark.last < seq))?;
        (mark.first <= seq).then_some(mark.owner)
    }

    /// Of the marks before and after a record in its run, if they agree.
    pub(super) fn around(&self, seq: u64) -> Option<Owner> {
        let run_of = |seq: u64| self.runs.partition_point(|start| *start <= seq);
        let (earlier, later) = self
            .marks
            .split_at_checked(self.marks.partition_point(|mark| mark.last < seq))?;
        let neighbours = earlier.last().into_iter().chain(later.first());
        let mut owners = neighbours
            .filter(|mark| run_of(mark.first) == run_of(seq))
            .map(|mark| mark.owner);
        let owner = owners.next()?;
        owners.all(|other| other == owner).then_some(owner)
    }
}
