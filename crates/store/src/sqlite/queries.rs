//! Reads. Each runs in a transaction, so that its statements see one state.

use std::collections::BTreeSet;

use gate_core::{
    Digest,
    log::{Checkpoint, LogError, Query, Record, Tip},
};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{fault::Fault, open::CHECKPOINT_FORMAT};
use crate::{index, rows::signed};

const BY_START: &str = "SELECT seq FROM events WHERE stream = ?1 AND seq > ?3 AND seq <= ?4 \
                        AND substr(json, 1, length(?2)) = ?2 ORDER BY seq";

pub(super) fn checkpoint(db: &Connection) -> Result<Checkpoint, Fault> {
    let mut only = db.prepare_cached("SELECT events, digest FROM checkpoint")?;
    let kept = only
        .query_row([], |row| Ok(Checkpoint::new(row.get(0)?, digest(row, 1)?)))
        .optional()?;
    Ok(kept.ok_or_else(|| LogError::Damaged("the store's own checkpoint is missing".to_owned()))?)
}

/// A read-only store of format 1 has none.
pub(super) fn checkpoint_if_kept(db: &Connection) -> Result<Option<Checkpoint>, Fault> {
    let format: usize = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format < CHECKPOINT_FORMAT {
        Ok(None)
    } else {
        checkpoint(db).map(Some)
    }
}

pub(super) fn earlier_answer(db: &Connection, key: &str) -> Result<Option<Vec<u64>>, Fault> {
    let listed: Option<String> = db
        .prepare_cached("SELECT seqs FROM batches WHERE key = ?")?
        .query_row([key], |row| row.get(0))
        .optional()?;
    Ok(listed.map(|listed| seqs(key, &listed)).transpose()?)
}

pub(super) fn seqs(key: &str, listed: &str) -> Result<Vec<u64>, LogError> {
    let seqs: Result<_, _> = listed.split_whitespace().map(str::parse).collect();
    seqs.map_err(|_| {
        LogError::Damaged(format!(
            "the answer kept for the key `{key}` cannot be read"
        ))
    })
}

pub(super) fn head(db: &Connection, stream: &str) -> Result<u64, Fault> {
    let mut last =
        db.prepare_cached("SELECT seq FROM events WHERE stream = ? ORDER BY seq DESC LIMIT 1")?;
    Ok(last
        .query_row([stream], |row| row.get(0))
        .optional()?
        .unwrap_or(0))
}

pub(super) fn tip(db: &Connection, stream: &str) -> Result<Tip, Fault> {
    let mut last = db.prepare_cached(
        "SELECT seq, hash FROM events WHERE stream = ? ORDER BY seq DESC LIMIT 1",
    )?;
    Ok(last
        .query_row([stream], |row| Ok((row.get(0)?, digest(row, 1)?)))
        .optional()?)
}

pub(super) fn read(db: &Connection, query: &Query) -> Result<Vec<Record>, Fault> {
    // Rows are fetched as they are asked for. A bound LIMIT would have SQLite compile the statement again on each call.
    let (after, up_to, limit) = (signed(query.after), signed(query.up_to), query.limit);
    if query.keys.is_empty() {
        let mut range = db.prepare_cached(
            "SELECT stream, seq, json, hash FROM events WHERE stream = ? AND seq > ? AND seq <= ? ORDER BY seq",
        )?;
        return Ok(range
            .query_map(params![query.stream, after, up_to], record)?
            .take(limit)
            .collect::<Result<_, _>>()?);
    }
    let mut by_key = db.prepare_cached(
        "SELECT seq FROM keys WHERE stream = ? AND key = ? AND seq > ? AND seq <= ? ORDER BY seq",
    )?;
    let mut seqs = BTreeSet::<u64>::new();
    for key in &query.keys {
        for seq in by_key
            .query_map(params![query.stream, key, after, up_to], |row| row.get(0))?
            .take(limit)
        {
            seqs.insert(seq?);
        }
        if let Some(start) = index::unindexed_start(&query.stream, key) {
            let mut by_start = db.prepare_cached(BY_START)?;
            for seq in by_start
                .query_map(params![query.stream, start, after, up_to], |row| row.get(0))?
                .take(limit)
            {
                seqs.insert(seq?);
            }
        }
    }
    let mut by_seq = db.prepare_cached(
        "SELECT stream, seq, json, hash FROM events WHERE stream = ? AND seq = ?",
    )?;
    let lost = |seq| {
        LogError::Damaged(format!(
            "event {seq} of `{}` is indexed and missing",
            query.stream
        ))
    };
    let fetch = |seq| {
        Ok(by_seq
            .query_row(params![query.stream, seq], record)
            .optional()?
            .ok_or_else(|| lost(seq))?)
    };
    seqs.into_iter().take(query.limit).map(fetch).collect()
}

pub(super) fn streams(db: &Connection) -> Result<Vec<String>, Fault> {
    // Jumps from one name to the next in the index, where DISTINCT would walk every event.
    let mut next = db.prepare_cached("SELECT min(stream) FROM events WHERE stream > ?")?;
    let mut names: Vec<String> = Vec::new();
    while let Some(name) =
        next.query_row([names.last().map_or("", String::as_str)], |row| row.get(0))?
    {
        names.push(name);
    }
    Ok(names)
}

pub(super) fn scan(db: &Connection, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, Fault> {
    let mut page = db.prepare_cached(
        "SELECT stream, seq, json, hash, position FROM events WHERE position > ? ORDER BY position LIMIT ?",
    )?;
    let rows = page.query_map([signed(after), signed(limit)], |row| {
        Ok((row.get(4)?, record(row)?))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub(super) fn blob(db: &Connection, digest: Digest) -> Result<Option<Vec<u8>>, Fault> {
    let mut by_digest = db.prepare_cached("SELECT bytes FROM blobs WHERE digest = ?")?;
    Ok(by_digest
        .query_row([digest.as_ref()], |row| row.get(0))
        .optional()?)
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
