use std::collections::HashMap;

use gate_core::{
    Digest, Event,
    log::{LogError, Record},
};

use super::{Item, Transferred};

/// Checks and sums the rows, on the way out as on the way in: what was exported can be imported.
pub(super) struct Tally {
    tips: HashMap<String, (u64, Digest)>,
    events: u64,
    artifacts: u64,
    head: Digest,
    sum: Digest,
}

impl Tally {
    pub(super) fn new() -> Self {
        Self { tips: HashMap::new(), events: 0, artifacts: 0, head: Digest::ZERO, sum: Digest::ZERO }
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
            Item::Blob(digest, _) => (self.artifacts, self.sum) = (self.artifacts + 1, self.sum.chain(digest)),
            Item::Answer(key, seqs) => {
                self.sum = seqs.iter().fold(self.sum.chain(key), |sum, seq| sum.chain(seq.to_be_bytes()));
            }
            Item::End => {}
        }
        Ok(None)
    }

    fn follow(&mut self, record: &Record) -> Result<Event, LogError> {
        let hash = record.hash;
        record.follows(self.tips.insert(record.stream.clone(), (record.seq, hash)))?;
        (self.events, self.head, self.sum) = (self.events + 1, self.head.chain(hash), self.sum.chain(hash));
        Ok(record.parse()?.event)
    }

    pub(super) fn sum(&self) -> String {
        self.sum.short(16)
    }

    pub(super) fn head(&self) -> String {
        format!("{}-{}", self.events, self.head)
    }

    pub(super) fn total(&self) -> Result<Transferred, LogError> {
        Ok(Transferred { events: self.events, artifacts: self.artifacts, head: self.head().parse()? })
    }
}
