use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;

use super::{Appended, Batch, Log, LogError, Query, Record};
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
        self.streams.get(name).into_iter().flatten().filter_map(|index| self.records.get(*index))
    }
}

#[async_trait]
impl Log for MemoryLog {
    async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        let state = &mut *self.state();
        if let Some(seqs) = state.batches.get(&batch.key) {
            return Ok(Appended::new(seqs.clone(), true));
        }
        let records = batch.seal(|name| Ok(state.stream(name).next_back().map(|(last, _)| (last.seq, last.hash))))?;
        let seqs: Vec<u64> = records.iter().map(|record| record.seq).collect();
        for (record, (stream, event)) in records.into_iter().zip(batch.events) {
            state.streams.entry(stream).or_default().push(state.records.len());
            state.records.push((record, event.all_keys().map(str::to_owned).collect()));
        }
        state.blobs.extend(batch.blobs);
        state.batches.insert(batch.key, seqs.clone());
        Ok(Appended::new(seqs, false))
    }

    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        let state = self.state();
        let matching = state.stream(&query.stream).filter(|(record, keys)| {
            let keyed = query.keys.is_empty() || keys.iter().any(|key| query.keys.contains(key));
            keyed && record.seq > query.after && record.seq <= query.up_to
        });
        Ok(matching.take(query.limit).map(|(record, _)| record.clone()).collect())
    }

    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        Ok(self.state().streams.get(stream).map_or(0, |indices| indices.len() as u64))
    }

    async fn streams(&self) -> Result<Vec<String>, LogError> {
        Ok(self.state().streams.keys().cloned().collect())
    }

    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        let state = self.state();
        let rest = state.records.iter().skip(usize::try_from(after).unwrap_or(usize::MAX));
        Ok(rest.zip(after..).take(limit).map(|((record, _), before)| (before + 1, record.clone())).collect())
    }

    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError> {
        Ok(self.state().blobs.get(&digest).cloned())
    }

    async fn audit(&self) -> Result<Vec<String>, LogError> {
        // Nothing outside this type can reach what it keeps.
        Ok(Vec::new())
    }
}
