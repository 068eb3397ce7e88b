//! What the engine writes in a session's stream.

use std::path::PathBuf;

use gate_core::{
    About, Digest, Event, EventError, Mode, Outcome, Policy, Report, Scope, Trace, Verdict,
    log::MAX_BLOB_BYTES,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    duties::{self, DutyEvent, Performed},
    mentions,
};

/// The type of [`EngineEvent::GateCheckedEvent`].
pub const CHECKED: &str = "GateCheckedEvent";
/// The type of [`EngineEvent::GateSkippedEvent`].
pub const SKIPPED: &str = "GateSkippedEvent";
/// The type of [`EngineEvent::SessionCompletedEvent`].
pub const SESSION_COMPLETED: &str = "SessionCompletedEvent";

/// The events that only the engine may write.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum EngineEvent {
    /// A gate was run. Write it with [`Checked::into_event`], and read it with
    /// [`Checked::from_event`].
    GateCheckedEvent(Box<Checked>),
    /// A gate in `off` mode was not run.
    GateSkippedEvent {
        /// The gate's name.
        gate: String,
        /// The stage that would have run it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stage: Option<String>,
    },
    /// The session's work is over. Further work opens it again.
    SessionCompletedEvent {},
}

impl EngineEvent {
    /// The `type` of each variant.
    pub const TYPES: [&str; 3] = [CHECKED, SKIPPED, SESSION_COMPLETED];
}

/// A check, with all that a replay needs.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    /// The gate's name.
    pub gate: String,
    /// Its [version](About::version) at the time.
    pub gate_version: u32,
    /// How much the verdict counted.
    pub mode: Mode,
    /// What the gate concluded, before the mode.
    #[serde(flatten)]
    pub outcome: Outcome<Event>,
    /// Why the gate could not check, if the verdict is `error`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The gate's settings, with every default filled in and secrets masked.
    pub settings: Map<String, Value>,
    /// The cap on findings, and the changed severities.
    pub policy: Policy,
    /// For whom and where it was made.
    pub scope: Scope,
    /// What the gate read.
    pub artifacts: Vec<CheckedArtifact>,
    /// The outside facts that the gate was given.
    pub trace: Trace,
}

/// An artifact that a check read, and how to find it again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckedArtifact {
    /// The gate's input that took it.
    pub input: String,
    /// The name under which findings cite it.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// The digest of its content, under which the log stores it.
    pub digest: Digest,
    /// Where it was, if it is a file too large to be stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

impl CheckedArtifact {
    /// The [`Checked::artifacts`] of a check's event, without the cost of reading the rest.
    pub fn all_in(check: &Event) -> Result<Vec<Self>, EventError> {
        match check.fields.get("artifacts") {
            Some(listed) => Vec::deserialize(listed).map_err(EventError::Shape),
            None => Ok(Vec::new()),
        }
    }

    /// The blob that was written with the check, if the artifact is small enough for one.
    pub fn blob(&self) -> Option<Digest> {
        (self.size <= MAX_BLOB_BYTES as u64).then_some(self.digest)
    }
}

/// The fields that are left out of the log while they have these values. It keeps records small,
/// since a hook records a check for each tool call.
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
    pub fn into_event(mut self) -> Result<Event, EventError> {
        self.scope.session = None;
        let mut event = Event::from_typed(&EngineEvent::GateCheckedEvent(Box::new(self)))?;
        for (name, usual) in usual_fields() {
            if event.fields.get(name) == Some(&usual) {
                event.fields.remove(name);
            }
        }
        Ok(event)
    }

    /// Reads an event of this session's stream.
    pub fn from_event(mut event: Event, session: &str) -> Result<Self, EventError> {
        for (name, usual) in usual_fields() {
            event.fields.entry(name).or_insert(usual);
        }
        let mut checked: Self = event.into_typed()?;
        checked.scope.session = Some(session.to_owned());
        Ok(checked)
    }

    /// The report, with the gate's own verdict.
    pub fn into_report(self) -> Report {
        let mut report = Report::new(self.gate, self.outcome);
        report.mode = self.mode;
        report.error = self.error;
        report.lang = self.scope.lang;
        report.session = self.scope.session;
        report.stage = self.scope.stage;
        report.artifacts = self.artifacts.into_iter().map(|file| file.name).collect();
        report
    }

    /// The first artifact that this input took.
    pub fn input(&self, name: &str) -> Option<&CheckedArtifact> {
        self.artifacts.iter().find(|file| file.input == name)
    }

    /// The period that it is about, if its gate has a setting `period`.
    pub fn period(&self) -> Option<&str> {
        mentions::text(&self.settings, "period")
    }

    /// The type of declaration that it is about, if its gate has a setting `declaration`.
    pub fn declaration(&self) -> Option<&str> {
        mentions::text(&self.settings, "declaration")
    }

    /// The atom that it is about, if its gate has a setting `atom`.
    pub fn atom(&self) -> Option<&str> {
        mentions::text(&self.settings, "atom")
    }
}

/// What a recorded check adds to shared streams because of what its gate declares, by stream.
/// The engine appends these with the check, whatever they mean.
pub fn implied_events(
    gate: &About,
    verdict: Verdict,
    session: &str,
) -> Result<Vec<(&'static str, Event)>, EventError> {
    let mut events = Vec::new();
    if gate.duty && verdict != Verdict::Error {
        let performed = Performed::check(gate.name, verdict.proceeds(), session);
        let event = DutyEvent::DutyPerformedEvent(performed);
        events.push((
            duties::STREAM,
            Event::from_typed(&event)?.keyed(event.keys()),
        ));
    }
    Ok(events)
}
