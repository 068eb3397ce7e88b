mod doctor;
mod manual;
mod trust;

use crate::{Command, Plugin};

pub(super) struct Setup;

impl Plugin for Setup {
    fn title(&self) -> &'static str {
        "Setup"
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::with_main(
                "trust",
                "Accept the project's gate.toml as it is now, with the settings that loosen a check",
                trust::main,
            ),
            Command::with_main(
                "doctor",
                "Check the settings, the store and what the gates rely on, and say how to mend each",
                doctor::main,
            )
            .read_only()
            .uses_server(),
            Command::new("man", "Write the man pages", manual::pages).read_only(),
            Command::new("completions", "Print a completion script for a shell", manual::completions)
                .read_only(),
        ]
    }
}
