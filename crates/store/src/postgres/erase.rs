use gate_core::log::{Batch, Erasure};

use super::{
    SCAN, columns,
    fault::Fault,
    insert::{INSERT, insert},
    look,
    pool::{Pool, in_time, query},
};
use crate::{group, rows::signed};

const PAGE: i64 = 256;

/// For any other role, VACUUM does nothing and only warns.
const IS_OWNER: &str = "SELECT bool_and(pg_has_role(relowner, 'USAGE')) FROM pg_class \
                        WHERE oid IN ('gate_events'::regclass, 'gate_blobs'::regclass)";
const REPLACE: &str = "
    UPDATE gate_events SET json = new.json FROM unnest($1::bytea[], $2::bigint[], $3::bytea[]) AS new (stream, seq, json)
    WHERE gate_events.stream = new.stream AND gate_events.seq = new.seq";

pub(super) async fn erase(pool: &Pool, erasure: &Erasure, batch: &Batch) -> Result<(), Fault> {
    require_owner(pool).await?;
    let lease = pool.lease().await?;
    let db = lease.client()?;
    let found = look::lock_and_look(db, &[batch]).await?;
    let mut position = signed(erasure.seen);
    loop {
        let page = query(db, SCAN, &[&position, &PAGE]).await?;
        let Some(last) = page.last() else { break };
        position = columns::get(last, 4)?;
        for row in &page {
            erasure.allows(&columns::record(row)?)?;
        }
    }
    let streams = Vec::from_iter(
        erasure
            .records
            .iter()
            .map(|record| record.stream.as_bytes()),
    );
    let seqs = Vec::from_iter(erasure.records.iter().map(|record| signed(record.seq)));
    let texts = Vec::from_iter(erasure.records.iter().map(|record| record.json.as_bytes()));
    query(db, REPLACE, &[&streams, &seqs, &texts]).await?;
    let blobs: Vec<&[u8]> = erasure.blobs.iter().map(AsRef::as_ref).collect();
    query(
        db,
        "DELETE FROM gate_blobs WHERE digest = ANY($1)",
        &[&blobs],
    )
    .await?;

    let rows = group::seal_one(batch, &found)?;
    let statement = in_time(db.prepare_cached(INSERT)).await?;
    in_time(insert(db, &statement, &rows, found.head)).await?;
    in_time(db.batch_execute("COMMIT")).await?;
    lease.release();
    Ok(())
}

/// Old versions of rows stay in a table's files until it is written anew.
pub(super) async fn purge(pool: &Pool) -> Result<(), Fault> {
    require_owner(pool).await?;
    // The lease is not released, so its connection closes and no other call inherits the setting.
    let lease = pool.lease().await?;
    let db = lease.client()?;
    in_time(db.batch_execute("SET statement_timeout = 0")).await?;
    Ok(db
        .batch_execute("VACUUM FULL gate_events, gate_blobs")
        .await?)
}

async fn require_owner(pool: &Pool) -> Result<(), Fault> {
    match pool.query(IS_OWNER, &[]).await?.first() {
        Some(row) if columns::get(row, 0)? => Ok(()),
        _ => Err(Fault::Unusable(
            "only the role that owns its tables can erase".to_owned(),
        )),
    }
}
