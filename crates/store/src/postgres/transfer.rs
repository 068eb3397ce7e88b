use std::pin::pin;

use futures_util::TryStreamExt;
use gate_core::log::LogError;
use tokio_postgres::Row;

use super::{
    columns::{digest, get, numbers, record, text},
    fault::Fault,
    insert::{INSERT, insert},
    pool::{Pool, in_time, query},
    schema::{BEGIN, SNAPSHOT},
    write::LOCK,
};
use crate::transfer::{self, Item, Sink, Source};

type Reader = fn(&Row) -> Result<Item, LogError>;

const TABLES: [(&str, Reader); 3] = [
    ("SELECT stream, seq, json, hash FROM gate_events ORDER BY position", |row| record(row).map(Item::Event)),
    ("SELECT digest, bytes FROM gate_blobs ORDER BY digest", |row| Ok(Item::Blob(digest(row, 0)?, get(row, 1)?))),
    ("SELECT key, seqs FROM gate_batches ORDER BY key", |row| Ok(Item::Answer(text(row, 0)?, numbers(row, 1)?))),
];

pub(super) async fn dump(pool: &Pool, sink: Sink) -> Result<(), Fault> {
    let lease = pool.lease().await?;
    let db = lease.client()?;
    in_time(db.batch_execute(SNAPSHOT)).await?;
    for (table, read) in TABLES {
        let mut rows = pin!(in_time(db.query_raw(table, [0_i64; 0])).await?);
        while let Some(row) = in_time(rows.try_next()).await? {
            sink.send(read(&row)?).await?;
        }
    }
    in_time(db.batch_execute("COMMIT")).await?;
    lease.release();
    Ok(sink.send(Item::End).await?)
}

pub(super) async fn load(pool: &Pool, mut source: Source) -> Result<(), Fault> {
    let lease = pool.lease().await?;
    let db = lease.client()?;
    // The text may come slowly, through a pipe.
    in_time(db.batch_execute(&format!("{BEGIN}; SET LOCAL idle_in_transaction_session_timeout = '5min'; {LOCK}")))
        .await?;
    if !query(db, "SELECT FROM gate_events UNION ALL SELECT FROM gate_batches LIMIT 1", &[]).await?.is_empty() {
        return Err(transfer::not_empty().into());
    }
    let statement = in_time(db.prepare_cached(INSERT)).await?;
    while let Some(rows) = source.next().await? {
        in_time(insert(db, &statement, &rows)).await?;
    }
    in_time(db.batch_execute("COMMIT")).await?;
    lease.release();
    Ok(())
}
