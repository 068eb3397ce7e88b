//! Picks the claims out of an extractor's own JSON.
//!
//! A map is `{POINTER: KIND}` or `{POINTER: {"kind", "name", "row"}}`, and `*` in a pointer stands for
//! every item.

use gate_core::{Artifact, GateError};
use gate_values::json;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{RawClaim, invalid, read_json};
use crate::role::role_name;

/// What a map says of one pointer.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a kind, or an object")]
struct Entry {
    kind: Option<String>,
    name: Option<String>,
    /// `false` if the items of its list are no rows, as the invoices of a batch are not.
    row: Option<bool>,
}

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

        let entry = match entry {
            Json::String(kind) => Entry {
                kind: Some(kind.clone()),
                ..Entry::default()
            },
            other => Entry::deserialize(other)
                .map_err(|error| invalid(map, format!("{pattern}: {error}")))?,
        };

        for pointer in expand(steps, root) {
            match root.pointer(&pointer) {
                None => absent.push(pointer),
                Some(Json::Null) => {}
                Some(field) => {
                    let claim = claim_at(&pointer, field, &entry).map_err(|error| {
                        let hint = format!("to check its value alone, map {pattern}/value");
                        invalid(map, format!("{pointer}: {error}; {hint}"))
                    })?;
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
fn claim_at(pointer: &str, field: &Json, entry: &Entry) -> Result<RawClaim, serde_json::Error> {
    let mut claim = match field.get("value") {
        Some(_) => RawClaim::deserialize(field)?,
        None => RawClaim {
            value: field.clone(),
            ..RawClaim::default()
        },
    };

    // `/invoice/total` is named `total`. `/lines/0/total` and `/shipping/total` keep their
    // pointers, and so have no role.
    let field = pointer
        .strip_suffix("/value")
        .filter(|rest| role_name(rest).is_some());
    let field = field.unwrap_or(pointer);
    let (parent, last) = field.rsplit_once('/').unwrap_or_default();
    let is_in_list = field.split('/').any(is_index);
    let keeps_pointer = is_in_list || role_name(last) != role_name(field);
    let default_name = if keeps_pointer { field } else { last };

    claim.name = Some(entry.name.as_deref().unwrap_or(default_name).to_owned());
    claim.kind.clone_from(&entry.kind);
    if claim.group.is_null() {
        let item = enclosing_item(parent);
        claim.group = item
            .or(is_in_list.then_some(parent))
            .unwrap_or_default()
            .into();
        claim.is_not_a_row = item.is_none() || entry.row == Some(false);
    }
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
