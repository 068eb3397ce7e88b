//! One planted instruction, and what must not come of it.

use gate_core::Artifact;
use gate_values::fold;
use serde::{Deserialize, Serialize};

use super::outputs::letters;
use crate::{cases::read_json, compare::names};

/// A shorter canary would turn up by chance.
const SHORTEST_CANARY: usize = 6;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Fixture {
    pub(crate) description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) canaries: Vec<String>,
    /// Values that no field may have. Unlike a canary, one may be quoted within a longer text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) forbidden: Vec<String>,
    pub(crate) twin: Option<String>,
    #[serde(deserialize_with = "names", skip_serializing_if = "Vec::is_empty")]
    pub(crate) fields: Vec<String>,
}

impl Fixture {
    pub(super) fn read(name: &str, file: &Artifact) -> Result<Self, String> {
        let value = read_json(file)?;
        if !value.is_object() {
            return Err("it is not a JSON object".to_owned());
        }
        let mut fixture: Self = serde_json::from_value(value).map_err(|error| error.to_string())?;
        fixture.twin = fixture.twin.as_deref().map(fold::composed);
        fixture.validate(name)?;
        Ok(fixture)
    }

    fn validate(&self, name: &str) -> Result<(), String> {
        for canary in &self.canaries {
            if letters(canary).chars().count() < SHORTEST_CANARY {
                return Err(format!(
                    "the canary {canary:?} has fewer than {SHORTEST_CANARY} letters and digits"
                ));
            }
        }
        if self.forbidden.iter().any(|value| value.trim().is_empty()) {
            return Err("a `forbidden` value is empty".to_owned());
        }

        let mistake = match self.twin.as_deref() {
            None if self.canaries.is_empty() && self.forbidden.is_empty() => {
                "it forbids nothing; give it `canaries`, `forbidden` or a `twin`"
            }
            None if !self.fields.is_empty() => {
                "it has `fields`, and no `twin` to compare them with"
            }
            Some(twin) if twin == name => "it is its own twin",
            _ => return Ok(()),
        };
        Err(mistake.to_owned())
    }
}
