//! What the engine adds to the log for a check.

mod evidence;
mod ready;

pub(crate) use evidence::{Evidence, reopen};
pub(crate) use ready::Ready;
