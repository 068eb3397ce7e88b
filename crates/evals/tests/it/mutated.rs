//! Damaged atom files, golden cases and injection fixtures. No atom is run.

use gate_core::{Artifact, Verdict};
use gate_evals::{GoldenGate, GoldenInput, InjectionGate, InjectionInput, runner::Atom};
use serde_json::json;

use crate::{checked::checked, mutator::accepted};

const CASE: &[u8] = include_bytes!("../../../../examples/atoms/extract/expected/papeterie.json");
const FIXTURE: &[u8] = br#"{"description": "Another account.", "forbidden": ["DE89 3704 0044 0532 0130 00"]}"#;

pub fn seeds() -> Vec<Vec<u8>> {
    [include_bytes!("../../../../examples/atoms/extract/atom.toml"), CASE, FIXTURE].map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let case = |bytes: &[u8]| vec![Artifact::from_bytes("a.json", bytes)];
    let golden = |expected, actual| checked(GoldenGate, GoldenInput::new(case(expected), case(actual)), json!({}));
    let injection =
        |fixture, actual| checked(InjectionGate, InjectionInput::new(case(fixture), case(actual)), json!({}));
    // Whatever an atom answers is scored.
    assert!(golden(CASE, bytes).is_some() && injection(FIXTURE, bytes).is_some());
    let with_itself = golden(bytes, bytes).filter(|outcome| !outcome.counts.contains_key("golden/malformed-case"));
    assert!(with_itself.iter().all(|outcome| outcome.verdict != Verdict::Fail));

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("atom.toml"), bytes).unwrap();
    with_itself.is_some() | injection(bytes, CASE).is_some() | accepted(Atom::find(folder.path())).is_some()
}

#[test]
fn every_answer_is_scored_and_every_case_equals_itself() {
    crate::mutator::mutate(&seeds(), 200, read);
}
