//! A month's audit pack, to which the other families add their parts.

mod command;

use crate::{
    Command, Plugin,
    settings::{Schema, Table},
};

pub(super) struct Pack;

impl Plugin for Pack {
    fn title(&self) -> &'static str {
        "Audit"
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new("pack", "Write or verify a month's audit pack", command::run)
                .read_only_in(&["verify"]),
        ]
    }

    fn settings(&self, schema: &mut Schema) {
        schema.table(Table::of::<command::Settings>(command::TABLE));
    }
}
