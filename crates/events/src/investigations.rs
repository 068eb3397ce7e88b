//! Divergences between a prepared declaration and the filed one.

use serde::Deserialize;

/// The stream of every investigation. Its lookup keys are `investigation:ID` and [an atom's](crate::atoms::key).
pub const STREAM: &str = "__investigations__";

/// The part of an investigation's events that says whether it is open.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum InvestigationEvent {
    /// It was opened.
    #[non_exhaustive]
    InvestigationOpenedEvent {
        /// Its id.
        investigation_id: String,
        /// The atom that prepared the declaration.
        atom: Option<String>,
    },
    /// A person found the cause.
    #[non_exhaustive]
    InvestigationClosedEvent {
        /// Its id.
        investigation_id: String,
    },
}
