//! Damaged claims and sources.

use gate_core::{Artifact, Verdict};
use gate_provenance::{ProvenanceGate, ProvenanceInput};
use gate_testing::checked;
use serde_json::json;

const CLAIMS: &[u8] = include_bytes!("../../../../examples/provenance/claims.json");
const INVOICE: &[u8] = include_bytes!("../../../../examples/provenance/invoice.txt");

pub fn seeds() -> Vec<Vec<u8>> {
    vec![CLAIMS.into(), INVOICE.into()]
}

pub fn read(bytes: &[u8]) -> bool {
    let verdict = |claims: &[u8], source: &[u8]| {
        let input = ProvenanceInput::new(
            Artifact::from_bytes("claims", claims),
            [Artifact::from_bytes("source", source)],
        );
        checked(ProvenanceGate, input, json!({})).map(|outcome| outcome.verdict)
    };
    if bytes.starts_with(b"{") {
        return verdict(bytes, INVOICE).is_some();
    }
    let verdict = verdict(CLAIMS, bytes);
    let digits = String::from_iter(
        bytes
            .iter()
            .map(|byte| char::from(*byte))
            .filter(char::is_ascii_digit),
    );
    assert!(verdict != Some(Verdict::Pass) || digits.contains("7630006000011234567890189"));
    verdict.is_some()
}

#[test]
fn a_source_that_lost_the_iban_never_passes() {
    gate_testing::mutate(&seeds(), 200, read);
}
