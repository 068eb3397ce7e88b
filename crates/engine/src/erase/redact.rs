//! Applies a [`Redaction`] to an event.

use std::collections::BTreeSet;

use gate_core::{Digest, Event};
use gate_events::erasure::{LOST_DIGESTS, Redaction};
use serde_json::{Map, Value, json};

/// What remains of an event. The digests that it loses are listed in [`LOST_DIGESTS`].
pub(super) fn remains(event: &Event, redaction: &Redaction) -> Event {
    let mut remains = event.clone();
    let fields = &mut remains.fields;
    if let Some(only) = redaction.only {
        let replaced = redaction.replaced.iter().map(|(path, _)| path);
        let kept: Vec<&str> = only.iter().chain(replaced).copied().collect();
        keep_only(fields, &kept);
    }
    for path in redaction.removed {
        at_path(fields, path, &mut |parent, key| {
            // An absent value is often written as null. Removing that would be a change for
            // nothing.
            if parent.get(key).is_some_and(|value| !value.is_null()) {
                parent.remove(key);
            }
        });
    }
    for (path, replacement) in redaction.replaced {
        at_path(fields, path, &mut |parent, key| {
            let value = serde_json::from_str(replacement).unwrap_or_default();
            parent.insert(key.to_owned(), value);
        });
    }

    let lost = &digests(&event.fields) - &digests(fields);
    if !lost.is_empty() {
        fields.insert(LOST_DIGESTS.to_owned(), json!(lost));
    }
    remains
}

/// The text at a path that holds no `*` and passes no array.
pub(super) fn text_at<'a>(event: &'a Event, path: &str) -> Option<&'a str> {
    let mut keys = path.split('/');
    let mut value = event.fields.get(keys.next()?)?;
    for key in keys {
        value = value.get(key)?;
    }
    value.as_str()
}

/// Visits every string, at any depth, with the key that it is under. A key is visited as a string
/// too.
pub(super) fn each_text<'a>(fields: &'a Map<String, Value>, visit: &mut impl FnMut(&str, &'a str)) {
    for (key, value) in fields {
        visit("", key);
        each_text_under(key, value, visit);
    }
}

fn each_text_under<'a>(key: &str, value: &'a Value, visit: &mut impl FnMut(&str, &'a str)) {
    match value {
        Value::String(text) => visit(key, text),
        Value::Array(items) => {
            for item in items {
                each_text_under(key, item, visit);
            }
        }
        Value::Object(fields) => each_text(fields, visit),
        _ => {}
    }
}

fn digests(fields: &Map<String, Value>) -> BTreeSet<Digest> {
    let mut found = BTreeSet::new();
    each_text(fields, &mut |_, text| {
        if text.len() == 64
            && let Ok(digest) = text.parse::<Digest>()
        {
            found.insert(digest);
        }
    });
    found
}

/// With the path `scope/lang`, `{"gate": "g", "scope": {"lang": "en", "stage": "s"}}` gives
/// `{"scope": {"lang": "en"}}`.
fn keep_only(fields: &mut Map<String, Value>, paths: &[&str]) {
    fields.retain(|key, value| {
        if paths.contains(&key.as_str()) {
            return true;
        }
        let below = Vec::from_iter(
            paths
                .iter()
                .filter_map(|path| path.strip_prefix(key.as_str())?.strip_prefix('/')),
        );
        for inner in objects(value) {
            keep_only(inner, &below);
        }
        !below.is_empty()
    });
}

/// Calls `edit` with each object that the path's last key belongs in, and that key.
fn at_path(
    fields: &mut Map<String, Value>,
    path: &str,
    edit: &mut impl FnMut(&mut Map<String, Value>, &str),
) {
    let Some((first, rest)) = path.split_once('/') else {
        return edit(fields, path);
    };
    for (key, value) in fields {
        if first != "*" && key != first {
            continue;
        }
        for inner in objects(value) {
            at_path(inner, rest, edit);
        }
    }
}

/// An object, or the objects of an array.
fn objects(value: &mut Value) -> Vec<&mut Map<String, Value>> {
    match value {
        Value::Object(fields) => vec![fields],
        Value::Array(items) => items.iter_mut().filter_map(Value::as_object_mut).collect(),
        _ => Vec::new(),
    }
}
