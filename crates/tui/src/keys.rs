use gate_grants::{GrantScope, Tier};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::state::{Action, Choice, Page, Prompt, State};

const PAGE: usize = 10;
pub(crate) const CONFIRMATION: &str = "yes";

impl State {
    pub(crate) fn press(&mut self, key: KeyEvent) -> Option<Action> {
        let chord = KeyModifiers::CONTROL | KeyModifiers::ALT;
        // Windows reports AltGr, which types `@` and `€` on a French keyboard, as both.
        let is_alt_gr = key.modifiers.contains(chord)
            && matches!(key.code, KeyCode::Char(c) if !c.is_alphanumeric());
        if key.modifiers.intersects(chord)
            && !(is_alt_gr && matches!(self.prompt, Some(Prompt::Reason(_))))
        {
            self.is_closed |= key.code == KeyCode::Char('c');
            return None;
        }
        self.notice = None;
        let action = match self.prompt.take() {
            Some(_) if key.code == KeyCode::Esc => None,
            Some(prompt) => self.answer(prompt, key.code),
            None => self.command(key.code),
        };
        if self.is_call_hidden && matches!(action, Some(Action::Approve(..))) {
            self.notice = Some(Err(
                "Not approved: the call is out of view. Scroll, or enlarge the window.".to_owned(),
            ));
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

    fn command(&mut self, key: KeyCode) -> Option<Action> {
        use KeyCode::{Char, Down, Enter, Esc, Left, PageDown, PageUp, Right, Up};
        let can_answer = self.requests.selected().is_some() && !self.is_fresh;
        let page = self.rows_shown.unwrap_or(PAGE).clamp(1, PAGE);
        match (self.page, key) {
            (_, Char('q')) => self.is_closed = true,
            (_, Esc) | (Page::Grants, Char('G')) | (Page::Events, Char('e')) => {
                self.open(Page::Requests)
            }
            (_, Char('G')) => self.open(Page::Grants),
            (_, Char('e')) => {
                let asking = self
                    .requests
                    .selected()
                    .map(|open| open.request.session_id.clone());
                self.sessions = Choice {
                    items: Vec::from_iter(asking),
                    at: 0,
                };
                self.open(Page::Events);
            }
            (Page::Requests, Enter | Char('a')) if can_answer => return self.approve(None),
            (Page::Requests, Char('A')) if can_answer => self.prompt = Some(Prompt::Scope),
            (Page::Requests, Char('r')) if can_answer => {
                self.prompt = Some(Prompt::Reason(String::new()))
            }
            (Page::Requests, Down | Char('j') | Up | Char('k')) => {
                self.requests.step(if matches!(key, Down | Char('j')) {
                    1
                } else {
                    -1
                });
                self.scroll = 0;
            }
            (Page::Requests, PageDown | Char(' ')) | (Page::Events, PageUp) => self.scroll += page,
            (Page::Requests, PageUp) | (Page::Events, PageDown) => {
                self.scroll = self.scroll.saturating_sub(page)
            }
            (Page::Grants, Char('x')) => {
                self.prompt = self.grants.selected().map(|_| Prompt::Revoke)
            }
            (Page::Grants, Down | Char('j')) => self.grants.step(1),
            (Page::Grants, Up | Char('k')) => self.grants.step(-1),
            (Page::Grants, PageDown) => self.grants.step(PAGE.cast_signed()),
            (Page::Grants, PageUp) => self.grants.step(-PAGE.cast_signed()),
            (Page::Events, Up | Char('k')) => self.scroll += 1,
            (Page::Events, Down | Char('j')) => self.scroll = self.scroll.saturating_sub(1),
            (Page::Events, Left | Right) => {
                self.sessions.step(if key == Right { 1 } else { -1 });
                self.scroll = 0;
            }
            _ => {}
        }
        None
    }

    fn open(&mut self, page: Page) {
        (self.page, self.scroll) = (page, 0);
    }

    fn approve(&mut self, scope: Option<GrantScope>) -> Option<Action> {
        let open = self.requests.selected()?;
        if open.request.tier == Tier::T4 {
            self.prompt = Some(Prompt::Confirm(scope, String::new()));
            return None;
        }
        Some(Action::Approve(open.id.clone(), scope))
    }

    fn answer(&mut self, prompt: Prompt, key: KeyCode) -> Option<Action> {
        let id = self.requests.selected().map(|open| open.id.clone());
        self.prompt = Some(match (prompt, key) {
            (Prompt::Scope, KeyCode::Enter | KeyCode::Char('s')) => {
                return self.approve(Some(GrantScope::Session));
            }
            (Prompt::Scope, KeyCode::Char('p')) => return self.approve(Some(GrantScope::Project)),
            (Prompt::Scope, KeyCode::Char('g')) => return self.approve(Some(GrantScope::Global)),
            (Prompt::Scope, _) => Prompt::Scope,
            (Prompt::Reason(reason), KeyCode::Enter) if !reason.trim().is_empty() => {
                return Some(Action::Reject(id?, reason));
            }
            (Prompt::Reason(reason), key) => Prompt::Reason(typed(reason, key)),
            (Prompt::Confirm(scope, word), KeyCode::Enter) if word == CONFIRMATION => {
                return Some(Action::Approve(id?, scope));
            }
            (Prompt::Confirm(scope, word), key) => Prompt::Confirm(scope, typed(word, key)),
            (Prompt::Revoke, KeyCode::Char('x' | 'y')) => {
                return Some(Action::Revoke(self.grants.selected()?.id.clone()));
            }
            (Prompt::Revoke, _) => return None,
        });
        None
    }
}

fn typed(mut text: String, key: KeyCode) -> String {
    match key {
        KeyCode::Char(letter) => text.push(letter),
        KeyCode::Backspace => drop(text.pop()),
        _ => {}
    }
    text
}
