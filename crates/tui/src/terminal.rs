use std::{
    io::{self, stdout},
    time::{Duration, Instant},
};

use ratatui::crossterm::{
    event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyEventKind},
    execute,
};

use crate::{Desk, draw::draw, state::State, view::View};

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

/// Shows the screen until the person quits. While the desk cannot be read, it says so and keeps trying.
pub async fn run(desk: &dyn Desk) -> io::Result<()> {
    let (_restore, mut terminal) = (Restore, ratatui::try_init()?);
    // An old Windows console has no such mode.
    execute!(stdout(), EnableBracketedPaste).ok();
    let (mut state, mut due, mut still_since) = (State::default(), Instant::now(), Instant::now());
    let (mut reading, mut has_changed) = (None, true);
    while !state.is_closed {
        if reading.is_none() && Instant::now() >= due {
            reading = Some(Box::pin(View::read(desk, state.focus())));
        }
        let shown = state.requests.selected().map(|open| open.id.clone());
        if let Some(under_way) = &mut reading
            && let Ok(read) = tokio::time::timeout(TICK, under_way).await
        {
            state.show(read);
            (reading, has_changed, due) = (None, true, Instant::now() + REFRESH);
        }
        if std::mem::take(&mut has_changed) {
            terminal.draw(|frame| draw(frame, &mut state))?;
        }
        if state.requests.selected().map(|open| &open.id) != shown.as_ref() {
            still_since = Instant::now();
        }
        state.is_fresh &= still_since.elapsed() < GLANCE;
        if !event::poll(if reading.is_some() { Duration::ZERO } else { TICK })? {
            // Lets the runtime see a signal.
            tokio::task::yield_now().await;
            continue;
        }
        let (focus, mut action) = (state.focus(), None);
        match event::read()? {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                (still_since, action) = (Instant::now(), state.press(key));
            }
            Event::Paste(text) => state.paste(&text),
            _ => {}
        }
        if action.is_some() || state.focus() != focus {
            (reading, due) = (None, Instant::now());
        }
        if let Some(action) = action {
            state.perform(&action, desk).await;
        }
        has_changed = true;
    }
    Ok(())
}
