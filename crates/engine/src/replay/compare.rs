//! Whether a gate's new outcome is the decision that was recorded.

use gate_core::{Event, GateError, Outcome};
use serde_json::{Value, json};

use super::ReplayStatus;

/// A status, and what a reader needs to understand it.
pub(super) struct Comparison {
    pub(super) status: ReplayStatus,
    pub(super) detail: Option<String>,
}

impl Comparison {
    pub(super) fn not_replayable(why: impl ToString) -> Self {
        Self {
            status: ReplayStatus::NotReplayable,
            detail: Some(why.to_string()),
        }
    }

    fn differs(how: String) -> Self {
        Self {
            status: ReplayStatus::Differs,
            detail: Some(how),
        }
    }

    /// `gap` is an outside fact that the replay could not serve as it was. Another decision then
    /// says nothing of the gate.
    pub(super) fn of(
        recorded: &Outcome<Event>,
        again: Result<Outcome<Event>, GateError>,
        gap: Option<String>,
    ) -> Self {
        let difference = again.map(|outcome| difference(recorded, &outcome));
        match (difference, gap) {
            (Ok(None), _) => Self {
                status: ReplayStatus::Same,
                detail: None,
            },
            (_, Some(gap)) => Self::not_replayable(gap),
            (Ok(Some(difference)), None) => Self::differs(difference),
            (Err(error), None) if is_circumstantial(&error) => Self::not_replayable(error),
            (Err(error), None) => Self::differs(format!("it now ends in an error: {error}")),
        }
    }
}

/// Whether an error comes from the replay's circumstances, and not from the gate's judgement.
fn is_circumstantial(error: &GateError) -> bool {
    matches!(
        error,
        GateError::TimedOut(_) | GateError::Read { .. } | GateError::Log(_) | GateError::Setting(_)
    )
}

pub(super) fn difference(then: &Outcome<Event>, now: &Outcome<Event>) -> Option<String> {
    if then.verdict != now.verdict {
        return Some(format!(
            "the verdict was {}, and is now {}",
            then.verdict, now.verdict
        ));
    }
    for ((part, then), (_, now)) in compared_parts(then).iter().zip(&compared_parts(now)) {
        if !covers(now, then) {
            return Some(format!("the verdict is the same, but not the {part}"));
        }
    }
    None
}

/// Wording is left out, so that a clearer message does not void old records.
fn compared_parts(outcome: &Outcome<Event>) -> [(&'static str, Value); 4] {
    let findings = outcome
        .findings
        .iter()
        .map(|found| json!([found.rule, found.severity, found.location]));
    [
        ("findings", findings.collect()),
        ("counts", json!(outcome.counts)),
        ("summary", json!(outcome.summary)),
        ("events", json!(outcome.events)),
    ]
}

/// Equality, except that an object may have gained keys: `{"a": 1, "b": 2}` covers `{"a": 1}`.
fn covers(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(key, then)| now.get(key).is_some_and(|now| covers(now, then))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| covers(now, then))
        }
        _ => now == then,
    }
}
