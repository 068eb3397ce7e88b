//! What each key does to the state.

use gate_core::{Text, say};
use gate_grants::{GrantScope, Tier};
use ratatui::crossterm::event::{
    KeyCode::{self, Backspace, Char, Down, Enter, Esc, Left, PageDown, PageUp, Right, Up},
    KeyEvent, KeyModifiers,
};

use crate::state::{Action, Page, Prompt, Selection, State, Width};

const PAGE: usize = 10;
pub(crate) const CONFIRMATION: Text = Text::new("yes", "oui");

const CONTROL_AND_ALT: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

impl State {
    /// Returns what the key asks of the desk, if anything.
    pub(crate) fn press(&mut self, key: KeyEvent) -> Option<Action> {
        let is_chord = key.modifiers.intersects(CONTROL_AND_ALT);
        let types_reason = is_alt_gr(key) && matches!(self.prompt, Some(Prompt::Reason(_)));
        if is_chord && !types_reason {
            self.is_closed |= key.code == Char('c');
            return None;
        }

        // Whoever is still typing has not read who answered.
        if !self.is_unexpected {
            self.notice = None;
        }
        let action = match self.prompt.take() {
            Some(_) if key.code == Esc => None,
            Some(prompt) => self.answer(prompt, key.code),
            None => self.command(key.code),
        };

        if self.is_call_hidden && matches!(action, Some(Action::Approve(..))) {
            let why = say!(
                self.lang,
                "Not approved: the call is out of view. Scroll, or enlarge the window.",
                "Non approuvé : l'appel n'est pas visible. Faites défiler, ou agrandissez la fenêtre."
            );
            self.notice = Some(Err(why));
            return None;
        }
        action
    }

    /// Pasted text is only ever a reason, never a run of keys.
    pub(crate) fn paste(&mut self, text: &str) {
        if let Some(Prompt::Reason(reason)) = &mut self.prompt {
            reason.push_str(&text.replace(['\r', '\n'], " "));
        }
    }

    /// A key that is pressed while no prompt is open.
    fn command(&mut self, key: KeyCode) -> Option<Action> {
        match (self.page, key) {
            (_, Char('q')) => self.is_closed = true,
            (_, Esc) | (Page::Grants, Char('G')) | (Page::Events, Char('e')) => {
                self.open(Page::Requests)
            }
            (_, Char('G')) => self.open(Page::Grants),
            (_, Char('e')) => self.open_events(),
            (Page::Requests, _) => return self.on_requests(key),
            (Page::Grants, _) => self.on_grants(key),
            (Page::Events, _) => self.on_events(key),
        }
        None
    }

    fn on_requests(&mut self, key: KeyCode) -> Option<Action> {
        let can_answer = self.requests.selected().is_some() && !self.is_fresh;
        match key {
            Enter | Char('a') if can_answer => return self.approve(None),
            Char('A') if can_answer => self.prompt = Some(Prompt::Scope(Width::Narrow)),
            Char('r') if can_answer => self.prompt = Some(Prompt::Reason(String::new())),
            Down | Char('j') => self.select_request(1),
            Up | Char('k') => self.select_request(-1),
            PageDown | Char(' ') => self.scroll += self.page_rows(),
            PageUp => self.scroll = self.scroll.saturating_sub(self.page_rows()),
            _ => {}
        }
        None
    }

    fn on_grants(&mut self, key: KeyCode) {
        match key {
            Char('x') if self.grants.selected().is_some() => self.prompt = Some(Prompt::Revoke),
            Down | Char('j') => self.grants.step(1),
            Up | Char('k') => self.grants.step(-1),
            PageDown => self.grants.step(PAGE.cast_signed()),
            PageUp => self.grants.step(-PAGE.cast_signed()),
            _ => {}
        }
    }

    fn on_events(&mut self, key: KeyCode) {
        match key {
            Up | Char('k') => self.scroll += 1,
            Down | Char('j') => self.scroll = self.scroll.saturating_sub(1),
            PageUp => self.scroll += self.page_rows(),
            PageDown => self.scroll = self.scroll.saturating_sub(self.page_rows()),
            Right => self.select_session(1),
            Left => self.select_session(-1),
            _ => {}
        }
    }

    /// How far a page key scrolls. It skips no line that was not on screen.
    fn page_rows(&self) -> usize {
        self.rows_shown.unwrap_or(PAGE).clamp(1, PAGE)
    }

    fn select_request(&mut self, by: isize) {
        self.requests.step(by);
        self.scroll = 0;
    }

    fn select_session(&mut self, by: isize) {
        self.sessions.step(by);
        self.scroll = 0;
    }

    fn open(&mut self, page: Page) {
        self.page = page;
        self.scroll = 0;
    }

    /// Starts at the session of the selected request, if there is one.
    fn open_events(&mut self) {
        self.sessions = Selection::default();
        if let Some(open) = self.requests.selected() {
            self.sessions.items.push(open.request.session_id.clone());
        }
        self.open(Page::Events);
    }

    fn approve(&mut self, scope: Option<(GrantScope, Width)>) -> Option<Action> {
        let open = self.requests.selected()?;
        if open.request.tier == Tier::T4 || self.has_failed_check() {
            self.prompt = Some(Prompt::Confirm(scope, String::new()));
            return None;
        }
        Some(Action::Approve(open.id.clone(), scope))
    }

    /// A key that is pressed at a prompt. The prompt is closed, unless this opens it again.
    fn answer(&mut self, prompt: Prompt, key: KeyCode) -> Option<Action> {
        let id = self.requests.selected().map(|open| open.id.clone());
        let still_open = match (prompt, key) {
            (Prompt::Scope(width), Enter | Char('s')) => {
                return self.approve(Some((GrantScope::Session, width)));
            }
            (Prompt::Scope(width), Char('p')) => {
                return self.approve(Some((GrantScope::Project, width)));
            }
            (Prompt::Scope(width), Char('g')) => {
                return self.approve(Some((GrantScope::Global, width)));
            }
            (Prompt::Scope(Width::Narrow), Char('w')) => Prompt::Scope(Width::Wide),
            (Prompt::Scope(Width::Wide), Char('w')) => Prompt::Scope(Width::Narrow),
            (Prompt::Scope(width), _) => Prompt::Scope(width),

            (Prompt::Reason(reason), Enter) if !reason.trim().is_empty() => {
                return Some(Action::Reject(id?, reason));
            }
            (Prompt::Reason(reason), key) => Prompt::Reason(typed(reason, key)),

            (Prompt::Confirm(scope, word), Enter) if word == CONFIRMATION.get(self.lang) => {
                return Some(Action::Approve(id?, scope));
            }
            (Prompt::Confirm(scope, word), key) => Prompt::Confirm(scope, typed(word, key)),

            (Prompt::Revoke, Char('x' | 'y')) => {
                return Some(Action::Revoke(self.grants.selected()?.id.clone()));
            }
            (Prompt::Revoke, _) => return None,
        };
        self.prompt = Some(still_open);
        None
    }
}

/// Windows reports AltGr, which types `@` and `€` on a French keyboard, as Control and Alt.
fn is_alt_gr(key: KeyEvent) -> bool {
    key.modifiers.contains(CONTROL_AND_ALT) && matches!(key.code, Char(c) if !c.is_alphanumeric())
}

fn typed(mut text: String, key: KeyCode) -> String {
    match key {
        Char(letter) => text.push(letter),
        Backspace => {
            text.pop();
        }
        _ => {}
    }
    text
}
