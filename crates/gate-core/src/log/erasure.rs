use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{LogError, Record, StoredEvent, record::EVENT_FORMAT, refused};
use crate::{Digest, Event};

/// The stream that records every erasure. Its own events are never erased.
pub const ERASURES: &str = "__erasures__";

/// What one transaction erases. A record keeps its place, its hash and its lookup keys, so
/// checkpoints still hold.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Erasure {
    /// The records as they will be: each has new `json`.
    pub records: Vec<Record>,
    /// The artifacts that go.
    pub artifacts: BTreeSet<Digest>,
    /// The blobs that hold them.
    pub blobs: BTreeSet<Digest>,
    /// The last position of the log that was read to decide all this.
    pub seen: u64,
    seals: Vec<Digest>,
}

/// The event that records an erasure. Its `actor` says who made it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "LogErasedEvent")]
#[non_exhaustive]
pub struct Erased {
    /// What was asked for, such as `session month-end`.
    pub target: String,
    /// Why.
    pub reason: String,
    /// The artifacts that were removed.
    pub artifacts: BTreeSet<Digest>,
    /// For each erased record, a digest of the hash before it, its own hash, and the text that
    /// remains.
    pub seals: Vec<Digest>,
}

impl Erasure {
    /// Replaces a record's event by what remains of it. `previous` is the hash before it in its
    /// stream.
    pub fn replace(
        &mut self,
        record: &Record,
        previous: Digest,
        remains: Event,
    ) -> Result<(), LogError> {
        let original = record.parse()?;
        let keeps_its_keys = remains.all_keys().eq(original.event.all_keys());
        if record.stream == ERASURES || original.erased || !keeps_its_keys {
            return Err(LogError::Refused(format!(
                "event {} of `{}` cannot be erased so",
                record.seq, record.stream
            )));
        }
        remains.validate().map_err(refused)?;

        // The place, time and actor are kept.
        let stored = StoredEvent {
            event: remains,
            event_format: EVENT_FORMAT,
            erased: true,
            ..original
        };
        let json = serde_json::to_string(&stored).map_err(refused)?;
        let replaced = Record {
            json,
            ..record.clone()
        };
        self.seals.push(seal(previous, &replaced));
        self.records.push(replaced);
        Ok(())
    }

    /// The event to append to [`ERASURES`] in the same transaction.
    pub fn event(&self, target: &str, reason: &str) -> Result<Event, LogError> {
        let erased = Erased {
            target: target.to_owned(),
            reason: reason.to_owned(),
            artifacts: self.artifacts.clone(),
            seals: self.seals.clone(),
        };
        Event::from_typed(&erased).map_err(refused)
    }

    /// Conflicts if a record names an artifact or a blob that is to go. A store calls this inside
    /// its transaction, with each record after [`seen`](Self::seen).
    pub fn allows(&self, later: &Record) -> Result<(), LogError> {
        let is_erased =
            |digest: Digest| self.artifacts.contains(&digest) || self.blobs.contains(&digest);
        if later.stream != ERASURES && later.digests().any(is_erased) {
            return Err(LogError::Conflict {
                stream: later.stream.clone(),
            });
        }
        Ok(())
    }
}

impl Erased {
    /// Parses a record of [`ERASURES`].
    pub fn read(record: &Record) -> Result<Self, LogError> {
        let unreadable = |_| {
            LogError::Damaged(format!(
                "event {} of `{ERASURES}` is not an erasure",
                record.seq
            ))
        };
        record.parse()?.event.into_typed().map_err(unreadable)
    }
}

/// Ties what remains of an erased record to its place in the chain, so that it cannot be edited
/// later.
pub(super) fn seal(previous: Digest, erased: &Record) -> Digest {
    previous.chain(erased.hash).chain(&erased.json)
}
