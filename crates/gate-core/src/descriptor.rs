use std::{
    any::TypeId,
    collections::BTreeMap,
    sync::{PoisonError, RwLock},
};

use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde::Serialize;
use serde_json::Value;

use crate::{About, Gate, Mode};

/// Everything that a front needs to offer a gate without knowing it.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Descriptor {
    /// What the gate declares.
    #[serde(flatten)]
    pub about: About,
    /// The modes that it accepts.
    pub modes: &'static [Mode],
    /// Its inputs, the required ones first.
    pub inputs: Vec<InputSlot>,
    /// Its own settings.
    pub settings: Vec<Setting>,
    /// The JSON Schema of its settings.
    pub config_schema: Value,
    /// The JSON Schema of its events.
    pub event_schema: Value,
}

/// One input of a gate.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct InputSlot {
    /// The field's name, which is also the flag.
    pub name: String,
    /// The field's doc comment.
    pub help: String,
    /// Whether a check needs it.
    pub required: bool,
    /// Whether it takes several artifacts.
    pub many: bool,
}

/// One setting of a gate.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The key.
    pub name: String,
    /// The field's doc comment.
    pub help: String,
    /// The default; null if there is none.
    pub default: Value,
}

impl Descriptor {
    pub(crate) fn new(about: About, schemas: &Schemas, event_schema: Value) -> Self {
        let config_schema = (schemas.config)();
        Self {
            about,
            modes: about.modes(),
            inputs: input_slots(&(schemas.input)()),
            settings: settings(&config_schema),
            config_schema,
            event_schema,
        }
    }
}

/// How to build the schemas of one gate, so that the code which reads them is not generic.
pub(crate) struct Schemas {
    gate: TypeId,
    input: fn() -> Value,
    config: fn() -> Value,
}

/// The part of a descriptor that every check needs.
pub(crate) struct Shape {
    pub(crate) inputs: Vec<InputSlot>,
    pub(crate) settings: Vec<Setting>,
}

impl Schemas {
    pub(crate) fn of<G: Gate>() -> Self {
        Self {
            gate: TypeId::of::<G>(),
            input: schema::<G::Input>,
            config: schema::<G::Config>,
        }
    }

    /// Building a schema costs more than a quick check, so it is done once for each type of gate.
    pub(crate) fn shape(&self) -> &'static Shape {
        static SHAPES: RwLock<BTreeMap<TypeId, &'static Shape>> = RwLock::new(BTreeMap::new());

        let shapes = SHAPES.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(shape) = shapes.get(&self.gate) {
            return shape;
        }
        drop(shapes);

        let shape = Box::new(Shape {
            inputs: input_slots(&(self.input)()),
            settings: settings(&(self.config)()),
        });
        let mut shapes = SHAPES.write().unwrap_or_else(PoisonError::into_inner);
        shapes.entry(self.gate).or_insert_with(|| Box::leak(shape))
    }
}

fn input_slots(schema: &Value) -> Vec<InputSlot> {
    let required = schema
        .get("required")
        .and_then(Value::as_array)
        .map(Vec::as_slice)
        .unwrap_or_default();
    let rank = |name: &str| required.iter().position(|item| item == name);

    let mut slots: Vec<InputSlot> = properties(schema)
        .map(|(name, property)| InputSlot {
            name: name.clone(),
            help: help(property),
            required: rank(name).is_some(),
            many: property.get("items").is_some(),
        })
        .collect();
    slots.sort_by_key(|slot| rank(&slot.name).unwrap_or(usize::MAX));
    slots
}

fn settings(schema: &Value) -> Vec<Setting> {
    properties(schema)
        .map(|(name, property)| Setting {
            name: name.clone(),
            help: help(property),
            default: property.get("default").cloned().unwrap_or_default(),
        })
        .collect()
}

pub(crate) fn schema<T: JsonSchema>() -> Value {
    generator().into_root_schema_for::<T>().to_value()
}

fn generator() -> SchemaGenerator {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.into_generator()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema
        .get("properties")
        .and_then(Value::as_object)
        .into_iter()
        .flatten()
}

fn help(property: &Value) -> String {
    property
        .get("description")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .replace('\n', " ")
}
