//! The other half of what a month holds: the answer to a request, the explanation of a finding.

use std::collections::BTreeSet;

use gate_events::{
    approvals::GrantsEvent, fiscal::FiscalEvent, investigations, summaries::Requested,
};

use crate::{
    entry::{Body, Entry},
    month::Period,
};

/// The ids that the month's records name.
#[derive(Default)]
pub(super) struct Related {
    requests: BTreeSet<String>,
    findings: BTreeSet<String>,
    declarations: BTreeSet<String>,
    pub(super) investigations: BTreeSet<String>,
}

impl Related {
    pub(super) fn note(&mut self, entry: &Entry) {
        if let Some(check) = entry.check() {
            let findings = check.findings().iter();
            self.findings.extend(findings.map(|found| found.id.clone()));
            self.requests
                .extend(Requested::id_in(&check.record.outcome));
            self.declarations
                .extend(check.record.declaration().map(str::to_owned));
            self.investigations
                .extend(check.investigation().map(str::to_owned));
        }
        match &entry.body {
            Body::Grants(event) => self.requests.extend(event.request_id().map(str::to_owned)),
            Body::Fiscal(event) => {
                self.investigations
                    .extend(event.investigation_id().map(str::to_owned));
            }
            _ => {}
        }
    }

    /// Whether a record of any month is about one of these ids.
    pub(super) fn includes(&self, entry: &Entry, period: &Period) -> bool {
        match &entry.body {
            Body::Acknowledgement(event) => self.findings.contains(event.finding()),
            Body::Grants(event) => !entry.is_approval_copy() && self.includes_request(event),
            Body::Fiscal(event) => match event.as_ref() {
                FiscalEvent::DeclarationSignedOffEvent { declaration, .. }
                | FiscalEvent::SignOffWithdrawnEvent { declaration, .. } => {
                    entry.at < period.end && self.declarations.contains(declaration)
                }
                event => {
                    entry.raw_stream == investigations::STREAM
                        && event
                            .investigation_id()
                            .is_some_and(|id| self.investigations.contains(id))
                }
            },
            _ => false,
        }
    }

    fn includes_request(&self, event: &GrantsEvent) -> bool {
        match event {
            GrantsEvent::ApprovalRequestedEvent { request_id, .. }
            | GrantsEvent::ApprovalDecisionResolvedEvent {
                request_id: Some(request_id),
                ..
            } => self.requests.contains(request_id),
            _ => false,
        }
    }
}
