//! Appends, a group at a time.
//!
//! A writer remembers where the streams ended at its last commit. While no other process writes, a
//! group therefore takes one round trip: an insert that holds only if the checkpoint has not moved.
//! Otherwise it takes two: lock and read; then insert and commit.

use std::time::Duration;

use futures_util::future::try_join;
use gate_core::log::Batch;
use tokio::sync::mpsc;

use super::{
    columns::RecordArrays,
    error::StoreError,
    insert::{INSERT, insert},
    pool::{OUTAGE_TIMEOUT, Pool, Retries},
    session::Session,
    state::{self, State},
};
use crate::{
    group::{self, MOST_AT_ONCE, Outcome, Pending},
    rows::Rows,
};

/// How long to go on asking what became of a commit.
const IN_DOUBT_TIMEOUT: Duration = Duration::from_secs(30);

const PRESENT: &str = "
    SELECT FROM unnest($1::bytea[], $2::bigint[], $3::bytea[]) AS sent (stream, seq, hash)
    WHERE (SELECT hash FROM gate_events WHERE stream = sent.stream AND seq = sent.seq) = sent.hash";

pub(super) async fn serve(pool: Pool, mut queue: mpsc::UnboundedReceiver<Pending>) {
    let mut writer = Writer {
        pool,
        remembered: None,
        is_alone: false,
    };
    let mut group = Vec::new();
    while queue.recv_many(&mut group, MOST_AT_ONCE).await > 0 {
        let mut most = group.len();
        while !group.is_empty() {
            let (part, _) = group.split_at(most.min(group.len()));
            let outcomes = match writer.commit(part).await {
                Ok(outcomes) => outcomes,
                // One batch may be the cause, so each is tried alone.
                Err(error) if error.is_about_rows() && part.len() > 1 => {
                    most = 1;
                    continue;
                }
                Err(error) => vec![Err(error.at(&writer.pool.url)); part.len()],
            };
            group::answer(&mut group, outcomes);
        }
    }
}

struct Writer {
    pool: Pool,
    remembered: Option<State>,
    /// Whether nobody else wrote between this writer's last two commits.
    is_alone: bool,
}

/// A commit whose answer was lost.
struct InDoubt {
    rows: Rows,
    outcomes: Vec<Outcome>,
}

impl Writer {
    async fn commit(&mut self, group: &[Pending]) -> Result<Vec<Outcome>, StoreError> {
        let mut retries = Retries::new();
        let mut in_doubt = None;
        loop {
            let error = match self.attempt(group, &mut in_doubt).await {
                Ok(outcomes) => return Ok(outcomes),
                Err(error) => error,
            };
            self.remembered = None;

            let timeout = match in_doubt {
                Some(_) => IN_DOUBT_TIMEOUT,
                None => OUTAGE_TIMEOUT,
            };
            if retries.pause_after(&error, timeout).await {
                continue;
            }
            if in_doubt.is_none() {
                return Err(error);
            }
            return Err(StoreError::Unusable(format!(
                "the connection was lost during a commit, which may or may not have been kept: \
                 {error}"
            )));
        }
    }

    async fn attempt(
        &mut self,
        group: &[Pending],
        in_doubt: &mut Option<InDoubt>,
    ) -> Result<Vec<Outcome>, StoreError> {
        let lease = self.pool.lease().await?;
        let db = lease.session()?;
        let batches: Vec<&Batch> = group.iter().map(|pending| &pending.batch).collect();
        let outcomes = match self.write_unlocked(db, group, &batches, in_doubt).await? {
            Some(outcomes) => outcomes,
            None => self.write_locked(db, group, &batches, in_doubt).await?,
        };
        lease.release();
        Ok(outcomes)
    }

    /// `None` if what is remembered is too little, or out of date.
    async fn write_unlocked(
        &mut self,
        db: Session<'_>,
        group: &[Pending],
        batches: &[&Batch],
        in_doubt: &mut Option<InDoubt>,
    ) -> Result<Option<Vec<Outcome>>, StoreError> {
        let known = match &mut self.remembered {
            Some(known) if self.is_alone && known.covers(batches) => known,
            _ => return Ok(None),
        };
        let statement = db.prepare(INSERT).await?;
        let (rows, outcomes) = group::seal(group, known);
        match db.alone(insert(db, &statement, &rows, known.head)).await {
            Ok(true) => {
                known.advance(&rows);
                Ok(Some(outcomes))
            }
            Ok(false) => Ok(None),
            Err(error) => Err(note_doubt(error, InDoubt { rows, outcomes }, in_doubt)),
        }
    }

    async fn write_locked(
        &mut self,
        db: Session<'_>,
        group: &[Pending],
        batches: &[&Batch],
        in_doubt: &mut Option<InDoubt>,
    ) -> Result<Vec<Outcome>, StoreError> {
        let statement = db.prepare(INSERT).await?;
        let mut known = state::lock_and_read(db, batches).await?;
        // The lock waited for the end of the earlier try. One that is still on its way will find
        // the checkpoint moved.
        if let Some(earlier) = in_doubt.as_ref()
            && was_kept(db, &earlier.rows).await?
        {
            db.execute("ROLLBACK").await?;
            return Ok(earlier.outcomes.clone());
        }

        let current = self
            .remembered
            .take()
            .filter(|remembered| remembered.head == known.head);
        self.is_alone = current.is_some();
        if let Some(current) = current {
            known.merge(current);
        }

        let (rows, outcomes) = group::seal(group, &known);
        let written = try_join(
            insert(db, &statement, &rows, known.head),
            db.execute("COMMIT"),
        );
        match written.await {
            Ok((true, ())) => {
                known.advance(&rows);
                self.remembered = Some(known);
                Ok(outcomes)
            }
            Ok((false, ())) => Err(StoreError::Unusable(
                "its checkpoint moved under the write lock".to_owned(),
            )),
            Err(error) => Err(note_doubt(error, InDoubt { rows, outcomes }, in_doubt)),
        }
    }
}

/// A commit that the database refused was not kept. One whose connection was lost may have been.
fn note_doubt(error: StoreError, sent: InDoubt, in_doubt: &mut Option<InDoubt>) -> StoreError {
    if error.is_outage() {
        *in_doubt = Some(sent);
    }
    error
}

/// Rows with no event among them can be written again without harm.
async fn was_kept(db: Session<'_>, rows: &Rows) -> Result<bool, StoreError> {
    let sent = RecordArrays::of(rows.records());
    let present = db
        .query(PRESENT, &[&sent.streams, &sent.seqs, &sent.hashes])
        .await?;
    Ok(!present.is_empty() && present.len() == rows.events.len())
}
