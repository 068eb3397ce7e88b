//! What the `brief-echo` gate records of a plan. Only that gate reads the fields, and declares
//! them.

/// A plan does not restate its brief faithfully.
pub const MISMATCH: &str = "BriefEchoMismatchEvent";
