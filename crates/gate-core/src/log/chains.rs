use std::collections::{BTreeMap, HashMap};

use super::{ERASURES, Erased, LogError, Record, erasure::seal};
use crate::Digest;

/// Follows the hash chains of records that are read in commit order.
///
/// An erased record no longer has the text that its hash covers. A later erasure must account for
/// it instead.
#[derive(Debug, Default)]
pub struct Chains {
    tips: HashMap<String, (u64, Digest)>,
    /// The erased records that no erasure has listed yet, by their seal.
    unaccounted: BTreeMap<Digest, (String, u64)>,
}

impl Chains {
    /// Checks that a record is the next link of its stream, and returns the hash before it.
    pub fn follow(&mut self, record: &Record) -> Result<Digest, LogError> {
        let stream = &record.stream;
        let tip = self.tips.insert(stream.clone(), (record.seq, record.hash));
        let (last, previous) = tip.unwrap_or((0, Digest::ZERO));

        let is_next = Some(record.seq) == last.checked_add(1);
        if is_next && record.is_erased() && stream != ERASURES {
            let place = (stream.clone(), record.seq);
            self.unaccounted.insert(seal(previous, record), place);
            return Ok(previous);
        }

        record.follows(tip)?;
        if stream == ERASURES {
            for listed in Erased::read(record)?.seals {
                self.unaccounted.remove(&listed);
            }
        }
        Ok(previous)
    }

    /// How many streams were followed.
    pub fn streams(&self) -> usize {
        self.tips.len()
    }

    /// Once the log's end is reached, fails if there is an erased record that no erasure accounts
    /// for.
    pub fn finish(&self) -> Result<(), LogError> {
        let Some((stream, seq)) = self.unaccounted.values().min() else {
            return Ok(());
        };
        Err(LogError::Damaged(format!(
            "event {seq} of `{stream}` is erased, and no erasure accounts for it (such events: {})",
            self.unaccounted.len()
        )))
    }
}
