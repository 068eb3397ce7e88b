use gate_core::log::LogError;
use rusqlite::Connection;

use super::{audit, fault::Fault, queries, write};
use crate::transfer::{self, Item, Sink, Source};

/// The caller holds a snapshot.
pub(super) fn dump(db: &Connection, sink: &Sink) -> Result<(), Fault> {
    // An import numbers the events anew, which would hide it.
    if let Some(problem) = audit::gaps(db)? {
        return Err(LogError::Damaged(problem).into());
    }
    let mut events = db.prepare("SELECT stream, seq, json, hash FROM events ORDER BY position")?;
    for record in events.query_map([], queries::record)? {
        sink.blocking_send(Item::Event(record?))?;
    }
    let mut blobs = db.prepare("SELECT digest, bytes FROM blobs ORDER BY digest")?;
    for blob in blobs.query_map([], |row| {
        Ok(Item::Blob(queries::digest(row, 0)?, row.get(1)?))
    })? {
        sink.blocking_send(blob?)?;
    }
    let mut batches = db.prepare("SELECT key, seqs FROM batches ORDER BY key")?;
    for batch in batches.query_map([], |row| <(String, String)>::try_from(row))? {
        let (key, listed) = batch?;
        let seqs = queries::seqs(&key, &listed)?;
        sink.blocking_send(Item::Answer(key, seqs))?;
    }
    Ok(sink.blocking_send(Item::End(queries::checkpoint_if_kept(db)?))?)
}

pub(super) fn load(db: &Connection, mut source: Source) -> Result<(), Fault> {
    let db = write::lock(db)?;
    if db
        .prepare(
            "SELECT 1 FROM events UNION ALL SELECT 1 FROM batches UNION ALL SELECT 1 FROM checkpoint WHERE events > 0",
        )?
        .exists([])?
    {
        return Err(transfer::not_empty().into());
    }
    while let Some(rows) = source.blocking_next()? {
        write::insert(&db, &rows)?;
    }
    Ok(db.commit()?)
}
