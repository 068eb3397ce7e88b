//! Picks the claims out of an extractor's own JSON.
//!
//! A map is `{POINTER: KIND}` or `{POINTER: {"kind", "name"}}`, and `*` in a pointer stands for
//! every item.

use gate_core::{Artifact, GateError};
use gate_values::json;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{RawClaim, invalid, read_json};

/// Each claim with its pointer. A pointer under which there is nothing is added to `absent`.
pub(super) fn apply(
    map: &Artifact,
    root: &Json,
    absent: &mut Vec<String>,
) -> Result<Vec<(String, RawClaim)>, GateError> {
    let Json::Object(entries) = read_json(map)? else {
        let why = "it must be an object, from JSON pointer to kind";
        return Err(invalid(map, why));
    };

    let mut claims = Vec::new();
    for (pattern, entry) in &entries {
        let Some(steps) = pattern.strip_prefix('/') else {
            let why = format!("`{pattern}` is not a JSON pointer, such as /total");
            return Err(invalid(map, why));
        };

        for pointer in expand(steps, root) {
            match root.pointer(&pointer) {
                None => absent.push(pointer),
                Some(Json::Null) => {}
                Some(field) => {
                    let claim = claim_at(&pointer, field, entry)
                        .map_err(|error| invalid(map, format!("{pointer}: {error}")))?;
                    claims.push((pointer, claim));
                }
            }
        }
    }
    Ok(claims)
}

/// With two lines, `lines/*/price` gives `/lines/0/price` and `/lines/1/price`.
fn expand(steps: &str, root: &Json) -> Vec<String> {
    let mut pointers = vec![String::new()];
    for step in steps.split('/') {
        for parent in std::mem::take(&mut pointers) {
            match root.pointer(&parent) {
                Some(Json::Array(items)) if step == "*" => {
                    pointers.extend((0..items.len()).map(|index| format!("{parent}/{index}")));
                }
                Some(Json::Object(fields)) if step == "*" => {
                    pointers.extend(fields.keys().map(|key| json::child(&parent, key)));
                }
                _ => pointers.push(format!("{parent}/{step}")),
            }
        }
    }
    pointers
}

/// `field` is a bare value, or an object such as `{"value": 120, "page": 2}`.
fn claim_at(pointer: &str, field: &Json, entry: &Json) -> Result<RawClaim, serde_json::Error> {
    let mut claim = match field.get("value") {
        Some(_) => RawClaim::deserialize(field)?,
        None => RawClaim {
            value: field.clone(),
            ..RawClaim::default()
        },
    };

    // `/invoice/total` is named `total`. `/lines/0/total` keeps its pointer, and so has no role.
    let (parent, last) = pointer.rsplit_once('/').unwrap_or_default();
    let is_in_list = pointer.split('/').any(is_index);
    let default_name = if is_in_list { pointer } else { last };

    let given = |key: &str| entry.get(key).and_then(Json::as_str);
    claim.name = Some(given("name").unwrap_or(default_name).to_owned());
    claim.kind = given("kind").or(entry.as_str()).map(str::to_owned);
    claim.group = match enclosing_item(parent) {
        Some(item) => item.into(),
        None if is_in_list => parent.into(),
        None => "".into(),
    };
    Ok(claim)
}

/// `/payments/2/amount` gives `/payments/2`, and so does `/payments/2` itself.
fn enclosing_item(mut pointer: &str) -> Option<&str> {
    loop {
        let (parent, last) = pointer.rsplit_once('/')?;
        if is_index(last) {
            return Some(pointer);
        }
        pointer = parent;
    }
}

fn is_index(step: &str) -> bool {
    step.parse::<usize>().is_ok()
}
