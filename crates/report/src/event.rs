use gate_core::log::StoredEvent;
use serde_json::Value;

const LONGEST_VALUE: usize = 60;

/// An event on one line, with its simple fields. It is not yet [`visible`](crate::visible).
pub fn event_line(stored: &StoredEvent) -> String {
    let shown = |(name, value): (&String, &Value)| {
        let is_simple = |value: &Value| value.is_string() || value.is_number();
        let is_listed = value
            .as_array()
            .is_some_and(|items| !items.is_empty() && items.iter().all(is_simple));
        let text = (is_simple(value) || is_listed).then(|| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        })?;
        Some(format!(
            "  {name}={}",
            gate_core::shortened(&text, LONGEST_VALUE)
        ))
    };
    let fields: String = stored
        .event
        .fields
        .iter()
        .filter(|(name, _)| *name != "feedback")
        .filter_map(shown)
        .collect();
    format!(
        "{:>4}  {:.0}  {}{fields}",
        stored.seq, stored.at, stored.event.kind
    )
}
