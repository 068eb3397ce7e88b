//! One erasure's pass through the log.

use std::{mem, time::Duration};

use gate_core::{
    Digest, GateError,
    log::{Chains, ERASURES, Erasure, LogError, Record, StoredEvent},
};
use gate_events::{
    artifacts::{self, ArtifactEvent},
    erasure,
    streams::is_session,
};

use super::{EraseTarget, ErasureReport, inventory::Inventory, redact, selection::Selection};
use crate::{Engine, commit::Attempts};

const PAGE: usize = 256;
/// The most events that one transaction erases, which bounds the event that accounts for them.
const AT_ONCE: usize = 2000;
/// Parts that were written this recently may belong to an artifact that is still being stored.
const LONGEST_STORING: Duration = Duration::from_secs(3600);

pub(super) struct Eraser<'a> {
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

impl<'a> Eraser<'a> {
    pub(super) fn new(engine: &'a Engine, target: EraseTarget, reason: &'a str) -> Self {
        Self {
            engine,
            reason,
            selection: Selection::new(target.clone()),
            target,
            chains: Chains::default(),
            position: 0,
            inventory: Inventory::default(),
            pending: Erasure::default(),
            is_named: false,
            report: ErasureReport::default(),
        }
    }

    /// The events go first, so that no check is ever left with a missing artifact.
    pub(super) async fn run(mut self) -> Result<ErasureReport, GateError> {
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
                return Ok(self.report);
            }

            let removed = erasure.artifacts.clone();
            // A conflict means that one of them was used meanwhile. The next turn reads on, and
            // sees by what.
            if attempts.has_succeeded(self.commit(erasure).await).await? {
                self.inventory.forget(&removed);
                self.report.artifacts += removed.len() as u64;
                if matches!(self.target, EraseTarget::Artifact(_)) {
                    return Ok(self.report);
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
        // When the target is one artifact, no other goes with the events that name it.
        let tracks_artifacts = !matches!(self.target, EraseTarget::Artifact(_));

        let Some(redaction) = redaction.filter(|_| is_covered) else {
            if tracks_artifacts && is_in_session && !stored.erased {
                self.inventory.in_use.extend(record.digests());
            }
            return Ok(());
        };
        if tracks_artifacts {
            self.inventory.candidates.extend(record.digests());
        }
        let remains = redact::remains(&stored.event, &redaction);
        if !stored.erased && (is_in_session || remains != stored.event) {
            self.pending.replace(&record, previous, remains)?;
        }
        Ok(())
    }

    /// Takes an event that says how an artifact is stored.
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
