//! Books: writes to an ERP, the French ledger, declarations and the bank.

mod apply;
mod dolibarr;
mod fiscal;
mod matching;

use gate_ledger_fc::{
    FecGate,
    blockedlog::BlockedLogGate,
    coherence::CoherenceGate,
    fiscal::{FilingGate, ParityGate},
    numbering::NumberingGate,
    reconcile::ReconcileGate,
    vat::VatGate,
};
use gate_write_path::{AppendOnlyGate, DeltaGate, IdempotentGate, ManifestGate};

use crate::{Command, Gates, Plugin};

pub(super) struct Books;

#[gate_core::async_trait(?Send)]
impl Plugin for Books {
    fn title(&self) -> &'static str {
        "Books"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(AppendOnlyGate);
        gates.add(BlockedLogGate::default());
        gates.add(CoherenceGate);
        gates.add(DeltaGate);
        gates.add(FecGate);
        gates.add(FilingGate);
        gates.add(IdempotentGate);
        gates.add(ManifestGate);
        gates.add(NumberingGate);
        gates.add(ParityGate);
        gates.add(ReconcileGate);
        gates.add(VatGate);
        gates.add_describer(gate_write_path::MANIFEST_DESCRIBER);
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new(
                "dolibarr",
                "Read a Dolibarr's books, apply a manifest to them, or turn its bills into claims",
                dolibarr::run,
            )
            .read_only_in(&["snapshot", "claims"]),
            Command::new(
                "investigation",
                "List or close the divergences that the parity gate has found",
                fiscal::investigate,
            )
            .read_only_in(&["list"]),
            Command::new(
                "signoff",
                "Record an expert's sign-off of a type of declaration",
                fiscal::sign_off,
            ),
            Command::new(
                "match",
                "Match lines of the bank with lines of the books, for the reconcile gate",
                matching::run,
            ),
        ]
    }

    #[cfg(feature = "pack")]
    async fn prepare_pack(
        &self,
        _: &crate::App,
        request: &mut gate_pack::Request,
    ) -> anyhow::Result<()> {
        request.topics.insert(gate_pack::Topic::Books);
        Ok(())
    }
}
