//! The journal for machines: one line a record, each with the hash before it, so that it can be checked alone.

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
    body: Body<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Body<'a> {
    Record(&'a str),
    Masked(&'a Value),
}

pub(crate) fn write(entries: &[Entry], out: &mut dyn Write) -> io::Result<()> {
    entries.iter().try_for_each(|entry| {
        let Entry {
            seq,
            at,
            previous,
            hash,
            ..
        } = *entry;
        let body = entry
            .exact
            .as_deref()
            .map_or(Body::Masked(&entry.event), Body::Record);
        serde_json::to_writer(
            &mut *out,
            &Line {
                stream: entry.session(),
                seq,
                at,
                previous,
                hash,
                body,
            },
        )?;
        writeln!(out)
    })
}
