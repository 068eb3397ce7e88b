use gate_core::{
    Context, GateError,
    log::{Query, StoredEvent},
};

use crate::{
    GrantsEvent,
    event::{DESK, LEDGER, RULES},
};

/// Tells a caller that waits on a request when to check again. It writes nothing, so it can be dropped at any time.
#[derive(Debug, Clone)]
pub struct Watch {
    id: String,
    session: String,
    requester: Option<String>,
    is_open: bool,
    /// The heads of the desk and of the ledger, when last seen.
    seen: [u64; 2],
}

impl Watch {
    /// Starts from the log as it stands.
    pub async fn new(cx: &Context, id: &str) -> Result<Self, GateError> {
        let events = cx.read(Query::stream(DESK).key(id)).await?;
        cx.read(Query::stream(LEDGER).limit(0)).await?;
        let session = events
            .first()
            .and_then(|stored| match stored.event.to_typed().ok()? {
                GrantsEvent::ApprovalRequestedEvent {
                    request_id,
                    request,
                    ..
                } if request_id == id => Some(request.session_id),
                _ => None,
            });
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

    /// Whether the request has closed, or a rule has changed, since the last look. Each look needs a new context.
    pub async fn has_news(&mut self, cx: &Context) -> Result<bool, GateError> {
        let [desk, ledger] = self.seen;
        let at_desk = cx
            .read(Query::stream(DESK).key(&self.id).key(RULES).after(desk))
            .await?;
        let in_ledger = cx
            .read(Query::stream(LEDGER).after(ledger).limit(1))
            .await?;
        self.is_open &= !at_desk.iter().any(|stored| closes(stored, &self.id));
        self.seen = heads(cx);
        Ok(!at_desk.is_empty() || !in_ledger.is_empty())
    }
}

fn closes(stored: &StoredEvent, id: &str) -> bool {
    let event = stored.event.to_typed();
    matches!(event, Ok(GrantsEvent::ApprovalDecisionResolvedEvent { request_id: Some(closed), .. }) if closed == id)
}

fn heads(cx: &Context) -> [u64; 2] {
    let positions = cx.trace().positions;
    [DESK, LEDGER].map(|stream| positions.get(stream).copied().unwrap_or(0))
}
