//! A record of the log, read as plain JSON, since the pack knows no gate's types.

use std::path::PathBuf;

use gate_core::{
    Digest, Finding, Timestamp, Verdict,
    log::{LogError, Record},
};
use gate_events::tokens::Role;
use gate_values::Date;
use serde::Deserialize;
use serde_json::Value;

use crate::Month;

pub(crate) const CHECKED: &str = "GateCheckedEvent";
/// It holds copies of what the sessions hold.
pub(crate) const APPROVAL_COPIES: &str = "__approvals__";

pub(crate) struct Entry {
    pub stream: String,
    pub seq: u64,
    pub at: Timestamp,
    /// Whether an agent's or an approver's token caused it. Their checks say nothing of the real books.
    pub is_confined: bool,
    pub previous: Digest,
    pub hash: Digest,
    /// The stored text, until a part of the event is withheld or erased.
    pub exact: Option<String>,
    pub event: Value,
}

/// A file that a check read.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Reference {
    pub input: String,
    pub name: String,
    pub size: u64,
    pub digest: Digest,
    pub path: Option<PathBuf>,
}

impl Entry {
    pub fn new(record: Record, previous: Digest) -> Result<Self, LogError> {
        let stored = record.parse()?;
        let is_confined = stored
            .actor
            .as_deref()
            .and_then(Role::of_actor)
            .is_some_and(|role| role < Role::Operator);
        let (at, mut event) = (stored.at, stored.event.fields);
        event.insert("type".to_owned(), stored.event.kind.into());
        if stored.erased {
            event.insert("erased".to_owned(), true.into());
        }
        let exact = (!stored.erased).then_some(record.json);
        let Record {
            stream, seq, hash, ..
        } = record;
        event.insert("stream".to_owned(), stream.as_str().into());
        Ok(Self {
            stream,
            seq,
            at,
            is_confined,
            previous,
            hash,
            exact,
            event: event.into(),
        })
    }

    /// The text at a JSON pointer, or nothing.
    pub fn text(&self, pointer: &str) -> &str {
        self.event
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        self.event
            .pointer(pointer)
            .and_then(Value::as_array)
            .map_or(&[], Vec::as_slice)
    }

    pub fn kind(&self) -> &str {
        self.text("/type")
    }

    /// The stream's name, with any secret in it masked.
    pub fn session(&self) -> &str {
        self.text("/stream")
    }

    /// The gate, if this is a check.
    pub fn gate(&self) -> Option<&str> {
        (self.kind() == CHECKED).then(|| self.text("/gate"))
    }

    pub fn is_check_of(&self, gates: &[&str]) -> bool {
        self.gate().is_some_and(|gate| gates.contains(&gate))
    }

    pub fn verdict(&self) -> Verdict {
        self.event
            .get("verdict")
            .and_then(|verdict| Verdict::deserialize(verdict).ok())
            .unwrap_or(Verdict::Error)
    }

    pub fn artifacts(&self) -> impl Iterator<Item = Reference> {
        self.items("/artifacts")
            .iter()
            .filter_map(|artifact| Reference::deserialize(artifact).ok())
    }

    pub fn input(&self, name: &str) -> Option<Reference> {
        self.artifacts().find(|artifact| artifact.input == name)
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.items("/findings")
            .iter()
            .filter_map(|finding| Finding::deserialize(finding).ok())
    }

    /// How many findings the check counted beyond those that it listed.
    pub fn unlisted_findings(&self) -> u64 {
        let counts = self
            .event
            .get("counts")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|counts| counts.values());
        let counted = counts
            .filter_map(Value::as_u64)
            .fold(0, u64::saturating_add);
        self.findings().fold(counted, |left, finding| {
            left.saturating_sub(finding.occurrences)
        })
    }

    /// The first and last days that a check says it is about.
    pub fn days(&self) -> Option<(Date, Date)> {
        let declared = self.text("/settings/period").parse::<Month>().ok();
        let reconciled = || {
            self.text("/summary/from")
                .parse()
                .ok()
                .zip(self.text("/summary/to").parse().ok())
        };
        declared
            .map(|month| (month.first_day(), month.last_day()))
            .or_else(reconciled)
    }

    /// Whether a check is about a month, if it names its days.
    pub fn is_about(&self, month: Month) -> Option<bool> {
        self.days()
            .map(|(from, to)| from <= month.last_day() && to >= month.first_day())
    }

    /// The id of its row in the journal.
    pub fn anchor(&self) -> String {
        format!("e{}", self.hash.short(16))
    }
}

/// The last part of a path, written on any system.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
