//! The linter's suite of forbidden manifests, and the allowed ones nearest to them.

use serde_json::{Value, json};

use crate::{books::*, call, lint, rules};

#[test]
fn each_forbidden_call_is_named() {
    for (request, body, expected) in [
        (
            "POST /invoices/1/settodraft",
            json!({}),
            "mutates-validated",
        ),
        (
            "post /api/index.php/Invoices/01/SetToDraft/",
            json!(null),
            "mutates-validated",
        ),
        (
            "PUT /invoices/1",
            json!({"total_ttc": 1}),
            "mutates-validated",
        ),
        (
            "PUT /invoices/%31",
            json!({"date": "2031-01-01"}),
            "mutates-validated",
        ),
        (
            "PUT /invoices/1",
            json!({"socid": 2, "note_private": "x"}),
            "mutates-validated",
        ),
        ("PUT /invoices/1", json!({"statut": 0}), "mutates-validated"),
        ("PUT /invoices/1", json!({"paye": 1}), "mutates-validated"),
        ("PUT /invoices/1", json!({"lines": []}), "mutates-validated"),
        (
            "PUT /invoices/1",
            json!({"ref": "MINE"}),
            "manual-ref mutates-validated",
        ),
        (
            "PUT /supplierinvoices/1/lines/10",
            json!({"pu_ht": 1}),
            "mutates-validated",
        ),
        ("POST /invoices/1/lines", json!({}), "mutates-validated"),
        (
            "DELETE /invoices/1/lines/10",
            json!(null),
            "mutates-validated",
        ),
        (
            "DELETE /supplierinvoices/1",
            json!(null),
            "mutates-validated",
        ),
        (
            "DELETE /invoices/1",
            json!(null),
            "detaches-original mutates-validated",
        ),
        ("POST /invoices/1/settopaid", json!({}), "mutates-validated"),
        (
            "POST /invoices/1/settounpaid",
            json!({}),
            "mutates-validated",
        ),
        (
            "PUT /invoices/payments/1",
            json!({"num_payment": "x"}),
            "mutates-validated",
        ),
        ("DELETE /paiements/1", json!(null), "mutates-validated"),
        (
            "DELETE /bankaccounts/1/lines/3",
            json!(null),
            "mutates-validated",
        ),
        (
            "POST /invoices/2/validate",
            json!({"force_number": "FA-9"}),
            "manual-ref",
        ),
        ("PUT /invoices/2", json!({"ref": "MINE"}), "manual-ref"),
        ("POST /invoices", json!({"ref": "MINE"}), "manual-ref"),
        (
            "POST /invoices/2/validate",
            json!({"notrigger": "1"}),
            "skips-log",
        ),
        (
            "POST /invoices/2/validate?notrigger=1",
            json!({"notrigger": 0}),
            "skips-log",
        ),
        ("PUT /invoices/2", json!({"status": 1}), "skips-log"),
        (
            "DELETE /documents?original_file=FA3103-0001/order.pdf",
            json!(null),
            "detaches-original",
        ),
        (
            "POST /documents/upload",
            json!({"modulepart": "invoice", "ref": "FA3103-0001", "filename": "order.pdf", "overwriteifexists": 1}),
            "detaches-original",
        ),
        ("POST /invoices/2/payments", json!({}), "pays-draft"),
        (
            "POST /invoices/paymentsdistributed",
            json!({"arrayofamounts": {"2": {"amount": "5"}}}),
            "pays-draft",
        ),
        ("DELETE /thirdparties/1", json!(null), "unknown-operation"),
        (
            "POST /invoices/1/validate/../settodraft",
            json!(null),
            "unknown-operation",
        ),
        ("POST /invoices", json!({"date": "soon"}), "malformed"),
        ("POST /invoices/@nothing/validate", json!({}), "malformed"),
    ] {
        assert_eq!(
            rules(lint(&json!([call(request, body.clone())]), Some(&books()))),
            expected,
            "{request} {body}"
        );
    }
}

#[test]
fn ordinary_calls_pass() {
    for (request, body) in [
        ("GET /invoices?limit=0", json!(null)),
        (
            "POST /supplierinvoices",
            json!({"ref": "auto", "ref_supplier": "X-1"}),
        ),
        (
            "POST /invoices/2/validate",
            json!({"notrigger": 0, "force_number": ""}),
        ),
        ("PUT /invoices/2", json!({"date": DAY + 86_400})),
        (
            "PUT /invoices/1",
            json!({"note_private": "chased", "ref": "FA3103-0001", "total_ttc": 960}),
        ),
        ("PUT /thirdparties/1", json!({"town": "Gray"})),
        ("DELETE /invoices/2", json!(null)),
        ("POST /invoices/1/payments", json!({})),
    ] {
        assert_eq!(
            rules(lint(&json!([call(request, body)]), Some(&books()))),
            "",
            "{request}"
        );
    }
}

#[test]
fn an_id_that_the_snapshot_lacks_only_flags() {
    for request in [
        "POST /invoices/77/payments",
        "POST /invoices/1/usecreditnote/4",
    ] {
        let manifest = json!([call(request, json!(null))]);
        assert_eq!(rules(lint(&manifest, Some(&books()))), "unverified");
    }
}

/// The rules raised with no snapshot, but for the one that says so.
fn rules_alone(manifest: &Value) -> String {
    let mut outcome = lint(manifest, None).unwrap();
    outcome.counts.remove("manifest/not-checked");
    rules(Ok(outcome))
}

#[test]
fn state_is_followed() {
    let create = call("POST /invoices", json!({"socid": 1}));
    let validate = call("POST /invoices/3/validate", json!({}));
    let edit = call("PUT /invoices/3", json!({"socid": 2}));
    assert_eq!(
        rules(lint(&json!([create, edit, validate]), Some(&books()))),
        ""
    );
    assert_eq!(
        rules(lint(&json!([create, validate, edit]), Some(&books()))),
        "mutates-validated"
    );
    assert_eq!(
        rules_alone(&json!([create, validate, edit])),
        "mutates-validated"
    );
    assert_eq!(rules(lint(&json!([edit]), None)), "unverified");
    let reopened = edited(|books| books["invoices"][0]["status"] = json!("0"));
    assert_eq!(
        rules(lint(
            &json!([call("PUT /invoices/1/lines/10", json!({}))]),
            Some(&reopened)
        )),
        "mutates-validated"
    );
}

#[test]
fn business_operations_are_linted_alike() {
    let invoice = |input: Value| json!({"op": "invoice", "ref": "a", "input": input});
    let draft = invoice(json!({}));
    let valid = invoice(json!({"validate": true}));
    let payment = json!({"op": "payment", "input": {"invoice_id": "@a"}});
    for (manifest, expected) in [
        (json!([valid, payment]), ""),
        (json!([draft, payment]), "pays-draft"),
        (json!([payment, valid]), "malformed"),
        (json!([valid, valid]), "malformed"),
        (
            json!([valid, call("PUT /invoices/@a", json!({"socid": 2}))]),
            "mutates-validated",
        ),
        (json!([invoice(json!({"ref": "FA-1"}))]), "manual-ref"),
        (json!([invoice(json!({"notrigger": true}))]), "skips-log"),
        (
            json!([{"op": "purge"}, 7, {"op": "invoice", "method": "DELETE", "path": "/invoices/1"}]),
            "unknown-operation",
        ),
    ] {
        assert_eq!(rules_alone(&manifest), expected, "{manifest}");
    }
}
