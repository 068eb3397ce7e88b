use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;

use super::{Appended, Batch, Erasure, Log, LogError, Query, Record, Tip};
use crate::Digest;

/// A log that lasts as long as the process.
#[derive(Debug, Default)]
pub struct MemoryLog(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    /// In commit order.
    entries: Vec<Entry>,
    /// Indices into `entries`.
    streams: BTreeMap<String, Vec<usize>>,
    /// The `seq`s that each idempotency key was answered with.
    receipts: BTreeMap<String, Vec<u64>>,
    blobs: BTreeMap<Digest, Vec<u8>>,
}

#[derive(Debug)]
struct Entry {
    record: Record,
    /// Every key that finds it.
    keys: Vec<String>,
}

impl Entry {
    fn matches(&self, query: &Query) -> bool {
        let has_key = query.keys.is_empty() || self.keys.iter().any(|key| query.keys.contains(key));
        has_key && self.record.seq > query.after && self.record.seq <= query.up_to
    }
}

impl MemoryLog {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn stream(&self, name: &str) -> impl DoubleEndedIterator<Item = &Entry> {
        let indices = self.streams.get(name).into_iter().flatten();
        indices.filter_map(|index| self.entries.get(*index))
    }

    fn tip(&self, stream: &str) -> Tip {
        let last = self.stream(stream).next_back()?;
        Some((last.record.seq, last.record.hash))
    }

    fn records_after(&self, position: u64) -> impl Iterator<Item = &Record> {
        let skipped = usize::try_from(position).unwrap_or(usize::MAX);
        self.entries.iter().skip(skipped).map(|entry| &entry.record)
    }

    fn append(&mut self, batch: Batch) -> Result<Appended, LogError> {
        if let Some(seqs) = self.receipts.get(&batch.key) {
            return Ok(Appended::new(seqs.clone(), true));
        }
        let records = batch.seal(|stream| Ok(self.tip(stream)))?;
        let seqs: Vec<u64> = records.iter().map(|record| record.seq).collect();

        for (record, (stream, event)) in records.into_iter().zip(batch.events) {
            let index = self.entries.len();
            let keys = event.all_keys().map(str::to_owned).collect();
            self.entries.push(Entry { record, keys });
            self.streams.entry(stream).or_default().push(index);
        }
        self.blobs.extend(batch.blobs);
        if batch.keeps_receipt {
            self.receipts.insert(batch.key, seqs.clone());
        }
        Ok(Appended::new(seqs, false))
    }

    fn record_mut(&mut self, stream: &str, seq: u64) -> Option<&mut Record> {
        let indices = self.streams.get(stream)?;
        let rank = usize::try_from(seq).ok()?;
        let index = indices.get(rank.checked_sub(1)?)?;
        self.entries.get_mut(*index).map(|entry| &mut entry.record)
    }
}

#[async_trait]
impl Log for MemoryLog {
    async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        self.state().append(batch)
    }

    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        let records = self
            .state()
            .stream(&query.stream)
            .filter(|entry| entry.matches(query))
            .take(query.limit)
            .map(|entry| entry.record.clone())
            .collect();
        Ok(records)
    }

    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        Ok(self.state().tip(stream).map_or(0, |(seq, _)| seq))
    }

    async fn streams(&self) -> Result<Vec<String>, LogError> {
        Ok(self.state().streams.keys().cloned().collect())
    }

    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        let mut page = Vec::new();
        for record in self.state().records_after(after).take(limit) {
            let position = after + page.len() as u64 + 1;
            page.push((position, record.clone()));
        }
        Ok(page)
    }

    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError> {
        Ok(self.state().blobs.get(&digest).cloned())
    }

    async fn audit(&self) -> Result<Vec<String>, LogError> {
        // Nothing outside this type can reach what it keeps.
        Ok(Vec::new())
    }

    async fn erase(&self, erasure: Erasure, batch: Batch) -> Result<(), LogError> {
        let mut state = self.state();
        for later in state.records_after(erasure.seen) {
            erasure.allows(later)?;
        }

        state.append(batch)?;
        state
            .blobs
            .retain(|digest, _| !erasure.blobs.contains(digest));
        for replaced in erasure.records {
            if let Some(record) = state.record_mut(&replaced.stream, replaced.seq) {
                record.json = replaced.json;
            }
        }
        Ok(())
    }

    async fn purge(&self) -> Result<(), LogError> {
        // It has no files.
        Ok(())
    }
}
