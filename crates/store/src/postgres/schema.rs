use gate_core::log::{Checkpoint, LogError};

use super::{
    columns,
    error::StoreError,
    session::{Session, Statement, Transaction},
};
use crate::rows::signed;

/// Step N turns format N into N + 1; a database without the tables has format 0. A released step
/// never changes.
const MIGRATIONS: &[&str] = &[include_str!("format_1.sql"), include_str!("format_2.sql")];
pub(super) const FORMAT: i32 = MIGRATIONS.len() as i32;
/// The first format that keeps its checkpoint.
const CHECKPOINT_FORMAT: usize = 2;
const TABLES: [&str; 5] = [
    "gate_log",
    "gate_events",
    "gate_keys",
    "gate_blobs",
    "gate_batches",
];

/// What opening a store found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tables {
    Absent,
    /// They have format 1, which this connection may not migrate. They can be read.
    Outdated,
    Current,
}

/// Brings the tables to the current format. Unless they are to be written, they may stay absent or
/// outdated.
pub(super) async fn prepare(db: Session<'_>, to_write: bool) -> Result<Tables, StoreError> {
    let found = format(db).await?;
    if found == MIGRATIONS.len() {
        return Ok(Tables::Current);
    }
    if found == 0 && !to_write {
        return Ok(Tables::Absent);
    }
    match migrate(db).await {
        Err(error) if found > 0 && error.is_not_permitted() => {
            db.execute("ROLLBACK").await?;
            if to_write {
                Err(StoreError::Outdated)
            } else {
                Ok(Tables::Outdated)
            }
        }
        Err(error) => Err(error),
        Ok(()) => Ok(Tables::Current),
    }
}

async fn migrate(db: Session<'_>) -> Result<(), StoreError> {
    let lock_id = i32::from_be_bytes(*b"gate");
    let lock = format!("SELECT pg_advisory_xact_lock({lock_id})");
    db.begin(Transaction::Write, &lock).await?;

    // Read again under the lock: another server may have done it.
    let found = format(db).await?;
    for (reached, step) in (1..).zip(MIGRATIONS).skip(found) {
        let step = format!("{step}; UPDATE gate_log SET gate_format = {reached}");
        db.execute(&step).await?;
        if reached == CHECKPOINT_FORMAT {
            fill_checkpoint(db).await?;
        }
    }
    db.execute("COMMIT").await
}

async fn fill_checkpoint(db: Session<'_>) -> Result<(), StoreError> {
    let hashes =
        "SELECT position, hash FROM gate_events WHERE position > $1 ORDER BY position LIMIT 10000";
    let mut head = Checkpoint::EMPTY;
    let mut position = 0_i64;
    loop {
        let page = db.query(hashes, &[&position]).await?;
        let Some(last) = page.last() else { break };
        position = columns::get(last, 0)?;
        for row in &page {
            head = head.then(columns::digest(row, 1)?);
        }
    }

    let update = "UPDATE gate_log SET events = $1, digest = $2";
    db.query(update, &[&signed(head.events()), &head.digest().as_ref()])
        .await?;
    Ok(())
}

async fn format(db: Session<'_>) -> Result<usize, StoreError> {
    // Each is run once, and with no name takes one round trip.
    let visible = Statement::Unnamed(
        "SELECT relname::text FROM pg_class WHERE relname = ANY($1) AND pg_table_is_visible(oid)",
    );
    let stated = Statement::Unnamed("SELECT gate_format FROM gate_log");

    let mut present = Vec::<String>::new();
    for row in db.run(&visible, &[&TABLES.as_slice()]).await? {
        present.push(columns::get(&row, 0)?);
    }
    if present.is_empty() {
        return Ok(0);
    }

    let found = match db.run(&stated, &[]).await {
        Ok(rows) => known(rows.first().and_then(|row| row.try_get(0).ok()))?,
        Err(error) if error.is_undefined() => return Err(StoreError::Foreign),
        Err(error) => return Err(error),
    };

    for table in TABLES {
        if !present.iter().any(|name| name == table) {
            return Err(LogError::Damaged(format!("the table {table} is missing")).into());
        }
    }
    Ok(found)
}

/// The format that `gate_log` states, if this gate can read it.
pub(super) fn known(format: Option<i32>) -> Result<usize, StoreError> {
    match format.and_then(|format| usize::try_from(format).ok()) {
        None | Some(0) => Err(StoreError::Foreign),
        Some(found) if found > MIGRATIONS.len() => Err(StoreError::Newer {
            found,
            known: MIGRATIONS.len(),
        }),
        Some(found) => Ok(found),
    }
}
