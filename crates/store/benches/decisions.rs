//! How many grant decisions a store records each second, for 64 clients: three reads, then one
//! guarded append.
//!
//! `cargo bench -p gate-store --features postgres -- NEW_FILE|URL`. For a file, it also measures
//! bare commits.

use std::{
    error::Error,
    io::{self, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use gate_core::{
    Event, Timestamp,
    log::{Batch, Log, Query},
};
use gate_store::{PostgresLog, SqliteLog};
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const CLIENTS: usize = 64;
const DURATION: Duration = Duration::from_secs(5);
const LEDGER: &str = "__grant_ledger__";

#[tokio::main]
async fn main() -> Result<()> {
    let Some(store) = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
    else {
        return Ok(());
    };
    let log: Arc<dyn Log> = if store.contains("://") {
        Arc::new(PostgresLog::open(&store.parse()?).await?)
    } else {
        writeln!(io::stdout(), "bare commits: {:.0}/s", bare_commit_rate()?)?;
        Arc::new(SqliteLog::open(store).await?)
    };
    if !log.streams().await?.is_empty() {
        return Err("the store must be new".into());
    }
    log.append(
        Batch::new("grant", Timestamp::now())
            .event(LEDGER, event("GrantCreatedEvent", 300, Some("Bash ls"))?),
    )
    .await?;
    let started = Instant::now();
    let clients = Vec::from_iter(
        (0..CLIENTS).map(|rank| tokio::spawn(client(Arc::clone(&log), rank, started))),
    );
    let mut decisions = 0;
    for client in clients {
        decisions += client.await??;
    }
    Ok(writeln!(
        io::stdout(),
        "decisions: {:.0}/s",
        f64::from(decisions) / started.elapsed().as_secs_f64()
    )?)
}

async fn client(log: Arc<dyn Log>, rank: usize, started: Instant) -> Result<u32> {
    let session = format!("session-{rank}");
    let mut decisions = 0;
    while started.elapsed() < DURATION {
        let call = format!("{:032x}", fastrand::u128(..));
        let (ledger, _) = log
            .read_with_head(&Query::stream(LEDGER).key("Bash").key("Bash ls"))
            .await?;
        let (head, _) = log
            .read_with_head(&Query::stream(&session).key("Bash").key("Bash ls"))
            .await?;
        log.read(&Query::stream(&session).key(&call).up_to(head))
            .await?;
        let mut batch = Batch::new(&call, Timestamp::now())
            .expect(LEDGER, ledger)
            .expect(&session, head);
        batch.keeps_receipt = false;
        let batch = batch.event(&session, event("ToolCallApprovedEvent", 200, None)?);
        let batch = batch.event(&session, event("GateCheckedEvent", 900, None)?);
        log.append(batch.blob(call.repeat(3).into())).await?;
        decisions += 1;
    }
    Ok(decisions)
}

fn event(kind: &str, size: usize, key: Option<&str>) -> Result<Event> {
    Ok(
        Event::from_typed(&json!({"type": kind, "text": "x".repeat(size)}))?
            .keyed(key.map(str::to_owned)),
    )
}

/// One row to a transaction, as durable as the store's.
fn bare_commit_rate() -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let db = rusqlite::Connection::open(folder.path().join("bare.db"))?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (x)")?;
    let mut insert = db.prepare("INSERT INTO t VALUES (1)")?;
    let started = Instant::now();
    let mut commits = 0_u32;
    while started.elapsed() < DURATION {
        insert.execute([])?;
        commits += 1;
    }
    Ok(f64::from(commits) / started.elapsed().as_secs_f64())
}
