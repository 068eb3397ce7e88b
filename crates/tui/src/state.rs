use gate_core::{GateError, Lang, log::StoredEvent, say};
use gate_grants::{Grant, GrantScope, desk::OpenRequest};

use crate::{
    Desk,
    card::ReadCard,
    view::{Focus, View},
};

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
    Scope(Width),
    Reason(String),
    /// The approval of a T4 call, or of files with a failed check, waits for this to read `yes`.
    Confirm(Option<(GrantScope, Width)>, String),
    Revoke,
}

/// How much an approval's grant covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Width {
    /// What the request prints.
    Narrow,
    /// For a file tool, the whole project.
    Wide,
}

/// A person's choice, about the request or the rule with this id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Action {
    Approve(String, Option<(GrantScope, Width)>),
    Reject(String, String),
    Revoke(String),
}

impl Action {
    /// Returns what to tell the person.
    async fn perform(&self, desk: &dyn Desk, lang: Lang) -> Result<String, GateError> {
        Ok(match self {
            Self::Approve(id, None) => {
                desk.approve(id, None).await?;
                say!(
                    lang,
                    "Approved {id} once.",
                    "Demande {id} approuvée une fois."
                )
            }
            Self::Approve(id, Some((scope, width))) => {
                let answered = match width {
                    Width::Narrow => desk.approve_narrowly(id, *scope).await?,
                    Width::Wide => desk.approve(id, Some(*scope)).await?,
                };
                say!(
                    lang,
                    "Granted {}",
                    "Autorisé : {}",
                    describe(&answered.grants)
                )
            }
            Self::Reject(id, reason) => {
                desk.reject(id, reason).await?;
                say!(lang, "Rejected {id}.", "Demande {id} rejetée.")
            }
            Self::Revoke(id) => {
                let revoked = desk.revoke(std::slice::from_ref(id)).await?;
                say!(lang, "Revoked {}", "Révoqué : {}", describe(&revoked))
            }
        })
    }
}

fn describe(rules: &[Grant]) -> String {
    let terms: Vec<String> = rules.iter().map(|rule| rule.terms.to_string()).collect();
    terms.join("; ")
}

/// A list whose selection follows its item, not its position.
#[derive(Debug)]
pub(crate) struct Selection<T> {
    pub items: Vec<T>,
    pub at: usize,
}

impl<T> Default for Selection<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            at: 0,
        }
    }
}

impl<T> Selection<T> {
    pub(crate) fn selected(&self) -> Option<&T> {
        self.items.get(self.at)
    }

    pub(crate) fn step(&mut self, by: isize) {
        self.at = self
            .at
            .saturating_add_signed(by)
            .min(self.items.len().saturating_sub(1));
    }

    /// Returns whether another item is now selected.
    fn replace(&mut self, items: Vec<T>, id: impl Fn(&T) -> &String) -> bool {
        let before = self.selected().map(&id).cloned();
        self.at = items
            .iter()
            .position(|item| Some(id(item)) == before.as_ref())
            .unwrap_or(self.at);
        self.items = items;
        self.step(0);
        self.selected().map(&id) != before.as_ref()
    }
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub lang: Lang,
    pub page: Page,
    pub requests: Selection<OpenRequest>,
    pub card: Option<ReadCard>,
    pub grants: Selection<Grant>,
    pub sessions: Selection<String>,
    pub events: Vec<StoredEvent>,
    pub prompt: Option<Prompt>,
    /// Lines hidden above a request, or below the events.
    pub scroll: usize,
    /// Whether the request has only just come into view, so that a key was meant for something
    /// else.
    pub is_fresh: bool,
    /// Whether it is fresh because the one before was closed elsewhere, which nobody here expected.
    pub is_unexpected: bool,
    /// The last request that was answered here.
    pub answered: Option<String>,
    /// Whether none of the request's call was drawn, so that it cannot be approved.
    pub is_call_hidden: bool,
    /// How many lines were last drawn of a request or of the events.
    pub rows_shown: Option<usize>,
    pub notice: Option<Result<String, String>>,
    /// Why the desk could not be read. What is shown is then out of date.
    pub read_error: Option<String>,
    pub is_closed: bool,
}

impl State {
    pub(crate) fn focus(&self) -> Focus {
        Focus {
            lang: self.lang,
            page: self.page,
            request: self.requests.selected().map(|open| open.id.clone()),
            request_at: self.requests.at,
            session: self.sessions.selected().cloned(),
        }
    }

    /// Takes in what was read for the present focus.
    pub(crate) fn show(&mut self, read: Result<View, GateError>) {
        let view = match read {
            Ok(view) => view,
            Err(error) => {
                self.read_error = Some(error.to_string());
                return;
            }
        };
        if self.read_error.take().is_some() {
            self.notice.take_if(|notice| notice.is_err());
        }
        let selected = self.requests.selected().map(|open| &open.id);
        let closing = view.closing.filter(|_| selected != self.answered.as_ref());
        let is_other_request = self.requests.replace(view.requests, |request| &request.id);
        self.is_fresh |= is_other_request;
        self.card = view.card;
        let has_moved = match self.page {
            Page::Requests => is_other_request,
            Page::Grants => self.grants.replace(view.grants, |grant| &grant.id),
            Page::Events => {
                self.sessions = Selection {
                    items: view.sessions,
                    at: view.session_at,
                };
                self.events = view.events;
                false
            }
        };
        if has_moved {
            self.scroll = 0;
            if self.prompt.take().is_some() {
                let why = say!(
                    self.lang,
                    "It was dealt with elsewhere.",
                    "Cela a été traité ailleurs."
                );
                self.notice = Some(Err(why));
            }
        }
        if let Some(closing) = closing
            && self.page == Page::Requests
        {
            self.notice = Some(Ok(closing));
            self.is_unexpected = true;
        }
    }

    pub(crate) async fn perform(&mut self, action: &Action, desk: &dyn Desk) {
        let done = action.perform(desk, self.lang).await;
        if let (Action::Approve(id, _) | Action::Reject(id, _), Ok(_)) = (action, &done) {
            self.answered = Some(id.clone());
        }
        // The request stays on screen until the desk is read again.
        self.is_fresh = true;
        self.notice = Some(done.map_err(|error| error.to_string()));
    }
}
