//! Holds a model's constrained output to the brief's quotes and ids.

use gate_core::Artifact;
use serde_json::{Value, json};

/// Servers limit a schema's size. Past this many bytes of criteria, only ids are offered.
const MOST_QUOTED_BYTES: usize = 8 << 10;
const MOST_CHOICES: usize = 250;

/// Lets the block's `acceptance_criteria` hold only the brief's criteria, in their words or by the
/// author's ids. Which of them it holds is still the model's answer. Any other schema is left
/// alone.
pub(crate) fn narrow(schema: &mut Value, brief: &Artifact) {
    let list = schema.pointer_mut("/properties/brief_echo/properties/acceptance_criteria");
    let Some(Value::Object(list)) = list else {
        return;
    };
    if list.get("items") != Some(&json!({"type": "string"})) {
        return;
    }
    // The check itself reports a brief that cannot be read.
    let Ok((_, criteria)) = crate::criteria(brief) else {
        return;
    };

    let bytes: usize = criteria
        .iter()
        .map(|criterion| criterion.text().len())
        .sum();
    let mut choices = Vec::new();
    for criterion in &criteria {
        // Not every server takes an escape in an `enum`.
        let is_quotable = bytes <= MOST_QUOTED_BYTES && !criterion.text().contains(['"', '\\']);
        if is_quotable && !choices.contains(&criterion.text()) {
            choices.push(criterion.text());
        }
        if criterion.has_own_id || !is_quotable {
            choices.push(&criterion.id);
        }
    }

    if (1..=MOST_CHOICES).contains(&choices.len()) {
        list.insert(
            "items".to_owned(),
            json!({"type": "string", "enum": choices}),
        );
        list.entry("maxItems").or_insert(criteria.len().into());
    }
}
