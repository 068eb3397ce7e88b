use std::{
    io::{self, stdout},
    time::{Duration, Instant},
};

use ratatui::crossterm::{
    event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyEventKind},
    execute,
};

use crate::{Desk, draw::draw, state::State};

const REFRESH: Duration = Duration::from_millis(400);
/// How long a request is on screen before a key can answer it. A key held down answers nothing more.
const GLANCE: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(50);

/// Gives the terminal back however the loop ends, even if it is dropped.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        execute!(stdout(), DisableBracketedPaste, ratatui::crossterm::cursor::Show).ok();
        ratatui::try_restore().ok();
    }
}

/// Shows the screen until the person quits.
pub async fn run(desk: &impl Desk) -> io::Result<()> {
    let (_restore, mut terminal) = (Restore, ratatui::try_init()?);
    execute!(stdout(), EnableBracketedPaste)?;
    let (mut state, mut due, mut still_since) = (State::default(), Instant::now(), Instant::now());
    while !state.is_closed {
        if Instant::now() >= due {
            let shown = state.requests.selected().map(|open| open.id.clone());
            state.refresh(desk).await;
            terminal.draw(|frame| draw(frame, &mut state))?;
            due = Instant::now() + REFRESH;
            if state.requests.selected().map(|open| &open.id) != shown.as_ref() {
                still_since = Instant::now();
            }
        }
        state.is_fresh &= still_since.elapsed() < GLANCE;
        if !event::poll(TICK)? {
            // Lets the runtime see a signal.
            tokio::task::yield_now().await;
            continue;
        }
        match event::read()? {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                still_since = Instant::now();
                if let Some(action) = state.press(key) {
                    state.perform(&action, desk).await;
                }
            }
            Event::Paste(text) => state.paste(&text),
            _ => {}
        }
        due = Instant::now();
    }
    Ok(())
}
