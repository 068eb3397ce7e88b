//! The design decisions that the `contradiction` gate remembers.
//!
//! These events hold vectors that only that gate can read, so their fields are declared there.

use std::path::Path;

/// The stream of every project's decisions, each under its [project's key](project_key).
pub const STREAM: &str = "__decisions__";

/// A design was checked, and becomes a decision when its session completes.
pub const PROPOSED: &str = "DesignProposedEvent";
/// A decision was made, or its wording has changed.
pub const RECORDED: &str = "DecisionRecordedEvent";
/// A person has put a decision out of force.
pub const SUPERSEDED: &str = "DecisionSupersededEvent";
/// A design is closely related to earlier decisions.
pub const FLAGGED: &str = "PossibleContradictionFlaggedEvent";
/// Decisions were embedded by a model that had not seen them.
pub const EMBEDDED: &str = "DecisionsEmbeddedEvent";
/// A model was used for the first time.
pub const MODEL_SEEN: &str = "EmbeddingModelSeenEvent";

const PROJECT_PREFIX: &str = "project:";

/// A project as these events name it, in their field `project` and as their lookup key.
pub fn project_key(root: &Path) -> String {
    format!("{PROJECT_PREFIX}{}", root.display())
}

/// The root in a [project's key](project_key): `project:/srv/shop` gives `/srv/shop`.
pub fn project_root(key: &str) -> Option<&str> {
    key.strip_prefix(PROJECT_PREFIX)
}
