//! Values under keys that the profile does not know.

use std::collections::BTreeMap;

use gate_values::{Amount, DecimalMark, json::child};
use serde_json::{Map, Value};

use crate::cell::scalar;

/// Scalars by their JSON pointer. Those that are unset, in any spelling, are left out.
pub(crate) type Leaves = BTreeMap<String, String>;

/// What an object holds outside the keys and the pointers that are known.
pub(crate) fn in_object(object: &Map<String, Value>, is_known: &dyn Fn(&str) -> bool) -> Leaves {
    let mut leaves = Leaves::new();
    for (key, value) in object {
        if !value.is_null() && !is_known(key) {
            collect(value, child("", key), is_known, &mut leaves);
        }
    }
    leaves
}

pub(crate) fn leaves(value: &Value) -> Leaves {
    let mut leaves = Leaves::new();
    collect(value, String::new(), &|_| false, &mut leaves);
    leaves
}

/// A pointer, with its value before and after. An unset value is empty.
pub(crate) type Difference<'a> = [&'a str; 3];

pub(crate) fn differences<'a>(old: &'a Leaves, new: &'a Leaves) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    for (pointer, was) in old {
        let is = new.get(pointer).map_or("", String::as_str);
        if was != is {
            found.push([pointer.as_str(), was, is]);
        }
    }
    for (pointer, is) in new {
        if !old.contains_key(pointer) {
            found.push([pointer, "", is]);
        }
    }
    found
}

/// `{"b": "1.0", "a": null, "c": {"d": "x"}}` gives `b=1, c/d=x`.
pub(crate) fn as_text(value: &Value) -> String {
    let pairs = leaves(value)
        .into_iter()
        .map(|(pointer, text)| format!("{}={text}", name(&pointer)));
    Vec::from_iter(pairs).join(", ")
}

/// A pointer as a message shows it.
pub(crate) fn name(pointer: &str) -> &str {
    pointer.strip_prefix('/').unwrap_or(pointer)
}

fn collect(value: &Value, pointer: String, is_known: &dyn Fn(&str) -> bool, leaves: &mut Leaves) {
    if is_known(&pointer) {
        return;
    }
    match value {
        Value::Object(object) => {
            for (key, value) in object {
                collect(value, child(&pointer, key), is_known, leaves);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect(item, format!("{pointer}/{index}"), is_known, leaves);
            }
        }
        _ => {
            let text = without_trailing_zeros(scalar(value).unwrap_or_default());
            if !matches!(text.as_str(), "" | "0") {
                leaves.insert(pointer, text);
            }
        }
    }
}

/// `"20.0000"` and `20` are one value.
fn without_trailing_zeros(text: String) -> String {
    if text.contains('.') && Amount::plain(text.as_bytes(), DecimalMark::Point).is_some() {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}
