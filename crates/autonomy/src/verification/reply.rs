//! A verifier's answer. Anything but one plain verdict is an error.

use std::fmt;

use gate_core::GateError;
use gate_values::answer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MOST_REASONS: usize = 50;
const LONGEST_REASON: usize = 2_000;
/// How many characters of an unreadable answer an error quotes.
const SHOWN: usize = 200;
const FORM: &str = r#"{"verdict": "confirmed" or "refuted", "reasons": [...]}"#;

/// What a verifier made of a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    /// It looked for a fault, and found none.
    Confirmed,
    /// It found one.
    Refuted,
}

impl Conclusion {
    /// In any letter case.
    pub(super) fn from_json(value: &Value) -> Option<Self> {
        match value.as_str()?.trim().to_lowercase().as_str() {
            "confirmed" => Some(Self::Confirmed),
            "refuted" => Some(Self::Refuted),
            _ => None,
        }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A well-formed verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// What was found.
    pub conclusion: Conclusion,
    /// Why. A refutation has at least one.
    pub reasons: Vec<String>,
}

impl Reply {
    /// Reads `{"verdict": "confirmed" or "refuted", "reasons": [...]}`: alone, in a code fence, or
    /// after some prose.
    pub fn read(text: &str) -> Result<Self, GateError> {
        parse(text).map_err(|fault| {
            let start: String = text.trim().chars().take(SHOWN).collect();
            GateError::Unavailable(format!(
                "the verifier gave no verdict: {fault}. It must print {FORM}, and said: {start:?}"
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
    let Some(Value::Object(mut fields)) = answer::whole(text).or_else(|| json_after_prose(text))
    else {
        return Err("its answer is not one JSON object");
    };
    let verdict = fields.remove("verdict").unwrap_or_default();
    let conclusion =
        Conclusion::from_json(&verdict).ok_or("`verdict` is missing or has another value")?;
    let reasons = fields.remove("reasons").or_else(|| fields.remove("reason"));
    let reasons = read_reasons(reasons.unwrap_or_default())?;

    match conclusion {
        Conclusion::Refuted if reasons.is_empty() => Err("it refutes, and gives no reason"),
        // An unknown key may hold an objection.
        Conclusion::Confirmed if !fields.is_empty() => {
            Err("it confirms, with keys other than `verdict` and `reasons`")
        }
        // An echo of the prompt holds both verdicts.
        Conclusion::Confirmed if refutes_anywhere(text) => Err("it both confirms and refutes"),
        conclusion => Ok(Reply {
            conclusion,
            reasons,
        }),
    }
}

/// The object that ends an answer such as `I read the files.\n{"verdict": "confirmed"}`.
fn json_after_prose(text: &str) -> Option<Value> {
    let start = text.rfind("\n{")?;
    answer::whole(text.get(start..)?)
}

/// A list of texts, or one text. Blank ones are dropped, and long ones are cut.
fn read_reasons(value: Value) -> Result<Vec<String>, &'static str> {
    let reasons = match value {
        Value::Null => Vec::new(),
        Value::String(reason) => vec![reason],
        list => Vec::deserialize(list).map_err(|_| "`reasons` is not a list of texts")?,
    };
    Ok(reasons
        .iter()
        .map(|reason| reason.trim())
        .filter(|reason| !reason.is_empty())
        .take(MOST_REASONS)
        .map(|reason| reason.chars().take(LONGEST_REASON).collect())
        .collect())
}

fn refutes_anywhere(text: &str) -> bool {
    let is_refuted = |value: &Value| Conclusion::from_json(value) == Some(Conclusion::Refuted);
    answer::find(text, "verdict", &is_refuted).is_ok()
}
