use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;

use super::{Appended, Batch, Erasure, Log, LogError, Query, Record};
use crate::Digest;

/// A log that lasts as long as the process.
#[derive(Debug, Default)]
pub struct MemoryLog(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    /// In commit order, each with every key that finds it.
    records: Vec<(Record, Vec<String>)>,
    /// Indices into `records`.
    streams: BTreeMap<String, Vec<usize>>,
    batches: BTreeMap<String, Vec<u64>>,
    blobs: BTreeMap<Digest, Vec<u8>>,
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
    fn stream(&self, name: &str) -> impl DoubleEndedIterator<Item = &(Record, Vec<String>)> {
        self.streams
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(|index| self.records.get(*index))
    }

    fn append(&mut self, batch: Batch) -> Result<Appended, LogError> {
        if let Some(seqs) = self.batches.get(&batch.key) {
            return Ok(Appended::new(seqs.clone(), true));
        }
        let records = batch.seal(|name| {
            Ok(self
                .stream(name)
                .next_back()
                .map(|(last, _)| (last.seq, last.hash)))
        })?;
        let seqs: Vec<u64> = records.iter().map(|record| record.seq).collect();
        for (record, (stream, event)) in records.into_iter().zip(batch.events) {
            self.streams
                .entry(stream)
                .or_default()
                .push(self.records.len());
            self.records
                .push((record, event.all_keys().map(str::to_owned).collect()));
        }
        self.blobs.extend(batch.blobs);
        if batch.keeps_receipt {
            self.batches.insert(batch.key, seqs.clone());
        }
        Ok(Appended::new(seqs, false))
    }

    fn record_mut(&mut self, stream: &str, seq: u64) -> Option<&mut Record> {
        let rank = usize::try_from(seq.checked_sub(1)?).ok()?;
        let index = *self.streams.get(stream)?.get(rank)?;
        self.records.get_mut(index).map(|(record, _)| record)
    }
}

#[async_trait]
impl Log for MemoryLog {
    async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        self.state().append(batch)
    }

    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        let state = self.state();
        let matching = state.stream(&query.stream).filter(|(record, keys)| {
            let keyed = query.keys.is_empty() || keys.iter().any(|key| query.keys.contains(key));
            keyed && record.seq > query.after && record.seq <= query.up_to
        });
        Ok(matching
            .take(query.limit)
            .map(|(record, _)| record.clone())
            .collect())
    }

    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        Ok(self
            .state()
            .streams
            .get(stream)
            .map_or(0, |indices| indices.len() as u64))
    }

    async fn streams(&self) -> Result<Vec<String>, LogError> {
        Ok(self.state().streams.keys().cloned().collect())
    }

    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        let state = self.state();
        let rest = state
            .records
            .iter()
            .skip(usize::try_from(after).unwrap_or(usize::MAX));
        Ok(rest
            .zip(after..)
            .take(limit)
            .map(|((record, _), before)| (before + 1, record.clone()))
            .collect())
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
        for (later, _) in state
            .records
            .iter()
            .skip(usize::try_from(erasure.seen).unwrap_or(usize::MAX))
        {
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
