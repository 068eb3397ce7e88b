use gate_core::{GateError, log::StoredEvent};
use gate_grants::{Grant, GrantScope, desk::OpenRequest};

use crate::{Action, Desk};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Page {
    #[default]
    Requests,
    Grants,
    Events,
}

/// A question that the screen has put about the selected item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Prompt {
    Scope,
    Reason(String),
    /// A T4 approval waits for this to read `yes`.
    Confirm(Option<GrantScope>, String),
    Revoke,
}

/// A list whose selection follows its item, not its position.
#[derive(Debug)]
pub(crate) struct Choice<T> {
    pub items: Vec<T>,
    pub at: usize,
}

impl<T> Default for Choice<T> {
    fn default() -> Self {
        Self { items: Vec::new(), at: 0 }
    }
}

impl<T> Choice<T> {
    pub(crate) fn selected(&self) -> Option<&T> {
        self.items.get(self.at)
    }

    pub(crate) fn step(&mut self, by: isize) {
        self.at = self.at.saturating_add_signed(by).min(self.items.len().saturating_sub(1));
    }

    /// Returns whether another item is now selected.
    fn replace(&mut self, items: Vec<T>, id: impl Fn(&T) -> &String) -> bool {
        let before = self.selected().map(&id).cloned();
        self.at = items.iter().position(|item| Some(id(item)) == before.as_ref()).unwrap_or(self.at);
        self.items = items;
        self.step(0);
        self.selected().map(&id) != before.as_ref()
    }
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub page: Page,
    pub requests: Choice<OpenRequest>,
    pub grants: Choice<Grant>,
    pub sessions: Choice<String>,
    pub events: Vec<StoredEvent>,
    pub prompt: Option<Prompt>,
    /// Lines hidden above a request, or below the events.
    pub scroll: usize,
    /// Whether the request has only just come into view, so that a key was meant for something else.
    pub is_fresh: bool,
    /// Whether none of the request's call was drawn, so that it cannot be approved.
    pub is_call_hidden: bool,
    /// How many lines were last drawn of a request or of the events.
    pub rows_shown: Option<usize>,
    pub notice: Option<Result<String, String>>,
    pub is_closed: bool,
}

impl State {
    pub(crate) async fn refresh(&mut self, desk: &impl Desk) {
        if let Err(error) = self.read(desk).await {
            self.notice = Some(Err(error.to_string()));
        }
    }

    async fn read(&mut self, desk: &impl Desk) -> Result<(), GateError> {
        let is_other_request = self.requests.replace(desk.requests().await?, |request| &request.id);
        self.is_fresh |= is_other_request;
        let has_moved = match self.page {
            Page::Requests => is_other_request,
            Page::Grants => self.grants.replace(desk.grants().await?, |grant| &grant.id),
            Page::Events => {
                self.sessions.replace(desk.sessions().await?, |id| id);
                self.events = match self.sessions.selected() {
                    Some(session) => desk.events(session).await?,
                    None => Vec::new(),
                };
                false
            }
        };
        if has_moved {
            self.scroll = 0;
            if self.prompt.take().is_some() {
                self.notice = Some(Err("It was dealt with elsewhere.".to_owned()));
            }
        }
        Ok(())
    }

    pub(crate) async fn perform(&mut self, action: &Action, desk: &impl Desk) {
        let done = desk.act(action).await.map_err(|error| error.to_string());
        self.notice = Some(done.map(|rules| {
            let rules = Vec::from_iter(rules.iter().map(|rule| rule.terms.to_string())).join("; ");
            match action {
                Action::Approve(id, None) => format!("Approved {id} once."),
                Action::Approve(..) => format!("Granted {rules}"),
                Action::Reject(id, _) => format!("Rejected {id}."),
                Action::Revoke(_) => format!("Revoked {rules}"),
            }
        }));
    }
}
