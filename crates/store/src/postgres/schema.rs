use deadpool_postgres::ClientWrapper;
use gate_core::log::LogError;
use tokio_postgres::error::SqlState;

use super::{fault::Fault, pool::in_time};

/// Step N turns format N into N + 1; a database without the tables has format 0. A released step never changes.
const MIGRATIONS: &[&str] = &[include_str!("format_1.sql")];
const TABLES: [&str; 5] = ["gate_log", "gate_events", "gate_keys", "gate_blobs", "gate_batches"];

/// Begins a transaction that is synced whatever the database's defaults, and that a frozen client cannot keep open.
pub(super) const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; \
                                SET LOCAL idle_in_transaction_session_timeout = '5s'";
/// Begins a transaction that sees one state, and holds up no writer.
pub(super) const SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = 0; \
                                   SET LOCAL idle_in_transaction_session_timeout = 0";

/// Brings the tables to the current format. Returns false if there are none and none are wanted.
pub(super) async fn prepare(db: &ClientWrapper, may_create: bool) -> Result<bool, Fault> {
    match format(db).await? {
        0 if !may_create => return Ok(false),
        found if found == MIGRATIONS.len() => return Ok(true),
        _ => {}
    }
    let lock = format!("{BEGIN}; SELECT pg_advisory_xact_lock({})", i32::from_be_bytes(*b"gate"));
    in_time(db.batch_execute(&lock)).await?;
    // Read again under the lock: another server may have done it.
    for (done, step) in MIGRATIONS.iter().enumerate().skip(format(db).await?) {
        in_time(db.batch_execute(&format!("{step}; UPDATE gate_log SET gate_format = {}", done + 1))).await?;
    }
    in_time(db.batch_execute("COMMIT")).await.map(|()| true)
}

async fn format(db: &ClientWrapper) -> Result<usize, Fault> {
    let visible = "SELECT relname::text FROM pg_class WHERE relname = ANY($1) AND pg_table_is_visible(oid)";
    let present = in_time(db.query_scalar::<String, _>(visible, &[&TABLES.as_slice()])).await?;
    if present.is_empty() {
        return Ok(0);
    }
    let found = match in_time(db.query_scalar::<i32, _>("SELECT gate_format FROM gate_log", &[])).await {
        Err(Fault::Statement(error))
            if matches!(error.code(), Some(&SqlState::UNDEFINED_TABLE | &SqlState::UNDEFINED_COLUMN)) =>
        {
            return Err(Fault::Foreign);
        }
        found => known(found?.first().copied())?,
    };
    match TABLES.iter().find(|table| !present.iter().any(|name| name == *table)) {
        Some(lost) => Err(LogError::Damaged(format!("the table {lost} is missing")).into()),
        None => Ok(found),
    }
}

pub(super) fn known(format: Option<i32>) -> Result<usize, Fault> {
    match format.and_then(|format| usize::try_from(format).ok()) {
        None | Some(0) => Err(Fault::Foreign),
        Some(found) if found > MIGRATIONS.len() => Err(Fault::Newer { found, known: MIGRATIONS.len() }),
        Some(found) => Ok(found),
    }
}
