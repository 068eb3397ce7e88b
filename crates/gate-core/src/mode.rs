use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much a gate's verdict counts, from weakest to strongest. The engine applies it; a gate never
/// sees it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The gate does not run, and is recorded as skipped.
    Off,
    /// The verdict is recorded and not shown.
    Shadow,
    /// Findings are shown, and nothing halts, not even an error.
    Advisory,
    /// The verdict stands.
    Enforce,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
