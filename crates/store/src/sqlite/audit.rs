//! Checks what the chains do not cover. A decision reads through the key index, so an entry removed
//! from it would hide an event as well as deleting the event would.

use std::collections::BTreeSet;

use gate_core::Digest;
use rusqlite::{Connection, params};

use super::{error::StoreError, queries};
use crate::{
    damage::{self, MOST_PROBLEMS},
    index,
};

pub(super) fn problems(snapshot: &Connection) -> Result<Vec<String>, StoreError> {
    let mut problems = pages(snapshot)?;
    problems.extend(gaps(snapshot)?);
    problems.extend(key_index(snapshot)?);
    problems.extend(blobs(snapshot)?);
    Ok(problems)
}

fn pages(db: &Connection) -> Result<Vec<String>, StoreError> {
    let mut check =
        db.prepare("SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'")?;
    let mut problems = Vec::new();
    for problem in check.query_map([], |row| row.get::<_, String>(0))? {
        problems.push(format!("SQLite reports: {}", problem?));
    }
    Ok(problems)
}

/// Positions have no gap, so this finds even what was deleted before the store kept a checkpoint.
pub(super) fn gaps(db: &Connection) -> Result<Option<String>, StoreError> {
    let missing: i64 = db.query_row(
        "SELECT coalesce(max(position), 0) - count(*) FROM events",
        [],
        |row| row.get(0),
    )?;
    Ok((missing > 0).then(|| damage::missing_events(missing)))
}

fn key_index(db: &Connection) -> Result<Vec<String>, StoreError> {
    let mut events = db.prepare("SELECT stream, seq, json, hash FROM events ORDER BY position")?;
    let mut indexed = db.prepare("SELECT 1 FROM keys WHERE stream = ? AND key = ? AND seq = ?")?;
    let mut problems = Vec::new();
    let mut accounted_for = 0_u64;
    for record in events.query_map([], queries::record)? {
        let record = record?;
        // The check of the chain names an event that cannot be read.
        let Ok(stored) = record.parse() else { continue };
        let required = index::keys(&record.stream, &stored.event);
        for key in stored.event.all_keys().collect::<BTreeSet<_>>() {
            if indexed.exists(params![record.stream, key, record.seq])? {
                accounted_for += 1;
            } else if required.contains(key) && problems.len() < MOST_PROBLEMS {
                problems.push(damage::unindexed_event(&record.stream, record.seq));
            }
        }
    }

    let entries: u64 = db.query_row("SELECT count(*) FROM keys", [], |row| row.get(0))?;
    if entries > accounted_for {
        problems.push(damage::stray_index_entries(entries - accounted_for));
    }
    Ok(problems)
}

fn blobs(db: &Connection) -> Result<Vec<String>, StoreError> {
    let mut blobs = db.prepare("SELECT digest, bytes FROM blobs")?;
    let mut rows = blobs.query([])?;
    let mut problems = Vec::new();
    while let Some(row) = rows.next()? {
        let digest = queries::digest(row, 0)?;
        let bytes: Vec<u8> = row.get(1)?;
        if Digest::of(bytes) != digest && problems.len() < MOST_PROBLEMS {
            problems.push(damage::changed_blob(digest));
        }
    }
    Ok(problems)
}
