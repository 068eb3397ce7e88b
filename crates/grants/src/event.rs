//! Stores keep these shapes and their lookup keys for ever: a field may only be added, with a
//! default.

use gate_core::{Change, EventError};
use gate_events::approvals;
pub use gate_events::approvals::Decision;

use crate::{Request, Surroundings, Terms};

/// Project and global rules.
pub(crate) const LEDGER: &str = approvals::GRANTS_STREAM;
/// A copy of every session's requests, answers and rules, so that listing them reads one stream.
pub(crate) const APPROVALS: &str = approvals::STREAM;
/// Finds every rule and revocation.
pub(crate) const RULES: &str = "rules";
/// Finds every request and its answer.
pub(crate) const REQUESTS: &str = "requests";
/// Finds every time that a person was needed.
pub(crate) const ASKED: &str = "asked";

/// What the grants and approval gates record.
pub type GrantsEvent = approvals::GrantsEvent<Request, Terms, Surroundings>;

/// Where an event is filed in the log.
pub(crate) trait Filed {
    /// Empty for the events that no later decision looks for.
    fn keys(&self) -> Vec<String>;

    fn shared_stream(&self) -> Option<&'static str>;

    /// Adds the event to its session, and its copy to the shared stream.
    fn write<T>(&self, change: Change<T>, session: &str) -> Result<Change<T>, EventError>;
}

impl Filed for GrantsEvent {
    fn keys(&self) -> Vec<String> {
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

    fn shared_stream(&self) -> Option<&'static str> {
        self.keys()
            .iter()
            .any(|key| key == REQUESTS || key == ASKED)
            .then_some(APPROVALS)
    }

    fn write<T>(&self, change: Change<T>, session: &str) -> Result<Change<T>, EventError> {
        let change = change.event(session, self, self.keys())?;
        match self.shared_stream() {
            Some(stream) => change.event(stream, self, self.keys()),
            None => Ok(change),
        }
    }
}

#[cfg(test)]
mod tests {
    use gate_events::approvals::Subject;
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn other_crates_read_a_request_as_it_is_written() {
        let request: Request = from_value(json!({
            "key": "k", "sessionId": "s", "projectId": "/p", "toolName": "shell", "tier": "T2",
            "input": {"command": "ls"}, "uncovered": [], "suggestions": [], "grantable": false,
            "atom": "extract", "item": "invoice-1",
        }))
        .unwrap();
        let read: Subject = from_value(json!(request)).unwrap();

        let Request {
            session_id,
            project_id,
            tool_name,
            input,
            atom,
            item,
            ..
        } = request;
        assert_eq!(
            read,
            Subject {
                session_id,
                project_id,
                tool_name,
                input,
                atom,
                item
            }
        );
    }
}
