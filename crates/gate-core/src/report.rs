use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Event, Lang, Mode, Outcome, Verdict};

/// The result of one check, whether or not the gate could make it. This is the JSON of
/// `gate check`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// The gate's name.
    pub gate: String,
    /// What it concluded, under the mode.
    #[serde(flatten)]
    pub outcome: Outcome<Event>,
    /// Why it could not check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What the caller should know of the check's record, such as an artifact that was too large to
    /// be stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The mode that was applied.
    pub mode: Mode,
    /// The verdict that `enforce` would have given, when `advisory` softened it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enforced_verdict: Option<Verdict>,
    /// The names of the artifacts checked.
    #[serde(default)]
    pub artifacts: Vec<String>,
    /// The language asked for.
    #[serde(default)]
    pub lang: Lang,
    /// The session in which the check is recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The stage of that session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
}

impl Report {
    /// The report of a check that was made, in `enforce` mode.
    pub fn new(gate: impl Into<String>, outcome: Outcome<Event>) -> Self {
        Self {
            gate: gate.into(),
            outcome,
            error: None,
            notes: Vec::new(),
            mode: Mode::Enforce,
            enforced_verdict: None,
            artifacts: Vec::new(),
            lang: Lang::En,
            session: None,
            stage: None,
        }
    }

    /// The report of a check that could not be made, in `enforce` mode.
    pub fn error(gate: impl Into<String>, error: impl ToString) -> Self {
        Self {
            error: Some(error.to_string()),
            ..Self::new(gate, Outcome::bare(Verdict::Error))
        }
    }

    /// The verdict to act on.
    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict
    }
}
