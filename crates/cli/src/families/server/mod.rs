//! Every gate over HTTP, with the routes of the other families.

mod serve;
mod token;

use crate::{Command, Plugin};

pub(super) struct Server;

impl Plugin for Server {
    fn title(&self) -> &'static str {
        "Server"
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::with_main(
                "serve",
                "Offer every gate over HTTP, with a web page for approvals",
                serve::main,
            ),
            Command::new(
                "token",
                "Make, list and revoke the named tokens of a server",
                token::run,
            )
            .read_only_in(&["list"]),
        ]
    }
}
