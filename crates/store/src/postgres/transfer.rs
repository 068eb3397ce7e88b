use std::pin::pin;

use futures_util::TryStreamExt;
use gate_core::log::LogError;
use tokio_postgres::Row;

use super::{
    CHECKPOINT,
    columns::{checkpoint, digest, get, numbers, record, text},
    error::StoreError,
    insert::{INSERT, insert},
    pool::Pool,
    schema::Tables,
    session::{Transaction, in_time},
    state::LOCK,
};
use crate::{
    damage,
    transfer::{self, Item, Sink, Source},
};

type Reader = fn(&Row) -> Result<Item, LogError>;

const MISSING: &str = "SELECT coalesce(max(position), 0) - count(*) FROM gate_events";

const TABLES: [(&str, Reader); 3] = [
    (
        "SELECT stream, seq, json, hash FROM gate_events ORDER BY position",
        |row| record(row).map(Item::Event),
    ),
    (
        "SELECT digest, bytes FROM gate_blobs ORDER BY digest",
        |row| Ok(Item::Blob(digest(row, 0)?, get(row, 1)?)),
    ),
    ("SELECT key, seqs FROM gate_batches ORDER BY key", |row| {
        Ok(Item::Receipt(text(row, 0)?, numbers(row, 1)?))
    }),
];

pub(super) async fn dump(pool: &Pool, tables: Tables, sink: Sink) -> Result<(), StoreError> {
    let lease = pool.lease().await?;
    let db = lease.session()?;
    db.begin(Transaction::Snapshot, "").await?;
    // An import numbers the events anew, which would hide a gap.
    for row in db.query(MISSING, &[]).await? {
        let missing: i64 = get(&row, 0)?;
        if missing > 0 {
            return Err(LogError::Damaged(damage::missing_events(missing)).into());
        }
    }

    // The rows are streamed, since a log may not fit in memory.
    for (table, read) in TABLES {
        let mut rows = pin!(db.stream(table).await?);
        while let Some(row) = in_time(rows.try_next()).await? {
            sink.send(read(&row)?).await?;
        }
    }
    let kept = if tables == Tables::Current {
        Some(checkpoint(&db.query(CHECKPOINT, &[]).await?)?)
    } else {
        None
    };
    db.execute("COMMIT").await?;
    lease.release();
    Ok(sink.send(Item::End(kept)).await?)
}

pub(super) async fn load(pool: &Pool, mut source: Source) -> Result<(), StoreError> {
    let lease = pool.lease().await?;
    let db = lease.session()?;
    // The text may come slowly, through a pipe.
    let lock = format!("SET LOCAL idle_in_transaction_session_timeout = '5min'; {LOCK}");
    db.begin(Transaction::Write, &lock).await?;

    let mut head = checkpoint(&db.query(CHECKPOINT, &[]).await?)?;
    let any_row = "SELECT FROM gate_events UNION ALL SELECT FROM gate_batches LIMIT 1";
    if head.events() > 0 || !db.query(any_row, &[]).await?.is_empty() {
        return Err(transfer::not_empty().into());
    }

    let statement = db.prepare(INSERT).await?;
    while let Some(rows) = source.next().await? {
        if !insert(db, &statement, &rows, head).await? {
            return Err(StoreError::Unusable(
                "its format changed during the import".to_owned(),
            ));
        }
        head = rows.checkpoint_after(head);
    }
    db.execute("COMMIT").await?;
    lease.release();
    Ok(())
}
