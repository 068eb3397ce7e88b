//! Standing loops, drills and other duties, and the reports that say whether all is well.

mod beat;
mod digest;
mod drill;
mod notify;
mod review;

use std::sync::Arc;

use gate_core::log::Log;
use gate_ops::{DegradedModeGate, HeartbeatGate, OverdueGate};

use crate::{
    App, Command, Diagnosis, Gates, Plugin,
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
            Command::with_main(
                "notify",
                "Test the command or webhook that tells of new requests",
                notify::main,
            ),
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
        schema.table(Table::of::<notify::Settings>(notify::TABLE));
    }

    /// A store that cannot be read has a probe of its own.
    async fn probes(&self, app: &App) -> Vec<Diagnosis> {
        Vec::from_iter(notify::probe(app).await.ok().flatten())
    }

    fn wrap_log(&self, log: Arc<dyn Log>, app: &App) -> anyhow::Result<Arc<dyn Log>> {
        notify::watch(log, app)
    }

    #[cfg(feature = "server")]
    fn prepare_server(&self, app: &App, server: gate_server::Server) -> gate_server::Server {
        let reloader = crate::settings::Reloader::new(app);
        server.digest_settings(move |lang| {
            digest::configured(&reloader, lang)
                .map_err(|error| gate_core::GateError::Setting(format!("{error:#}")))
        })
    }

    #[cfg(feature = "server")]
    fn routes(&self) -> Vec<gate_server::Route> {
        gate_server::routes::operations()
    }

    #[cfg(feature = "pack")]
    async fn prepare_pack(&self, _: &App, request: &mut gate_pack::Request) -> anyhow::Result<()> {
        request.topics.insert(gate_pack::Topic::Drills);
        Ok(())
    }
}
