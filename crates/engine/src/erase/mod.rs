//! Erases for good. What remains of each type of event is in [`gate_events::erasure`].

mod inventory;
mod redact;
mod selection;

use std::{fmt, mem, time::Duration};

use gate_core::{
    Digest, GateError, Timestamp,
    log::{Chains, ERASURES, Erasure, LogError, Record, StoredEvent},
};
use gate_events::{
    artifacts::{self, ArtifactEvent},
    erasure,
};
use serde::Serialize;

use crate::{Engine, commit::Attempts, session::is_session};
use inventory::Inventory;
use selection::Selection;

const PAGE: usize = 256;
/// The most events that one transaction erases, which bounds the event that accounts for them.
const AT_ONCE: usize = 2000;
/// Parts that were written this recently may belong to an artifact that is still being stored.
const LONGEST_STORING: Duration = Duration::from_secs(3600);

/// What to erase.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum EraseTarget {
    /// An artifact, and the contents of every event that names or quotes it.
    Artifact(Digest),
    /// The contents of a session's events and of their copies, and the artifacts that no other session uses.
    Session(String),
    /// The contents of every event before this time, and the artifacts that no later event uses.
    Before(Timestamp),
}

/// What an erasure has done.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ErasureReport {
    /// How many events lost their contents.
    pub events: u64,
    /// How many artifacts were removed.
    pub artifacts: u64,
    /// How many artifacts stay, because an event that was not erased uses them.
    pub artifacts_in_use: u64,
}

impl Engine {
    /// Erases for good, and records the engine's actor and the reason. Chains and earlier checkpoints still hold.
    ///
    /// It reads the whole log, and refuses a broken chain. If it is cut off, the same call finishes the work.
    pub async fn erase(
        &self,
        target: EraseTarget,
        reason: &str,
    ) -> Result<ErasureReport, GateError> {
        let reason = gate_secrets::Secrets::default().mask(reason);
        if reason.trim().is_empty() {
            return Err(GateError::Input("an erasure needs a reason".to_owned()));
        }
        if let EraseTarget::Session(id) = &target {
            self.session(id).await?;
        }
        let mut eraser = Eraser {
            engine: self,
            reason: reason.trim(),
            selection: Selection::new(target.clone()),
            target,
            chains: Chains::default(),
            position: 0,
            inventory: Inventory::default(),
            pending: Erasure::default(),
            is_named: false,
            report: ErasureReport::default(),
        };
        eraser.run().await?;
        self.log()?.purge().await.map_err(|error| {
            GateError::Unavailable(format!(
                "it is erased, but copies remain in the store's files; erase it again: {error}"
            ))
        })?;
        Ok(eraser.report)
    }
}

struct Eraser<'a> {
    engine: &'a Engine,
    target: EraseTarget,
    reason: &'a str,
    selection: Selection,
    chains: Chains,
    /// How far the log has been read.
    position: u64,
    inventory: Inventory,
    /// The events that are selected, and not yet erased.
    pending: Erasure,
    /// Whether any event names the artifact that is the target.
    is_named: bool,
    report: ErasureReport,
}

impl Eraser<'_> {
    /// The events go first, so that no check is ever left with a missing artifact.
    async fn run(&mut self) -> Result<(), GateError> {
        let log = self.engine.log()?.as_ref();
        let mut attempts = Attempts::new();
        loop {
            self.erase_events().await?;
            if let EraseTarget::Artifact(digest) = self.target {
                if !self.is_named && log.blob(digest).await?.is_none() {
                    return Err(GateError::NotFound(format!(
                        "there is no artifact {digest} in this store"
                    )));
                }
                self.inventory.candidates.insert(digest);
            }
            let erasure = self.inventory.next_erasure(log).await?;
            if erasure.artifacts.is_empty() {
                self.report.artifacts_in_use = self.inventory.still_in_use(log).await?;
                return Ok(());
            }
            let removed = erasure.artifacts.clone();
            // A conflict means that one of them was used meanwhile. The next turn reads on, and sees by what.
            if attempts.settled(self.commit(erasure).await).await? {
                self.inventory.forget(&removed);
                self.report.artifacts += removed.len() as u64;
                if matches!(self.target, EraseTarget::Artifact(_)) {
                    return Ok(());
                }
            }
        }
    }

    /// Reads on to the end of the log.
    async fn erase_events(&mut self) -> Result<(), GateError> {
        loop {
            let page = self.engine.log()?.scan(self.position, PAGE).await?;
            let is_last = page.len() < PAGE;
            for (position, record) in page {
                self.position = position;
                self.consider(record)?;
            }
            let count = self.pending.records.len();
            if count >= AT_ONCE || (is_last && count > 0) {
                let erasure = mem::take(&mut self.pending);
                self.commit(erasure).await?;
                self.report.events += count as u64;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    fn consider(&mut self, record: Record) -> Result<(), GateError> {
        // Erasing an event that was tampered with would hide the tampering.
        let previous = self.chains.follow(&record)?;
        let stored = record.parse()?;
        if let EraseTarget::Artifact(target) = self.target {
            self.is_named |= record.digests().any(|digest| digest == target);
        }
        match record.stream.as_str() {
            ERASURES => return Ok(()),
            artifacts::STREAM => return self.consider_listing(record, previous, stored),
            _ => {}
        }
        let is_in_session = is_session(&record.stream);
        let redaction = erasure::redaction(&stored.event.kind, is_in_session);
        let is_covered = self.selection.covers(&stored, redaction.as_ref());
        let by_digest = matches!(self.target, EraseTarget::Artifact(_));
        match redaction.filter(|_| is_covered) {
            Some(redaction) => {
                if !by_digest {
                    self.inventory.candidates.extend(record.digests());
                }
                let remains = redact::remains(&stored.event, &redaction);
                if !stored.erased && (is_in_session || remains != stored.event) {
                    self.pending.replace(&record, previous, remains)?;
                }
            }
            None if is_in_session && !stored.erased && !by_digest => {
                self.inventory.in_use.extend(record.digests())
            }
            None => {}
        }
        Ok(())
    }

    fn consider_listing(
        &mut self,
        record: Record,
        previous: Digest,
        stored: StoredEvent,
    ) -> Result<(), GateError> {
        if stored.erased {
            return Ok(());
        }
        let event: ArtifactEvent = stored.event.into_typed()?;
        let is_recent =
            self.engine.now().duration_since(stored.at).unsigned_abs() < LONGEST_STORING;
        // No session may ever have named it, if its writer was cut off.
        if matches!(self.target, EraseTarget::Before(date) if stored.at < date) && !is_recent {
            self.inventory.candidates.insert(event.digest());
        }
        self.inventory.list(record, previous, event);
        Ok(())
    }

    async fn commit(&self, mut erasure: Erasure) -> Result<(), LogError> {
        let log = self
            .engine
            .log()
            .map_err(|error| LogError::Store(error.to_string()))?;
        // With no artifact to remove, no later event can conflict.
        erasure.seen = if erasure.artifacts.is_empty() {
            u64::MAX
        } else {
            self.position
        };
        let event = erasure.event(&self.target.to_string(), self.reason)?;
        let batch = Attempts::new()
            .batch(self.engine.now(), self.engine.actor())
            .event(ERASURES, event);
        log.erase(erasure, batch).await
    }
}

impl fmt::Display for EraseTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Artifact(digest) => write!(f, "artifact {digest}"),
            Self::Session(id) => write!(f, "session {id}"),
            Self::Before(date) => write!(f, "before {date}"),
        }
    }
}
