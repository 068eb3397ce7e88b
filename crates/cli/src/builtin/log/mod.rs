mod events;
mod maintenance;
mod replay;
mod session;
mod transfer;

use crate::{Command, Plugin};

pub(super) struct Log;

impl Plugin for Log {
    fn title(&self) -> &'static str {
        "The log"
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new(
                "events",
                "Print the events of a session or another stream",
                events::run,
            )
            .read_only(),
            Command::new(
                "replay",
                "Run a session's checks again, offline, and compare the decisions",
                replay::run,
            )
            .read_only(),
            Command::new(
                "log",
                "Verify, export or import the log, or take a checkpoint of it",
                maintenance::run,
            )
            .read_only_in(&["verify", "head"]),
            Command::new("session", "List or complete sessions", session::run)
                .read_only_in(&["list"]),
        ]
    }
}
