//! How damage is worded, whichever database it is found in.

use gate_core::{Digest, log::LogError};

/// An audit lists no more problems of one kind.
pub(crate) const MOST_PROBLEMS: usize = 100;

pub(crate) fn missing_events(count: i64) -> String {
    format!("events that are missing from the commit order: {count}")
}

pub(crate) fn unindexed_event(stream: &str, seq: u64) -> String {
    format!("event {seq} of `{stream}` is missing from the key index")
}

pub(crate) fn stray_index_entries(count: u64) -> String {
    format!("entries of the key index that match no event: {count}")
}

pub(crate) fn changed_blob(digest: Digest) -> String {
    format!("the stored artifact {digest} was changed after it was written")
}

pub(crate) fn lost_event(stream: &str, seq: u64) -> LogError {
    LogError::Damaged(format!("event {seq} of `{stream}` is indexed and missing"))
}

pub(crate) fn lost_checkpoint() -> LogError {
    LogError::Damaged("the store's own checkpoint is missing".to_owned())
}
