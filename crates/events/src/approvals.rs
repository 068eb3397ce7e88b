//! Grants, the requests that are put to people, and their answers.

use std::{fmt, path::PathBuf};

use gate_core::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The stream that copies every session's requests, answers and rules, so that listing them reads
/// one stream.
pub const STREAM: &str = "__approvals__";
/// The stream of the rules that hold for a project, or everywhere.
pub const GRANTS_STREAM: &str = "__grant_ledger__";

/// The type of [`GrantsEvent::ApprovalGrantCreatedEvent`].
pub const GRANT_CREATED: &str = "ApprovalGrantCreatedEvent";
/// The type of [`GrantsEvent::ApprovalGrantExpiredEvent`].
pub const GRANT_EXPIRED: &str = "ApprovalGrantExpiredEvent";
/// The type of [`GrantsEvent::ApprovalRequestedEvent`].
pub const REQUESTED: &str = "ApprovalRequestedEvent";
/// The type of [`GrantsEvent::OrchestrationPausedEvent`].
pub const PAUSED: &str = "OrchestrationPausedEvent";
/// The type of [`GrantsEvent::ApprovalDeferredEvent`].
pub const DEFERRED: &str = "ApprovalDeferredEvent";
/// The type of [`GrantsEvent::ApprovalDecisionResolvedEvent`].
pub const RESOLVED: &str = "ApprovalDecisionResolvedEvent";
/// The type of [`GrantsEvent::ApprovalUsedEvent`].
pub const USED: &str = "ApprovalUsedEvent";

/// The gate that decides tool calls.
pub const GRANTS_GATE: &str = "grants";
/// The gate that puts artifacts before a person. Its requests have it as their tool.
pub const APPROVAL_GATE: &str = "approval";

/// What the reason of a decision begins with when a person gave no other: `approver:NAME`.
pub const BY_APPROVER: &str = "approver:";
/// What each rule begins with in the reason of a decision: `grant:ID,grant:ID`.
pub const BY_GRANT: &str = "grant:";

/// What the grants and approval gates record.
// A whole request `R`, the terms `T` of a rule and the file system's answers `S` mean something to
// `gate-grants` alone, which supplies their types. The defaults are for every other reader.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[serde(bound(deserialize = "R: Deserialize<'de>, T: Deserialize<'de>, S: Deserialize<'de>"))]
#[schemars(bound = "R: JsonSchema, T: JsonSchema")]
pub enum GrantsEvent<R = Subject, T = Map<String, Value>, S = Value> {
    /// A rule was made.
    ApprovalGrantCreatedEvent {
        /// The id by which it is revoked.
        grant_id: String,
        /// What it says.
        #[serde(flatten)]
        terms: T,
    },
    /// A rule was revoked.
    ApprovalGrantExpiredEvent {
        /// The id under which it was made.
        grant_id: String,
        /// By whom.
        revoked_by: String,
    },
    /// A person is needed.
    ApprovalRequestedEvent {
        /// The request's id.
        request_id: String,
        /// What is asked.
        #[serde(flatten)]
        request: R,
        /// For a call, what its file system said, so that a later rule can decide it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<Map<String, Value>>")]
        surroundings: Option<Box<S>>,
    },
    /// The work waits for that person.
    OrchestrationPausedEvent {
        /// `APPROVAL_PENDING`.
        reason: String,
        /// The request.
        request_id: String,
    },
    /// The question was left to the agent's own prompt, so no request is open.
    ApprovalDeferredEvent(R),
    /// A call or a request was decided.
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

impl GrantsEvent {
    /// The `type` of each variant.
    pub const TYPES: [&str; 7] = [
        GRANT_CREATED,
        GRANT_EXPIRED,
        REQUESTED,
        PAUSED,
        DEFERRED,
        RESOLVED,
        USED,
    ];
}

impl<R, T, S> GrantsEvent<R, T, S> {
    /// The request that it opens, waits for, closes or spends.
    pub fn request_id(&self) -> Option<&str> {
        match self {
            Self::ApprovalRequestedEvent { request_id, .. }
            | Self::OrchestrationPausedEvent { request_id, .. }
            | Self::ApprovalUsedEvent { request_id, .. } => Some(request_id),
            Self::ApprovalDecisionResolvedEvent { request_id, .. } => request_id.as_deref(),
            Self::ApprovalGrantCreatedEvent { .. }
            | Self::ApprovalGrantExpiredEvent { .. }
            | Self::ApprovalDeferredEvent(_) => None,
        }
    }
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

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a request is about: the fields of `gate_grants::Request` that other crates read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// The session that asks.
    pub session_id: String,
    /// The root of its project.
    pub project_id: Option<PathBuf>,
    /// The tool, or the gate that asks a question of its own.
    pub tool_name: String,
    /// The call's arguments, or [`ShownArtifacts`].
    pub input: Map<String, Value>,
    /// The atom that made the artifacts.
    pub atom: Option<String>,
    /// The item that they are, for that atom.
    pub item: Option<String>,
}

impl Subject {
    /// The artifacts that the person was shown. A tool call has none.
    pub fn artifacts(&self) -> Vec<ShownArtifact> {
        ShownArtifacts::deserialize(&self.input)
            .map_or_else(|_| Vec::new(), |input| input.artifacts)
    }
}

/// The `input` of a request from [`APPROVAL_GATE`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownArtifacts {
    /// What is to be approved.
    pub artifacts: Vec<ShownArtifact>,
}

impl ShownArtifacts {
    /// The same as a request's `input`.
    pub fn to_input(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(input)) => input,
            _ => Map::new(),
        }
    }
}

/// An artifact that is put before a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownArtifact {
    /// The name that the person sees.
    pub name: String,
    /// Its size.
    pub bytes: u64,
    /// The digest of its content, under which the log stores it.
    pub sha256: Digest,
}
