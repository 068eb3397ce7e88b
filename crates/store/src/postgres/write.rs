//! Appends, a group at a time.
//!
//! A writer remembers where the streams ended at its last commit. While no other process writes, a group therefore
//! takes one round trip: an insert that holds only if the checkpoint has not moved. Otherwise it takes two: lock and
//! look; then insert and commit.

use std::time::Duration;

use deadpool_postgres::ClientWrapper;
use futures_util::future::try_join;
use gate_core::log::Batch;
use tokio::sync::mpsc;

use super::{
    fault::Fault,
    insert::{INSERT, insert},
    look::{self, Found},
    pool::{PATIENCE, Pool, Retries, in_time, query},
};
use crate::{
    group::{self, MOST_AT_ONCE, Outcome, Pending},
    rows::{Rows, signed},
};

/// How long to go on asking what became of a commit.
const PATIENCE_IN_DOUBT: Duration = Duration::from_secs(30);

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
        while let Some(part) = group
            .get(..most.min(group.len()))
            .filter(|part| !part.is_empty())
        {
            let outcomes = match writer.commit(part).await {
                Ok(outcomes) => outcomes,
                Err(fault) if fault.is_about_rows() && part.len() > 1 => {
                    most = 1;
                    continue;
                }
                Err(fault) => vec![Err(fault.at(&writer.pool.url)); part.len()],
            };
            group::answer(&mut group, outcomes);
        }
    }
}

struct Writer {
    pool: Pool,
    remembered: Option<Found>,
    /// Whether nobody else wrote between this writer's last two commits.
    is_alone: bool,
}

/// A commit whose answer was lost.
struct InDoubt {
    rows: Rows,
    outcomes: Vec<Outcome>,
}

impl Writer {
    async fn commit(&mut self, group: &[Pending]) -> Result<Vec<Outcome>, Fault> {
        let mut retries = Retries::new();
        let mut in_doubt = None;
        loop {
            let fault = match self.attempt(group, &mut in_doubt).await {
                Ok(outcomes) => return Ok(outcomes),
                Err(fault) => fault,
            };
            self.remembered = None;
            if retries
                .pause_after(
                    &fault,
                    if in_doubt.is_some() {
                        PATIENCE_IN_DOUBT
                    } else {
                        PATIENCE
                    },
                )
                .await
            {
                continue;
            }
            let unknown =
                "the connection was lost during a commit, which may or may not have been kept";
            return Err(if in_doubt.is_some() {
                Fault::Unusable(format!("{unknown}: {fault}"))
            } else {
                fault
            });
        }
    }

    async fn attempt(
        &mut self,
        group: &[Pending],
        in_doubt: &mut Option<InDoubt>,
    ) -> Result<Vec<Outcome>, Fault> {
        let lease = self.pool.lease().await?;
        let db = lease.client()?;
        let batches = Vec::from_iter(group.iter().map(|pending| &pending.batch));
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
        db: &ClientWrapper,
        group: &[Pending],
        batches: &[&Batch],
        in_doubt: &mut Option<InDoubt>,
    ) -> Result<Option<Vec<Outcome>>, Fault> {
        let Some(found) = self
            .remembered
            .as_mut()
            .filter(|found| self.is_alone && found.covers(batches))
        else {
            return Ok(None);
        };
        let statement = in_time(db.prepare_cached(INSERT)).await?;
        let (rows, outcomes) = group::seal(group, found);
        match in_time(insert(db, &statement, &rows, found.head)).await {
            Ok(true) => {
                found.advance(&rows);
                Ok(Some(outcomes))
            }
            Ok(false) => Ok(None),
            Err(fault) => Err(note_doubt(fault, InDoubt { rows, outcomes }, in_doubt)),
        }
    }

    async fn write_locked(
        &mut self,
        db: &ClientWrapper,
        group: &[Pending],
        batches: &[&Batch],
        in_doubt: &mut Option<InDoubt>,
    ) -> Result<Vec<Outcome>, Fault> {
        let statement = in_time(db.prepare_cached(INSERT)).await?;
        let mut found = look::lock_and_look(db, batches).await?;
        // The lock waited for the end of the earlier try. One that is still on its way will find the checkpoint moved.
        if let Some(earlier) = in_doubt.as_ref()
            && was_kept(db, &earlier.rows).await?
        {
            in_time(db.batch_execute("ROLLBACK")).await?;
            return Ok(earlier.outcomes.clone());
        }
        let current = self
            .remembered
            .take()
            .filter(|remembered| remembered.head == found.head);
        self.is_alone = current.is_some();
        if let Some(current) = current {
            found.merge(current);
        }
        let (rows, outcomes) = group::seal(group, &found);
        let written = try_join(
            insert(db, &statement, &rows, found.head),
            db.batch_execute("COMMIT"),
        );
        match in_time(written).await {
            Ok((true, ())) => {
                found.advance(&rows);
                self.remembered = Some(found);
                Ok(outcomes)
            }
            Ok((false, ())) => Err(Fault::Unusable(
                "its checkpoint moved under the write lock".to_owned(),
            )),
            Err(fault) => Err(note_doubt(fault, InDoubt { rows, outcomes }, in_doubt)),
        }
    }
}

fn note_doubt(fault: Fault, sent: InDoubt, in_doubt: &mut Option<InDoubt>) -> Fault {
    if fault.is_outage() {
        *in_doubt = Some(sent);
    }
    fault
}

/// Rows with no event among them can be written again without harm.
async fn was_kept(db: &ClientWrapper, rows: &Rows) -> Result<bool, Fault> {
    let streams = Vec::from_iter(
        rows.events
            .iter()
            .map(|(record, _)| record.stream.as_bytes()),
    );
    let seqs = Vec::from_iter(rows.events.iter().map(|(record, _)| signed(record.seq)));
    let hashes: Vec<&[u8]> = rows
        .events
        .iter()
        .map(|(record, _)| record.hash.as_ref())
        .collect();
    let present = query(db, PRESENT, &[&streams, &seqs, &hashes]).await?.len();
    Ok(present > 0 && present == rows.events.len())
}
