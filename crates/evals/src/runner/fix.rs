//! A person's correction of one field.

use gate_core::GateError;
use gate_values::json::Document;
use serde_json::{Map, Value};

use crate::compare::pointer_of;

/// Sets a field of an output, as in `lines.0.account` to `6064`.
///
/// The number just past a list's last item adds one, and `null` removes an item.
pub(super) fn apply(output: &mut Value, name: &str, written: &str) -> Result<(), GateError> {
    let steps = steps(output, name);
    set(output, &steps, value_of(written))
        .map_err(|why| GateError::Input(format!("cannot fix `{name}`: {why}")))
}

/// The keys and item numbers that a name spells. A key of the output wins, even with a dot in it.
fn steps(output: &Value, name: &str) -> Vec<String> {
    if output.get(name).is_some() {
        return vec![name.to_owned()];
    }
    pointer_of(name)
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}

fn set(output: &mut Value, steps: &[String], value: Value) -> Result<(), String> {
    let (last, parents) = steps.split_last().ok_or("it names no field")?;
    let mut parent = output;
    for step in parents {
        parent = child(parent, step)?;
    }

    if value.is_null()
        && let Value::Array(items) = parent
        && let Ok(index) = last.parse::<usize>()
        && index < items.len()
    {
        items.remove(index);
    } else {
        *child(parent, last)? = value;
    }
    Ok(())
}

/// The field or item at this step, which is added as `null` if it is missing.
fn child<'a>(parent: &'a mut Value, step: &str) -> Result<&'a mut Value, String> {
    if parent.is_null() {
        *parent = if step == "0" {
            Value::Array(Vec::new())
        } else {
            Value::Object(Map::new())
        };
    }
    match parent {
        Value::Object(fields) => Ok(fields.entry(step).or_insert(Value::Null)),
        Value::Array(items) => {
            let count = items.len();
            let index = step.parse::<usize>().ok();
            if index == Some(count) {
                items.push(Value::Null);
            }
            index.and_then(|index| items.get_mut(index)).ok_or_else(|| {
                format!("`{step}` is not an item of a list of {count}; they count from 0")
            })
        }
        scalar => Err(format!("{scalar} has no field `{step}`")),
    }
}

/// JSON, else text. A number stays text, so that `12.50` keeps its last digit.
fn value_of(written: &str) -> Value {
    match Document::parse(written).map(|document| document.exact_value()) {
        _ if written.trim().is_empty() => Value::Null,
        Ok(Value::Number(_)) | Err(_) => written.trim().into(),
        Ok(value) => value,
    }
}
