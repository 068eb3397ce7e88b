//! Each write, in gate's log, before it is sent and once its fate is known.
//!
//! Every append requires that nobody else has appended since the journal was opened, which is
//! before the snapshot is taken. So of two processes, only one writes on the strength of its
//! snapshot.

use std::collections::{BTreeMap, HashSet};

use gate_core::{Change, Digest, GateError, Timestamp, log::Query};
use gate_engine::Engine;
use gate_events::erp_writes::STREAM;
use serde::{Deserialize, Serialize};

use crate::{
    WriteError,
    evidence::{Evidence, Found},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type")]
enum JournalEvent {
    ErpWriteStartedEvent(Start),
    ErpWriteEndedEvent(End),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Start {
    pub server: String,
    /// The operation's mark, `/` and the write's rank within it.
    pub write: String,
    /// Such as `POST /invoices/7/validate`.
    pub request: String,
    pub body_digest: Digest,
    /// Of all that its operation writes, whichever manifest holds it. Only the first write of a
    /// marked operation has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Digest>,
    pub evidence: Evidence,
    /// By the system's clock, which the engine's need not be.
    pub sent_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct End {
    server: String,
    write: String,
    took_effect: bool,
    /// The reply's. Without one, the write was settled by reading, or by a person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    id: Option<String>,
}

/// The writes to one server.
pub(crate) struct Journal<'a> {
    engine: &'a Engine,
    pub server: String,
    head: u64,
    /// Each with the number of its event, which tells one attempt at a write from the next.
    unfinished: BTreeMap<String, (u64, Start)>,
    done: HashSet<String>,
    /// The first write of each marked operation that took effect.
    creations: Vec<Start>,
}

impl<'a> Journal<'a> {
    pub async fn open(engine: &'a Engine, server: &str) -> Result<Self, WriteError> {
        let mut journal = Self {
            engine,
            server: server.to_owned(),
            head: 0,
            unfinished: BTreeMap::new(),
            done: HashSet::new(),
            creations: Vec::new(),
        };
        for stored in engine.reader().read(Query::stream(STREAM)).await? {
            journal.head = stored.seq;
            journal.fold(stored.event.into_typed().map_err(GateError::from)?);
        }
        Ok(journal)
    }

    /// The writes that may or may not have taken effect, with their numbers.
    pub fn unfinished(&self) -> Vec<(u64, Start)> {
        self.unfinished.values().cloned().collect()
    }

    pub fn is_done(&self, write: &str) -> bool {
        self.done.contains(write)
    }

    pub fn creations_of(&self, fingerprint: Digest) -> impl Iterator<Item = &Start> {
        let all = self.creations.iter();
        all.filter(move |start| start.fingerprint == Some(fingerprint))
    }

    /// Gives the write's number.
    pub async fn start(&mut self, start: Start) -> Result<u64, WriteError> {
        self.append(JournalEvent::ErpWriteStartedEvent(start))
            .await?;
        Ok(self.head)
    }

    /// Records that a write is in the books if it was `found`, and otherwise that it never will be.
    pub async fn end(
        &mut self,
        start: &Start,
        status: Option<u16>,
        found: Option<&Found>,
    ) -> Result<(), WriteError> {
        let end = End {
            server: start.server.clone(),
            write: start.write.clone(),
            took_effect: found.is_some(),
            status,
            id: found.and_then(|found| found.id.clone()),
        };
        self.append(JournalEvent::ErpWriteEndedEvent(end)).await
    }

    async fn append(&mut self, event: JournalEvent) -> Result<(), WriteError> {
        let since = Query::stream(STREAM).after(self.head).limit(1);
        let is_appended = self
            .engine
            .commit(|cx| {
                let since = since.clone();
                let event = &event;
                async move {
                    if cx.read(since).await?.is_empty() {
                        Ok(Change::new(true).event(STREAM, event, [])?)
                    } else {
                        Ok(Change::new(false))
                    }
                }
            })
            .await?;
        if !is_appended {
            return Err(WriteError::Overtaken);
        }

        self.head += 1;
        self.fold(event);
        Ok(())
    }

    fn fold(&mut self, event: JournalEvent) {
        match event {
            JournalEvent::ErpWriteStartedEvent(start) if start.server == self.server => {
                self.unfinished
                    .insert(start.write.clone(), (self.head, start));
            }
            JournalEvent::ErpWriteEndedEvent(end) if end.server == self.server => {
                let start = self.unfinished.remove(&end.write).map(|(_, start)| start);
                if end.took_effect {
                    self.done.insert(end.write);
                    self.creations
                        .extend(start.filter(|start| start.fingerprint.is_some()));
                }
            }
            _ => {}
        }
    }
}
