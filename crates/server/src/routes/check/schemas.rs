//! The two forms of a check's request, as one gate or any gate takes them.

use gate_core::{Descriptor, InputSlot};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::asked::{Asked, File};
use crate::answer::JSON;

pub(crate) fn content(gate: Option<&Descriptor>, generator: &mut SchemaGenerator) -> Value {
    let common = Asked::json_schema(generator);
    let mut fields = common
        .get("properties")
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    fields.insert(
        "settings".to_owned(),
        gate.map_or(json!({"type": "object"}), settings),
    );

    let (file, part) = (
        generator.subschema_for::<File>(),
        json!({"type": "string", "format": "binary"}),
    );
    let one = json!({"anyOf": [{"type": "string"}, file]});
    let several = json!({"anyOf": [{"type": "string"}, file, {"type": "array", "items": one}]});
    let (inputs, upload) = match gate {
        Some(gate) => (
            object(gate, Map::new(), |slot| {
                if slot.many {
                    several.clone()
                } else {
                    one.clone()
                }
            }),
            object(gate, fields.clone(), |slot| {
                if slot.many {
                    json!({"type": "array", "items": part})
                } else {
                    part.clone()
                }
            }),
        ),
        None => (
            json!({"type": "object", "additionalProperties": several}),
            json!({"type": "object", "properties": fields, "additionalProperties": part}),
        ),
    };
    fields.insert("inputs".to_owned(), inputs);
    let required = Vec::from_iter(
        gate.filter(|gate| gate.inputs.iter().any(|slot| slot.required))
            .map(|_| "inputs"),
    );
    json!({
        JSON: {"schema": {"type": "object", "properties": fields, "required": required, "additionalProperties": false}},
        "multipart/form-data": {"schema": upload, "encoding": {"settings": {"contentType": JSON}}},
    })
}

fn settings(gate: &Descriptor) -> Value {
    let schema = |name: &&str| {
        Some((
            (*name).to_owned(),
            gate.config_schema.get("properties")?.get(name)?.clone(),
        ))
    };
    let open = Map::from_iter(gate.about.request_settings.iter().filter_map(schema));
    json!({"type": "object", "properties": open, "additionalProperties": false})
}

/// These fields, and one for each of the gate's inputs.
fn object(
    gate: &Descriptor,
    mut fields: Map<String, Value>,
    schema: impl Fn(&InputSlot) -> Value,
) -> Value {
    for slot in &gate.inputs {
        let mut schema = schema(slot);
        schema
            .as_object_mut()
            .map(|schema| schema.insert("description".to_owned(), slot.help.as_str().into()));
        fields.insert(slot.name.clone(), schema);
    }
    let required = Vec::from_iter(
        gate.inputs
            .iter()
            .filter(|slot| slot.required)
            .map(|slot| &slot.name),
    );
    json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
}
