//! Damaged manifests, snapshots and profiles.

use gate_core::{Artifact, Verdict};
use gate_testing::checked;
use gate_write_path::{
    DeltaGate, DeltaInput, IdempotentGate, IdempotentInput, ManifestGate, ManifestInput,
};
use serde_json::json;

const MANIFEST: &[u8] = include_bytes!("../../../../examples/month_end/manifest.json");
const BOOKS: &[u8] = include_bytes!("../../../../examples/month_end/books.json");
const CALLS: &str = r#"[{"method": "POST", "path": "/invoices?a=%C3%A9", "body": {"socid": 1, "date": 1769986800,
"lines": [{"qty": 2, "subprice": "8.10", "tva_tx": 20}]}}, {"method": "PUT", "path": "/invoices/1", "body": {"note": "é"}}]"#;

pub fn seeds() -> Vec<Vec<u8>> {
    [
        MANIFEST,
        BOOKS,
        CALLS.as_bytes(),
        include_bytes!("tally.toml"),
    ]
    .map(Vec::from)
    .into()
}

pub fn read(bytes: &[u8]) -> bool {
    let given = || Artifact::from_bytes("given", bytes);
    let books = || Artifact::from_bytes("books.json", BOOKS);
    let mut lint = ManifestInput::new(given());
    lint.snapshot = Some(books());
    let is_manifest = checked(ManifestGate, lint, json!({})).is_some()
        && checked(
            DeltaGate,
            DeltaInput::new(given(), books(), books()),
            json!({}),
        )
        .is_some();

    let unchanged = checked(
        IdempotentGate,
        IdempotentInput::new(given(), given()),
        json!({}),
    );
    assert!(
        unchanged
            .iter()
            .all(|outcome| outcome.verdict != Verdict::Fail)
    );

    let mut profiled = ManifestInput::new(Artifact::from_bytes("calls.json", CALLS));
    profiled.profile = Some(given());
    is_manifest | unchanged.is_some() | checked(ManifestGate, profiled, json!({})).is_some()
}

#[test]
fn no_snapshot_differs_from_itself() {
    gate_testing::mutate(&seeds(), 120, read);
}
