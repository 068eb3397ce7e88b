//! YAML as JSON values. Numbers stay as they are written, so `1.10` is not `1.1`.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

use super::{
    Malformed,
    fields::{Field, field},
};

const DEEPEST: usize = 32;
/// An alias copies its anchor, so a few lines could otherwise fill the memory.
const MOST_COPIED_BYTES: usize = 1 << 20;

/// A list or a mapping whose end has not come. A mapping's keys and values alternate.
struct Open {
    anchor: usize,
    items: Vec<Value>,
}

/// The documents of a text.
pub(super) fn read(text: &str) -> Result<Value, Malformed> {
    let mut documents = Vec::new();
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Value> = HashMap::new();
    let mut copied = 0;

    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| malformed(error.marker().line(), error.info()))?;
        let refuse = |cause| malformed(span.start.line(), cause);

        let (value, anchor) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                if open.len() == DEEPEST {
                    return Err(refuse("it is nested too deeply"));
                }
                let items = Vec::new();
                open.push(Open { anchor, items });
                continue;
            }
            Event::SequenceEnd => match open.pop() {
                Some(Open { anchor, items }) => (items.into_iter().map(item).collect(), anchor),
                None => continue,
            },
            Event::MappingEnd => match open.pop() {
                Some(Open { anchor, items }) => {
                    let fields = mapping(items).ok_or_else(|| refuse("a key above is repeated"))?;
                    (Value::Object(fields), anchor)
                }
                None => continue,
            },
            Event::Scalar(text, style, anchor, _) => (scalar(&text, style), anchor),
            Event::Alias(anchor) => {
                let value = anchors.get(&anchor).cloned().unwrap_or_default();
                copied += value.to_string().len();
                if copied > MOST_COPIED_BYTES {
                    return Err(refuse("its aliases repeat more than 1 MiB"));
                }
                (value, 0)
            }
            _ => continue,
        };

        if anchor != 0 {
            anchors.insert(anchor, value.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.items.push(value),
            None => documents.push(value),
        }
    }
    Ok(Value::Array(documents))
}

fn malformed(line: usize, cause: &str) -> Malformed {
    Malformed {
        language: "YAML",
        line,
        cause: cause.to_owned(),
    }
}

fn scalar(text: &str, style: ScalarStyle) -> Value {
    match (style, text) {
        (ScalarStyle::Plain, "" | "~" | "null") => Value::Null,
        (ScalarStyle::Plain, "true") => Value::Bool(true),
        (ScalarStyle::Plain, "false") => Value::Bool(false),
        _ => text.into(),
    }
}

/// `None` if a key is repeated, since one of its values would be lost.
fn mapping(items: Vec<Value>) -> Option<Map<String, Value>> {
    let mut fields = Map::new();
    let mut items = items.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
        if fields.insert(key, value).is_some() {
            return None;
        }
    }
    Some(fields)
}

/// To YAML, `- Speed: under 2 s` is a mapping. Its author meant a sentence, as the author of
/// `- text: It retries` did not.
fn item(value: Value) -> Value {
    if let Value::Object(fields) = &value
        && fields.len() == 1
        && let Some((key, Value::String(text))) = fields.iter().next()
        && (key.contains(' ')
            || key.starts_with(char::is_uppercase)
            || field(key) == Field::Unknown)
    {
        return format!("{key}: {text}").into();
    }
    value
}
