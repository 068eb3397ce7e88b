use std::collections::{BTreeMap, btree_map::Entry};

use jiff::Timestamp;

use super::{
    LogError, MAX_BLOB_BYTES, MAX_EVENT_BYTES, MAX_NAME_BYTES, Record, StoredEvent,
    record::EVENT_FORMAT, refused,
};
use crate::{Digest, Event};

/// JSON with no more brackets than this cannot reach the parser's limit of 128 levels.
const SURELY_READABLE_DEPTH: usize = 100;

/// What one transaction writes, and what must still hold for it to be written.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Batch {
    /// The idempotency key: appending it twice writes once.
    pub key: String,
    /// Whether the key may be sent again. If it was made up for this one call, a store need not
    /// remember it.
    pub keeps_receipt: bool,
    /// The time of the decision.
    pub at: Timestamp,
    /// Who caused it. Each event is stored with this as its [`actor`](StoredEvent::actor).
    pub actor: Option<String>,
    /// The `seq` that each stream must still end at.
    pub expected: BTreeMap<String, u64>,
    /// The events, each with its stream.
    pub events: Vec<(String, Event)>,
    /// Small artifacts, or parts of large ones.
    pub blobs: BTreeMap<Digest, Vec<u8>>,
}

/// The answer to an append.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Appended {
    /// The `seq` given to each event of the batch.
    pub seqs: Vec<u64>,
    /// Whether the key had been seen before, so that nothing was written now.
    pub repeated: bool,
}

impl Appended {
    /// A store's answer.
    pub fn new(seqs: Vec<u64>, repeated: bool) -> Self {
        Self { seqs, repeated }
    }
}

/// The `seq` and hash of a stream's last record, or `None` for an empty stream.
pub type Tip = Option<(u64, Digest)>;

impl Batch {
    /// An empty batch.
    pub fn new(key: impl Into<String>, at: Timestamp) -> Self {
        Self {
            key: key.into(),
            keeps_receipt: true,
            at,
            actor: None,
            expected: BTreeMap::new(),
            events: Vec::new(),
            blobs: BTreeMap::new(),
        }
    }

    /// Requires a stream to still end at `head`.
    pub fn expect(mut self, stream: impl Into<String>, head: u64) -> Self {
        self.expected.insert(stream.into(), head);
        self
    }

    /// Adds an event.
    pub fn event(mut self, stream: impl Into<String>, event: Event) -> Self {
        self.events.push((stream.into(), event));
        self
    }

    /// Adds an artifact.
    pub fn blob(mut self, bytes: Vec<u8>) -> Self {
        self.blobs.insert(Digest::of(&bytes), bytes);
        self
    }

    /// Checks the limits and the expected heads, and builds one record per event.
    ///
    /// A store calls this inside its transaction, with a function that looks up a stream's last
    /// record.
    pub fn seal(
        &self,
        mut tip: impl FnMut(&str) -> Result<Tip, LogError>,
    ) -> Result<Vec<Record>, LogError> {
        for (stream, expected) in &self.expected {
            let head = tip(stream)?.map_or(0, |(seq, _)| seq);
            if head != *expected {
                return Err(LogError::Conflict {
                    stream: stream.clone(),
                });
            }
        }

        check_size("an idempotency key", self.key.len(), MAX_NAME_BYTES)?;
        for bytes in self.blobs.values() {
            check_size("a stored artifact", bytes.len(), MAX_BLOB_BYTES)?;
        }

        let mut tips = BTreeMap::new();
        let mut records = Vec::with_capacity(self.events.len());
        for (stream, event) in &self.events {
            let (seq, hash) = match tips.entry(stream) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(tip(stream)?.unwrap_or((0, Digest::ZERO))),
            };
            *seq += 1;
            let json = self.encode(stream, *seq, event)?;
            *hash = hash.chain(&json);
            records.push(Record::new(stream.clone(), *seq, json, *hash));
        }
        Ok(records)
    }

    fn encode(&self, stream: &str, seq: u64, event: &Event) -> Result<String, LogError> {
        for name in event.all_keys().chain([stream]) {
            check_name(name)?;
        }
        event.validate().map_err(refused)?;

        let stored = StoredEvent {
            event: event.clone(),
            stream: stream.to_owned(),
            seq,
            at: self.at,
            actor: self.actor.clone(),
            event_format: EVENT_FORMAT,
            erased: false,
        };
        let json = serde_json::to_string(&stored).map_err(refused)?;
        check_size(&event.kind, json.len(), MAX_EVENT_BYTES)?;

        // JSON can be written deeper than it can be read, and an unreadable event would stay for
        // ever.
        let brackets = json.bytes().filter(|byte| b"{[".contains(byte)).count();
        if brackets > SURELY_READABLE_DEPTH {
            serde_json::from_str::<serde_json::Value>(&json).map_err(refused)?;
        }
        Ok(json)
    }
}

fn check_name(name: &str) -> Result<(), LogError> {
    const WHAT: &str = "a stream's name or a lookup key";
    check_size(WHAT, name.len(), MAX_NAME_BYTES)?;
    if name.is_empty() || name.contains('\0') {
        return Err(refused(format!("{WHAT} is empty or holds NUL")));
    }
    Ok(())
}

fn check_size(what: &str, size: usize, limit: usize) -> Result<(), LogError> {
    if size > limit {
        return Err(LogError::Refused(format!(
            "{what} takes {size} bytes, and the log's limit is {limit}"
        )));
    }
    Ok(())
}
