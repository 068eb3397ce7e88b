//! What a writer must know of the log to seal a group of batches.

use std::collections::{BTreeSet, HashMap};

use deadpool_postgres::ClientWrapper;
use futures_util::future::try_join;
use gate_core::log::{Batch, Checkpoint, LogError, Tip};

use super::{columns, fault::Fault, pool::in_time, schema};
use crate::{group::Committed, rows::Rows};

/// Readers pass this lock. Writers queue for it, and get it only once the previous commit can be seen.
pub(super) const LOCK: &str = "SELECT FROM gate_log FOR UPDATE";

const LOOK: &str = "
    SELECT stream, tip.seq, tip.hash, NULL::bigint[] AS seqs, NULL::integer FROM unnest($1::bytea[]) AS asked (stream),
        LATERAL (SELECT seq, hash FROM gate_events WHERE stream = asked.stream ORDER BY seq DESC LIMIT 1) AS tip
    UNION ALL SELECT key, NULL, NULL, seqs, NULL FROM gate_batches WHERE key = ANY($2::bytea[])
    UNION ALL SELECT NULL, events, digest, NULL, gate_format FROM gate_log";

/// Bounds what a writer remembers.
const MOST_STREAMS: usize = 10_000;

/// Part of the log's state at one checkpoint.
pub(super) struct Found {
    pub(super) head: Checkpoint,
    tips: HashMap<Vec<u8>, Tip>,
    answers: HashMap<Vec<u8>, Vec<u64>>,
}

/// Begins a transaction, takes the write lock and looks, in one round trip.
pub(super) async fn lock_and_look(db: &ClientWrapper, batches: &[&Batch]) -> Result<Found, Fault> {
    let look = in_time(db.prepare_cached(LOOK)).await?;
    let keys = Vec::from_iter(
        batches
            .iter()
            .filter(|batch| batch.keeps_receipt)
            .map(|batch| batch.key.as_bytes()),
    );
    let streams = Vec::from_iter(BTreeSet::from_iter(
        batches.iter().flat_map(|batch| streams_of(batch)),
    ));
    // Futures that are joined send their requests in order, without waiting for each other's answers.
    let begin = format!("{}; {LOCK}", schema::BEGIN);
    let ((), rows) = in_time(try_join(
        db.batch_execute(&begin),
        db.query(&look, &[&streams, &keys]),
    ))
    .await?;

    let tips = streams
        .iter()
        .map(|stream| (stream.to_vec(), None))
        .collect();
    let mut found = Found {
        head: Checkpoint::EMPTY,
        tips,
        answers: HashMap::new(),
    };
    let mut format = None;
    for row in &rows {
        match (columns::get(row, 0)?, columns::get::<Option<i64>>(row, 1)?) {
            (Some(stream), Some(_)) => {
                found.tips.insert(
                    stream,
                    Some((columns::number(row, 1)?, columns::digest(row, 2)?)),
                );
            }
            (Some(key), None) => {
                found.answers.insert(key, columns::numbers(row, 3)?);
            }
            (None, _) => {
                found.head = Checkpoint::new(columns::number(row, 1)?, columns::digest(row, 2)?);
                format = columns::get(row, 4)?;
            }
        }
    }
    // A newer gate may have migrated the tables since this one opened them.
    schema::known(format)?;
    Ok(found)
}

fn streams_of(batch: &Batch) -> impl Iterator<Item = &[u8]> {
    batch
        .expected
        .keys()
        .chain(batch.events.iter().map(|(stream, _)| stream))
        .map(String::as_bytes)
}

impl Found {
    /// Whether these batches can be sealed without asking the database.
    pub(super) fn covers(&self, batches: &[&Batch]) -> bool {
        let is_covered =
            |batch: &&Batch| streams_of(batch).all(|stream| self.tips.contains_key(stream));
        batches
            .iter()
            .all(|batch| !batch.keeps_receipt && is_covered(batch))
    }

    /// Adds what was found earlier at the same checkpoint.
    pub(super) fn merge(&mut self, mut earlier: Self) {
        if earlier.tips.len() < MOST_STREAMS {
            earlier.tips.extend(self.tips.drain());
            self.tips = earlier.tips;
        }
    }

    /// Moves on past rows that were committed.
    pub(super) fn advance(&mut self, rows: &Rows) {
        self.head = rows.checkpoint_after(self.head);
        self.answers.clear();
        for (record, _) in &rows.events {
            self.tips.insert(
                record.stream.as_bytes().to_vec(),
                Some((record.seq, record.hash)),
            );
        }
    }
}

impl Committed for Found {
    fn answer(&self, key: &str) -> Result<Option<Vec<u64>>, LogError> {
        Ok(self.answers.get(key.as_bytes()).cloned())
    }

    fn tip(&self, stream: &str) -> Result<Tip, LogError> {
        Ok(self.tips.get(stream.as_bytes()).copied().flatten())
    }
}
