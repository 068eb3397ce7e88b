//! Group commit: the appends that arrive during one sync share the next.

use std::collections::HashMap;

use gate_core::log::{Appended, Batch, LogError, Tip};
use tokio::sync::oneshot;

use crate::rows::Rows;

/// The most appends, or reads, that are served together.
pub(crate) const MOST_AT_ONCE: usize = 256;

pub(crate) type Reply<T> = oneshot::Sender<Result<T, LogError>>;
pub(crate) type Outcome = Result<Appended, LogError>;

/// An append whose caller is waiting.
pub(crate) struct Pending {
    pub(crate) batch: Batch,
    pub(crate) reply: Reply<Appended>,
}

/// What was committed before the group, read under the write lock.
pub(crate) trait Committed {
    /// The `seq`s that this idempotency key was answered with, if it was seen.
    fn receipt(&self, key: &str) -> Result<Option<Vec<u64>>, LogError>;
    fn tip(&self, stream: &str) -> Result<Tip, LogError>;
}

/// Judges each batch as if those before it had been committed, until there is enough for one
/// transaction.
pub(crate) fn seal(group: &[Pending], committed: &impl Committed) -> (Rows, Vec<Outcome>) {
    let mut rows = Rows::default();
    let mut tips = HashMap::new();
    let mut outcomes = Vec::new();
    for Pending { batch, .. } in group {
        outcomes.push(add(batch, committed, &mut tips, &mut rows));
        if rows.is_full() {
            break;
        }
    }
    (rows, outcomes)
}

/// The rows of a batch that has a transaction to itself.
pub(crate) fn seal_one(batch: &Batch, committed: &impl Committed) -> Result<Rows, LogError> {
    let mut rows = Rows::default();
    add(batch, committed, &mut HashMap::new(), &mut rows)?;
    Ok(rows)
}

/// Adds a batch to the rows of its group. `tips` is where the streams end once those rows are in.
fn add(
    batch: &Batch,
    committed: &impl Committed,
    tips: &mut HashMap<String, Tip>,
    rows: &mut Rows,
) -> Outcome {
    if batch.keeps_receipt {
        if let Some(seqs) = committed.receipt(&batch.key)? {
            return Ok(Appended::new(seqs, true));
        }
        if let Some(seqs) = rows.receipts.get(&batch.key) {
            return Ok(Appended::new(seqs.clone(), true));
        }
    }

    let records = batch.seal(|stream| {
        if let Some(tip) = tips.get(stream) {
            return Ok(*tip);
        }
        let tip = committed.tip(stream)?;
        tips.insert(stream.to_owned(), tip);
        Ok(tip)
    })?;

    let seqs: Vec<u64> = records.iter().map(|record| record.seq).collect();
    for (record, (stream, event)) in records.into_iter().zip(&batch.events) {
        tips.insert(stream.clone(), Some((record.seq, record.hash)));
        rows.add_event(record, event);
    }
    for (digest, bytes) in &batch.blobs {
        rows.add_blob(*digest, bytes.clone());
    }
    if batch.keeps_receipt {
        rows.receipts.insert(batch.key.clone(), seqs.clone());
    }
    Ok(Appended::new(seqs, false))
}

/// Answers the first of the group, one for each outcome, and leaves the rest.
pub(crate) fn answer(group: &mut Vec<Pending>, outcomes: Vec<Outcome>) {
    let answered = outcomes.len().min(group.len());
    for (pending, outcome) in group.drain(..answered).zip(outcomes) {
        // Its caller may have given up.
        pending.reply.send(outcome).ok();
    }
}
