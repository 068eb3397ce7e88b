//! The two kinds of stream: a session's own, and those that all sessions share.

/// What the name of a shared stream begins with. No session's id may.
pub const SHARED_PREFIX: &str = "__";

/// Where a gate that is always recorded writes when its caller names no session.
pub const UNNAMED_SESSION: &str = "no-session";

/// Whether a stream is a session's own.
pub fn is_session(stream: &str) -> bool {
    !stream.starts_with(SHARED_PREFIX)
}
