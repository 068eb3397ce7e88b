//! How good an agent's work is, and how much autonomy it has earned.

mod atom;
mod eval;
mod verify;

use gate_autonomy::{AutonomyGate, VerifiedGate};
use gate_core::async_trait;
use gate_evals::{DisagreementGate, GoldenGate, InjectionGate};

use crate::{
    Command, Gates, Plugin,
    settings::{Schema, Table},
};

pub(super) struct Quality;

#[async_trait(?Send)]
impl Plugin for Quality {
    fn title(&self) -> &'static str {
        "Quality"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(AutonomyGate);
        gates.add(DisagreementGate);
        gates.add(GoldenGate);
        gates.add(InjectionGate);
        gates.add(VerifiedGate);
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new(
                "eval",
                "Run an atom's golden set and injection suite, or add a case to them",
                eval::run,
            ),
            Command::new(
                "atom",
                "Show an atom's autonomy, record its items, audit it and promote it",
                atom::run,
            )
            .read_only_in(&["show", "list", "dossier"]),
            Command::new(
                "verify",
                "Have another session try to refute a promotion, a milestone or a POC's exit",
                verify::run,
            )
            .read_only_in(&["list"]),
        ]
    }

    fn settings(&self, schema: &mut Schema) {
        schema.table(Table::of::<verify::Settings>(verify::TABLE));
    }

    #[cfg(feature = "server")]
    fn routes(&self) -> Vec<gate_server::Route> {
        gate_server::routes::atoms()
    }

    #[cfg(feature = "pack")]
    async fn prepare_pack(
        &self,
        app: &crate::App,
        request: &mut gate_pack::Request,
    ) -> anyhow::Result<()> {
        request.topics.insert(gate_pack::Topic::Atoms);
        let engine = app.reading_engine().await?;
        for atom in gate_autonomy::list(&engine.reader()).await? {
            let steps = atom.history.iter();
            let levels = steps.map(|step| (step.at, step.level.to_string()));
            let history = gate_pack::AtomHistory::new(&atom.name, levels);
            request.atoms.push(history);
        }
        Ok(())
    }
}
