use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{LogError, Tip};
use crate::{Digest, Event};

/// The version of a stored event's envelope. Format 2 added `actor` and `erased`.
pub(super) const EVENT_FORMAT: u32 = 2;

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
        Self {
            stream,
            seq,
            json,
            hash,
        }
    }

    /// Whether its contents were erased, so that `hash` no longer covers `json`.
    pub fn is_erased(&self) -> bool {
        self.json.ends_with(r#","erased":true}"#)
    }

    /// Every string in it that is a digest, such as an artifact's.
    pub fn digests(&self) -> impl Iterator<Item = Digest> {
        self.json
            .split('"')
            .filter(|text| text.len() == 64)
            .filter_map(|text| text.parse().ok())
    }

    /// Checks that this is the next link of its stream's chain. An erased record needs
    /// [`Chains`](super::Chains).
    pub fn follows(&self, tip: Tip) -> Result<(), LogError> {
        let Self { stream, seq, .. } = self;
        let (last, previous) = tip.unwrap_or((0, Digest::ZERO));
        if Some(*seq) != last.checked_add(1) {
            return Err(LogError::Damaged(format!(
                "`{stream}` goes from event {last} to event {seq}"
            )));
        }
        if previous.chain(&self.json) != self.hash {
            return Err(LogError::Damaged(format!(
                "event {seq} of `{stream}` was changed after it was written"
            )));
        }
        Ok(())
    }

    /// Parses the JSON.
    pub fn parse(&self) -> Result<StoredEvent, LogError> {
        let place = || format!("event {} of `{}`", self.seq, self.stream);
        let stored = StoredEvent::from_json(&self.json)
            .map_err(|error| LogError::Damaged(format!("{} cannot be read: {error}", place())))?;
        if stored.event_format > EVENT_FORMAT {
            return Err(LogError::Store(format!(
                "{} was written by a newer gate; upgrade to read it",
                place()
            )));
        }
        if (&stored.stream, stored.seq) != (&self.stream, self.seq) {
            return Err(LogError::Damaged(format!(
                "{} was written in another place",
                place()
            )));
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
    /// Who caused it, such as `user:alice`, `hook:codex` or `approver:bob`. Events of format 1 do
    /// not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    /// The version of this envelope.
    pub event_format: u32,
    /// Whether its contents were [erased](super::Erasure). It keeps its type, its keys and perhaps
    /// some fields.
    // It stays the last field, which is how `Record::is_erased` finds it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub erased: bool,
}

impl StoredEvent {
    fn from_json(json: &str) -> Result<Self, serde_json::Error> {
        let parsed = serde_json::from_str::<Self>(json);
        if let Ok(stored) = &parsed {
            let uses_fields_of_format_2 = stored.actor.is_some() || stored.erased;
            if stored.event_format > 1 || !uses_fields_of_format_2 {
                return parsed;
            }
        }

        // In format 1, a gate could give its event fields of these names, of any type. They are not
        // the envelope's.
        let mut fields: Map<String, Value> = serde_json::from_str(json)?;
        let own: Map<String, Value> = ["actor", "erased"]
            .into_iter()
            .filter_map(|name| fields.remove_entry(name))
            .collect();
        if own.is_empty() {
            return parsed;
        }

        let mut stored: Self = serde_json::from_value(fields.into())?;
        stored.event.fields.extend(own);
        Ok(stored)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_actor_field_of_format_1_stays_a_field_of_the_event() {
        for field in [json!("operator"), json!({"id": 7})] {
            let json = json!({
                "type": "Own",
                "actor": field,
                "stream": "s",
                "seq": 1,
                "at": "2026-01-01T00:00:00Z",
                "eventFormat": 1,
            });
            let stored = Record::new("s".to_owned(), 1, json.to_string(), Digest::ZERO)
                .parse()
                .unwrap();
            assert_eq!(stored.actor, None);
            assert_eq!(stored.event.fields["actor"], field);
        }
    }
}
