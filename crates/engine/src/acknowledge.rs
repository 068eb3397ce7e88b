use std::collections::BTreeMap;

use gate_core::{Change, Context, Finding, GateError, Timestamp, log::Query};
use gate_events::acknowledgements::{AckEvent, STREAM};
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
        let reason = &*gate_secrets::Secrets::default().mask(reason);
        self.commit(|cx| async move {
            let (finding, reason) = (finding.to_owned(), reason.trim().to_owned());
            let made = Acknowledgement {
                finding: finding.clone(),
                reason: reason.clone(),
                at: cx.now(),
            };
            Ok(Change::new(made).event(
                STREAM,
                &AckEvent::FindingAcknowledgedEvent { finding, reason },
                [gate.to_owned()],
            )?)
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
            let known = standing(&cx, Some(gate))
                .await?
                .into_iter()
                .find(|ack| ack.finding == finding);
            let known = known
                .ok_or_else(|| GateError::Input(format!("`{finding}` is not acknowledged")))?;
            let revoked = AckEvent::AcknowledgementRevokedEvent {
                finding: finding.to_owned(),
            };
            Ok(Change::new(known).event(STREAM, &revoked, [gate.to_owned()])?)
        })
        .await
    }

    /// The acknowledgements in force, by finding.
    pub async fn acknowledgements(&self) -> Result<Vec<Acknowledgement>, GateError> {
        standing(&self.reader(), None).await
    }
}

pub(crate) async fn standing(
    cx: &Context,
    gate: Option<&str>,
) -> Result<Vec<Acknowledgement>, GateError> {
    let mut standing = BTreeMap::new();
    for stored in cx
        .read(gate.into_iter().fold(Query::stream(STREAM), Query::key))
        .await?
    {
        match stored.event.to_typed()? {
            AckEvent::FindingAcknowledgedEvent { finding, reason } => standing.insert(
                finding.clone(),
                Acknowledgement {
                    finding,
                    reason,
                    at: stored.at,
                },
            ),
            AckEvent::AcknowledgementRevokedEvent { finding } => standing.remove(&finding),
        };
    }
    Ok(standing.into_values().collect())
}

fn gate_of(finding: &str) -> Result<&str, GateError> {
    let gate = Finding::rule_of_id(finding)
        .and_then(|rule| rule.split_once('/'))
        .map(|(gate, _)| gate);
    gate.ok_or_else(|| {
        GateError::Input(format!(
            "`{finding}` is not the id of a finding; copy it whole from the report"
        ))
    })
}
