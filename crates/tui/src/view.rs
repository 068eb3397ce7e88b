use gate_core::{GateError, log::StoredEvent};
use gate_grants::{Grant, desk::OpenRequest};

use crate::{Desk, state::Page};

/// How many of a session's latest events are shown.
const MOST_EVENTS: u64 = 500;

/// What the person is looking at.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Focus {
    pub page: Page,
    pub session: Option<String>,
}

/// What the desk says of a focus. It is read apart from the state, so that keys work while a server is slow.
#[derive(Debug, Default)]
pub(crate) struct View {
    pub requests: Vec<OpenRequest>,
    pub grants: Vec<Grant>,
    pub sessions: Vec<String>,
    /// Which of those the events belong to.
    pub session_at: usize,
    pub events: Vec<StoredEvent>,
}

impl View {
    pub(crate) async fn read(desk: &dyn Desk, focus: Focus) -> Result<Self, GateError> {
        let mut view = Self { requests: desk.requests().await?, ..Self::default() };
        match focus.page {
            Page::Requests => {}
            Page::Grants => view.grants = desk.grants().await?,
            Page::Events => {
                view.sessions = desk.sessions().await?;
                view.session_at = view.sessions.iter().position(|id| Some(id) == focus.session.as_ref()).unwrap_or(0);
                if let Some(session) = view.sessions.get(view.session_at) {
                    view.events = desk.events(session, MOST_EVENTS).await?;
                }
            }
        }
        Ok(view)
    }
}
