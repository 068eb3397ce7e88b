use gate_core::{GateError, Lang, Timestamp, log::StoredEvent, say};
use gate_grants::{
    Grant,
    desk::{self, OpenRequest},
};

use crate::{Desk, card::ReadCard, state::Page};

/// How many of a session's latest events are shown.
const MOST_EVENTS: u64 = 500;
/// How far back a request's answer is looked for. One new rule may close many at once.
const LATEST_ANSWERS: u64 = 200;

/// What the person is looking at.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Focus {
    pub lang: Lang,
    pub page: Page,
    /// The selected request. If it has closed, the one at its place is selected next.
    pub request: Option<String>,
    pub request_at: usize,
    pub session: Option<String>,
}

/// Tells whether a view is still current, at a cost that does not grow with it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Revision {
    /// The last event of each stream that the view comes from.
    heads: Vec<u64>,
    /// When the next of its requests or rules lapses, which no event marks.
    next_lapse: Option<Timestamp>,
}

/// What the desk says of a focus. It is read apart from the state, so that keys work while a server
/// is slow.
#[derive(Debug, Default)]
pub(crate) struct View {
    pub requests: Vec<OpenRequest>,
    pub card: Option<ReadCard>,
    /// Who closed the request that was selected, if it is gone.
    pub closing: Option<String>,
    pub grants: Vec<Grant>,
    pub sessions: Vec<String>,
    /// Which of those the events belong to.
    pub session_at: usize,
    pub events: Vec<StoredEvent>,
    pub revision: Revision,
}

impl View {
    /// `None` if the view that is shown, whose revision is given, still holds.
    pub(crate) async fn read_if_changed(
        desk: &dyn Desk,
        focus: Focus,
        shown: Option<Revision>,
    ) -> Result<Option<Self>, GateError> {
        let mut heads = Vec::new();
        for stream in desk::STREAMS {
            let latest = desk.events(stream, 1).await?;
            heads.push(latest.last().map_or(0, |last| last.seq));
        }

        let now = Timestamp::now();
        let is_current = |shown: Revision| {
            shown.heads == heads && shown.next_lapse.is_none_or(|lapse| now < lapse)
        };
        // Any session may have a new event.
        if focus.page != Page::Events && shown.is_some_and(is_current) {
            return Ok(None);
        }
        let mut view = Self::read(desk, focus).await?;
        view.revision = Revision {
            heads,
            next_lapse: view.next_lapse(now),
        };
        Ok(Some(view))
    }

    fn next_lapse(&self, now: Timestamp) -> Option<Timestamp> {
        let requests = self
            .requests
            .iter()
            .map(|open| open.request.lapses_after(open.at));
        let rules = self
            .grants
            .iter()
            .filter_map(|grant| grant.terms.expires_at);
        requests.chain(rules).filter(|lapse| *lapse > now).min()
    }

    pub(crate) async fn read(desk: &dyn Desk, focus: Focus) -> Result<Self, GateError> {
        let mut view = Self {
            requests: desk.requests().await?,
            ..Self::default()
        };
        if let Some(id) = &focus.request
            && view.requests.iter().all(|open| open.id != *id)
        {
            let [approvals, _] = desk::STREAMS;
            let latest = desk.events(approvals, LATEST_ANSWERS).await?;
            let closing = desk::describe_closing(id, &latest, focus.lang);
            let closing =
                closing.unwrap_or_else(|| say!(focus.lang, "Lapsed or closed", "Expirée ou close"));
            view.closing = Some(say!(focus.lang, "{closing}: {id}", "{closing} : {id}"));
        }
        match focus.page {
            Page::Requests => {
                let mut requests = view.requests.iter();
                let selected = requests
                    .find(|open| Some(&open.id) == focus.request.as_ref())
                    .or(view.requests.get(focus.request_at))
                    .or(view.requests.last());
                if let Some(open) = selected {
                    view.card = Some(ReadCard::of(open, desk, focus.lang).await);
                }
            }
            Page::Grants => view.grants = desk.grants().await?,
            Page::Events => {
                view.sessions = desk.sessions().await?;
                view.session_at = view
                    .sessions
                    .iter()
                    .position(|id| Some(id) == focus.session.as_ref())
                    .unwrap_or(0);
                if let Some(session) = view.sessions.get(view.session_at) {
                    view.events = desk.events(session, MOST_EVENTS).await?;
                }
            }
        }
        Ok(view)
    }
}
