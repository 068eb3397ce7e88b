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

        for InputSlot { name, required, .. } in slots {
            if *required && !self.0.contains_key(name) {
                return Err(GateError::Input(format!("the input `{name}` is missing")));
            }
        }
        Ok(())
    }

    /// Builds a gate's typed input.
    pub(crate) fn typed<T: de::DeserializeOwned>(
        self,
        slots: &[InputSlot],
    ) -> Result<T, GateError> {
        self.validate(slots)?;
        let (indices, _loan) = self.lend(slots);
        serde_json::from_value(indices).map_err(|error| GateError::Input(error.to_string()))
    }

    /// Puts the artifacts in [`LENT`], and gives their indices: `{"brief": 0, "plans": [1, 2]}`.
    fn lend(self, slots: &[InputSlot]) -> (Value, Loan) {
        let mut fields = Map::new();
        let mut lent = Vec::new();
        for (name, artifacts) in self.0 {
            let first = lent.len();
            lent.extend(artifacts);

            let takes_many = slots.iter().any(|slot| slot.name == name && slot.many);
            let indices = if takes_many {
                (first..lent.len()).collect()
            } else {
                Value::from(first)
            };
            fields.insert(name, indices);
        }
        LENT.set(lent);
        (Value::Object(fields), Loan)
    }
}

impl<S: Into<String>> FromIterator<(S, Artifact)> for Inputs {
    fn from_iter<I: IntoIterator<Item = (S, Artifact)>>(pairs: I) -> Self {
        let mut inputs = Self::new();
        for (name, artifact) in pairs {
            inputs = inputs.with(name, artifact);
        }
        inputs
    }
}

thread_local! {
    /// The artifacts of the input that this thread is deserialising.
    ///
    /// A gate's input is a plain `#[derive(Deserialize)]` struct, and a derived implementation
    /// passes no state down to its fields: they get only strings, numbers and bytes. An artifact
    /// cannot travel as those. Its bytes would be copied, the guard of its temporary file would be
    /// lost, and if a path were data, a request to a server could name any file. So the data holds
    /// only an index into this list, which is empty outside [`Inputs::typed`]. The alternative is a
    /// derive macro of our own.
    static LENT: RefCell<Vec<Artifact>> = const { RefCell::new(Vec::new()) };
}

/// Empties [`LENT`] when dropped, even if a gate's own `Deserialize` panics.
struct Loan;

impl Drop for Loan {
    fn drop(&mut self) {
        LENT.take();
    }
}

fn lent(index: u64) -> Option<Artifact> {
    let index = usize::try_from(index).ok()?;
    LENT.with_borrow(|lent| lent.get(index).cloned())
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
                lent(index).ok_or_else(|| E::invalid_type(de::Unexpected::Unsigned(index), &self))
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
