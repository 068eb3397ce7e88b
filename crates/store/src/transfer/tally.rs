use gate_core::{
    Digest, Event,
    log::{Chains, Checkpoint, LogError, Record},
};

use super::{Item, Transferred};

/// Checks and sums the rows, on the way out as on the way in: what was exported can be imported.
pub(super) struct Tally {
    chains: Chains,
    artifacts: u64,
    head: Checkpoint,
    sum: Digest,
}

impl Tally {
    pub(super) fn new() -> Self {
        Self {
            chains: Chains::default(),
            artifacts: 0,
            head: Checkpoint::EMPTY,
            sum: Digest::ZERO,
        }
    }

    /// Returns the event that the row holds, if any.
    pub(super) fn count(&mut self, item: &Item) -> Result<Option<Event>, LogError> {
        match item {
            Item::Event(record) => return self.follow(record).map(Some),
            Item::Blob(digest, bytes) if Digest::of(bytes) != *digest => {
                return Err(LogError::Damaged(format!(
                    "the stored artifact {digest} was changed after it was written"
                )));
            }
            Item::Blob(digest, _) => {
                (self.artifacts, self.sum) = (self.artifacts + 1, self.sum.chain(digest))
            }
            Item::Answer(key, seqs) => {
                self.sum = seqs
                    .iter()
                    .fold(self.sum.chain(key), |sum, seq| sum.chain(seq.to_be_bytes()));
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

    pub(super) fn head(&self) -> String {
        self.head.to_string()
    }

    pub(super) fn total(&self) -> Transferred {
        Transferred {
            events: self.head.events(),
            artifacts: self.artifacts,
            head: self.head,
        }
    }
}
