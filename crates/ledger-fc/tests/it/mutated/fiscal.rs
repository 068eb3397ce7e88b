//! Damaged declarations.

use gate_core::Artifact;
use gate_ledger_fc::fiscal::{ParityGate, ParityInput};
use gate_testing::checked;
use serde_json::json;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        include_str!("../../../../../examples/month_end/ca3.json"),
        include_str!("../../../../../examples/month_end/ca3-filed.csv"),
        "TVA, mars\n\nLigne;Libellé;Base HT;Taxe due\n9b;Taux réduit;1 005,00 €;100,50 €\n20 - Autres;;;40\n",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let [prepared, filed] = ["prepared", "filed"].map(|name| Artifact::from_bytes(name, bytes));
    let Some(outcome) = checked(ParityGate, ParityInput::new(prepared, filed), json!({})) else {
        return false;
    };
    assert!(
        !["parity/mismatch", "parity/one-sided"]
            .iter()
            .any(|rule| outcome.counts.contains_key(*rule))
    );
    true
}

#[test]
fn no_declaration_differs_from_itself() {
    gate_testing::mutate(&seeds(), 500, read);
}
