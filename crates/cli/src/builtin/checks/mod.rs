mod ack;
mod catalogue;
pub(super) mod check;

use crate::{Command, Plugin, args::Format};

pub(super) struct Checks;

impl Plugin for Checks {
    fn title(&self) -> &'static str {
        "Checks"
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::with_main(check::NAME, "Run one gate on some artifacts", check::main)
                .read_only()
                .formats(Format::REPORTS)
                .uses_server(),
            Command::new("list", "Name the gates", catalogue::list).read_only(),
            Command::new("explain", "Document a gate or a rule", catalogue::explain).read_only(),
            Command::new(
                "ack",
                "Explain a finding, so that it stops failing",
                ack::run,
            ),
        ]
    }
}
