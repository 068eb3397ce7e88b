//! The two forms of a check's request, as one gate or any gate takes them.

use gate_core::Descriptor;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::request::{CheckRequest, File};
use crate::answer::JSON;

/// The `content` of the request's body, for this gate or else for any.
pub(crate) fn content(gate: Option<&Descriptor>, generator: &mut SchemaGenerator) -> Value {
    let common = CheckRequest::json_schema(generator);
    let mut fields = match common.get("properties") {
        Some(Value::Object(fields)) => fields.clone(),
        _ => Map::new(),
    };
    let settings = gate.map_or(json!({"type": "object"}), settings);
    fields.insert("settings".to_owned(), settings);

    let upload = upload(gate, fields.clone());
    fields.insert("inputs".to_owned(), inputs(gate, generator));
    let needs_inputs = gate.is_some_and(|gate| gate.inputs.iter().any(|slot| slot.required));
    let required = if needs_inputs {
        vec!["inputs"]
    } else {
        Vec::new()
    };
    json!({
        JSON: {"schema": closed_object(fields, &required)},
        "multipart/form-data": {"schema": upload, "encoding": {"settings": {"contentType": JSON}}},
    })
}

/// In JSON, an artifact is a string or a [`File`].
fn inputs(gate: Option<&Descriptor>, generator: &mut SchemaGenerator) -> Value {
    let file = generator.subschema_for::<File>();
    let one = json!({"anyOf": [{"type": "string"}, file]});
    let many = json!({"anyOf": [{"type": "string"}, file, {"type": "array", "items": one}]});
    match gate {
        Some(gate) => with_inputs(gate, Map::new(), &one, &many),
        None => json!({"type": "object", "additionalProperties": many}),
    }
}

/// In an upload, an artifact is a part beside the other fields.
fn upload(gate: Option<&Descriptor>, fields: Map<String, Value>) -> Value {
    let one = json!({"type": "string", "format": "binary"});
    let many = json!({"type": "array", "items": one});
    match gate {
        Some(gate) => with_inputs(gate, fields, &one, &many),
        None => json!({"type": "object", "properties": fields, "additionalProperties": one}),
    }
}

/// Those that a request may give.
fn settings(gate: &Descriptor) -> Value {
    let mut open = Map::new();
    for name in gate.about.request_settings {
        if let Some(all) = gate.config_schema.get("properties")
            && let Some(schema) = all.get(name)
        {
            open.insert((*name).to_owned(), schema.clone());
        }
    }
    json!({"type": "object", "properties": open, "additionalProperties": false})
}

/// These fields, and one for each of the gate's inputs.
fn with_inputs(
    gate: &Descriptor,
    mut fields: Map<String, Value>,
    one: &Value,
    many: &Value,
) -> Value {
    let mut required = Vec::new();
    for slot in &gate.inputs {
        let mut schema = if slot.many { many.clone() } else { one.clone() };
        if let Value::Object(schema) = &mut schema {
            schema.insert("description".to_owned(), slot.help.as_str().into());
        }
        fields.insert(slot.name.clone(), schema);
        if slot.required {
            required.push(slot.name.as_str());
        }
    }
    closed_object(fields, &required)
}

fn closed_object(fields: Map<String, Value>, required: &[&str]) -> Value {
    json!({
        "type": "object",
        "properties": fields,
        "required": required,
        "additionalProperties": false,
    })
}
