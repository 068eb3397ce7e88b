//! Waiting for a request's answer.

use gate_core::{
    Context, GateError,
    log::{Query, StoredEvent},
};

use crate::{
    GrantsEvent,
    event::{APPROVALS, LEDGER, RULES},
};

/// Tells a caller that waits on a request when to check again. It writes nothing, so it can be
/// dropped at any time.
#[derive(Debug, Clone)]
pub struct Watch {
    id: String,
    session: String,
    requester: Option<String>,
    is_open: bool,
    /// The heads of the requests' stream and of the ledger, when last seen.
    seen: [u64; 2],
}

impl Watch {
    /// Starts from the log as it stands.
    pub async fn new(cx: &Context, id: &str) -> Result<Self, GateError> {
        let events = cx.read(Query::stream(APPROVALS).key(id)).await?;
        // This notes the ledger's head, and reads no event.
        cx.read(Query::stream(LEDGER).limit(0)).await?;
        let session = events.first().and_then(|stored| asking_session(stored, id));
        let session =
            session.ok_or_else(|| GateError::NotFound(format!("there is no request `{id}`")))?;
        Ok(Self {
            id: id.to_owned(),
            session,
            requester: events.first().and_then(|stored| stored.actor.clone()),
            is_open: !events.iter().any(|stored| closes(stored, id)),
            seen: heads(cx),
        })
    }

    /// The request's session.
    pub fn session(&self) -> &str {
        &self.session
    }

    /// The actor that made the request, unless the log does not say.
    pub fn requester(&self) -> Option<&str> {
        self.requester.as_deref()
    }

    /// Whether the request was open when last seen.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether the request has closed, or a rule has changed, since the last look. Each look needs
    /// a new context.
    pub async fn has_changed(&mut self, cx: &Context) -> Result<bool, GateError> {
        let [approvals, ledger] = self.seen;
        let in_approvals = cx
            .read(
                Query::stream(APPROVALS)
                    .key(&self.id)
                    .key(RULES)
                    .after(approvals),
            )
            .await?;
        let in_ledger = cx
            .read(Query::stream(LEDGER).after(ledger).limit(1))
            .await?;
        self.is_open &= !in_approvals.iter().any(|stored| closes(stored, &self.id));
        self.seen = heads(cx);
        Ok(!in_approvals.is_empty() || !in_ledger.is_empty())
    }
}

/// The session, if this is the event that opened the request.
fn asking_session(stored: &StoredEvent, id: &str) -> Option<String> {
    match stored.event.to_typed() {
        Ok(GrantsEvent::ApprovalRequestedEvent {
            request_id,
            request,
            ..
        }) if request_id == id => Some(request.session_id),
        _ => None,
    }
}

fn closes(stored: &StoredEvent, id: &str) -> bool {
    match stored.event.to_typed() {
        Ok(GrantsEvent::ApprovalDecisionResolvedEvent { request_id, .. }) => {
            request_id.as_deref() == Some(id)
        }
        _ => false,
    }
}

fn heads(cx: &Context) -> [u64; 2] {
    let positions = cx.trace().positions;
    [APPROVALS, LEDGER].map(|stream| positions.get(stream).copied().unwrap_or(0))
}
