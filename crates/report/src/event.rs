use gate_core::{log::StoredEvent, shortened};
use serde_json::Value;

const LONGEST_VALUE: usize = 60;

/// An event on one line, with its simple fields. It is not yet [`visible`](crate::visible).
pub fn event_line(stored: &StoredEvent) -> String {
    let mut line = format!("{:>4}  {:.0}  {}", stored.seq, stored.at, stored.event.kind);
    for (name, value) in &stored.event.fields {
        // Feedback repeats the findings, at length.
        if name != "feedback"
            && let Some(text) = simple_text(value)
        {
            line += &format!("  {name}={}", shortened(&text, LONGEST_VALUE));
        }
    }
    line
}

/// The text of a string, a number or a list of those.
fn simple_text(value: &Value) -> Option<String> {
    let is_simple = |item: &Value| item.is_string() || item.is_number();
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Array(items) if !items.is_empty() && items.iter().all(is_simple) => {
            Some(value.to_string())
        }
        _ => None,
    }
}
