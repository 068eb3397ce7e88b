//! What the engine adds to the log for a check.

mod pinned;
mod prepared;

pub(crate) use pinned::PinnedInputs;
pub(crate) use prepared::PreparedCheck;
