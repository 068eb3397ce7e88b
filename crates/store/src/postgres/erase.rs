use deadpool_postgres::ClientWrapper;
use gate_core::log::{Batch, Erasure};

use super::{
    SCAN,
    columns::{self, RecordArrays},
    error::StoreError,
    insert::{INSERT, insert},
    pool::{Pool, in_time, query},
    state,
};
use crate::{group, rows::signed};

const PAGE: i64 = 256;

/// For any other role, VACUUM does nothing and only warns.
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
    let db = lease.client()?;
    let state = state::lock_and_read(db, &[batch]).await?;
    check_later_records(db, erasure).await?;

    let replaced = RecordArrays::of(&erasure.records);
    query(
        db,
        REPLACE,
        &[&replaced.streams, &replaced.seqs, &replaced.jsons],
    )
    .await?;
    let blobs: Vec<&[u8]> = erasure.blobs.iter().map(AsRef::as_ref).collect();
    query(db, DELETE_BLOBS, &[&blobs]).await?;

    let rows = group::seal_one(batch, &state)?;
    let statement = in_time(db.prepare_cached(INSERT)).await?;
    in_time(insert(db, &statement, &rows, state.head)).await?;
    in_time(db.batch_execute("COMMIT")).await?;
    lease.release();
    Ok(())
}

/// Conflicts if a record that came after the erasure was decided uses what it would remove.
async fn check_later_records(db: &ClientWrapper, erasure: &Erasure) -> Result<(), StoreError> {
    let mut position = signed(erasure.seen);
    loop {
        let page = query(db, SCAN, &[&position, &PAGE]).await?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        position = columns::get(last, 4)?;
        for row in &page {
            erasure.allows(&columns::record(row)?)?;
        }
    }
}

/// Old versions of rows stay in a table's files until it is written anew.
pub(super) async fn purge(pool: &Pool) -> Result<(), StoreError> {
    require_owner(pool).await?;
    // The lease is not released, so its connection closes and no other call inherits the setting.
    let lease = pool.lease().await?;
    let db = lease.client()?;
    in_time(db.batch_execute("SET statement_timeout = 0")).await?;
    db.batch_execute("VACUUM FULL gate_events, gate_blobs")
        .await?;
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
