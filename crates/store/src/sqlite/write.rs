use std::path::Path;

use gate_core::log::{Checkpoint, LogError, Record, Tip};
use rusqlite::{Connection, Transaction, TransactionBehavior, params};

use super::{error::StoreError, queries};
use crate::{
    group::{self, Committed, Outcome, Pending},
    rows::Rows,
};

/// Commits the appends in as few transactions as it can, and answers each after its sync.
pub(super) fn commit(db: &Connection, mut group: Vec<Pending>, path: &Path) {
    while !group.is_empty() {
        let written = match lock(db) {
            Ok(transaction) => match append(transaction, &group, path) {
                Err(_) if group.len() > 1 => return commit_one_by_one(db, group, path),
                written => written,
            },
            Err(error) => Err(error),
        };
        let outcomes = written.unwrap_or_else(|error| vec![Err(error.at(path)); group.len()]);
        group::answer(&mut group, outcomes);
    }
}

/// One batch may be why a group failed, such as the one that the disk has no room for.
fn commit_one_by_one(db: &Connection, group: Vec<Pending>, path: &Path) {
    for pending in group {
        commit(db, vec![pending], path);
    }
}

/// Begins a transaction that holds the write lock.
pub(super) fn lock(db: &Connection) -> Result<Transaction<'_>, StoreError> {
    Transaction::new_unchecked(db, TransactionBehavior::Immediate).map_err(StoreError::from)
}

fn append(db: Transaction<'_>, group: &[Pending], path: &Path) -> Result<Vec<Outcome>, StoreError> {
    let (rows, outcomes) = group::seal(group, &Tables { db: &db, path });
    insert(&db, &rows)?;
    db.commit()?;
    Ok(outcomes)
}

pub(super) fn insert(db: &Connection, rows: &Rows) -> Result<(), StoreError> {
    let mut events =
        db.prepare_cached("INSERT INTO events (stream, seq, json, hash) VALUES (?, ?, ?, ?)")?;
    let mut index = db.prepare_cached("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)")?;
    for (record, keys) in &rows.events {
        let Record { stream, seq, .. } = record;
        events.execute(params![stream, seq, record.json, record.hash.as_ref()])?;
        for key in keys {
            index.execute(params![stream, key, seq])?;
        }
    }

    for (digest, bytes) in &rows.blobs {
        db.prepare_cached("INSERT OR IGNORE INTO blobs VALUES (?, ?)")?
            .execute(params![digest.as_ref(), bytes])?;
    }

    for (key, seqs) in &rows.receipts {
        let seqs: Vec<String> = seqs.iter().map(u64::to_string).collect();
        db.prepare_cached("INSERT INTO batches (key, seqs) VALUES (?, ?)")?
            .execute([key, &seqs.join(" ")])?;
    }

    let before = queries::checkpoint(db)?;
    move_checkpoint(db, rows.checkpoint_after(before))
}

pub(super) fn move_checkpoint(db: &Connection, head: Checkpoint) -> Result<(), StoreError> {
    let mut update = db.prepare_cached("UPDATE checkpoint SET events = ?, digest = ?")?;
    update.execute(params![head.events(), head.digest().as_ref()])?;
    Ok(())
}

pub(super) struct Tables<'a> {
    pub(super) db: &'a Connection,
    pub(super) path: &'a Path,
}

impl Committed for Tables<'_> {
    fn receipt(&self, key: &str) -> Result<Option<Vec<u64>>, LogError> {
        queries::receipt(self.db, key).map_err(|error| error.at(self.path))
    }

    fn tip(&self, stream: &str) -> Result<Tip, LogError> {
        queries::tip(self.db, stream).map_err(|error| error.at(self.path))
    }
}
