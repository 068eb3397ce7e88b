//! What people do: make and revoke rules, and answer requests.
//!
//! Each function reads the log through a context. Those that write return a
//! [`Change`](gate_core::Change) for an engine to commit.

mod describe;
mod proposals;
mod requests;
mod rules;
pub(crate) mod settle;
mod watch;

use std::time::Duration;

use gate_card::ApprovalCard;
use gate_core::{GateError, Lang, async_trait, log::StoredEvent};

use crate::{Grant, GrantScope, Terms};
pub use describe::describe_closing;
pub use proposals::{Proposal, proposals};
pub(crate) use requests::is_open;
pub use requests::{
    Answered, OpenRequest, approve, approve_narrowly, open_requests, reject, withdraw,
};
pub use rules::{grant, in_force, revoke};
pub use watch::Watch;

/// The streams that grow whenever a request or a rule changes, but for those that lapse.
pub const STREAMS: [&str; 2] = [crate::event::APPROVALS, crate::event::LEDGER];

/// The requests and the rules as one person reads and changes them, in a store or on a server.
#[async_trait]
pub trait Desk {
    /// The open requests, oldest first.
    async fn requests(&self) -> Result<Vec<OpenRequest>, GateError>;

    /// The drafts of a request in words, and the checks of its files.
    async fn card(&self, open: &OpenRequest, lang: Lang) -> Result<ApprovalCard, GateError>;

    /// The rules in force.
    async fn grants(&self) -> Result<Vec<Grant>, GateError>;

    /// The sessions' ids, latest first.
    async fn sessions(&self) -> Result<Vec<String>, GateError>;

    /// A session's latest events, oldest first.
    async fn events(&self, session: &str, most: u64) -> Result<Vec<StoredEvent>, GateError>;

    /// Approves a request: once, or with a grant.
    async fn approve(
        &self,
        request: &str,
        grant: Option<GrantScope>,
    ) -> Result<Answered, GateError>;

    /// Approves a request with just the grants that it prints.
    async fn approve_narrowly(
        &self,
        request: &str,
        scope: GrantScope,
    ) -> Result<Answered, GateError>;

    /// Rejects a request. The agent is told the reason.
    async fn reject(&self, request: &str, reason: &str) -> Result<Answered, GateError>;

    /// Makes rules, which lapse after `lifetime` by the clock of whoever keeps them.
    async fn grant(
        &self,
        wanted: Vec<Terms>,
        lifetime: Option<Duration>,
    ) -> Result<Vec<Grant>, GateError>;

    /// Ends rules, or none of them if one is not in force.
    async fn revoke(&self, ids: &[String]) -> Result<Vec<Grant>, GateError>;
}
