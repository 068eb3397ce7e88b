//! An invented ERP needs a profile, and no code.

use gate_core::{Artifact, Context};
use gate_write_path::*;
use serde_json::{Value, json};

use crate::{call, file, messages, rules, run};

const TALLY: &str = include_str!("tally.toml");

fn profile(text: &str) -> Option<Artifact> {
    Some(Artifact::from_bytes("tally.toml", text))
}

#[test]
fn all_four_gates_follow_the_profile() {
    let cx = Context::new();
    let items = json!([{"each": "0.33", "vat": 20}, {"each": "0.33", "vat": 20}, {"each": "0.33", "vat": 20}]);
    let bill = |uid, no, gross| json!({"uid": uid, "no": no, "state": "posted", "gross": gross, "items": items});
    let before = file(
        "before",
        &json!({"bills": [bill("k", "B1", "1.19")], "receipts": []}),
    );
    let after = |gross| {
        let receipt = json!({"uid": "r", "bill": "m", "sum": "1.19"});
        file(
            "after",
            &json!({"bills": [bill("k", "B1", gross), bill("m", "B2", "1.19")], "receipts": [receipt]}),
        )
    };
    let manifest = json!([{"op": "bill", "ref": "b", "input": {"post": true, "items": items}},
        {"op": "receive", "input": {"bill": "@b"}}]);

    let lint = |manifest: &Value| {
        let mut input = ManifestInput::new(file("manifest", manifest));
        (input.snapshot, input.profile) = (Some(before.clone()), profile(TALLY));
        rules(run(ManifestGate, input, &cx))
    };
    assert_eq!(lint(&manifest), "");
    assert_eq!(
        lint(&json!([call(
            "PATCH /v1/bills/k",
            json!({"gross": 2, "quiet": true})
        )])),
        "mutates-validated skips-log"
    );
    assert_eq!(
        lint(&json!([call("POST /invoices", json!({}))])),
        "unknown-operation"
    );

    let mut input = DeltaInput::new(file("manifest", &manifest), before.clone(), after("1.19"));
    input.profile = profile(TALLY);
    assert_eq!(messages(run(DeltaGate, input, &cx)), [""; 0]);

    let mut input = AppendOnlyInput::new(before.clone(), after("9"));
    (input.manifest, input.profile) = (Some(file("manifest", &manifest)), profile(TALLY));
    assert_eq!(
        messages(run(AppendOnlyGate, input, &cx)),
        ["B1: 1.19 became 9.00, in no journal"]
    );

    let mut input = IdempotentInput::new(before.clone(), after("1.19"));
    input.profile = profile(TALLY);
    assert_eq!(
        run(IdempotentGate, input, &cx).unwrap().counts["idempotent/changed"],
        2
    );
}

#[test]
fn a_faulty_profile_is_refused() {
    for (from, to, expected) in [
        ("keys = [\"no\"]", "key = 1", "invoice.fields.number"),
        ("total =", "sum =", "needs `total`"),
    ] {
        let mut input = ManifestInput::new(file("manifest", &json!([{"op": "bill"}])));
        input.profile = profile(&TALLY.replace(from, to));
        let error = run(ManifestGate, input, &Context::new())
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_profile_names_nested_values_and_harmless_ones() {
    let nested = TALLY.replace("[\"gross\"]", "[\"/sums/gross\"]").replace(
        "[invoice.fields]",
        "[invoice]\nharmless = [\"/sums/seen\"]\n[invoice.fields]",
    );
    let books = |sums| {
        let bill = json!({"uid": "k", "no": "B1", "state": "posted", "sums": sums});
        file("books", &json!({"bills": [bill], "receipts": []}))
    };
    for (sums, expected) in [
        (json!({"gross": 5, "seen": 1}), vec![]),
        (
            json!({"gross": 6}),
            vec!["B1: 5.00 became 6.00, in no journal"],
        ),
        (
            json!({"gross": 5, "fee": 1}),
            vec!["B1: `sums/fee` (none) became 1, in no journal"],
        ),
    ] {
        let mut input = AppendOnlyInput::new(books(json!({"gross": 5})), books(sums));
        input.profile = profile(&nested);
        assert_eq!(
            messages(run(AppendOnlyGate, input, &Context::new())),
            expected
        );
    }
}
