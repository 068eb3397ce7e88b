//! Extractions: is each value really in its source?

mod inspect;
mod probe;

use gate_core::async_trait;
use gate_provenance::ProvenanceGate;

use crate::{App, Command, Diagnosis, Gates, Plugin};

pub(super) struct Documents;

#[async_trait(?Send)]
impl Plugin for Documents {
    fn title(&self) -> &'static str {
        "Documents"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(ProvenanceGate);
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new(
                "inspect",
                "Show an invoice, a mail or a bank statement as the gates read it",
                inspect::run,
            )
            .read_only(),
        ]
    }

    async fn probes(&self, app: &App) -> Vec<Diagnosis> {
        vec![probe::ocr(app).await]
    }
}
