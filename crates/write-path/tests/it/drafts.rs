//! What `provenance` is given to anchor.

use gate_core::{Context, GateError};
use serde_json::{Value, json};

use crate::{
    call, file,
    mistakes::{bill, month},
};

/// Each value as `name=spelling|spelling`, after the supplier.
fn drafted(manifest: Value) -> Result<Vec<String>, GateError> {
    let manifest = file("manifest.json", &manifest);
    let books = file("books.json", &month());
    let mut all = Vec::new();
    for draft in gate_write_path::drafts(&manifest, &books, None, &Context::new())? {
        let mut parts = vec![draft.supplier_names.join("|")];
        for value in draft.values {
            let currency = value.currency.unwrap_or_default();
            parts.push(format!(
                "{}={}{currency}",
                value.name,
                value.spellings.join("|")
            ));
        }
        all.push(parts.join(" "));
    }
    Ok(all)
}

#[test]
fn calls_and_business_operations_draft_alike() {
    let line = json!({"desc": "Bell", "qty": 3, "subprice": 10, "tva_tx": 20});
    let head = json!({"socid": 2, "ref_supplier": "B-1", "date": "2031-03-20", "total_ttc": 5});
    let expected = [
        "Fonderie Oriel number=B-1 issue_date=2031-03-20 lines.0.description=Bell \
         lines.0.price=10.00|12.00 lines.0.amount=30.00|36.00 net_total=30.00 vat_total=6.00 total=36.00",
    ];

    let by_calls = json!([
        call("POST /supplierinvoices", head),
        call("POST /supplierinvoices/2/lines", line.clone()),
    ]);
    assert_eq!(drafted(by_calls).unwrap(), expected);
    let by_operation = json!([bill("B-1", 0, json!({"lines": [line]}))]);
    assert_eq!(drafted(by_operation).unwrap(), expected);
}

#[test]
fn a_foreign_bill_is_drafted_in_its_currency_and_an_iban_with_its_party() {
    let manifest = json!([
        {"op": "thirdparty", "ref": "g", "input": {"name": "Gamma, Inc."}},
        {"op": "bank_details", "input": {"socid": "@g", "iban": "DE89370400440532013000"}},
        bill("US-1", 0, json!({"socid": "@g", "multicurrency_code": "USD",
            "lines": [{"multicurrency_subprice": 100, "tva": 0}]})),
    ]);
    assert_eq!(
        drafted(manifest).unwrap(),
        [
            "Gamma, Inc.|Gamma number=US-1 issue_date=2031-03-20 lines.0.amount=100.00|100.00 \
             total=100.00USD",
            "Gamma, Inc.|Gamma iban=DE89370400440532013000",
        ]
    );
}

#[test]
fn what_cannot_be_anchored_is_an_error() {
    let good = bill("B-1", 10, json!({}));
    for (manifest, expected) in [
        (
            json!([call("POST /invoices/1/payments", json!({}))]),
            "nothing to anchor",
        ),
        (
            json!([good, {"op": "purge"}]),
            "operation 2: not an operation",
        ),
        (
            json!([bill("B-1", 10, json!({"socid": 9}))]),
            "`9` is not one party",
        ),
        (
            json!([good, call("POST /supplierinvoices/x/validate", json!({}))]),
            "not in the snapshot",
        ),
    ] {
        let error = drafted(manifest).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_price_with_tax_may_be_printed_without() {
    let lines = json!([{"qty": 4, "price_ttc": 144, "tva": 20},
        {"qty": 3, "price_ttc": "19.99", "tva": 20}, {"price_ht": 5, "tva": 20}]);
    let manifest = json!([bill("B-1", 0, json!({"lines": lines}))]);

    let values = drafted(manifest.clone()).unwrap().concat();
    assert!(values.contains("lines.0.price=144.00|120.00 "), "{values}");
    assert!(
        values.contains("lines.1.price=19.99|16.66|16.658|"),
        "{values}"
    );

    let manifest = file("manifest.json", &manifest);
    let books = file("books.json", &month());
    let drafts = gate_write_path::drafts(&manifest, &books, None, &Context::new()).unwrap();
    let quantities = Vec::from_iter(drafts[0].quantities.values().map(ToString::to_string));
    assert_eq!(quantities, ["4.00", "3.00", "1.00"]);
}
