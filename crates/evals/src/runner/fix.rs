//! A person's correction of one field.

use gate_core::GateError;
use serde_json::{Map, Value};

use crate::compare::pointer_of;

/// Sets a field of an output. An item is added at the end of its list, and `null` removes one.
pub(super) fn apply(output: &mut Value, name: &str, written: &str) -> Result<(), GateError> {
    let wrong = |why: String| GateError::Input(format!("cannot fix `{name}`: {why}"));
    let pointer = if output.get(name).is_some() {
        gate_values::json::child("", name)
    } else {
        pointer_of(name)
    };
    let steps = Vec::from_iter(
        pointer
            .split('/')
            .skip(1)
            .map(|step| step.replace("~1", "/").replace("~0", "~")),
    );
    if steps.is_empty() {
        return Err(wrong("it names no field".to_owned()));
    }
    let (value, mut at) = (value_of(written), output);
    for (depth, step) in (1..).zip(&steps) {
        if at.is_null() {
            *at = if step == "0" {
                Value::Array(Vec::new())
            } else {
                Value::Object(Map::new())
            };
        }
        at = match at {
            Value::Object(fields) => fields.entry(step).or_insert(Value::Null),
            Value::Array(items) => {
                let count = items.len();
                let no_item = || {
                    wrong(format!(
                        "`{step}` is not an item of a list of {count}; they count from 0"
                    ))
                };
                let index: usize = step.parse().map_err(|_| no_item())?;
                if index < count && depth == steps.len() && value.is_null() {
                    items.remove(index);
                    return Ok(());
                }
                items.extend((index == count).then_some(Value::Null));
                items.get_mut(index).ok_or_else(no_item)?
            }
            other => return Err(wrong(format!("{other} has no field `{step}`"))),
        };
    }
    *at = value;
    Ok(())
}

/// JSON, else text. A number stays text, so that `12.50` keeps its last digit.
fn value_of(written: &str) -> Value {
    match serde_json::from_str(written) {
        _ if written.trim().is_empty() => Value::Null,
        Ok(Value::Number(_)) | Err(_) => written.trim().into(),
        Ok(value) => value,
    }
}
