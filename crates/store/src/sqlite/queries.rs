//! Reads. Each runs in a transaction, so that its statements see one state.

use std::collections::BTreeSet;

use gate_core::{
    Digest,
    log::{Checkpoint, LogError, Query, Record, Tip},
};
use rusqlite::{Connection, OptionalExtension, Row, Statement, params};

use super::{error::StoreError, open::CHECKPOINT_FORMAT};
use crate::{damage, index, rows::signed};

// Rows are fetched as they are asked for. A bound LIMIT would have SQLite compile the statement
// again on each call.
const RANGE: &str = "SELECT stream, seq, json, hash FROM events \
                     WHERE stream = ? AND seq > ? AND seq <= ? ORDER BY seq";
const BY_KEY: &str =
    "SELECT seq FROM keys WHERE stream = ? AND key = ? AND seq > ? AND seq <= ? ORDER BY seq";
const BY_START: &str = "SELECT seq FROM events WHERE stream = ?1 AND seq > ?3 AND seq <= ?4 \
                        AND substr(json, 1, length(?2)) = ?2 ORDER BY seq";
const BY_SEQ: &str = "SELECT stream, seq, json, hash FROM events WHERE stream = ? AND seq = ?";
const SCAN: &str = "SELECT stream, seq, json, hash, position FROM events \
                    WHERE position > ? ORDER BY position LIMIT ?";

pub(super) fn checkpoint(db: &Connection) -> Result<Checkpoint, StoreError> {
    let mut only = db.prepare_cached("SELECT events, digest FROM checkpoint")?;
    let kept = only
        .query_row([], |row| Ok(Checkpoint::new(row.get(0)?, digest(row, 1)?)))
        .optional()?;
    Ok(kept.ok_or_else(damage::lost_checkpoint)?)
}

/// A read-only store of format 1 has none.
pub(super) fn checkpoint_if_kept(db: &Connection) -> Result<Option<Checkpoint>, StoreError> {
    let format: usize = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format < CHECKPOINT_FORMAT {
        Ok(None)
    } else {
        checkpoint(db).map(Some)
    }
}

pub(super) fn receipt(db: &Connection, key: &str) -> Result<Option<Vec<u64>>, StoreError> {
    let listed: Option<String> = db
        .prepare_cached("SELECT seqs FROM batches WHERE key = ?")?
        .query_row([key], |row| row.get(0))
        .optional()?;
    match listed {
        Some(listed) => Ok(Some(seqs(key, &listed)?)),
        None => Ok(None),
    }
}

/// A receipt is kept as text: `3 4 5`.
pub(super) fn seqs(key: &str, listed: &str) -> Result<Vec<u64>, LogError> {
    let seqs: Result<_, _> = listed.split_whitespace().map(str::parse).collect();
    seqs.map_err(|_| {
        LogError::Damaged(format!(
            "the answer kept for the key `{key}` cannot be read"
        ))
    })
}

pub(super) fn head(db: &Connection, stream: &str) -> Result<u64, StoreError> {
    let mut last =
        db.prepare_cached("SELECT seq FROM events WHERE stream = ? ORDER BY seq DESC LIMIT 1")?;
    let seq = last.query_row([stream], |row| row.get(0)).optional()?;
    Ok(seq.unwrap_or(0))
}

pub(super) fn tip(db: &Connection, stream: &str) -> Result<Tip, StoreError> {
    let mut last = db.prepare_cached(
        "SELECT seq, hash FROM events WHERE stream = ? ORDER BY seq DESC LIMIT 1",
    )?;
    let tip = last.query_row([stream], |row| Ok((row.get(0)?, digest(row, 1)?)));
    Ok(tip.optional()?)
}

pub(super) fn read(db: &Connection, query: &Query) -> Result<Vec<Record>, StoreError> {
    if query.keys.is_empty() {
        read_range(db, query)
    } else {
        read_by_keys(db, query)
    }
}

fn read_range(db: &Connection, query: &Query) -> Result<Vec<Record>, StoreError> {
    let mut range = db.prepare_cached(RANGE)?;
    let bounds = params![query.stream, signed(query.after), signed(query.up_to)];
    let records = range.query_map(bounds, record)?.take(query.limit);
    Ok(records.collect::<Result<_, _>>()?)
}

fn read_by_keys(db: &Connection, query: &Query) -> Result<Vec<Record>, StoreError> {
    let mut seqs = BTreeSet::new();
    let mut by_key = db.prepare_cached(BY_KEY)?;
    for key in &query.keys {
        add_seqs(&mut by_key, key, query, &mut seqs)?;
        if let Some(start) = index::unindexed_start(&query.stream, key) {
            let mut by_start = db.prepare_cached(BY_START)?;
            add_seqs(&mut by_start, &start, query, &mut seqs)?;
        }
    }

    let mut by_seq = db.prepare_cached(BY_SEQ)?;
    let mut records = Vec::new();
    for seq in seqs.into_iter().take(query.limit) {
        match by_seq
            .query_row(params![query.stream, seq], record)
            .optional()?
        {
            Some(record) => records.push(record),
            None => return Err(damage::lost_event(&query.stream, seq).into()),
        }
    }
    Ok(records)
}

/// Runs [`BY_KEY`] or [`BY_START`] within the bounds of a query.
fn add_seqs(
    search: &mut Statement<'_>,
    wanted: &str,
    query: &Query,
    seqs: &mut BTreeSet<u64>,
) -> rusqlite::Result<()> {
    let bounds = params![
        query.stream,
        wanted,
        signed(query.after),
        signed(query.up_to)
    ];
    for seq in search
        .query_map(bounds, |row| row.get(0))?
        .take(query.limit)
    {
        seqs.insert(seq?);
    }
    Ok(())
}

pub(super) fn streams(db: &Connection) -> Result<Vec<String>, StoreError> {
    // Jumps from one name to the next in the index, where DISTINCT would walk every event.
    let mut next = db.prepare_cached("SELECT min(stream) FROM events WHERE stream > ?")?;
    let mut names: Vec<String> = Vec::new();
    loop {
        let last = names.last().map_or("", String::as_str);
        match next.query_row([last], |row| row.get(0))? {
            Some(name) => names.push(name),
            None => return Ok(names),
        }
    }
}

pub(super) fn scan(
    db: &Connection,
    after: u64,
    limit: usize,
) -> Result<Vec<(u64, Record)>, StoreError> {
    let mut page = db.prepare_cached(SCAN)?;
    let rows = page.query_map([signed(after), signed(limit)], |row| {
        Ok((row.get(4)?, record(row)?))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub(super) fn blob(db: &Connection, digest: Digest) -> Result<Option<Vec<u8>>, StoreError> {
    let mut by_digest = db.prepare_cached("SELECT bytes FROM blobs WHERE digest = ?")?;
    let bytes = by_digest.query_row([digest.as_ref()], |row| row.get(0));
    Ok(bytes.optional()?)
}

/// Reads `stream, seq, json, hash`.
pub(super) fn record(row: &Row<'_>) -> rusqlite::Result<Record> {
    Ok(Record::new(
        row.get(0)?,
        row.get(1)?,
        row.get(2)?,
        digest(row, 3)?,
    ))
}

pub(super) fn digest(row: &Row<'_>, column: usize) -> rusqlite::Result<Digest> {
    row.get::<_, [u8; 32]>(column).map(Digest::from)
}
