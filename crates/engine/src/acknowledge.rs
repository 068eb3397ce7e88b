//! Findings that a person has explained.

use std::collections::BTreeMap;

use gate_core::{Change, Context, Finding, GateError, Timestamp, log::Query};
use gate_events::acknowledgements::{AckEvent, STREAM};
use gate_secrets::Secrets;
use serde::Serialize;

use crate::Engine;

/// A finding that someone has explained. It is still shown, and no longer weighs on the verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Acknowledgement {
    /// The finding's id.
    pub finding: String,
    /// The explanation.
    pub reason: String,
    /// When it was given.
    pub at: Timestamp,
}

impl Engine {
    /// Acknowledges a finding, by the id in its report, for every later check that uses this log.
    pub async fn acknowledge(
        &self,
        finding: &str,
        reason: &str,
    ) -> Result<Acknowledgement, GateError> {
        let gate = gate_of(finding)?;
        if self.registry().get(gate)?.about().is_strict() {
            return Err(GateError::Input(format!(
                "the findings of `{gate}` cannot be acknowledged"
            )));
        }
        if reason.trim().is_empty() {
            return Err(GateError::Input(
                "an acknowledgement needs a reason".to_owned(),
            ));
        }

        let masked = Secrets::default().mask(reason).into_owned();
        let reason = masked.trim();
        self.commit(|cx| async move {
            let made = Acknowledgement {
                finding: finding.to_owned(),
                reason: reason.to_owned(),
                at: cx.now(),
            };
            let event = AckEvent::FindingAcknowledgedEvent {
                finding: finding.to_owned(),
                reason: reason.to_owned(),
            };
            Ok(Change::new(made).event(STREAM, &event, [gate.to_owned()])?)
        })
        .await
    }

    /// Makes a finding count again, and returns what was withdrawn.
    pub async fn revoke_acknowledgement(
        &self,
        finding: &str,
    ) -> Result<Acknowledgement, GateError> {
        let gate = gate_of(finding)?;
        self.commit(|cx| async move {
            let of_gate = in_force(&cx, Some(gate)).await?;
            let Some(known) = of_gate.into_iter().find(|ack| ack.finding == finding) else {
                return Err(GateError::Input(format!("`{finding}` is not acknowledged")));
            };
            let revoked = AckEvent::AcknowledgementRevokedEvent {
                finding: finding.to_owned(),
            };
            Ok(Change::new(known).event(STREAM, &revoked, [gate.to_owned()])?)
        })
        .await
    }

    /// The acknowledgements in force, by finding.
    pub async fn acknowledgements(&self) -> Result<Vec<Acknowledgement>, GateError> {
        in_force(&self.reader(), None).await
    }
}

/// The acknowledgements of one gate's findings, or of all, that were not revoked.
pub(crate) async fn in_force(
    cx: &Context,
    gate: Option<&str>,
) -> Result<Vec<Acknowledgement>, GateError> {
    let mut query = Query::stream(STREAM);
    if let Some(gate) = gate {
        query = query.key(gate);
    }

    let mut by_finding = BTreeMap::new();
    for stored in cx.read(query).await? {
        match stored.event.into_typed()? {
            AckEvent::FindingAcknowledgedEvent { finding, reason } => {
                let ack = Acknowledgement {
                    finding: finding.clone(),
                    reason,
                    at: stored.at,
                };
                by_finding.insert(finding, ack);
            }
            AckEvent::AcknowledgementRevokedEvent { finding } => {
                by_finding.remove(&finding);
            }
        }
    }
    Ok(by_finding.into_values().collect())
}

/// The id `numbering/gap:DIGEST` gives `numbering`.
fn gate_of(finding: &str) -> Result<&str, GateError> {
    match Finding::rule_of_id(finding).and_then(|rule| rule.split_once('/')) {
        Some((gate, _)) => Ok(gate),
        None => Err(GateError::Input(format!(
            "`{finding}` is not the id of a finding; copy it whole from the report"
        ))),
    }
}
