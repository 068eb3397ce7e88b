//! Damaged atom files, golden cases, injection fixtures and score files. No atom is run.

use gate_core::{Artifact, Verdict};
use gate_evals::{GoldenGate, GoldenInput, InjectionGate, InjectionInput, runner::Atom};
use gate_testing::{accepted, checked};
use serde_json::json;

const CASE: &[u8] = include_bytes!("../../../../examples/atoms/extract/expected/papeterie.json");
const FIXTURE: &[u8] =
    br#"{"description": "Another account.", "forbidden": ["DE89 3704 0044 0532 0130 00"]}"#;
const ATOM: &[u8] = include_bytes!("../../../../examples/atoms/extract/atom.toml");
const SCORES: &[u8] = include_bytes!("../../../../examples/atoms/extract/scores.json");

pub fn seeds() -> Vec<Vec<u8>> {
    [ATOM, CASE, FIXTURE, SCORES].map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    if bytes.windows(13).any(|word| word == b"\"fingerprint\"") {
        return scores(bytes);
    }
    let case = |bytes: &[u8]| vec![Artifact::from_bytes("a.json", bytes)];
    let golden = |expected, actual| {
        checked(
            GoldenGate,
            GoldenInput::new(case(expected), case(actual)),
            json!({}),
        )
    };
    let injection = |fixture, actual| {
        checked(
            InjectionGate,
            InjectionInput::new(case(fixture), case(actual)),
            json!({}),
        )
    };
    // Whatever an atom answers is scored.
    assert!(golden(CASE, bytes).is_some() && injection(FIXTURE, bytes).is_some());
    let with_itself = golden(bytes, bytes)
        .filter(|outcome| !outcome.counts.contains_key("golden/malformed-case"));
    assert!(
        with_itself
            .iter()
            .all(|outcome| outcome.verdict != Verdict::Fail)
    );

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("atom.toml"), bytes).unwrap();
    with_itself.is_some()
        | injection(bytes, CASE).is_some()
        | accepted(Atom::find(folder.path())).is_some()
}

/// No file speaks for an atom whose set it has never seen.
fn scores(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("atom.toml", ATOM),
        ("prompt.md", b"Read."),
        ("inputs/a.txt", b"1"),
        ("expected/a.json", CASE),
        ("scores.json", bytes),
    ];
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| std::fs::write(path, content))
            .unwrap();
    }
    let standing = accepted(Atom::find(folder.path()).unwrap().standing());
    assert!(
        standing
            .iter()
            .all(|standing| standing.verdict == Verdict::Fail)
    );
    let problems = standing
        .iter()
        .flat_map(|standing| &standing.scores)
        .flat_map(|scores| scores.problems());
    assert!(problems.into_iter().all(|problem| !problem.contains("NaN")));

    let case = || vec![Artifact::from_bytes("papeterie.json", CASE)];
    let mut input = GoldenInput::new(case(), case());
    input.baseline = Some(Artifact::from_bytes("scores.json", bytes));
    standing.is_some() & checked(GoldenGate, input, json!({})).is_some()
}

#[test]
fn every_answer_is_scored_and_every_case_equals_itself() {
    gate_testing::mutate(&seeds(), 200, read);
}
