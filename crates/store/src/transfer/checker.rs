use gate_core::{
    Digest, Event,
    log::{Chains, Checkpoint, LogError, Record},
};

use super::{Item, Transferred};
use crate::damage;

/// Checks and sums the rows, on the way out as on the way in: what was exported can be imported.
pub(super) struct Checker {
    chains: Chains,
    artifacts: u64,
    head: Checkpoint,
    sum: Digest,
}

impl Checker {
    pub(super) fn new() -> Self {
        Self {
            chains: Chains::default(),
            artifacts: 0,
            head: Checkpoint::EMPTY,
            sum: Digest::ZERO,
        }
    }

    /// Returns the event that the row holds, if any.
    pub(super) fn check(&mut self, item: &Item) -> Result<Option<Event>, LogError> {
        match item {
            Item::Event(record) => return self.follow(record).map(Some),
            Item::Blob(digest, bytes) => {
                if Digest::of(bytes) != *digest {
                    return Err(LogError::Damaged(damage::changed_blob(*digest)));
                }
                self.artifacts += 1;
                self.sum = self.sum.chain(digest);
            }
            Item::Receipt(key, seqs) => {
                self.sum = self.sum.chain(key);
                for seq in seqs {
                    self.sum = self.sum.chain(seq.to_be_bytes());
                }
            }
            Item::End(Some(kept)) if *kept != self.head => {
                return Err(LogError::Damaged(
                    "the events are not those that the store's own checkpoint saw".to_owned(),
                ));
            }
            Item::End(_) => self.chains.finish()?,
        }
        Ok(None)
    }

    fn follow(&mut self, record: &Record) -> Result<Event, LogError> {
        self.chains.follow(record)?;
        self.head = self.head.then(record.hash);
        self.sum = self.sum.chain(record.hash);
        Ok(record.parse()?.event)
    }

    pub(super) fn sum(&self) -> String {
        self.sum.short(16)
    }

    pub(super) fn head(&self) -> Checkpoint {
        self.head
    }

    pub(super) fn total(&self) -> Transferred {
        Transferred {
            events: self.head.events(),
            artifacts: self.artifacts,
            head: self.head,
        }
    }
}
