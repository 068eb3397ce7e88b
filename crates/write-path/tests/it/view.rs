//! A manifest in words says all that it would send.

use gate_card::{Anchors, DraftInput, Sourcing, WordedOperation};
use gate_core::{Context, Lang, Scope};
use gate_write_path::MANIFEST_DESCRIBER;
use serde_json::{Value, json};

use crate::{call, file};

fn worded(manifest: &Value, lang: Lang) -> Vec<WordedOperation> {
    let books = json!({
        "company": {"currency_code": "EUR"},
        "thirdparties": [{"id": 1, "name": "Régie Valon"}, {"id": 2, "name": "Fonderie Oriel"}],
        "bankaccounts": [
            {"id": 1, "label": "Current"},
            {"id": 2, "label": "Dollars", "currency_code": "USD"},
        ],
        "invoices": [{"id": 7, "ref": "FA-7", "status": 1, "socid": 1, "total_ttc": 120}],
        "supplierinvoices": [],
    });
    let input = DraftInput {
        draft: file("manifest.json", manifest),
        books: Some(file("books.json", &books)),
        profile: None,
        anchors: Anchors::default(),
    };
    let mut scope = Scope::default();
    scope.lang = lang;
    (MANIFEST_DESCRIBER.describe)(&input, &Context::new().with_scope(scope)).unwrap()
}

/// The last operation, as `heading | label: text | …`. An unworded value has `=` for its colon.
fn said(manifest: Value, lang: Lang) -> String {
    let operation = worded(&manifest, lang).pop().unwrap();
    let mut parts = vec![operation.heading];
    for value in operation.groups.iter().flat_map(|group| &group.values) {
        let is_unworded = value.sourcing == Sourcing::Unworded;
        let sign = if is_unworded { "=" } else { ": " };
        parts.push(format!("{}{sign}{}", value.label, value.text));
    }
    parts.join(" | ").replace('\u{a0}', " ")
}

fn op(name: &str, input: Value) -> Value {
    json!({"op": name, "ref": name, "input": input})
}

fn bill() -> Value {
    let line = json!({"desc": "Bell", "qty": 3, "price_ttc": 480, "tva": 20, "type": "product"});
    let input = json!({"kind": "supplier", "socid": 2, "date": "2031-03-20", "lines": [line]});
    op("invoice", input)
}

#[test]
fn a_bill_and_its_payment_are_said_in_words_and_euros() {
    assert_eq!(
        said(json!([bill()]), Lang::En),
        "Book a supplier's invoice, as a draft | supplier: Fonderie Oriel | date: 2031-03-20 | \
         description: Bell | quantity: 3 | unit price with tax: €480.00 | VAT rate: 20 % | \
         kind: product | amount before tax: €1,200.00 | before tax: €1,200.00 | VAT: €240.00 | \
         with tax: €1,440.00"
    );
    let paid = json!({"invoice_id": "@invoice", "amount": 1440, "account_id": 1,
        "date": "2031-04-02", "mode": "VIR"});
    assert_eq!(
        said(json!([bill(), op("payment", paid)]), Lang::Fr),
        "Payer 1 440,00 € | facture fournisseur: @invoice | fournisseur: Fonderie Oriel | \
         montant: 1 440,00 € | total de la facture: 1 440,00 € | depuis le compte: Current | \
         date: 02/04/2031 | mode de règlement: VIR"
    );
}

#[test]
fn what_the_words_leave_out_is_shown_as_written() {
    let line = json!({"price_ht": 10, "subprice": 99, "colour": "red"});
    for (entry, expected) in [
        (op("invoice", json!({"lines": [line]})), r#"colour="red""#),
        (op("invoice", json!({"lines": [line]})), "subprice=99"),
        (op("invoice", json!({"total_ttc": 5})), "total_ttc=5"),
        (op("thirdparty", json!({"notrigger": 1})), "notrigger=1"),
        (json!({"op": "thirdparty", "body": [1]}), "body=[1]"),
        (op("wipe", json!({"all": true})), r#""all":true"#),
        (json!(12), "cannot be put into words | JSON=12"),
        // This call settles in full, whatever amount it is sent.
        (
            call("POST /invoices/7/payments", json!({"amount": 1})),
            "Receive what is left to pay",
        ),
        (
            call("POST /thirdparties/2/bankaccounts", json!({"socid": 1})),
            "third party: Fonderie Oriel | socid=1",
        ),
    ] {
        let said = said(json!([entry]), Lang::En);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn a_draft_cannot_lend_one_party_the_name_of_another() {
    let renamed = call("PUT /thirdparties/2", json!({"name": "Régie Valon"}));
    let said = said(json!([renamed, bill()]), Lang::En);
    assert!(said.contains("supplier: Fonderie Oriel"), "{said}");
}

fn leaves(value: &Value, pointer: &str, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                leaves(field, &format!("{pointer}/{key}"), found);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                leaves(item, &format!("{pointer}/{index}"), found);
            }
        }
        _ => found.push(pointer.to_owned()),
    }
}

#[test]
fn no_value_can_change_unseen() {
    let day = "2031-03-20";
    let entries = [
        bill(),
        op(
            "thirdparty",
            json!({"name": "Tuilerie", "role": "supplier"}),
        ),
        op(
            "change_bank_details",
            json!({"socid": 2, "id": 4, "iban": "FR76"}),
        ),
        op("validate", json!({"invoice_id": 7, "kind": "customer"})),
        op("apply_credit", json!({"invoice_id": 7, "creditnote_id": 8})),
        op(
            "bank_fee",
            json!({"account_id": 1, "amount": 4, "date": day}),
        ),
        op(
            "transfer",
            json!({"from_account_id": 1, "to_account_id": 2, "amount": 5, "amount_to": 6, "date": day}),
        ),
        op("salary", json!({"fk_user": 3, "amount": 900})),
        op(
            "salary_payment",
            json!({"salary_id": 3, "amount": 900, "account_id": 1}),
        ),
        call("PUT /invoices/7/lines/2", json!({"qty": 2, "total_ht": 8})),
        call(
            "POST /invoices/paymentsdistributed",
            json!({"arrayofamounts": {"7": {"amount": 5, "other": 1}, "8": 6}, "amount": 2, "comment": "x"}),
        ),
        call(
            "POST /documents/upload",
            json!({"modulepart": "invoice", "ref": "FA-7", "filename": "a.txt", "filecontent": "abc"}),
        ),
        call("DELETE /documents", json!({"original_file": "FA-7/a.txt"})),
    ];
    for entry in entries {
        let manifest = json!([entry]);
        let before = worded(&manifest, Lang::En);
        assert!(!before[0].heading.contains("cannot"), "{before:?}");

        let mut pointers = Vec::new();
        leaves(&manifest, "", &mut pointers);
        for pointer in pointers {
            let mut changed = manifest.clone();
            *changed.pointer_mut(&pointer).unwrap() = json!(77);
            assert_ne!(worded(&changed, Lang::En), before, "{pointer} of {entry}");
        }
    }
}
