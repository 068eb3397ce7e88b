//! What people do: make and revoke rules, and answer requests.
//!
//! Each function reads the log through a context. Those that write return a [`Change`](gate_core::Change) for an engine
//! to commit.

mod proposals;
mod requests;
mod rules;
pub(crate) mod settle;
mod watch;

pub use proposals::{Proposal, proposals};
pub use requests::{Answered, OpenRequest, approve, open_requests, reject, withdraw};
pub use rules::{grant, in_force, revoke};
pub use watch::Watch;

/// The streams that grow whenever a request or a rule changes, but for those that lapse.
pub const STREAMS: [&str; 2] = [crate::event::DESK, crate::event::LEDGER];
