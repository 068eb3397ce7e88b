use std::{io, path::Path};

use gate_core::log::{Batch, Erasure};
use rusqlite::{Connection, params};

use super::{error::StoreError, queries, write};
use crate::{group, rows::signed};

pub(super) fn erase(
    db: &Connection,
    erasure: &Erasure,
    batch: &Batch,
    path: &Path,
) -> Result<(), StoreError> {
    let transaction = write::lock(db)?;
    let mut later = db.prepare("SELECT stream, seq, json, hash FROM events WHERE position > ?")?;
    for record in later.query_map([signed(erasure.seen)], queries::record)? {
        erasure.allows(&record?)?;
    }

    let mut replace = db.prepare("UPDATE events SET json = ? WHERE stream = ? AND seq = ?")?;
    for record in &erasure.records {
        replace.execute(params![record.json, record.stream, record.seq])?;
    }
    let mut delete = db.prepare("DELETE FROM blobs WHERE digest = ?")?;
    for digest in &erasure.blobs {
        delete.execute([digest.as_ref()])?;
    }

    let rows = group::seal_one(batch, &write::Tables { db, path })?;
    write::insert(db, &rows)?;
    Ok(transaction.commit()?)
}

/// Free pages and the unused parts of pages hold copies of old rows, so the file is written anew.
/// So does the WAL.
pub(super) fn purge(db: &Connection) -> Result<(), StoreError> {
    db.execute_batch("VACUUM")?;
    let is_held_up: bool = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_held_up {
        return Err(io::Error::other("another process is still reading it").into());
    }
    Ok(())
}
