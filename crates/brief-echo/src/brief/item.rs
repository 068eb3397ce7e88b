//! One criterion in JSON: a string, or an object such as `{id, text}` or `{given, when, then}`.

use serde_json::{Map, Value};

use super::{
    fields::{Field, field},
    json::key_of,
    titled_readings,
};

/// The order in which keys are read. Any other comes last.
const ORDER: [&str; 13] = [
    "criterion",
    "text",
    "description",
    "statement",
    "requirement",
    "given",
    "when",
    "then",
    "expected",
    "operator",
    "comparator",
    "threshold",
    "value",
];
/// Keys that are words of the sentence.
const SPOKEN: [&str; 7] = ["given", "when", "then", "max", "maximum", "min", "minimum"];

pub(super) fn readings(item: &Value) -> Vec<String> {
    match item
        .as_object()
        .and_then(|fields| Some((title(fields)?, stated(fields)?)))
    {
        Some((title, stated)) => titled_readings(title, &stated),
        None => vec![sentence(item)],
    }
}

pub(crate) fn sentence(item: &Value) -> String {
    match item {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        Value::Array(parts) => parts.iter().map(sentence).collect::<Vec<_>>().join(" and "),
        Value::Object(fields) => stated(fields).unwrap_or_else(|| {
            let subject = title(fields).or_else(|| longest(fields, &|kind| kind == Field::Unknown));
            let pieces = [subject.unwrap_or_default().to_owned(), join(fields)];
            let text =
                Vec::from_iter(pieces.into_iter().filter(|piece| !piece.is_empty())).join(", ");
            if text.is_empty() {
                longest(fields, &|_| true).unwrap_or_default().to_owned()
            } else {
                text
            }
        }),
        other => other.to_string(),
    }
}

fn title(fields: &Map<String, Value>) -> Option<&str> {
    longest(fields, &|kind| kind == Field::Title)
}

fn longest<'a>(
    fields: &'a Map<String, Value>,
    is_wanted: &dyn Fn(Field) -> bool,
) -> Option<&'a str> {
    let wanted = fields.iter().filter(|(key, _)| is_wanted(field(key)));
    wanted
        .filter_map(|(_, value)| value.as_str())
        .max_by_key(|text| text.len())
}

/// The whole of it, if it has a statement or steps, which need no title.
fn stated(fields: &Map<String, Value>) -> Option<String> {
    let states = |key: &String| field(key) == Field::Statement || key_of(key) == "then";
    fields.keys().any(states).then(|| join(fields))
}

fn join(fields: &Map<String, Value>) -> String {
    let wanted = fields.iter().filter(|(key, value)| {
        matches!(field(key), Field::Statement | Field::Part) && !value.is_boolean()
    });
    let mut parts =
        Vec::from_iter(wanted.map(|(key, value)| (key_of(key), field(key), sentence(value))));
    parts.retain(|(_, _, text)| !text.is_empty());
    parts.sort_by_key(|(key, kind, _)| {
        (
            *kind != Field::Statement,
            ORDER
                .iter()
                .position(|known| known == key)
                .unwrap_or(ORDER.len()),
            key.starts_with("unit"),
        )
    });
    let mut joined = String::new();
    for (key, _, text) in parts {
        let goes_on =
            joined.is_empty() || key.starts_with("unit") || joined.ends_with(['<', '>', '=']);
        joined += if goes_on { " " } else { ", " };
        if SPOKEN.contains(&key.as_str()) && !text.to_lowercase().starts_with(&key) {
            joined += &format!("{key} ");
        }
        joined += &text;
    }
    joined.trim().to_owned()
}
