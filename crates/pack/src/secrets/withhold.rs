//! Commands, programs' output and outside answers can hold a secret of any shape, so they are left
//! out unread.
//!
//! This works on an event's JSON and not on its type, since it must also cover the events of gates
//! that the pack does not know. Each function says whether it changed anything.

use gate_core::Event;
use gate_events::{
    approvals::{APPROVAL_GATE, GRANTS_GATE},
    checks,
    workflows::{self, EFFECT_GATE},
};
use gate_process::LAST_WORDS;
use gate_secrets::MASK;
use gate_values::WordList;
use serde_json::{Map, Value, json};

use crate::entry::file_name;

static KEPT_SETTINGS: WordList = WordList::new(include_str!("../../data/kept-settings.txt"));

/// Reduces an event to what a pack may hold.
pub(super) fn from_event(event: &mut Value) -> bool {
    let Some(fields) = event.as_object_mut() else {
        return false;
    };
    let text = |name: &str| fields.get(name).and_then(Value::as_str);
    let is_tool_call =
        text("toolName").is_some_and(|tool| !["", APPROVAL_GATE, EFFECT_GATE].contains(&tool));
    let withheld: &[&str] = match text("type") {
        Some(workflows::ARTIFACT_CREATED) => &["content"],
        Some(checks::CHECKED) if text("gate") == Some(GRANTS_GATE) => {
            &["feedback", "findings", "summary", "highlights"]
        }
        _ if is_tool_call => &["uncovered", "suggestions"],
        _ => &[],
    };

    let mut has_changed = mask_fields(fields, |name, _| withheld.contains(&name));
    for (name, value) in fields {
        has_changed |= match (name.as_str(), value) {
            ("settings", Value::Object(settings)) => mask_fields(settings, |name, value| {
                !value.is_number() && !KEPT_SETTINGS.contains(name)
            }),
            ("trace", Value::Object(trace)) => mask_fields(trace, |name, _| name != "positions"),
            ("input", Value::Object(input)) if is_tool_call => from_call(input),
            ("events", Value::Array(events)) => from_each(events, from_event),
            (name, value) => from_any_field(name, value),
        };
    }
    has_changed
}

/// A check that can be read as its type again after masking, which may have put a text in place of
/// a list, an object or a number. No page shows the parts that go.
pub(crate) fn without_unshown_parts(check: &Event) -> Event {
    let mut check = check.clone();
    let fields = &mut check.fields;
    for name in ["acknowledged", "highlights", "policy"] {
        fields.remove(name);
    }
    fields.insert("trace".to_owned(), json!({}));
    for (name, empty) in [("findings", json!([])), ("summary", json!({}))] {
        if let Some(value) = fields.get_mut(name)
            && *value == MASK
        {
            *value = empty;
        }
    }
    if let Some(Value::Object(counts)) = fields.get_mut("counts") {
        counts.retain(|_, count| *count != MASK);
    }
    check
}

/// Of a tool call's arguments, only the paths and the program remain.
fn from_call(input: &mut Map<String, Value>) -> bool {
    let mut has_changed = mask_fields(input, |name, _| {
        !["command", "path", "paths"].contains(&name)
    });
    if let Some(command) = input.get_mut("command") {
        has_changed |= from_command(command);
    }
    has_changed
}

/// At any depth, a command loses its arguments, and a message loses what a program said.
fn from_any_field(name: &str, value: &mut Value) -> bool {
    if name == "command" {
        return from_command(value);
    }
    match value {
        Value::String(text) => {
            let Some((before, _)) = text.split_once(LAST_WORDS) else {
                return false;
            };
            *text = format!("{before}{LAST_WORDS}{MASK}");
            true
        }
        Value::Array(items) => from_each(items, |item| from_any_field(name, item)),
        Value::Object(fields) => from_each(fields, |(name, field)| from_any_field(name, field)),
        _ => false,
    }
}

/// `make` stays, `/usr/bin/mysql -psecret` gives `mysql [***]`, and `KEY=1 make` gives `[***]`.
fn from_command(command: &mut Value) -> bool {
    let words: Vec<&str> = match &*command {
        Value::String(line) => line.split_whitespace().collect(),
        Value::Array(words) => words.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    *command = match words.as_slice() {
        [] if is_blank(command) => return false,
        [program] if is_program(program) => return false,
        [program, ..] if is_program(program) => format!("{} {MASK}", file_name(program)).into(),
        _ => MASK.into(),
    };
    true
}

fn is_program(word: &str) -> bool {
    word.chars()
        .all(|c| c.is_alphanumeric() || "./\\_-".contains(c))
}

/// Unlike `Iterator::any`, it goes on after the first change.
fn from_each<T>(items: impl IntoIterator<Item = T>, withhold: impl Fn(T) -> bool) -> bool {
    let mut has_changed = false;
    for item in items {
        has_changed |= withhold(item);
    }
    has_changed
}

fn mask_fields(
    fields: &mut Map<String, Value>,
    is_withheld: impl Fn(&str, &Value) -> bool,
) -> bool {
    let mut has_changed = false;
    for (name, value) in fields {
        if !is_blank(value) && is_withheld(name, value) {
            *value = MASK.into();
            has_changed = true;
        }
    }
    has_changed
}

/// Whether it has no room for a secret.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(_) => true,
        Value::Number(_) => false,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use gate_core::Digest;
    use gate_events::{
        approvals::{self, GrantsEvent},
        checks::EngineEvent,
        workflows::WorkflowEvent,
    };
    use serde::{Serialize, de::DeserializeOwned};

    use super::*;

    /// The event goes through its type first, so a field that the filter misspells keeps its text.
    #[track_caller]
    fn assert_withheld<T: Serialize + DeserializeOwned>(event: Value) {
        let planted = event.to_string().matches("planted").count();
        let mut stored = json!(serde_json::from_value::<T>(event).unwrap());
        assert_eq!(stored.to_string().matches("planted").count(), planted);

        from_event(&mut stored);
        assert!(!stored.to_string().contains("planted"), "{stored}");
    }

    #[test]
    fn the_filter_names_the_fields_that_the_types_write() {
        assert_withheld::<WorkflowEvent>(json!({
            "type": workflows::ARTIFACT_CREATED, "stage": "s", "attempt": 1, "producer": "p",
            "artifact": "a", "digest": Digest::ZERO, "content": "planted",
        }));

        let request = json!({
            "type": approvals::REQUESTED, "requestId": "r", "sessionId": "s", "toolName": "shell",
            "input": {"command": "mysql planted", "body": "planted"},
        });
        assert_withheld::<GrantsEvent>(request.clone());

        assert_withheld::<EngineEvent>(json!({
            "type": checks::CHECKED, "gate": GRANTS_GATE, "gateVersion": 1, "mode": "enforce",
            "verdict": "fail", "retryable": false, "feedback": "planted", "findings": [],
            "counts": {}, "summary": {"call": "planted"}, "events": [request],
            "settings": {"key": "planted"}, "policy": {"maxFindings": 1, "severities": {}},
            "scope": {}, "artifacts": [], "trace": {"answers": {"q": {"Ok": "planted"}}},
        }));
    }
}
