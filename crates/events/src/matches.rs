//! Lines of a bank statement and of the books that a person matched by hand.

use serde::{Deserialize, Serialize};

/// The stream of every manual match. Its lookup keys are the ids of the match and of its lines.
pub const STREAM: &str = "__manual_matches__";

/// The type of [`MatchEvent::ManualMatchMadeEvent`].
pub const MADE: &str = "ManualMatchMadeEvent";
/// The type of [`MatchEvent::ManualMatchUndoneEvent`].
pub const UNDONE: &str = "ManualMatchUndoneEvent";

/// What is recorded of a manual match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum MatchEvent {
    /// A person said that these lines belong together.
    ManualMatchMadeEvent {
        /// The id by which the match is undone.
        match_id: String,
        /// The ids of the statement's lines, as findings print them.
        bank: Vec<String>,
        /// The ids of the books' lines.
        books: Vec<String>,
        /// Why they belong together.
        reason: String,
        /// Who said so.
        by: String,
    },
    /// A person took a match back.
    ManualMatchUndoneEvent {
        /// The id under which it was made.
        match_id: String,
        /// Who took it back.
        by: String,
    },
}
