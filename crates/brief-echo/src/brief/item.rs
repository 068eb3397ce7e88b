//! One criterion in JSON: a string, or an object such as `{id, text}` or `{given, when, then}`.

use gate_values::WordList;
use serde_json::{Map, Value};

use super::{
    fields::{Field, field},
    json::bare_key,
    titled_readings,
};

static KEY_ORDER: WordList = WordList::new(include_str!("../../data/key-order.txt"));
static SENTENCE_KEYS: WordList = WordList::new(include_str!("../../data/sentence-keys.txt"));

type Fields = Map<String, Value>;

pub(super) fn readings(item: &Value) -> Vec<String> {
    if let Value::Object(fields) = item
        && has_statement(fields)
        && let Some(title) = longest(fields, Field::Title)
    {
        titled_readings(title, &join(fields))
    } else {
        vec![sentence(item)]
    }
}

/// `{"id": 1, "text": "It retries"}` gives `It retries`, and `["a", "b"]` gives `a and b`.
pub(crate) fn sentence(item: &Value) -> String {
    match item {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(parts) => Vec::from_iter(parts.iter().map(sentence)).join(" and "),
        Value::Object(fields) if has_statement(fields) => join(fields),
        Value::Object(fields) => subject_and_parts(fields),
        other => other.to_string(),
    }
}

/// Whether it has a statement or an outcome, and so needs no title.
fn has_statement(fields: &Fields) -> bool {
    let states = |key: &String| field(key) == Field::Statement || bare_key(key) == "then";
    fields.keys().any(states)
}

/// `{"metric": "Latency", "max": 200}` gives `Latency, max 200`. With neither a subject nor parts,
/// the longest text is taken.
fn subject_and_parts(fields: &Fields) -> String {
    let subject = longest(fields, Field::Title).or_else(|| longest(fields, Field::Unknown));
    let parts = join(fields);

    match (subject.unwrap_or_default(), parts.as_str()) {
        ("", "") => {
            let texts = fields.values().filter_map(Value::as_str);
            let longest = texts.max_by_key(|text| text.len());
            longest.unwrap_or_default().to_owned()
        }
        (only, "") | ("", only) => only.to_owned(),
        (subject, parts) => format!("{subject}, {parts}"),
    }
}

fn longest(fields: &Fields, wanted: Field) -> Option<&str> {
    fields
        .iter()
        .filter(|(key, _)| field(key) == wanted)
        .filter_map(|(_, value)| value.as_str())
        .max_by_key(|text| text.len())
}

/// A statement, or a part of one, under its [`bare_key`].
struct Piece {
    key: String,
    is_part: bool,
    text: String,
}

impl Piece {
    fn is_unit(&self) -> bool {
        self.key.starts_with("unit")
    }

    /// Statements come first, then the keys of known order, then any other, and a unit last.
    fn order(&self) -> (bool, usize, bool) {
        let known = KEY_ORDER.position(&self.key).unwrap_or(usize::MAX);
        (self.is_part, known, self.is_unit())
    }
}

/// `{"unit": "ms", "value": 200, "operator": "<", "text": "Latency"}` gives `Latency, < 200 ms`,
/// and `{"when": "it fails", "then": "it retries"}` gives `when it fails, then it retries`.
fn join(fields: &Fields) -> String {
    let mut pieces = Vec::new();
    for (key, value) in fields {
        let kind = field(key);
        if matches!(kind, Field::Statement | Field::Part) && !value.is_boolean() {
            pieces.push(Piece {
                key: bare_key(key),
                is_part: kind == Field::Part,
                text: sentence(value),
            });
        }
    }
    pieces.retain(|piece| !piece.text.is_empty());
    pieces.sort_by_key(Piece::order);

    let mut joined = String::new();
    for piece in pieces {
        let goes_on = joined.is_empty() || piece.is_unit() || joined.ends_with(['<', '>', '=']);
        joined.push_str(if goes_on { " " } else { ", " });

        let Piece { key, text, .. } = piece;
        if SENTENCE_KEYS.contains(&key) && !text.to_lowercase().starts_with(&key) {
            joined.push_str(&key);
            joined.push(' ');
        }
        joined.push_str(&text);
    }
    joined.trim().to_owned()
}
