//! Checks what the chains do not cover. A decision reads through the key index, so an entry removed from it would
//! hide an event as well as deleting the event would.

use std::collections::BTreeSet;

use gate_core::Digest;
use rusqlite::{Connection, params};

use super::{fault::Fault, queries};
use crate::index;

const MOST_PROBLEMS: usize = 100;

pub(super) fn problems(snapshot: &Connection) -> Result<Vec<String>, Fault> {
    let mut problems = pages(snapshot)?;
    problems.extend(gaps(snapshot)?);
    problems.extend(key_index(snapshot)?);
    problems.extend(blobs(snapshot)?);
    Ok(problems)
}

fn pages(db: &Connection) -> Result<Vec<String>, Fault> {
    let mut check =
        db.prepare("SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'")?;
    let rows = check.query_map([], |row| {
        Ok(format!("SQLite reports: {}", row.get::<_, String>(0)?))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Positions have no gap, so this finds even what was deleted before the store kept a checkpoint.
pub(super) fn gaps(db: &Connection) -> Result<Option<String>, Fault> {
    let missing: i64 = db.query_row(
        "SELECT coalesce(max(position), 0) - count(*) FROM events",
        [],
        |row| row.get(0),
    )?;
    Ok((missing > 0).then(|| format!("events that are missing from the commit order: {missing}")))
}

fn key_index(db: &Connection) -> Result<Vec<String>, Fault> {
    let mut events = db.prepare("SELECT stream, seq, json, hash FROM events ORDER BY position")?;
    let mut indexed = db.prepare("SELECT 1 FROM keys WHERE stream = ? AND key = ? AND seq = ?")?;
    let (mut problems, mut accounted_for) = (Vec::new(), 0_u64);
    for record in events.query_map([], queries::record)? {
        let record = record?;
        // The check of the chain names an event that cannot be read.
        let Ok(stored) = record.parse() else { continue };
        let required = index::keys(&record.stream, &stored.event);
        for key in stored.event.all_keys().collect::<BTreeSet<_>>() {
            if indexed.exists(params![record.stream, key, record.seq])? {
                accounted_for += 1;
            } else if required.contains(key) && problems.len() < MOST_PROBLEMS {
                problems.push(format!(
                    "event {} of `{}` is missing from the key index",
                    record.seq, record.stream
                ));
            }
        }
    }
    let entries: u64 = db.query_row("SELECT count(*) FROM keys", [], |row| row.get(0))?;
    if entries > accounted_for {
        problems.push(format!(
            "entries of the key index that match no event: {}",
            entries - accounted_for
        ));
    }
    Ok(problems)
}

fn blobs(db: &Connection) -> Result<Vec<String>, Fault> {
    let mut blobs = db.prepare("SELECT digest, bytes FROM blobs")?;
    let mut problems = Vec::new();
    for blob in blobs.query_map([], |row| {
        Ok((
            queries::digest(row, 0)?,
            Digest::of(row.get::<_, Vec<u8>>(1)?),
        ))
    })? {
        let (named, actual) = blob?;
        if named != actual && problems.len() < MOST_PROBLEMS {
            problems.push(format!(
                "the stored artifact {named} was changed after it was written"
            ));
        }
    }
    Ok(problems)
}
