//! The text of an export: JSON Lines. A released version never changes.

use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{Digest, log::Record};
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
    pub(super) fn of(item: Item, head: impl FnOnce() -> String) -> Self {
        match item {
            Item::Event(Record {
                stream,
                seq,
                json,
                hash,
                ..
            }) => Self::Event {
                stream,
                seq,
                json,
                hash,
            },
            Item::Blob(digest, bytes) => Self::Artifact {
                digest,
                base64: BASE64_STANDARD.encode(bytes),
            },
            Item::Answer(key, seqs) => Self::Batch { key, seqs },
            Item::End(_) => Self::End { head: head() },
        }
    }

    pub(super) fn into_item(self, head: impl FnOnce() -> String) -> Result<Item, String> {
        Ok(match self {
            Self::Event {
                stream,
                seq,
                json,
                hash,
            } => Item::Event(Record::new(stream, seq, json, hash)),
            Self::Artifact { digest, base64 } => Item::Blob(
                digest,
                BASE64_STANDARD
                    .decode(base64)
                    .map_err(|_| "the artifact is not in Base64")?,
            ),
            Self::Batch { key, seqs } => Item::Answer(key, seqs),
            Self::End { head: stated } if stated == head() => Item::End(None),
            Self::End { .. } => {
                return Err("the events are not those that were exported".to_owned());
            }
        })
    }
}
