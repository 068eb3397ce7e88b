//! What a writer must know of the log to seal a group of batches.

use std::collections::{BTreeSet, HashMap};

use futures_util::future::try_join;
use gate_core::log::{Batch, Checkpoint, LogError, Tip};
use tokio_postgres::Row;

use super::{
    columns,
    error::StoreError,
    schema,
    session::{Session, Transaction},
};
use crate::{group::Committed, rows::Rows};

/// Readers pass this lock. Writers queue for it, and get it only once the previous commit can be
/// seen.
pub(super) const LOCK: &str = "SELECT FROM gate_log FOR UPDATE";

/// Three kinds of row: a stream's tip, a key's receipt (with no `seq`), and the checkpoint (with no
/// name).
const STATE: &str = "
    SELECT stream, tip.seq, tip.hash, NULL::bigint[] AS seqs, NULL::integer
    FROM unnest($1::bytea[]) AS asked (stream), LATERAL (
        SELECT seq, hash FROM gate_events WHERE stream = asked.stream ORDER BY seq DESC LIMIT 1
    ) AS tip
    UNION ALL SELECT key, NULL, NULL, seqs, NULL FROM gate_batches WHERE key = ANY($2::bytea[])
    UNION ALL SELECT NULL, events, digest, NULL, gate_format FROM gate_log";

/// Bounds what a writer remembers.
const MOST_STREAMS: usize = 10_000;

/// Part of the log's state at one checkpoint.
pub(super) struct State {
    pub(super) head: Checkpoint,
    tips: HashMap<Vec<u8>, Tip>,
    receipts: HashMap<Vec<u8>, Vec<u64>>,
}

/// Begins a transaction, takes the write lock and reads what these batches need, in one round trip.
pub(super) async fn lock_and_read(
    db: Session<'_>,
    batches: &[&Batch],
) -> Result<State, StoreError> {
    let statement = db.prepare(STATE).await?;
    let keys: Vec<&[u8]> = batches
        .iter()
        .filter(|batch| batch.keeps_receipt)
        .map(|batch| batch.key.as_bytes())
        .collect();
    let streams: BTreeSet<&[u8]> = batches.iter().flat_map(|batch| streams_of(batch)).collect();
    let streams: Vec<&[u8]> = streams.into_iter().collect();

    let ((), rows) = try_join(
        db.begin(Transaction::Write, LOCK),
        db.run(&statement, &[&streams, &keys]),
    )
    .await?;
    State::from_rows(&streams, &rows)
}

fn streams_of(batch: &Batch) -> impl Iterator<Item = &[u8]> {
    batch
        .expected
        .keys()
        .chain(batch.events.iter().map(|(stream, _)| stream))
        .map(String::as_bytes)
}

impl State {
    /// Reads the answer to [`STATE`]. A stream that has no row is empty.
    fn from_rows(streams: &[&[u8]], rows: &[Row]) -> Result<Self, StoreError> {
        let mut state = Self {
            head: Checkpoint::EMPTY,
            tips: streams
                .iter()
                .map(|stream| (stream.to_vec(), None))
                .collect(),
            receipts: HashMap::new(),
        };
        let mut format = None;
        for row in rows {
            let name: Option<Vec<u8>> = columns::get(row, 0)?;
            let seq: Option<i64> = columns::get(row, 1)?;
            match (name, seq) {
                (Some(stream), Some(_)) => {
                    let tip = (columns::number(row, 1)?, columns::digest(row, 2)?);
                    state.tips.insert(stream, Some(tip));
                }
                (Some(key), None) => {
                    state.receipts.insert(key, columns::numbers(row, 3)?);
                }
                (None, _) => {
                    state.head =
                        Checkpoint::new(columns::number(row, 1)?, columns::digest(row, 2)?);
                    format = columns::get(row, 4)?;
                }
            }
        }

        // A newer gate may have migrated the tables since this one opened them.
        schema::known(format)?;
        Ok(state)
    }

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
        self.receipts.clear();
        for record in rows.records() {
            let stream = record.stream.as_bytes().to_vec();
            self.tips.insert(stream, Some((record.seq, record.hash)));
        }
    }
}

impl Committed for State {
    fn receipt(&self, key: &str) -> Result<Option<Vec<u64>>, LogError> {
        Ok(self.receipts.get(key.as_bytes()).cloned())
    }

    fn tip(&self, stream: &str) -> Result<Tip, LogError> {
        Ok(self.tips.get(stream.as_bytes()).copied().flatten())
    }
}
