//! The signs of life of standing loops. Only `gate-ops` reads their figures, and declares them.

/// The stream of every beat.
pub const STREAM: &str = "__heartbeats__";

/// The type of a beat.
pub const BEAT: &str = "HeartbeatEvent";
