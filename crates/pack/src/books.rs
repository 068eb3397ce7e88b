//! The snapshot from which the month's invoices are listed.

use std::collections::BTreeSet;

use gate_core::{Artifact, Digest, GateError, Timestamp};
use gate_dolibarr::Snapshot;
use gate_events::checks::CheckedArtifact;

use crate::{
    entry::{Check, Drills, Entry, checks, file_name},
    files::{CheckedFiles, LARGEST_SNAPSHOT},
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
    /// The snapshot that the caller named.
    pub fn from_file<'e>(
        file: &Artifact,
        entries: impl Iterator<Item = &'e Entry>,
    ) -> Result<Self, GateError> {
        let bytes = file.read(LARGEST_SNAPSHOT)?;
        let snapshot = Snapshot::read(&bytes)
            .map_err(|error| GateError::Input(format!("{}: {error}", file.name())))?;
        let digest = Digest::of(&bytes);
        let last_check = checks(entries)
            .filter(|check| check.artifacts().iter().any(|read| read.digest == digest))
            .last();
        Ok(Self {
            snapshot,
            name: file_name(file.name()).to_owned(),
            digest,
            checked_at: last_check.map(|check| check.entry.at),
            is_fallback: false,
        })
    }

    /// The last snapshot of production that a check read. A bare list of invoices serves only if
    /// there is no other.
    pub async fn last_checked<'e>(
        entries: impl Iterator<Item = &'e Entry> + Clone,
        files: &CheckedFiles<'_>,
    ) -> Result<Option<Self>, GateError> {
        let drills = Drills::among(entries.clone());
        let mut oldest_first: Vec<_> = checks(entries)
            .filter(|check| check.is_of_real_books(&drills))
            .collect();
        oldest_first.sort_by_key(|check| check.entry.at);

        let mut tried = BTreeSet::new();
        let mut is_fallback = false;
        let mut bare_list = None;
        for check in oldest_first.into_iter().rev() {
            let Some(file) = production_snapshot(check) else {
                continue;
            };
            if !tried.insert(file.digest) {
                continue;
            }
            let Some(snapshot) = files.open_snapshot(file).await? else {
                // A check that could not read its file either has lost us nothing.
                is_fallback |= check.record.error.is_none();
                continue;
            };

            let is_bare = snapshot.third_parties.is_empty() && snapshot.bank_accounts.is_empty();
            let books = Self {
                snapshot,
                name: file_name(&file.name).to_owned(),
                digest: file.digest,
                checked_at: Some(check.entry.at),
                is_fallback,
            };
            if !is_bare {
                return Ok(Some(books));
            }
            bare_list.get_or_insert(books);
        }
        Ok(bare_list)
    }
}

/// `delta` and `idempotent` are left out: they also read a sandbox's books, and the log does not
/// say when.
fn production_snapshot(check: Check<'_>) -> Option<&CheckedArtifact> {
    match check.gate() {
        "append-only" => check.record.input("after"),
        "blockedlog" | "coherence" | "manifest" | "numbering" | "reconcile" | "vat" => {
            check.record.input("snapshot")
        }
        _ => None,
    }
}
