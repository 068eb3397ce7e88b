//! Reads an event as the type that its writer used.

use gate_core::{Digest, Event, EventError};
use gate_events::{
    acknowledgements::{self, AckEvent},
    approvals::GrantsEvent,
    checks,
    duties::{self, DutyEvent},
    fiscal::FiscalEvent,
    matches::{self, MatchEvent},
    packs::PackWritten,
    workflows::{self, WorkflowEvent},
};

use super::check::CheckBody;

/// What the pack understands of a record.
#[derive(Debug)]
pub(crate) enum Body {
    Check(Box<CheckBody>),
    Acknowledgement(AckEvent),
    Duty(DutyEvent),
    Fiscal(Box<FiscalEvent>),
    Grants(Box<GrantsEvent>),
    Match(MatchEvent),
    Pack(PackWritten),
    Run(RunEvent),
    /// No conclusion rests on it. The journal shows its fields as they are.
    Other,
    /// It lacks the shape of its type. The pack lists it as a gap.
    Unreadable,
}

/// What the pack needs of a workflow's run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunEvent {
    Started,
    Produced(Digest),
    Completed,
}

impl Body {
    pub(super) fn read(event: &Event, stream: &str, is_erased: bool) -> Self {
        match Self::parse(event, stream, is_erased) {
            Ok(body) => body,
            // An erasure may leave no field at all, and the journal marks the record already.
            Err(_) if is_erased && event.fields.keys().all(|name| is_erasure_mark(name)) => {
                Self::Other
            }
            Err(_) => Self::Unreadable,
        }
    }

    fn parse(event: &Event, stream: &str, is_erased: bool) -> Result<Self, EventError> {
        let body = match event.kind.as_str() {
            checks::CHECKED => Self::Check(Box::new(CheckBody::read(event, stream, is_erased)?)),
            acknowledgements::ACKNOWLEDGED | acknowledgements::REVOKED => {
                Self::Acknowledgement(event.to_typed()?)
            }
            duties::PERFORMED | duties::DRILL_STARTED if stream == duties::STREAM => {
                Self::Duty(event.to_typed()?)
            }
            matches::MADE | matches::UNDONE => Self::Match(event.to_typed()?),
            PackWritten::TYPE => Self::Pack(event.to_typed()?),
            workflows::STARTED | workflows::ARTIFACT_CREATED | workflows::COMPLETED => {
                Self::of_run(&event.to_typed()?)
            }
            kind if FiscalEvent::TYPES.contains(&kind) => Self::Fiscal(event.to_typed()?),
            kind if GrantsEvent::TYPES.contains(&kind) => Self::Grants(event.to_typed()?),
            _ => Self::Other,
        };
        Ok(body)
    }

    fn of_run(event: &WorkflowEvent) -> Self {
        match event {
            WorkflowEvent::WorkflowStartedEvent { .. } => Self::Run(RunEvent::Started),
            WorkflowEvent::ArtifactCreatedEvent { output, .. } => {
                Self::Run(RunEvent::Produced(output.digest))
            }
            WorkflowEvent::WorkflowCompletedEvent {} => Self::Run(RunEvent::Completed),
            _ => Self::Other,
        }
    }
}

fn is_erasure_mark(field: &str) -> bool {
    field == "erased" || field == gate_events::erasure::LOST_DIGESTS
}
