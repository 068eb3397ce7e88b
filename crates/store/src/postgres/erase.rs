use gate_core::log::{Batch, Erasure};

use super::{
    SCAN,
    columns::{self, RecordArrays},
    error::StoreError,
    insert::{INSERT, insert},
    pool::Pool,
    session::{Session, Transaction},
    state,
};
use crate::{group, rows::signed};

const PAGE: i64 = 256;

const IS_OWNER: &str = "SELECT bool_and(pg_has_role(relowner, 'USAGE')) FROM pg_class \
                        WHERE oid IN ('gate_events'::regclass, 'gate_blobs'::regclass)";
const REPLACE: &str = "
    UPDATE gate_events SET json = new.json
    FROM unnest($1::bytea[], $2::bigint[], $3::bytea[]) AS new (stream, seq, json)
    WHERE gate_events.stream = new.stream AND gate_events.seq = new.seq";
const DELETE_BLOBS: &str = "DELETE FROM gate_blobs WHERE digest = ANY($1)";

pub(super) async fn erase(pool: &Pool, erasure: &Erasure, batch: &Batch) -> Result<(), StoreError> {
    require_owner(pool).await?;
    let lease = pool.lease().await?;
    let db = lease.session()?;
    let state = state::lock_and_read(db, &[batch]).await?;
    check_later_records(db, erasure).await?;

    let replaced = RecordArrays::of(&erasure.records);
    db.query(
        REPLACE,
        &[&replaced.streams, &replaced.seqs, &replaced.jsons],
    )
    .await?;
    let blobs: Vec<&[u8]> = erasure.blobs.iter().map(AsRef::as_ref).collect();
    db.query(DELETE_BLOBS, &[&blobs]).await?;

    let rows = group::seal_one(batch, &state)?;
    let statement = db.prepare(INSERT).await?;
    insert(db, &statement, &rows, state.head).await?;
    db.execute("COMMIT").await?;
    lease.release();
    Ok(())
}

/// Conflicts if a record that came after the erasure was decided uses what it would remove.
async fn check_later_records(db: Session<'_>, erasure: &Erasure) -> Result<(), StoreError> {
    let mut position = signed(erasure.seen);
    loop {
        let page = db.query(SCAN, &[&position, &PAGE]).await?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        position = columns::get(last, 4)?;
        for row in &page {
            erasure.allows(&columns::record(row)?)?;
        }
    }
}

/// Old versions of rows stay in a table's files until it is written anew. `CLUSTER` does that as
/// `VACUUM FULL` would, but in a transaction, so its settings hold behind a pooler too.
pub(super) async fn purge(pool: &Pool) -> Result<(), StoreError> {
    require_owner(pool).await?;
    let lease = pool.lease().await?;
    let db = lease.session()?;
    for table in ["gate_events", "gate_blobs"] {
        db.begin(Transaction::Write, "SET LOCAL statement_timeout = 0")
            .await?;
        // It takes as long as the table is large, so it has no time-out.
        let rewrite = format!("CLUSTER {table} USING {table}_pkey; COMMIT");
        db.client.batch_execute(&rewrite).await?;
    }
    lease.release();
    Ok(())
}

async fn require_owner(pool: &Pool) -> Result<(), StoreError> {
    match pool.query(IS_OWNER, &[]).await?.first() {
        Some(row) if columns::get(row, 0)? => Ok(()),
        _ => Err(StoreError::Unusable(
            "only the role that owns its tables can erase".to_owned(),
        )),
    }
}
