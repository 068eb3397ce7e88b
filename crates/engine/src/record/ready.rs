use std::sync::Arc;

use gate_core::{DynGate, Event, GateError, Mode, Report, Scope, Trace, log::Batch};
use gate_events::checks::{self, Checked, EngineEvent};
use gate_secrets::Secrets;

use super::Evidence;
use crate::Check;

/// A check that is known to be well formed.
pub(crate) struct Ready {
    pub(crate) gate: Arc<dyn DynGate>,
    pub(crate) check: Check,
    pub(crate) evidence: Evidence,
}

impl Ready {
    /// Adds the check, its artifacts and its events to a batch.
    pub(crate) fn record(
        &self,
        mut batch: Batch,
        session: &str,
        scope: &Scope,
        report: &Report,
        trace: &Trace,
    ) -> Result<Batch, GateError> {
        let (gate, mode) = (self.check.gate.clone(), self.check.mode);
        if mode == Mode::Off {
            let skipped = EngineEvent::GateSkippedEvent {
                gate,
                stage: scope.stage.clone(),
            };
            return Ok(batch.event(session, Event::from_typed(&skipped)?));
        }
        let mut outcome = report.outcome.clone();
        outcome.tables.clear();
        let secrets = Secrets::default();
        let mut settings = self.check.settings.clone();
        secrets.mask_fields(&mut settings);
        let checked = Checked {
            gate,
            gate_version: self.gate.about().version,
            mode,
            outcome,
            error: report
                .error
                .as_deref()
                .map(|error| secrets.mask(error).into_owned()),
            settings,
            policy: self.check.policy.clone(),
            scope: scope.clone(),
            artifacts: self.evidence.references(),
            trace: trace.clone(),
        };
        batch.blobs.extend(self.evidence.blobs());
        batch = batch.event(session, checked.into_event()?);
        for event in &report.outcome.events {
            batch = [session]
                .into_iter()
                .chain(event.shared_stream)
                .fold(batch, |batch, stream| batch.event(stream, event.clone()));
        }
        for (stream, event) in
            checks::implied_events(&self.gate.about(), report.verdict(), session)?
        {
            batch = batch.event(stream, event);
        }
        Ok(batch)
    }
}
