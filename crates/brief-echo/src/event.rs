use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the brief-echo gate records.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum BriefEchoEvent {
    /// The plan has a block, and it diverges from the brief.
    #[non_exhaustive]
    BriefEchoMismatchEvent {
        /// The session, if any.
        session_id: Option<String>,
        /// The stage, if any.
        stage_id: Option<String>,
        /// The criteria that are not restated, in the brief's words.
        dropped_acceptance_criteria: Vec<String>,
        /// The criteria whose meaning changed.
        altered_acceptance_criteria: Vec<Alteration>,
        /// The echoed files that the brief does not name.
        invented_files: Vec<String>,
    },
}

/// A criterion whose meaning changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Alteration {
    /// What the brief says.
    pub criterion: String,
    /// What the echo says.
    pub echoed: String,
    /// What differs.
    pub change: String,
}
