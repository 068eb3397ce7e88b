use gate_core::log::LogError;
use rusqlite::Connection;

use super::{audit, error::StoreError, queries, write};
use crate::transfer::{self, Item, Sink, Source};

const ANY_ROW: &str = "SELECT 1 FROM events UNION ALL SELECT 1 FROM batches \
                       UNION ALL SELECT 1 FROM checkpoint WHERE events > 0";

/// The caller holds a snapshot.
pub(super) fn dump(db: &Connection, sink: &Sink) -> Result<(), StoreError> {
    // An import numbers the events anew, which would hide a gap.
    if let Some(problem) = audit::gaps(db)? {
        return Err(LogError::Damaged(problem).into());
    }

    let mut events = db.prepare("SELECT stream, seq, json, hash FROM events ORDER BY position")?;
    for record in events.query_map([], queries::record)? {
        sink.blocking_send(Item::Event(record?))?;
    }

    let mut blobs = db.prepare("SELECT digest, bytes FROM blobs ORDER BY digest")?;
    let mut rows = blobs.query([])?;
    while let Some(row) = rows.next()? {
        let digest = queries::digest(row, 0)?;
        let bytes = row.get(1)?;
        sink.blocking_send(Item::Blob(digest, bytes))?;
    }

    let mut receipts = db.prepare("SELECT key, seqs FROM batches ORDER BY key")?;
    let mut rows = receipts.query([])?;
    while let Some(row) = rows.next()? {
        let (key, listed): (String, String) = row.try_into()?;
        let seqs = queries::seqs(&key, &listed)?;
        sink.blocking_send(Item::Receipt(key, seqs))?;
    }

    let kept = queries::checkpoint_if_kept(db)?;
    Ok(sink.blocking_send(Item::End(kept))?)
}

pub(super) fn load(db: &Connection, mut source: Source) -> Result<(), StoreError> {
    let db = write::lock(db)?;
    if db.prepare(ANY_ROW)?.exists([])? {
        return Err(transfer::not_empty().into());
    }
    while let Some(rows) = source.blocking_next()? {
        write::insert(&db, &rows)?;
    }
    Ok(db.commit()?)
}
