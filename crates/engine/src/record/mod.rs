//! What the engine writes in a session's stream. Stores keep these shapes for ever: a field may only be added, with
//! a default.

mod evidence;
mod ready;

use gate_core::{Event, EventError, Mode, Outcome, Policy, Report, Scope, Trace};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub(crate) use evidence::{Evidence, Reference};
pub(crate) use ready::Ready;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type")]
#[expect(clippy::enum_variant_names, reason = "they are the stored type names")]
pub(crate) enum EngineEvent {
    GateCheckedEvent(Box<Checked>),
    GateSkippedEvent {
        gate: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stage: Option<String>,
    },
    SessionCompletedEvent {},
}

impl EngineEvent {
    pub(crate) const CHECKED: &str = "GateCheckedEvent";
    pub(crate) const COMPLETED: &str = "SessionCompletedEvent";
    pub(crate) const TYPES: [&str; 3] = [Self::CHECKED, "GateSkippedEvent", Self::COMPLETED];
}

/// A check, with all that a replay needs. The outcome is the gate's own, before the mode.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Checked {
    pub(crate) gate: String,
    pub(crate) gate_version: u32,
    pub(crate) mode: Mode,
    #[serde(flatten)]
    pub(crate) outcome: Outcome<Event>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<String>,
    pub(crate) settings: Map<String, Value>,
    pub(crate) policy: Policy,
    pub(crate) scope: Scope,
    pub(crate) artifacts: Vec<Reference>,
    pub(crate) trace: Trace,
}

/// The fields that are left out of the log while they have these values. A hook records a check for each tool call.
fn usual_fields() -> [(&'static str, Value); 5] {
    [
        ("counts", json!({})),
        ("feedback", Value::Null),
        ("findings", json!([])),
        ("policy", json!({"maxFindings": 100, "severities": {}})),
        ("retryable", false.into()),
    ]
}

impl Checked {
    /// The event for its session's stream, which names the session already.
    pub(crate) fn into_event(mut self) -> Result<Event, EventError> {
        self.scope.session = None;
        let mut event = Event::from_typed(&EngineEvent::GateCheckedEvent(Box::new(self)))?;
        for (name, usual) in usual_fields() {
            if event.fields.get(name) == Some(&usual) {
                event.fields.remove(name);
            }
        }
        Ok(event)
    }

    pub(crate) fn from_event(mut event: Event, session: &str) -> Result<Self, EventError> {
        for (name, usual) in usual_fields() {
            event.fields.entry(name).or_insert(usual);
        }
        let mut checked: Self = event.into_typed()?;
        checked.scope.session = Some(session.to_owned());
        Ok(checked)
    }

    pub(crate) fn into_report(self) -> Report {
        let mut report = Report::new(self.gate, self.outcome);
        (report.mode, report.error, report.lang) = (self.mode, self.error, self.scope.lang);
        (report.session, report.stage) = (self.scope.session, self.scope.stage);
        report.artifacts = self
            .artifacts
            .into_iter()
            .map(|artifact| artifact.name)
            .collect();
        report
    }
}
