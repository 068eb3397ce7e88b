use std::{borrow::Cow, cell::RefCell, collections::BTreeMap, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};

use crate::{Artifact, GateError, InputSlot, did_you_mean};

/// Artifacts by input name, for a gate whose type is not known.
#[derive(Debug, Clone, Default)]
pub struct Inputs(BTreeMap<String, Vec<Artifact>>);

impl Inputs {
    /// No input yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an artifact to an input.
    pub fn with(mut self, input: impl Into<String>, artifact: Artifact) -> Self {
        self.0.entry(input.into()).or_default().push(artifact);
        self
    }

    /// Every artifact with its input's name: by name, then in the order given.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Artifact)> {
        self.0.iter().flat_map(|(input, artifacts)| {
            artifacts
                .iter()
                .map(move |artifact| (input.as_str(), artifact))
        })
    }

    /// Refuses an unknown input, a missing one, and several artifacts where one is taken.
    pub fn validate(&self, slots: &[InputSlot]) -> Result<(), GateError> {
        for (name, artifacts) in &self.0 {
            let Some(slot) = slots.iter().find(|slot| slot.name == *name) else {
                let hint = did_you_mean(name, slots.iter().map(|slot| slot.name.as_str()));
                return Err(GateError::Input(format!("unknown input `{name}`; {hint}")));
            };
            if !slot.many && artifacts.len() > 1 {
                return Err(GateError::Input(format!(
                    "the input `{name}` takes one artifact, not {}",
                    artifacts.len()
                )));
            }
        }
        match slots
            .iter()
            .find(|slot| slot.required && !self.0.contains_key(&slot.name))
        {
            Some(missing) => Err(GateError::Input(format!(
                "the input `{}` is missing",
                missing.name
            ))),
            None => Ok(()),
        }
    }

    /// Builds a gate's typed input.
    pub(crate) fn typed<T: de::DeserializeOwned>(
        self,
        slots: &[InputSlot],
    ) -> Result<T, GateError> {
        self.validate(slots)?;
        let (mut fields, mut lent) = (Map::new(), Vec::new());
        for (name, artifacts) in self.0 {
            let handles = match slots.iter().any(|slot| slot.name == name && slot.many) {
                true => (lent.len()..lent.len() + artifacts.len()).collect(),
                false => Value::from(lent.len()),
            };
            fields.insert(name, handles);
            lent.extend(artifacts);
        }
        LENT.set(lent);
        let typed = serde_json::from_value(Value::Object(fields));
        LENT.take();
        typed.map_err(|error| GateError::Input(error.to_string()))
    }
}

impl<S: Into<String>> FromIterator<(S, Artifact)> for Inputs {
    fn from_iter<I: IntoIterator<Item = (S, Artifact)>>(pairs: I) -> Self {
        pairs
            .into_iter()
            .fold(Self::new(), |inputs, (name, artifact)| {
                inputs.with(name, artifact)
            })
    }
}

thread_local! {
    // Serde cannot carry an open-ended stream, so `typed` lends the artifacts here and passes their indices. Serialised
    // data can thus hold an artifact's text, and can never name a path.
    static LENT: RefCell<Vec<Artifact>> = const { RefCell::new(Vec::new()) };
}

/// A string becomes an unnamed artifact that holds it.
impl<'de> Deserialize<'de> for Artifact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrLent;

        impl de::Visitor<'_> for TextOrLent {
            type Value = Artifact;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the text of an artifact")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Artifact, E> {
                Ok(Artifact::from_bytes(Artifact::UNNAMED, text))
            }

            fn visit_u64<E: de::Error>(self, index: u64) -> Result<Artifact, E> {
                LENT.with_borrow(|lent| lent.get(usize::try_from(index).ok()?).cloned())
                    .ok_or_else(|| E::invalid_type(de::Unexpected::Unsigned(index), &self))
            }
        }

        deserializer.deserialize_any(TextOrLent)
    }
}

impl JsonSchema for Artifact {
    fn schema_name() -> Cow<'static, str> {
        "Artifact".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}
