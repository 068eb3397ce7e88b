//! The text of an export: JSON Lines. A released version never changes.

use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{
    Digest,
    log::{Checkpoint, Record},
};
use serde::{Deserialize, Serialize};

use super::Item;

pub(super) const FORMAT: &str = "gate-log";
/// Version 2 has the lines of version 1, and may hold erased events.
pub(super) const VERSION: u32 = 2;

/// The first line.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) format: String,
    pub(super) version: u32,
}

/// Any other line.
#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    #[serde(flatten)]
    pub(super) content: Content,
    /// Of this line and all before it, so that a lost, moved or changed line is found where it is.
    pub(super) sum: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub(super) enum Content {
    Event {
        stream: String,
        seq: u64,
        json: String,
        hash: Digest,
    },
    Artifact {
        digest: Digest,
        base64: String,
    },
    Batch {
        key: String,
        seqs: Vec<u64>,
    },
    End {
        head: String,
    },
}

impl Content {
    /// `head` is the checkpoint of the events so far.
    pub(super) fn of(item: Item, head: Checkpoint) -> Self {
        match item {
            Item::Event(record) => Self::Event {
                stream: record.stream,
                seq: record.seq,
                json: record.json,
                hash: record.hash,
            },
            Item::Blob(digest, bytes) => Self::Artifact {
                digest,
                base64: BASE64_STANDARD.encode(bytes),
            },
            Item::Receipt(key, seqs) => Self::Batch { key, seqs },
            Item::End(_) => Self::End {
                head: head.to_string(),
            },
        }
    }

    /// The last line must state `head`, the checkpoint of the events that were read.
    pub(super) fn into_item(self, head: Checkpoint) -> Result<Item, &'static str> {
        match self {
            Self::Event {
                stream,
                seq,
                json,
                hash,
            } => Ok(Item::Event(Record::new(stream, seq, json, hash))),
            Self::Artifact { digest, base64 } => match BASE64_STANDARD.decode(base64) {
                Ok(bytes) => Ok(Item::Blob(digest, bytes)),
                Err(_) => Err("the artifact is not in Base64"),
            },
            Self::Batch { key, seqs } => Ok(Item::Receipt(key, seqs)),
            Self::End { head: stated } if stated == head.to_string() => Ok(Item::End(None)),
            Self::End { .. } => Err("the events are not those that were exported"),
        }
    }
}
