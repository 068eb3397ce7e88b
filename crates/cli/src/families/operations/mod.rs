//! Standing loops, drills and other duties, and the reports that say whether all is well.

mod beat;
mod digest;
mod drill;
mod review;

use gate_ops::{DegradedModeGate, HeartbeatGate, OverdueGate};

use crate::{
    Command, Gates, Plugin,
    args::Format,
    settings::{Schema, Table},
};

pub(super) struct Operations;

#[gate_core::async_trait(?Send)]
impl Plugin for Operations {
    fn title(&self) -> &'static str {
        "Operations"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(DegradedModeGate);
        gates.add(HeartbeatGate);
        gates.add(OverdueGate);
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new("beat", "Report that a standing loop is alive", beat::run),
            Command::new("digest", "Say \"all green\", or what is not", digest::run),
            Command::with_main(
                "drill",
                "Run a drill and record its result, or list what is due",
                drill::main,
            )
            .read_only_in(&["list"])
            .formats_in("run", Format::REPORTS),
            Command::new(
                "review",
                "Show the week's rates, costs and trends, and draw a digest to spot-check",
                review::run,
            )
            .formats(&[Format::Human, Format::Json, Format::Html]),
        ]
    }

    fn settings(&self, schema: &mut Schema) {
        schema.table(Table::of::<digest::Settings>(digest::TABLE));
    }

    #[cfg(feature = "server")]
    fn routes(&self) -> Vec<gate_server::Route> {
        gate_server::routes::operations()
    }

    #[cfg(feature = "pack")]
    async fn prepare_pack(
        &self,
        _: &crate::App,
        request: &mut gate_pack::Request,
    ) -> anyhow::Result<()> {
        request.topics.insert(gate_pack::Topic::Drills);
        Ok(())
    }
}
