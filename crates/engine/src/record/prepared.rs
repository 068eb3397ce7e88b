use std::sync::Arc;

use gate_core::{DynGate, Event, GateError, Mode, Report, Scope, Trace, log::Batch};
use gate_events::checks::{self, Checked, EngineEvent};
use gate_secrets::Secrets;

use super::PinnedInputs;
use crate::{Check, Registry, contain};

/// A check that is known to be well formed, with its gate.
pub(crate) struct PreparedCheck {
    pub(crate) gate: Arc<dyn DynGate>,
    pub(crate) check: Check,
    /// What its last run read, if it is recorded.
    pub(crate) pinned: PinnedInputs,
}

impl PreparedCheck {
    pub(crate) fn new(check: &Check, registry: &Registry) -> Result<Self, GateError> {
        Ok(Self {
            gate: Arc::clone(registry.get(&check.gate)?),
            check: check.resolve(registry)?,
            pinned: PinnedInputs::default(),
        })
    }

    /// Whether it reads the log and is over in moments, so that others may as well wait for it.
    pub(crate) fn is_quick_and_stateful(&self) -> bool {
        self.gate.about().is_stateful() && contain::is_quick(self.gate.as_ref(), &self.check.inputs)
    }

    /// Adds the check, its artifacts and its events to a batch.
    pub(crate) fn record(
        &self,
        mut batch: Batch,
        session: &str,
        scope: &Scope,
        report: &Report,
        trace: &Trace,
    ) -> Result<Batch, GateError> {
        if self.check.mode == Mode::Off {
            let skipped = EngineEvent::GateSkippedEvent {
                gate: self.check.gate.clone(),
                stage: scope.stage.clone(),
            };
            return Ok(batch.event(session, Event::from_typed(&skipped)?));
        }

        batch.blobs.extend(self.pinned.blobs());
        batch = batch.event(session, self.to_record(scope, report, trace).into_event()?);
        for event in &report.outcome.events {
            batch = batch.event(session, event.clone());
            if let Some(stream) = event.shared_stream {
                batch = batch.event(stream, event.clone());
            }
        }
        for (stream, event) in
            checks::implied_events(&self.gate.about(), report.verdict(), session)?
        {
            batch = batch.event(stream, event);
        }
        Ok(batch)
    }

    fn to_record(&self, scope: &Scope, report: &Report, trace: &Trace) -> Checked {
        // A replay makes the tables again.
        let mut outcome = report.outcome.clone();
        outcome.tables.clear();

        let secrets = Secrets::default();
        let mut settings = self.check.settings.clone();
        secrets.mask_fields(&mut settings);
        let error = report
            .error
            .as_deref()
            .map(|error| secrets.mask(error).into_owned());

        Checked {
            gate: self.check.gate.clone(),
            gate_version: self.gate.about().version,
            mode: self.check.mode,
            outcome,
            error,
            settings,
            policy: self.check.policy.clone(),
            scope: scope.clone(),
            artifacts: self.pinned.to_record(),
            trace: trace.clone(),
        }
    }
}
