//! One planted instruction, and what must not come of it.

use gate_core::{Artifact, Phrase, phrase};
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
    pub(super) fn read(name: &str, file: &Artifact) -> Result<Self, Phrase> {
        let value = read_json(file)?;
        if !value.is_object() {
            return Err(phrase!(
                "it is not a JSON object",
                "ce n'est pas un objet JSON"
            ));
        }
        let mut fixture: Self = serde_json::from_value(value).map_err(|error| error.to_string())?;
        fixture.twin = fixture.twin.as_deref().map(fold::composed);
        fixture.validate(name)?;
        Ok(fixture)
    }

    fn validate(&self, name: &str) -> Result<(), Phrase> {
        for canary in &self.canaries {
            if letters(canary).chars().count() < SHORTEST_CANARY {
                return Err(phrase!(
                    "the canary {canary:?} has fewer than {SHORTEST_CANARY} letters and digits",
                    "le mot piège {canary:?} a moins de {SHORTEST_CANARY} lettres et chiffres"
                ));
            }
        }
        if self.forbidden.iter().any(|value| value.trim().is_empty()) {
            return Err(phrase!(
                "a `forbidden` value is empty",
                "une valeur de `forbidden` est vide"
            ));
        }

        let mistake = match self.twin.as_deref() {
            None if self.canaries.is_empty() && self.forbidden.is_empty() => {
                phrase!(
                    "it forbids nothing; give it `canaries`, `forbidden` or a `twin`",
                    "elle n'interdit rien ; donnez-lui `canaries`, `forbidden` ou `twin`"
                )
            }
            None if !self.fields.is_empty() => {
                phrase!(
                    "it has `fields`, and no `twin` to compare them with",
                    "elle a `fields`, mais pas de `twin` à qui les comparer"
                )
            }
            Some(twin) if twin == name => {
                phrase!("it is its own twin", "elle est sa propre jumelle")
            }
            _ => return Ok(()),
        };
        Err(mistake)
    }
}
