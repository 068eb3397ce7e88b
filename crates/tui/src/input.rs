//! Keys are read on a thread of their own. Once a terminal has closed, crossterm's read may never
//! return, and the screen must still be able to end.

use std::{
    io::{self, IsTerminal, stdin},
    time::Duration,
};

use ratatui::crossterm::event::{self, Event};
use tokio::sync::mpsc;

/// How soon the thread sees that the screen has ended.
const POLL: Duration = Duration::from_millis(50);

/// A terminal that was closed no longer counts as one, whether or not SIGHUP reaches us.
pub(crate) fn is_open() -> bool {
    stdin().is_terminal()
}

/// The terminal's events, until it closes or the receiver is dropped.
pub(crate) fn events() -> io::Result<mpsc::Receiver<io::Result<Event>>> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::Builder::new()
        .name("terminal input".to_owned())
        .spawn(move || {
            while is_open() && !sender.is_closed() {
                let event = match event::poll(POLL) {
                    Ok(false) => continue,
                    Ok(true) => event::read(),
                    Err(error) => Err(error),
                };
                sender.blocking_send(event).ok();
            }
        })?;
    Ok(receiver)
}
