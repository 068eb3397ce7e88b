use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the brief-echo gate records.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum BriefEchoEvent {
    /// The plan has a block or steps that cite, and diverges from the brief.
    #[non_exhaustive]
    BriefEchoMismatchEvent {
        /// The session, if any.
        session_id: Option<String>,
        /// The stage, if any.
        stage_id: Option<String>,
        /// The criteria that are left out, in the brief's words.
        dropped_acceptance_criteria: Vec<String>,
        /// The criteria that are in other words.
        altered_acceptance_criteria: Vec<Alteration>,
        /// The echoed files that the brief does not name.
        invented_files: Vec<String>,
        /// The cited ids that the brief lacks.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        unknown_ids: Vec<String>,
    },
}

/// A criterion in other words than the brief's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Alteration {
    /// What the brief says.
    pub criterion: String,
    /// What the echo says.
    pub echoed: String,
    /// A word diff, with `[-removed-]` and `{+added+}`.
    pub change: String,
}
