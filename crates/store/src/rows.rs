//! What a store keeps, whatever its database.

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{
    Digest, Event,
    log::{Checkpoint, Record},
};

use crate::index;

/// Enough to make a statement or a sync worth its cost, and little enough to be written in moments.
const ENOUGH_BYTES: usize = 4 << 20;
const ENOUGH_ROWS: usize = 4096;

/// Rows that are written, or moved, together.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    /// In commit order, each with its rows in the key index.
    pub(crate) events: Vec<(Record, BTreeSet<String>)>,
    pub(crate) blobs: BTreeMap<Digest, Vec<u8>>,
    /// The `seq`s that each idempotency key was answered with.
    pub(crate) receipts: BTreeMap<String, Vec<u64>>,
    bytes: usize,
}

impl Rows {
    pub(crate) fn add_event(&mut self, record: Record, event: &Event) {
        self.bytes += record.json.len();
        let keys = index::keys(&record.stream, event);
        self.events.push((record, keys));
    }

    pub(crate) fn add_blob(&mut self, digest: Digest, bytes: Vec<u8>) {
        self.bytes += bytes.len();
        self.blobs.insert(digest, bytes);
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = &Record> {
        self.events.iter().map(|(record, _)| record)
    }

    pub(crate) fn checkpoint_after(&self, before: Checkpoint) -> Checkpoint {
        self.records()
            .fold(before, |head, record| head.then(record.hash))
    }

    pub(crate) fn is_full(&self) -> bool {
        let count = self.events.len() + self.blobs.len() + self.receipts.len();
        self.bytes >= ENOUGH_BYTES || count >= ENOUGH_ROWS
    }
}

/// Both databases count in signed 64 bits, and hold nothing beyond.
pub(crate) fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
