use std::path::Path;

use gate_core::log::{Checkpoint, LogError, Record, Tip};
use rusqlite::{Connection, Transaction, TransactionBehavior, params};

use super::{fault::Fault, queries};
use crate::{
    group::{self, Committed, Outcome, Pending},
    rows::Rows,
};

/// Commits the appends in as few transactions as it can, and answers each after its sync.
pub(super) fn commit(db: &Connection, mut group: Vec<Pending>, path: &Path) {
    while !group.is_empty() {
        let outcomes = match lock(db).map(|transaction| append(transaction, &group, path)) {
            Ok(Ok(outcomes)) => outcomes,
            // One batch may be the cause, such as the one that the disk has no room for.
            Ok(Err(_)) if group.len() > 1 => {
                return group
                    .into_iter()
                    .for_each(|one| commit(db, vec![one], path));
            }
            Ok(Err(fault)) | Err(fault) => vec![Err(fault.at(path)); group.len()],
        };
        group::answer(&mut group, outcomes);
    }
}

pub(super) fn lock(db: &Connection) -> Result<Transaction<'_>, Fault> {
    Ok(Transaction::new_unchecked(
        db,
        TransactionBehavior::Immediate,
    )?)
}

fn append(db: Transaction<'_>, group: &[Pending], path: &Path) -> Result<Vec<Outcome>, Fault> {
    let (rows, outcomes) = group::seal(group, &Tables { db: &db, path });
    insert(&db, &rows)?;
    db.commit()?;
    Ok(outcomes)
}

pub(super) fn insert(db: &Connection, rows: &Rows) -> Result<(), Fault> {
    let mut events =
        db.prepare_cached("INSERT INTO events (stream, seq, json, hash) VALUES (?, ?, ?, ?)")?;
    let mut index = db.prepare_cached("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)")?;
    for (
        Record {
            stream,
            seq,
            json,
            hash,
            ..
        },
        keys,
    ) in &rows.events
    {
        events.execute(params![stream, seq, json, hash.as_ref()])?;
        for key in keys {
            index.execute(params![stream, key, seq])?;
        }
    }
    for (digest, bytes) in &rows.blobs {
        db.prepare_cached("INSERT OR IGNORE INTO blobs VALUES (?, ?)")?
            .execute(params![digest.as_ref(), bytes])?;
    }
    for (key, seqs) in &rows.answers {
        let listed = seqs
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .join(" ");
        db.prepare_cached("INSERT INTO batches (key, seqs) VALUES (?, ?)")?
            .execute([key, &listed])?;
    }
    move_checkpoint(db, rows.checkpoint_after(queries::checkpoint(db)?))
}

pub(super) fn move_checkpoint(db: &Connection, head: Checkpoint) -> Result<(), Fault> {
    let mut update = db.prepare_cached("UPDATE checkpoint SET events = ?, digest = ?")?;
    update.execute(params![head.events(), head.digest().as_ref()])?;
    Ok(())
}

pub(super) struct Tables<'a> {
    pub(super) db: &'a Connection,
    pub(super) path: &'a Path,
}

impl Committed for Tables<'_> {
    fn answer(&self, key: &str) -> Result<Option<Vec<u64>>, LogError> {
        queries::earlier_answer(self.db, key).map_err(|fault| fault.at(self.path))
    }

    fn tip(&self, stream: &str) -> Result<Tip, LogError> {
        queries::tip(self.db, stream).map_err(|fault| fault.at(self.path))
    }
}
