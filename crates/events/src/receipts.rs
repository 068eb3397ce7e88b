//! The answers that were given under an idempotency key.

use gate_core::Digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The stream of every receipt. An event's lookup key is a digest of the caller's key.
pub const STREAM: &str = "__receipts__";

/// The type of [`Receipt::RequestAnsweredEvent`].
pub const ANSWERED: &str = "RequestAnsweredEvent";

/// What the engine records in the same transaction as a write that has an idempotency key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Receipt {
    /// A request was answered.
    RequestAnsweredEvent {
        /// A digest of what was asked, so that the key is refused for another request.
        request: Digest,
        /// What the caller got, and gets again.
        answer: Value,
    },
}
