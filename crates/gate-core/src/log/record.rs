use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LogError, Tip};
use crate::{Digest, Event};

/// The version of a stored event's envelope.
pub(super) const EVENT_FORMAT: u32 = 1;

/// An event as a store keeps it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// The stream.
    pub stream: String,
    /// The rank in the stream, from 1.
    pub seq: u64,
    /// The [`StoredEvent`] as JSON. A store must keep these exact bytes.
    pub json: String,
    /// The previous record's hash, [chained](Digest::chain) with `json`.
    pub hash: Digest,
}

impl Record {
    /// A record read back from a store.
    pub fn new(stream: String, seq: u64, json: String, hash: Digest) -> Self {
        Self { stream, seq, json, hash }
    }

    /// Checks that this is the next link of its stream's chain.
    pub fn follows(&self, tip: Tip) -> Result<(), LogError> {
        let (Self { stream, seq, .. }, (last, previous)) = (self, tip.unwrap_or((0, Digest::ZERO)));
        if Some(*seq) != last.checked_add(1) {
            return Err(LogError::Damaged(format!("`{stream}` goes from event {last} to event {seq}")));
        }
        if previous.chain(&self.json) != self.hash {
            return Err(LogError::Damaged(format!("event {seq} of `{stream}` was changed after it was written")));
        }
        Ok(())
    }

    /// Parses the JSON.
    pub fn parse(&self) -> Result<StoredEvent, LogError> {
        let place = || format!("event {} of `{}`", self.seq, self.stream);
        let stored: StoredEvent = serde_json::from_str(&self.json)
            .map_err(|error| LogError::Damaged(format!("{} cannot be read: {error}", place())))?;
        if stored.event_format > EVENT_FORMAT {
            return Err(LogError::Store(format!("{} was written by a newer gate; upgrade to read it", place())));
        }
        if (&stored.stream, stored.seq) != (&self.stream, self.seq) {
            return Err(LogError::Damaged(format!("{} was written in another place", place())));
        }
        Ok(stored)
    }
}

/// An event with its place and time in the log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StoredEvent {
    /// The event.
    #[serde(flatten)]
    pub event: Event,
    /// The stream.
    pub stream: String,
    /// The rank in the stream, from 1.
    pub seq: u64,
    /// When it was decided.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub at: Timestamp,
    /// The version of this envelope.
    pub event_format: u32,
}
