//! Reads values out of JSON by pointer.

use serde_json::Value;

/// The items of the array at a pointer, if there is one.
pub fn items<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    let array = value.pointer(pointer).and_then(Value::as_array);
    array.into_iter().flatten()
}

/// The value at a pointer as text, or `absent`. `*` stands for every item of an array.
///
/// `/*/id` in `[{"id": "a"}, {"id": 2}, {}]` gives `a, 2, absent`.
pub fn text(value: &Value, pointer: &str) -> String {
    if let Some((head, rest)) = pointer.split_once("/*") {
        return match value.pointer(head) {
            Some(Value::Array(items)) => {
                let texts: Vec<_> = items.iter().map(|item| text(item, rest)).collect();
                texts.join(", ")
            }
            _ => text(value, head),
        };
    }
    match value.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None => "absent".to_owned(),
    }
}
