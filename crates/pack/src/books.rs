//! The snapshot from which the month's invoices are listed.

use std::collections::BTreeSet;

use gate_core::{Artifact, Digest, GateError, Timestamp};
use gate_dolibarr::Snapshot;
use gate_events::duties::{self, DutyEvent};
use serde::Deserialize;

use crate::{
    entry::{Entry, Reference, file_name},
    files::{LARGEST_SNAPSHOT, Shelf},
};

pub(crate) struct Books {
    pub snapshot: Snapshot,
    pub name: String,
    pub digest: Digest,
    /// When it was last checked. A snapshot does not say when it was taken.
    pub checked_at: Option<Timestamp>,
    /// Whether a later one was checked, and cannot be read again.
    pub is_fallback: bool,
}

impl Books {
    pub fn named<'e>(
        file: &Artifact,
        entries: impl Iterator<Item = &'e Entry>,
    ) -> Result<Self, GateError> {
        let bytes = file.read(LARGEST_SNAPSHOT)?;
        let snapshot = Snapshot::read(&bytes)
            .map_err(|error| GateError::Input(format!("{}: {error}", file.name())))?;
        let (name, digest) = (file_name(file.name()).to_owned(), Digest::of(&bytes));
        let checks = entries.filter(|entry| entry.artifacts().any(|read| read.digest == digest));
        Ok(Self {
            snapshot,
            name,
            digest,
            checked_at: checks.last().map(|check| check.at),
            is_fallback: false,
        })
    }

    /// The last snapshot of production that a check read. A bare list of invoices serves only if there is no other.
    pub async fn last<'e>(
        entries: impl Iterator<Item = &'e Entry> + Clone,
        shelf: &Shelf<'_>,
    ) -> Result<Option<Self>, GateError> {
        let drills = drills(entries.clone());
        let (mut seen, mut is_fallback, mut bare) = (BTreeSet::new(), false, None);
        let mut checks = Vec::from_iter(entries.filter(|entry| is_of_real_books(entry, &drills)));
        checks.sort_by_key(|check| check.at);
        for check in checks.into_iter().rev() {
            let Some(file) = production(check).filter(|file| seen.insert(file.digest)) else {
                continue;
            };
            let bytes = shelf.open(&file, LARGEST_SNAPSHOT).await?;
            let Some(snapshot) = bytes.and_then(|bytes| Snapshot::read(&bytes).ok()) else {
                is_fallback |= check.text("/error").is_empty();
                continue;
            };
            let is_bare = snapshot.third_parties.is_empty() && snapshot.bank_accounts.is_empty();
            let (name, checked_at) = (file_name(&file.name).to_owned(), Some(check.at));
            let books = Self {
                snapshot,
                name,
                digest: file.digest,
                checked_at,
                is_fallback,
            };
            if !is_bare {
                return Ok(Some(books));
            }
            bare.get_or_insert(books);
        }
        Ok(bare)
    }
}

/// `delta` and `idempotent` also read a sandbox's books, and the log does not say when.
fn production(check: &Entry) -> Option<Reference> {
    match check.gate()? {
        "append-only" => check.input("after"),
        "blockedlog" | "manifest" | "numbering" | "reconcile" => check.input("snapshot"),
        _ => None,
    }
}

/// A drill checks a restored copy of the books.
pub(crate) fn is_drill(entry: &Entry) -> bool {
    matches!(duty_event(entry), Some(DutyEvent::DutyPerformedEvent(performed)) if performed.is_drill())
}

fn duty_event(entry: &Entry) -> Option<DutyEvent> {
    if entry.stream != duties::STREAM {
        return None;
    }
    DutyEvent::deserialize(&entry.event).ok()
}

/// Whether a check may stand for the books: it was neither a drill's nor an agent's own.
pub(crate) fn is_of_real_books(check: &Entry, drills: &BTreeSet<&str>) -> bool {
    !check.is_confined && !drills.contains(check.session())
}

/// The sessions that hold drills, whose checks say nothing of the real books.
pub(crate) fn drills<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> BTreeSet<&'e str> {
    let marks_drill =
        |entry: &&Entry| duty_event(entry).is_some_and(|event| event.drill_session().is_some());
    entries
        .into_iter()
        .filter(marks_drill)
        .map(|entry| entry.text("/session"))
        .collect()
}
