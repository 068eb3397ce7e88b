//! Appends, a group at a time, in two round trips: lock and look; then insert and commit.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use futures_util::future::try_join;
use gate_core::log::{LogError, Tip};
use tokio::sync::mpsc;
use tokio_postgres::Row;

use super::{
    columns,
    fault::Fault,
    insert::{INSERT, insert},
    pool::{PATIENCE, Pool, Retries, in_time},
    schema,
};
use crate::group::{self, Committed, MOST_AT_ONCE, Outcome, Pending};

/// Readers pass this lock. Writers queue for it, and get it only once the previous commit can be seen.
pub(super) const LOCK: &str = "LOCK TABLE gate_log IN EXCLUSIVE MODE";
/// How long to go on asking what became of a commit.
const PATIENCE_IN_DOUBT: Duration = Duration::from_secs(30);

const LOOK: &str = "
    SELECT stream, tip.seq, tip.hash, NULL::bigint[] AS seqs, NULL::integer FROM unnest($1::bytea[]) AS asked (stream),
        LATERAL (SELECT seq, hash FROM gate_events WHERE stream = asked.stream ORDER BY seq DESC LIMIT 1) AS tip
    UNION ALL SELECT key, NULL, NULL, seqs, NULL FROM gate_batches WHERE key = ANY($2::bytea[])
    UNION ALL SELECT NULL, NULL, NULL, NULL, gate_format FROM gate_log";

pub(super) async fn serve(pool: Pool, mut queue: mpsc::UnboundedReceiver<Pending>) {
    let mut group = Vec::new();
    while queue.recv_many(&mut group, MOST_AT_ONCE).await > 0 {
        let mut most = group.len();
        while let Some(part) = group.get(..most.min(group.len())).filter(|part| !part.is_empty()) {
            let outcomes = match commit(&pool, part).await {
                Ok(outcomes) => outcomes,
                Err(fault) if fault.is_about_rows() && part.len() > 1 => {
                    most = 1;
                    continue;
                }
                Err(fault) => vec![Err(fault.at(&pool.url)); part.len()],
            };
            group::answer(&mut group, outcomes);
        }
    }
}

/// A try waits for the lock, and so for the end of the try before it. The idempotency keys then say how that ended.
async fn commit(pool: &Pool, group: &[Pending]) -> Result<Vec<Outcome>, Fault> {
    let (mut retries, mut in_doubt) = (Retries::new(), false);
    loop {
        let fault = match attempt(pool, group, &mut in_doubt).await {
            Ok(outcomes) => return Ok(outcomes),
            Err(fault) => fault,
        };
        if retries.pause_after(&fault, if in_doubt { PATIENCE_IN_DOUBT } else { PATIENCE }).await {
            continue;
        }
        let unknown = "the connection was lost during a commit, which may or may not have been kept";
        return Err(if in_doubt { Fault::Unusable(format!("{unknown}: {fault}")) } else { fault });
    }
}

async fn attempt(pool: &Pool, group: &[Pending], in_doubt: &mut bool) -> Result<Vec<Outcome>, Fault> {
    let lease = pool.lease().await?;
    let db = lease.client()?;
    let (look, write) = in_time(try_join(db.prepare_cached(LOOK), db.prepare_cached(INSERT))).await?;
    let batches = group.iter().map(|pending| &pending.batch);
    let keys = Vec::from_iter(batches.clone().map(|batch| batch.key.as_bytes()));
    let streams = batches.flat_map(|batch| batch.expected.keys().chain(batch.events.iter().map(|(stream, _)| stream)));
    let streams = Vec::from_iter(BTreeSet::from_iter(streams.map(String::as_bytes)));

    // Futures that are joined send their requests in order, without waiting for each other's answers.
    let begin = format!("{}; {LOCK}", schema::BEGIN);
    let ((), found) = in_time(try_join(db.batch_execute(&begin), db.query(&look, &[&streams, &keys]))).await?;
    let (rows, outcomes) = group::seal(group, &Found::of(&found)?);
    let written = in_time(try_join(insert(db, &write, &rows), db.batch_execute("COMMIT"))).await;
    *in_doubt |= written.as_ref().is_err_and(Fault::is_outage);
    written?;
    lease.release();
    Ok(outcomes)
}

#[derive(Default)]
struct Found<'a> {
    tips: HashMap<&'a [u8], &'a Row>,
    answers: HashMap<&'a [u8], &'a Row>,
}

impl<'a> Found<'a> {
    fn of(rows: &'a [Row]) -> Result<Self, Fault> {
        let (mut found, mut format) = (Self::default(), None);
        for row in rows {
            match (columns::get(row, 0)?, columns::get::<Option<i64>>(row, 1)?) {
                (Some(stream), Some(_)) => _ = found.tips.insert(stream, row),
                (Some(key), None) => _ = found.answers.insert(key, row),
                (None, _) => format = columns::get(row, 4)?,
            }
        }
        // A newer gate may have migrated the tables since this one opened them.
        schema::known(format).map(|_| found)
    }
}

impl Committed for Found<'_> {
    fn answer(&self, key: &str) -> Result<Option<Vec<u64>>, LogError> {
        self.answers.get(key.as_bytes()).map(|row| columns::numbers(row, 3)).transpose()
    }

    fn tip(&self, stream: &str) -> Result<Tip, LogError> {
        self.tips.get(stream.as_bytes()).map(|row| Ok((columns::number(row, 1)?, columns::digest(row, 2)?))).transpose()
    }
}
