//! A record of the log, with the typed event that the pack reads in it.

mod body;
mod check;

use gate_core::{
    Digest, Event, Timestamp,
    log::{LogError, Record},
};
use gate_events::{
    approvals,
    duties::{DutyEvent, Performed},
    tokens::Role,
};
use gate_secrets::MASK;
use serde_json::Value;

pub(crate) use body::{Body, RunEvent};
pub(crate) use check::{Check, Drills, checks};

/// One record of the month's journal.
#[derive(Debug)]
pub struct Entry {
    /// The stream's true name, which no page may show.
    pub(crate) raw_stream: String,
    /// The stream's name, with any secret in it masked.
    stream: String,
    pub(crate) seq: u64,
    pub(crate) at: Timestamp,
    /// Whether an agent's or an approver's token caused it. Such a caller chooses a check's
    /// inputs, so the check says nothing of the real books.
    is_confined: bool,
    is_erased: bool,
    /// The hash of the record before it in its stream.
    pub(crate) previous: Digest,
    pub(crate) hash: Digest,
    /// The stored text, until a part of the event is withheld or erased.
    pub(crate) exact: Option<String>,
    event: Event,
    pub(crate) body: Body,
}

impl Entry {
    /// The event, with its secrets masked. Read it with [`Event::to_typed`].
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// The session or shared stream that holds it.
    pub fn stream(&self) -> &str {
        &self.stream
    }

    /// When it was recorded.
    pub fn at(&self) -> Timestamp {
        self.at
    }

    /// Whether its contents were erased from the log, so that its event may have no fields.
    pub fn is_erased(&self) -> bool {
        self.is_erased
    }

    pub(crate) fn new(record: Record, previous: Digest) -> Result<Self, LogError> {
        let stored = record.parse()?;
        let role = stored.actor.as_deref().and_then(Role::of_actor);

        let mut event = stored.event;
        event.keys.clear();
        if stored.erased {
            event.fields.insert("erased".to_owned(), true.into());
        }
        Ok(Self {
            body: Body::read(&event, &record.stream, stored.erased),
            event,
            stream: record.stream.clone(),
            raw_stream: record.stream,
            seq: record.seq,
            at: stored.at,
            is_confined: role.is_some_and(|role| role < Role::Operator),
            is_erased: stored.erased,
            previous,
            hash: record.hash,
            exact: (!stored.erased).then_some(record.json),
        })
    }

    /// The event as one object, with its `type` and its `stream`.
    pub(crate) fn to_json(&self) -> Value {
        let mut fields = self.event.fields.clone();
        fields.insert("type".to_owned(), self.event.kind.as_str().into());
        fields.insert("stream".to_owned(), self.stream().into());
        fields.into()
    }

    /// Takes a masked form of [`to_json`](Self::to_json) in place of the event. The body is read
    /// again from it, so that no page can show what was masked.
    pub(crate) fn replace_with(&mut self, masked: Value) {
        let mut fields = match masked {
            Value::Object(fields) => fields,
            _ => serde_json::Map::new(),
        };
        let mut take_text = |name: &str| match fields.remove(name) {
            Some(Value::String(text)) => text,
            _ => MASK.to_owned(),
        };
        self.event.kind = take_text("type");
        self.stream = take_text("stream");
        self.event.fields = fields;
        self.exact = None;

        // A run's event keeps no text, and its digest must stay whatever the masking.
        if !matches!(self.body, Body::Run(_)) {
            self.body = Body::read(&self.event, &self.stream, self.is_erased);
        }
    }

    pub(crate) fn kind(&self) -> &str {
        &self.event.kind
    }

    /// Whether it is in the stream that repeats the sessions' requests and answers.
    pub(crate) fn is_approval_copy(&self) -> bool {
        self.raw_stream == approvals::STREAM
    }

    /// The result of a drill, if it is one.
    pub(crate) fn drill_result(&self) -> Option<&Performed> {
        match &self.body {
            Body::Duty(DutyEvent::DutyPerformedEvent(result)) if result.is_drill() => Some(result),
            _ => None,
        }
    }

    /// The id of its row in the journal's page.
    pub(crate) fn anchor(&self) -> String {
        format!("e{}", self.hash.short(16))
    }
}

/// The last part of a path, written on any system.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
