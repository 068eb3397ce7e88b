//! Stages in order, each behind its gates; and the two gates that suit any artifact.

mod arm;
// Its example checks an invoice.
#[cfg(feature = "documents")]
mod init;
mod probe;
pub(super) mod run;

use anyhow::Result;
use gate_core::async_trait;
use gate_engine::{ExecGate, SchemaGate};
use gate_llm::Chat;

use crate::{
    App, Command, Diagnosis, Gates, Plugin,
    args::Format,
    settings::{Schema, Table},
};

const CHAT: &str = "chat";

pub(super) struct Workflows;

#[async_trait(?Send)]
impl Plugin for Workflows {
    fn title(&self) -> &'static str {
        "Workflows"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(ExecGate);
        gates.add(SchemaGate);
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            #[cfg(feature = "documents")]
            Command::new(
                "init",
                "Write a small example that runs as it is",
                init::run,
            ),
            Command::with_main(
                "run",
                "Run a workflow: stages in order, each behind its gates",
                run::main,
            )
            .read_only()
            .formats(Format::REPORTS),
            Command::with_main(
                "arm",
                "Measure whether a stage can live with the brief-echo gate, before arming it",
                arm::main,
            )
            .read_only(),
        ]
    }

    fn settings(&self, schema: &mut Schema) {
        schema.table(Table::of::<Chat>(CHAT));
        schema.hint("stages", "a workflow lists each as [[stage]]");
    }

    async fn probes(&self, app: &App) -> Vec<Diagnosis> {
        vec![probe::model(app).await]
    }
}

/// The chat model of the settings. Its URL is empty if none is set.
pub(super) fn chat(app: &App) -> Result<Chat> {
    app.settings.table(CHAT)
}
