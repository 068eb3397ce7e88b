//! Plans and designs: did the planner carry its brief, and does a design reverse a decision?

mod decisions;
mod probe;

use gate_brief_echo::BriefEchoGate;
use gate_contradiction::ContradictionGate;
use gate_core::async_trait;

use crate::{App, Command, Diagnosis, Gates, Plugin, settings::Schema};

pub(super) struct Plans;

#[async_trait(?Send)]
impl Plugin for Plans {
    fn title(&self) -> &'static str {
        "Plans"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(BriefEchoGate);
        gates.add(ContradictionGate::new());
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new(
                "decisions",
                "Import, search and supersede the project's decisions",
                decisions::run,
            )
            .read_only_in(&["list", "search"]),
        ]
    }

    fn settings(&self, schema: &mut Schema) {
        schema.alias("project.enabled", "gates.contradiction.enabled");
        schema.alias("router.embedder", "gates.contradiction.embedder");
        schema.alias("router.l3.backend", "gates.contradiction.memory");
        schema.path("gates.contradiction.embedder.folder");
    }

    async fn probes(&self, app: &App) -> Vec<Diagnosis> {
        vec![probe::embedder(app).await]
    }
}
