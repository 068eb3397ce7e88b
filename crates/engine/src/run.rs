//! One run of a gate under its policy and the acknowledgements, live or replayed.

use std::sync::Arc;

use gate_core::{Context, DynGate, Event, GateError, Outcome};
use gate_events::checks::EngineEvent;

use crate::{Check, Engine, acknowledge, contain};

impl Engine {
    pub(crate) async fn run(
        &self,
        gate: &Arc<dyn DynGate>,
        mut check: Check,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        if self.log.is_none() || gate.about().is_strict() {
            return run_as_set(gate, check, cx).await;
        }
        // Asking the log takes longer than a quick check, and changes nothing for one that finds nothing.
        let mut first = None;
        if contain::is_quick(gate.as_ref(), &check.inputs) {
            first = match run_as_set(gate, check.clone(), cx).await? {
                outcome if outcome.counts.is_empty() => return Ok(outcome),
                outcome => Some(outcome),
            };
        }
        let standing = match acknowledge::standing(cx, Some(&check.gate)).await {
            // Without them a check is only stricter, so one that is not recorded outlives its store.
            Err(error) if cx.scope().session.is_none() => {
                tracing::warn!(%error, "acknowledgements do not apply");
                Vec::new()
            }
            standing => standing?,
        };
        check.policy.acknowledged = standing
            .into_iter()
            .map(|ack| (ack.finding, ack.reason))
            .collect();
        match first.filter(|_| check.policy.acknowledged.is_empty()) {
            Some(outcome) => Ok(outcome),
            None => run_as_set(gate, check, cx).await,
        }
    }
}

async fn run_as_set(
    gate: &Arc<dyn DynGate>,
    check: Check,
    cx: &Context,
) -> Result<Outcome<Event>, GateError> {
    let Check {
        inputs,
        settings,
        timeout,
        policy,
        progress,
        ..
    } = check;
    let cx = progress
        .into_iter()
        .fold(cx.clone().with_policy(policy), Context::with_progress);
    let outcome = contain::run(Arc::clone(gate), inputs, settings, &cx, timeout).await?;
    match outcome
        .events
        .iter()
        .find(|event| EngineEvent::TYPES.contains(&event.kind.as_str()))
    {
        Some(event) => Err(GateError::Input(format!(
            "only the engine may write a {}",
            event.kind
        ))),
        None => Ok(outcome),
    }
}
