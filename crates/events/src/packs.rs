//! The audit packs that were written.

use std::path::PathBuf;

use gate_core::Digest;
use serde::{Deserialize, Serialize};

/// The stream of every pack. An event's lookup key is `pack:DIGEST`.
pub const STREAM: &str = "__packs__";

/// A pack was written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "PackWrittenEvent", rename_all = "camelCase")]
pub struct PackWritten {
    /// The month that it covers, such as `2026-03`.
    pub month: String,
    /// The digest of its `SHA256SUMS`.
    pub digest: Digest,
    /// The version of its layout.
    pub format: u32,
    /// How many files it lists.
    pub files: usize,
    /// How many gaps it lists.
    pub gaps: usize,
    /// The root of its project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_id: Option<PathBuf>,
}

impl PackWritten {
    /// The event's `type`.
    pub const TYPE: &str = "PackWrittenEvent";
}
