//! Extractions: is each value really in its source?

mod inspect;
#[cfg(feature = "books")]
mod manifest;
mod probe;

use gate_core::async_trait;

use crate::{App, Command, Diagnosis, Gates, Plugin};

pub(super) struct Documents;

#[async_trait(?Send)]
impl Plugin for Documents {
    fn title(&self) -> &'static str {
        "Documents"
    }

    fn gates(&self, gates: &mut Gates) {
        #[cfg(feature = "books")]
        gates.add(manifest::ProvenanceWithManifests);
        #[cfg(not(feature = "books"))]
        gates.add(gate_provenance::ProvenanceGate);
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
