//! Stores keep these shapes and their lookup keys for ever: a field may only be added, with a default.

use gate_core::{Change, EventError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Request, Surroundings, Terms};

/// Project and global rules.
pub(crate) const LEDGER: &str = "__grant_ledger__";
/// A copy of every session's requests, answers and rules, so that listing them reads one stream.
pub(crate) const DESK: &str = "__approvals__";
/// Finds every rule and revocation.
pub(crate) const RULES: &str = "rules";
/// Finds every request and its answer.
pub(crate) const REQUESTS: &str = "requests";
/// Finds every time that a person was needed.
pub(crate) const ASKED: &str = "asked";

/// What the grants and approval gates record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum GrantsEvent {
    /// A rule was made.
    #[non_exhaustive]
    ApprovalGrantCreatedEvent {
        /// Its id.
        grant_id: String,
        /// What it says.
        #[serde(flatten)]
        terms: Terms,
    },
    /// A rule was revoked.
    #[non_exhaustive]
    ApprovalGrantExpiredEvent {
        /// Its id.
        grant_id: String,
        /// By whom.
        revoked_by: String,
    },
    /// A person is needed.
    #[non_exhaustive]
    ApprovalRequestedEvent {
        /// The request's id.
        request_id: String,
        /// What is asked.
        #[serde(flatten)]
        request: Request,
        /// For a call, what its file system said, so that a later rule can decide it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
        surroundings: Option<Box<Surroundings>>,
    },
    /// The work waits for that person.
    #[non_exhaustive]
    OrchestrationPausedEvent {
        /// `APPROVAL_PENDING`.
        reason: String,
        /// The request.
        request_id: String,
    },
    /// The question was left to the agent's own prompt, so no request is open.
    ApprovalDeferredEvent(Request),
    /// A call or a request was decided.
    #[non_exhaustive]
    ApprovalDecisionResolvedEvent {
        /// How.
        outcome: Decision,
        /// `grant:ID`, `tier:T1`, `approver:NAME`, or the reason for a rejection.
        reason: String,
        /// The tool.
        tool_name: String,
        /// The request that this closes.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        request_id: Option<String>,
        /// That request's key.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        key: Option<String>,
        /// The person who decided.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        approver: Option<String>,
    },
    /// A call received a person's answer, which is now spent.
    #[non_exhaustive]
    ApprovalUsedEvent {
        /// The request.
        request_id: String,
        /// Its key.
        key: String,
        /// The hook that asked.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hook: Option<String>,
    },
}

/// How a call or a request was decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Decision {
    /// By a grant, or by its low tier.
    AutoApproved,
    /// By a person, once.
    Approved,
    /// By a person.
    Rejected,
    /// By a deny rule.
    Denied,
    /// The caller no longer wants it.
    Withdrawn,
}

impl GrantsEvent {
    /// Empty for the events that no later decision looks for.
    pub(crate) fn keys(&self) -> Vec<String> {
        match self {
            Self::ApprovalRequestedEvent {
                request_id,
                request,
                ..
            } => {
                vec![
                    request_id.clone(),
                    request.key.clone(),
                    REQUESTS.to_owned(),
                    ASKED.to_owned(),
                ]
            }
            Self::ApprovalDecisionResolvedEvent {
                request_id: Some(id),
                key: Some(key),
                ..
            } => {
                vec![id.clone(), key.clone(), REQUESTS.to_owned()]
            }
            Self::ApprovalDeferredEvent(_) => vec![ASKED.to_owned()],
            Self::ApprovalUsedEvent { key, .. } => vec![key.clone()],
            _ => Vec::new(),
        }
    }

    pub(crate) fn shared_stream(&self) -> Option<&'static str> {
        self.keys()
            .iter()
            .any(|key| key == REQUESTS || key == ASKED)
            .then_some(DESK)
    }

    /// Adds the event to its session, and its copy to the desk.
    pub(crate) fn write<T>(
        &self,
        change: Change<T>,
        session: &str,
    ) -> Result<Change<T>, EventError> {
        [session]
            .into_iter()
            .chain(self.shared_stream())
            .try_fold(change, |change, stream| {
                change.event(stream, self, self.keys())
            })
    }
}
