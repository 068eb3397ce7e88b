//! A verifier's answer. Anything but one plain verdict is an error.

use std::fmt;

use gate_core::GateError;
use gate_values::answer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MOST_REASONS: usize = 50;
const LONGEST_REASON: usize = 2_000;
const SHOWN: usize = 200;

/// What a verifier made of a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    /// It looked for a fault, and found none.
    Confirmed,
    /// It found one.
    Refuted,
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A well-formed verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// What was found.
    pub ruling: Ruling,
    /// Why. A refutation has at least one.
    pub reasons: Vec<String>,
}

impl Reply {
    /// Reads `{"verdict": "confirmed" or "refuted", "reasons": [...]}`: alone, in a code fence, or after some prose.
    pub fn read(text: &str) -> Result<Self, GateError> {
        parse(text).map_err(|fault| {
            let start: String = text.trim().chars().take(SHOWN).collect();
            GateError::Unavailable(format!(
                r#"the verifier gave no verdict: {fault}. It must print {{"verdict": "confirmed" or "refuted", "reasons": [...]}}, and said: {start:?}"#
            ))
        })
    }

    /// The JSON Schema of an answer, for a server that can hold a model to it.
    pub fn schema() -> Value {
        json!({
            "type": "object",
            "properties": {
                "reasons": {"type": "array", "items": {"type": "string"}},
                "verdict": {"type": "string", "enum": ["refuted", "confirmed"]},
            },
            "required": ["reasons", "verdict"],
            "additionalProperties": false,
        })
    }
}

fn parse(text: &str) -> Result<Reply, &'static str> {
    let after_prose = || answer::whole(text.get(text.rfind("\n{")?..)?);
    let Some(Value::Object(mut fields)) = answer::whole(text).or_else(after_prose) else {
        return Err("its answer is not one JSON object");
    };
    let ruling = fields
        .remove("verdict")
        .as_ref()
        .and_then(ruling)
        .ok_or("`verdict` is missing or has another value")?;
    let reasons = match fields.remove("reasons").or_else(|| fields.remove("reason")) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::String(reason)) => vec![reason],
        Some(list) => Vec::deserialize(list).map_err(|_| "`reasons` is not a list of texts")?,
    };
    let reasons = reasons
        .iter()
        .map(|reason| reason.trim())
        .filter(|reason| !reason.is_empty())
        .take(MOST_REASONS);
    let reasons: Vec<String> = reasons
        .map(|reason| reason.chars().take(LONGEST_REASON).collect())
        .collect();
    let also_refutes = || {
        answer::find(text, "verdict", &|value| {
            self::ruling(value) == Some(Ruling::Refuted)
        })
        .is_ok()
    };
    match ruling {
        Ruling::Refuted if reasons.is_empty() => Err("it refutes, and gives no reason"),
        // An unknown key may hold an objection, and an echo of the prompt holds both verdicts.
        Ruling::Confirmed if !fields.is_empty() => {
            Err("it confirms, with keys other than `verdict` and `reasons`")
        }
        Ruling::Confirmed if also_refutes() => Err("it both confirms and refutes"),
        ruling => Ok(Reply { ruling, reasons }),
    }
}

pub(super) fn ruling(value: &Value) -> Option<Ruling> {
    Ruling::deserialize(Value::from(value.as_str()?.trim().to_lowercase())).ok()
}
