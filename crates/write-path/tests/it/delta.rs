//! What was created, against what was drafted.

use serde_json::{Value, json};

use crate::{append_only, books::*, call, delta, messages, rules};

fn create(price: f64) -> Value {
    let line = json!({"desc": "Tuning & repair", "subprice": price, "qty": 1, "tva_tx": 20});
    call(
        "POST /invoices",
        json!({"socid": 1, "date": DAY + 80_000, "lines": [line]}),
    )
}

fn with(invoices: impl IntoIterator<Item = Value>) -> Value {
    edited(|books| {
        invoices
            .into_iter()
            .for_each(|invoice| push(&mut books["invoices"], invoice))
    })
}

#[test]
fn a_cent_is_a_mismatch() {
    let after = with([invoice(3, "(PROV3)", 0, 250)]);
    assert_eq!(rules(delta(&json!([create(250.0)]), &books(), &after)), "");
    let found = messages(delta(&json!([create(250.01)]), &books(), &after));
    assert!(
        found.contains(&"(PROV3): total is 300.00, and the manifest gives 300.01".to_owned()),
        "{found:?}"
    );
}

#[test]
fn vat_is_rounded_on_each_line() {
    let line = json!({"subprice": 0.33, "qty": 1, "tva_tx": 20});
    let manifest = json!([call("POST /invoices", json!({"lines": [line, line, line]}))]);
    for (tax, total, expected) in [("0.21", "1.20", ""), ("0.20", "1.19", "mismatch")] {
        let stored = json!({"id": 3, "ref": "(PROV3)", "status": 0, "total_tva": tax, "total_ttc": total,
            "lines": [line, line, line]});
        assert_eq!(rules(delta(&manifest, &books(), &with([stored]))), expected);
    }
}

#[test]
fn each_creation_answers_for_one_invoice() {
    let one = invoice(3, "(PROV3)", 0, 250);
    let two = invoice(4, "(PROV4)", 0, 250);
    assert_eq!(
        rules(delta(
            &json!([create(250.0)]),
            &books(),
            &with([one.clone(), two.clone()])
        )),
        "unexpected"
    );
    assert_eq!(
        rules(delta(
            &json!([create(250.0), create(250.0)]),
            &books(),
            &with([one])
        )),
        "missing"
    );
    assert_eq!(
        rules(delta(
            &json!([create(250.0), create(50.0)]),
            &books(),
            &with([invoice(3, "(PROV3)", 0, 50), two])
        )),
        ""
    );
    assert_eq!(
        rules(delta(
            &json!([create(250.0)]),
            &books(),
            &with([invoice(3, "FA3103-0002", 1, 250)])
        )),
        "mismatch"
    );
}

#[test]
fn a_draft_is_followed_through_its_edits() {
    let manifest = json!([
        create(10.0),
        call("POST /invoices/3/lines", json!({"subprice": 99, "qty": 1})),
        call("DELETE /invoices/3/lines/31", json!(null)),
        call("PUT /invoices/3/lines/30", json!({"subprice": 250})),
        call("POST /invoices/3/validate", json!({})),
    ]);
    assert_eq!(
        rules(delta(
            &manifest,
            &books(),
            &with([invoice(3, "FA3103-0002", 1, 250)])
        )),
        ""
    );
    assert_eq!(
        rules(delta(
            &manifest,
            &books(),
            &with([invoice(3, "(PROV3)", 0, 250)])
        )),
        "mismatch"
    );
}

#[test]
fn an_upload_is_compared_by_content() {
    let body = json!({"modulepart": "invoice", "ref": "(PROV2)", "filename": "q.txt", "filecontent": "YWJj",
        "fileencoding": "base64"});
    for (md5, expected) in [("900150983cd24fb0d6963f7d28e17f72", ""), ("ee", "mismatch")] {
        let after = edited(|books| {
            push(
                &mut books["documents"],
                json!({"filename": "q.txt", "label": md5, "level1name": "(PROV2)"}),
            )
        });
        assert_eq!(
            rules(delta(
                &json!([call("POST /documents/upload", body.clone())]),
                &books(),
                &after
            )),
            expected
        );
    }
}

#[test]
fn business_operations_are_followed_through_aliases_and_lookups() {
    let lines = |price| json!([{"desc": "Tuning & repair", "qty": 1, "price_ht": price, "tva": 20, "type": "service"}]);
    let manifest = json!([
        {"op": "thirdparty", "ref": "new", "input": {"name": "Anches & Cie", "role": "supplier"}},
        {"op": "invoice", "ref": "bill", "input": {"socid": "@new", "kind": "supplier", "validate": true,
            "date": "2031-03-03", "lines": lines(250)}},
        {"op": "payment", "input": {"invoice_id": "@bill", "mode": "VIR", "account_id": 1, "amount": 100,
            "transaction_id": "T1"}},
        {"op": "payment", "input": {"invoice_id": 1, "mode": "VIR"}},
        {"op": "creditnote", "input": {"socid": "#thirdparty:code=CU-1", "source_invoice": 1, "validate": true,
            "lines": lines(50)}},
    ]);
    let mut after = paid();
    let mut bill = invoice(2, "SI3103-0002", 1, 250);
    let mut credit = invoice(3, "AV3103-0001", 1, -50);
    (bill["socid"], credit["type"], credit["fk_facture_source"]) =
        (json!("2"), json!("2"), json!("1"));
    push(
        &mut after["thirdparties"],
        json!({"id": "2", "name": "Anches & Cie"}),
    );
    push(&mut after["supplierinvoices"], bill);
    push(&mut after["invoices"], credit);
    pay(&mut after, "supplierinvoices/2", 2, "100");
    assert_eq!(messages(delta(&manifest, &books(), &after)), [""; 0]);
    assert_eq!(
        messages(append_only(&books(), &after, Some(&manifest))),
        [""; 0]
    );
    for (pointer, value) in [
        ("/supplierinvoices/1/socid", "1"),
        ("/banklines/1/1/amount", "100"),
        ("/banklines/1/1/fk_account", "2"),
        ("/payments/supplierinvoices~12/0/amount", "99.99"),
        ("/invoices/2/fk_facture_source", "2"),
    ] {
        let mut wrong = after.clone();
        *wrong.pointer_mut(pointer).unwrap() = json!(value);
        assert_eq!(
            rules(delta(&manifest, &books(), &wrong)),
            "mismatch",
            "{pointer}"
        );
    }
}

#[test]
fn what_a_creation_leaves_out_is_stored_as_the_default() {
    let stored = |currency: &str, rate: &str| {
        let mut books = with([invoice(3, "(PROV3)", 0, 250)]);
        for (at, currency, rate) in [(0, "EUR", "1.00000000"), (2, currency, rate)] {
            let invoice = &mut books["invoices"][at];
            (invoice["multicurrency_code"], invoice["multicurrency_tx"]) =
                (json!(currency), json!(rate));
        }
        books
    };
    let mut before = stored("", "");
    let mut manifest = json!([create(250.0)]);
    before["invoices"].as_array_mut().unwrap().pop();
    for (currency, rate, expected) in [
        ("EUR", "1", ""),
        ("", "", ""),
        ("USD", "1", "mismatch"),
        ("EUR", "1.1", "mismatch"),
    ] {
        assert_eq!(
            rules(delta(&manifest, &before, &stored(currency, rate))),
            expected,
            "{currency} {rate}"
        );
    }
    let mut first_with_a_currency = stored("USD", "1.1");
    first_with_a_currency["invoices"][0] = books()["invoices"][0].take();
    assert_eq!(
        rules(delta(&manifest, &books(), &first_with_a_currency)),
        "mismatch"
    );
    for key in ["type", "fk_facture_source"] {
        let mut after = stored("EUR", "1");
        after["invoices"][2][key] = json!("1");
        assert_eq!(
            rules(delta(&manifest, &before, &after)),
            "mismatch",
            "{key}"
        );
    }
    manifest[0]["body"]["multicurrency_code"] = json!("USD");
    assert_eq!(rules(delta(&manifest, &before, &stored("USD", "1.1"))), "");
}

#[test]
fn a_payment_with_no_link_finds_its_bank_line() {
    let body = json!({"arrayofamounts": {"1": {"amount": "100"}}, "accountid": 1});
    let manifest = json!([
        call("POST /invoices/paymentsdistributed", body.clone()),
        call("POST /supplierinvoices/paymentsdistributed", body)
    ]);
    let after = edited(|books| {
        for (id, invoice) in [(1, "invoices/1"), (2, "supplierinvoices/1")] {
            pay(books, invoice, id, "100");
            books["payments"][invoice][0]
                .as_object_mut()
                .unwrap()
                .remove("fk_bank_line");
        }
    });
    assert_eq!(rules(delta(&manifest, &books(), &after)), "");
    for (key, value, expected) in [
        ("num_chq", json!(null), ""),
        ("num_chq", json!("T2"), "missing unexpected"),
        ("amount", json!("99"), "missing unexpected"),
        ("dateo", json!(DAY - 1), "missing unexpected"),
        ("fk_account", json!("2"), "mismatch"),
    ] {
        let mut after = after.clone();
        after["banklines"]["1"][0][key] = value;
        assert_eq!(rules(delta(&manifest, &books(), &after)), expected, "{key}");
    }
    let mut twice = after.clone();
    let mut line = after["banklines"]["1"][0].clone();
    line["id"] = json!("3");
    push(&mut twice["banklines"]["1"], line);
    assert_eq!(rules(delta(&manifest, &books(), &twice)), "unexpected");
}
