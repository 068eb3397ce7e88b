//! The daily digests that were issued.

use serde::{Deserialize, Serialize};

/// The stream of every digest, and of their spot checks.
pub const STREAM: &str = "__digests__";

/// The type of a spot check, which is declared in `gate-ops`.
pub const SPOT_CHECKED: &str = "DigestSpotCheckedEvent";

/// A digest was issued.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "DigestIssuedEvent", rename_all = "camelCase")]
pub struct Issued {
    /// The id by which a spot check names it.
    pub digest_id: String,
    /// Whether it found no problem.
    pub green: bool,
    /// Whether it reached its reader.
    pub delivered: bool,
    /// The text that was shown.
    pub text: String,
    /// The last `seq` that it covered in the [atoms' stream](crate::atoms::STREAM).
    pub atoms_seen: u64,
    /// The last `seq` that it covered in the [duties' stream](crate::duties::STREAM).
    #[serde(default)]
    pub duties_seen: u64,
}

impl Issued {
    /// The event's `type`.
    pub const TYPE: &str = "DigestIssuedEvent";
}
