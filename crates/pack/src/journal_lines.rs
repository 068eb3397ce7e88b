//! The journal for machines: one line a record, each with the hash before it, so that it can be
//! checked alone.

use std::io::{self, Write};

use gate_core::{Digest, Timestamp};
use serde::Serialize;
use serde_json::Value;

use crate::entry::Entry;

#[derive(Serialize)]
struct Line<'a> {
    stream: &'a str,
    seq: u64,
    at: Timestamp,
    previous: Digest,
    hash: Digest,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Content<'a> {
    /// The stored text, which the hash covers.
    Record(&'a str),
    /// What is left of the event.
    Masked(Value),
}

pub(crate) fn write(entries: &[Entry], out: &mut dyn Write) -> io::Result<()> {
    for entry in entries {
        let line = Line {
            stream: entry.stream(),
            seq: entry.seq,
            at: entry.at,
            previous: entry.previous,
            hash: entry.hash,
            content: match &entry.exact {
                Some(exact) => Content::Record(exact),
                None => Content::Masked(entry.to_json()),
            },
        };
        serde_json::to_writer(&mut *out, &line)?;
        writeln!(out)?;
    }
    Ok(())
}
