use std::{
    io::{self, stdout},
    mem::ManuallyDrop,
    time::{Duration, Instant},
};

use gate_core::Lang;
use ratatui::{
    DefaultTerminal,
    crossterm::{
        cursor,
        event::{DisableBracketedPaste, EnableBracketedPaste, Event, KeyEventKind},
        execute,
    },
};

use crate::{Desk, draw::draw, input, state::State, view::View};

const REFRESH: Duration = Duration::from_millis(400);
/// How long a request is on screen before a key can answer it. A key held down answers nothing
/// more.
const INPUT_DELAY: Duration = Duration::from_millis(300);
/// The same, when the request before it was closed elsewhere: a key may be on its way to that one.
const UNEXPECTED_DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(50);

/// Gives the terminal back however the loop ends, even if it is dropped.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        execute!(stdout(), DisableBracketedPaste, cursor::Show).ok();
        ratatui::try_restore().ok();
    }
}

/// Shows the screen until the person quits or the terminal closes. While the desk cannot be read,
/// it says so and keeps trying.
///
/// After a terminal has closed, the thread that read it may spin, so the process should end.
pub async fn run(desk: &dyn Desk, lang: Lang) -> io::Result<()> {
    let _restore = Restore;
    // Dropping it would print an error to a closed terminal, which panics. `Restore` does its work.
    let mut terminal = ManuallyDrop::new(ratatui::try_init()?);
    // An old Windows console has no such mode.
    execute!(stdout(), EnableBracketedPaste).ok();
    let shown = show(&mut terminal, desk, lang).await;
    if input::is_open() { shown } else { Ok(()) }
}

async fn show(terminal: &mut DefaultTerminal, desk: &dyn Desk, lang: Lang) -> io::Result<()> {
    let mut events = input::events()?;
    let mut state = State {
        lang,
        ..State::default()
    };
    // The read of the desk that is under way, what the last one saw, and when the next is due.
    let mut reading = None;
    let mut revision = None;
    let mut due = Instant::now();
    // When a key was last pressed, or another request came into view.
    let mut still_since = Instant::now();
    let mut has_changed = true;

    while !state.is_closed && input::is_open() {
        if reading.is_none() && Instant::now() >= due {
            let read = View::read_if_changed(desk, state.focus(), revision.clone());
            reading = Some(Box::pin(read));
        }
        let shown = state.requests.selected().map(|open| open.id.clone());
        if let Some(under_way) = &mut reading
            && let Ok(read) = tokio::time::timeout(TICK, under_way).await
        {
            if let Some(read) = read.transpose() {
                revision = read.as_ref().ok().map(|view| view.revision.clone());
                state.show(read);
                has_changed = true;
            }
            reading = None;
            due = Instant::now() + REFRESH;
        }
        if std::mem::take(&mut has_changed) {
            terminal.draw(|frame| draw(frame, &mut state))?;
        }
        if state.requests.selected().map(|open| &open.id) != shown.as_ref() {
            still_since = Instant::now();
        }
        let delay = if state.is_unexpected {
            UNEXPECTED_DELAY
        } else {
            INPUT_DELAY
        };
        state.is_fresh &= still_since.elapsed() < delay;
        state.is_unexpected &= state.is_fresh;

        let wait = if reading.is_some() {
            Duration::ZERO
        } else {
            TICK
        };
        let event = match tokio::time::timeout(wait, events.recv()).await {
            Ok(Some(event)) => event?,
            Ok(None) => break,
            Err(_elapsed) => continue,
        };
        let focus = state.focus();
        let mut action = None;
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                still_since = Instant::now();
                action = state.press(key);
            }
            Event::Paste(text) => state.paste(&text),
            _ => {}
        }
        // A read that is under way would show what was before.
        if action.is_some() || state.focus() != focus {
            reading = None;
            revision = None;
            due = Instant::now();
        }
        if let Some(action) = action {
            state.perform(&action, desk).await;
        }
        has_changed = true;
    }
    Ok(())
}
