//! What the log knows of a request for approval that a person rejected.

use gate_core::{
    Artifact, GateError,
    log::{Log, Query},
};
use gate_events::approvals::{self, Decision, GrantsEvent, ShownArtifact};

/// A request for approval that a person rejected.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rejection {
    /// The atom, if the request named one. The rejection then counts against it already.
    pub atom: Option<String>,
    /// The item, likewise.
    pub item: Option<String>,
    /// The person's reason.
    pub reason: String,
    /// Who rejected it.
    pub by: Option<String>,
    /// The session that did the work.
    pub session: String,
    /// What the person was shown, as far as the log holds it.
    pub artifacts: Vec<Artifact>,
}

impl Rejection {
    /// Finds the request with this id.
    pub async fn find(log: &dyn Log, id: &str) -> Result<Self, GateError> {
        let events = log
            .events(&Query::stream(approvals::STREAM).key(id).limit(2))
            .await?;
        let mut events = events
            .into_iter()
            .map(|stored| stored.event.into_typed::<GrantsEvent>());

        let request = match events.next().transpose()? {
            Some(GrantsEvent::ApprovalRequestedEvent {
                request_id,
                request,
                ..
            }) if request_id == id => request,
            _ => {
                return Err(GateError::Input(format!(
                    "there is no request `{id}` in this store"
                )));
            }
        };

        let (reason, by) = match events.next().transpose()? {
            Some(GrantsEvent::ApprovalDecisionResolvedEvent {
                outcome: Decision::Rejected,
                reason,
                approver,
                ..
            }) => (reason, approver),
            Some(_) => return Err(GateError::Input(format!("request `{id}` was not rejected"))),
            None => {
                return Err(GateError::Input(format!(
                    "request `{id}` is still open; reject it first"
                )));
            }
        };

        let mut artifacts = Vec::new();
        for ShownArtifact { name, sha256, .. } in request.artifacts() {
            if let Some(bytes) = log.blob(sha256).await? {
                artifacts.push(Artifact::from_bytes(name, bytes));
            }
        }
        Ok(Self {
            atom: request.atom,
            item: request.item,
            reason,
            by,
            session: request.session_id,
            artifacts,
        })
    }

    /// The atom's output: the only JSON file among the artifacts.
    pub(super) fn output(&self) -> Option<Artifact> {
        self.only(true)
    }

    /// The atom's input: the only other file.
    pub(super) fn input(&self) -> Option<Artifact> {
        self.only(false).filter(|_| self.output().is_some())
    }

    fn only(&self, is_json: bool) -> Option<Artifact> {
        let is_wanted = |file: &&Artifact| crate::cases::read_output(file).is_ok() == is_json;
        match Vec::from_iter(self.artifacts.iter().filter(is_wanted)).as_slice() {
            [file] => Some((*file).clone()),
            _ => None,
        }
    }
}
