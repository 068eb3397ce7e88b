//! Commands, programs' output and outside answers can hold a secret of any shape, so they are left out unread.

use gate_process::LAST_WORDS;
use gate_secrets::MASK;
use serde_json::{Map, Value};

use crate::entry::{CHECKED, file_name};

/// The settings that are kept. They name accounts, periods and rules, and never a program or an address.
const SETTINGS: &str = "account atom bank_account closing critical declaration fees from head item masks opening \
    own_accounts period regime timezone to";

/// Reduces an event to what a pack may hold, and says whether that changed it.
pub(super) fn reduce(event: &mut Value) -> bool {
    let Some(fields) = event.as_object_mut() else {
        return false;
    };
    let text = |name: &str| fields.get(name).and_then(Value::as_str).unwrap_or_default();
    let is_call = !["", "approval", "effect"].contains(&text("toolName"));
    let whole: &[&str] = match (text("type"), text("gate")) {
        ("ArtifactCreatedEvent", _) => &["content"],
        (CHECKED, "grants") => &["feedback", "findings", "summary", "highlights"],
        _ if is_call => &["uncovered", "suggestions"],
        _ => &[],
    };
    let mut changed = withhold(fields, |name, _| whole.contains(&name));
    for (name, value) in fields {
        changed |= match (name.as_str(), value) {
            ("settings", Value::Object(settings)) => withhold(settings, |name, value| {
                !value.is_number() && !SETTINGS.split(' ').any(|kept| kept == name)
            }),
            ("trace", Value::Object(trace)) => withhold(trace, |name, _| name != "positions"),
            ("input", Value::Object(input)) if is_call => {
                withhold(input, |name, _| {
                    !["command", "path", "paths"].contains(&name)
                }) | input.get_mut("command").is_some_and(keep_program)
            }
            ("events", Value::Array(events)) => events
                .iter_mut()
                .fold(false, |any, event| reduce(event) | any),
            (name, value) => reduce_anywhere(name, value),
        };
    }
    changed
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(_) => true,
        Value::Number(_) => false,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

fn withhold(fields: &mut Map<String, Value>, is_withheld: impl Fn(&str, &Value) -> bool) -> bool {
    let withheld = fields
        .iter_mut()
        .filter(|(name, value)| !is_blank(value) && is_withheld(name, value));
    withheld.map(|(_, value)| *value = MASK.into()).count() > 0
}

fn keep_program(command: &mut Value) -> bool {
    let words: Vec<&str> = match &*command {
        Value::String(line) => line.split_whitespace().collect(),
        Value::Array(words) => words.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    let is_program = |word: &str| {
        word.chars()
            .all(|c| c.is_alphanumeric() || "./\\_-".contains(c))
    };
    *command = match words.as_slice() {
        [] if is_blank(command) => return false,
        [program] if is_program(program) => return false,
        [program, ..] if is_program(program) => format!("{} {MASK}", file_name(program)).into(),
        _ => MASK.into(),
    };
    true
}

/// At any depth, a command loses its arguments, and a message what a program said.
fn reduce_anywhere(name: &str, value: &mut Value) -> bool {
    match value {
        _ if name == "command" => keep_program(value),
        Value::String(text) => {
            let before = text
                .split_once(LAST_WORDS)
                .map(|(before, _)| format!("{before}{LAST_WORDS}{MASK}"));
            before.map(|before| *text = before).is_some()
        }
        Value::Array(items) => items
            .iter_mut()
            .fold(false, |any, item| reduce_anywhere(name, item) | any),
        Value::Object(fields) => fields.iter_mut().fold(false, |any, (name, field)| {
            reduce_anywhere(name, field) | any
        }),
        _ => false,
    }
}
