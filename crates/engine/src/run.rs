//! One run of a gate under its policy and the acknowledgements, live or replayed.

use std::{collections::BTreeMap, sync::Arc};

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
            return run_under_policy(gate, check, cx).await;
        }

        // Asking the log takes longer than a quick check, and changes nothing for one that finds
        // nothing. So a quick gate runs first, and again only if something is acknowledged.
        let mut first_outcome = None;
        if contain::is_quick(gate.as_ref(), &check.inputs) {
            let outcome = run_under_policy(gate, check.clone(), cx).await?;
            if outcome.counts.is_empty() {
                return Ok(outcome);
            }
            first_outcome = Some(outcome);
        }

        check.policy.acknowledged = acknowledged_findings(&check.gate, cx).await?;
        match first_outcome {
            Some(outcome) if check.policy.acknowledged.is_empty() => Ok(outcome),
            _ => run_under_policy(gate, check, cx).await,
        }
    }
}

/// The reasons, by finding.
async fn acknowledged_findings(
    gate: &str,
    cx: &Context,
) -> Result<BTreeMap<String, String>, GateError> {
    match acknowledge::in_force(cx, Some(gate)).await {
        Ok(all) => Ok(all
            .into_iter()
            .map(|ack| (ack.finding, ack.reason))
            .collect()),
        // Without them a check is only stricter, so one that is not recorded needs no working
        // store.
        Err(error) if cx.scope().session.is_none() => {
            tracing::warn!(%error, "acknowledgements do not apply");
            Ok(BTreeMap::new())
        }
        Err(error) => Err(error),
    }
}

async fn run_under_policy(
    gate: &Arc<dyn DynGate>,
    check: Check,
    cx: &Context,
) -> Result<Outcome<Event>, GateError> {
    let mut cx = cx
        .clone()
        .with_policy(check.policy)
        .with_timeout(check.timeout);
    if let Some(progress) = check.progress {
        cx = cx.with_progress(progress);
    }
    let gate = Arc::clone(gate);
    let outcome = contain::run(gate, check.inputs, check.settings, &cx, check.timeout).await?;

    for event in &outcome.events {
        let kind = event.kind.as_str();
        if EngineEvent::TYPES.contains(&kind) {
            return Err(GateError::Input(format!(
                "only the engine may write a {kind}"
            )));
        }
    }
    Ok(outcome)
}
