//! Only what the profile lists as harmless may change, or be drafted, without a finding.

use serde_json::{Value, json};

use crate::{append_only, books::*, call, delta, idempotent, messages, month::whole, rules};

fn with(holder: &str, key: &str, value: Value) -> Value {
    let mut books = whole();
    books.pointer_mut(holder).unwrap()[key] = value;
    books
}

#[test]
fn a_key_that_changes_appears_or_goes_is_a_finding() {
    for (holder, key, expected) in [
        ("/supplierinvoices/0", "vat_reverse_charge", "changed"),
        ("/invoices/0", "colour", "changed"),
        ("/invoices/0/lines/0", "colour", "changed"),
        ("/thirdparties/0", "country_id", "master-data"),
        ("/thirdparties/0", "idprof1", "master-data"),
        ("/thirdparties/0", "colour", "master-data"),
        ("/bankaccounts/0", "iban", "master-data"),
        ("/thirdpartyaccounts/0", "iban", "master-data"),
        ("/company", "idprof1", "master-data"),
        ("", "colour", "master-data"),
    ] {
        let [one, two] = [1, 2].map(|value| with(holder, key, json!(value)));
        let mut none = one.clone();
        none.pointer_mut(holder)
            .unwrap()
            .as_object_mut()
            .unwrap()
            .remove(key);
        for (before, after) in [(&one, &two), (&one, &none), (&none, &one)] {
            assert_eq!(
                rules(append_only(before, after, None)),
                expected,
                "{holder} {key}"
            );
        }
        assert_eq!(rules(idempotent(&one, &two)), "changed", "{holder} {key}");
    }
}

#[test]
fn an_unknown_list_is_one_finding_that_names_its_values() {
    let loans = |amount| {
        with(
            "",
            "loans",
            json!([{"id": 1, "terms": {"amount": amount, "rate": "2.50"}}]),
        )
    };
    let found = append_only(&loans("100.00"), &loans("900"), None)
        .unwrap()
        .findings;
    assert_eq!(found.len(), 1);
    assert_eq!(
        found[0].message,
        "`loans`: `0/terms/amount` 100 became 900, in no journal"
    );
    assert_eq!(
        found[0].location.pointer.as_deref(),
        Some("/loans/0/terms/amount")
    );

    assert_eq!(rules(idempotent(&loans("100.00"), &loans("100"))), "");
    assert_eq!(
        rules(idempotent(&whole(), &with("", "loans", json!([])))),
        ""
    );
}

#[test]
fn a_known_supplier_gets_no_further_account_unnoticed() {
    let mut after = whole();
    push(
        &mut after["thirdpartyaccounts"],
        json!({"id": 2, "socid": 1, "iban": "FR76333"}),
    );
    assert_eq!(
        messages(append_only(&whole(), &after, None)),
        ["Orgues Fictives: the bank account FR76333 was added, in no journal"]
    );

    after["thirdpartyaccounts"][1]["socid"] = json!(2);
    push(
        &mut after["thirdparties"],
        json!({"id": 2, "name": "Anches"}),
    );
    push(&mut after["products"], json!({"id": 1, "ref": "REED"}));
    assert_eq!(rules(append_only(&whole(), &after, None)), "");
}

#[test]
fn what_is_drafted_is_known_and_stored() {
    let line = json!({"subprice": 250, "tva_tx": 20});
    let check = |drafted: &[(&str, Value)], stored: &[(&str, Value)]| {
        let mut body = json!({"socid": 1, "lines": [line]});
        let mut new = invoice(2, "(PROV2)", 0, 250);
        for (record, keys) in [(&mut body, drafted), (&mut new, stored)] {
            for (key, value) in keys {
                record[key] = value.clone();
            }
        }
        let after = edited(|books| push(&mut books["supplierinvoices"], new));
        rules(delta(
            &json!([call("POST /supplierinvoices", body)]),
            &books(),
            &after,
        ))
    };

    let reverse = [("vat_reverse_charge", json!(1))];
    assert_eq!(check(&reverse, &reverse), "");
    assert_eq!(
        check(&reverse, &[("vat_reverse_charge", json!(0))]),
        "mismatch"
    );
    assert_eq!(check(&reverse, &[]), "mismatch");
    assert_eq!(check(&[], &reverse), "mismatch");

    let colour = [("colour", json!("red"))];
    assert_eq!(check(&colour, &colour), "unpredictable");
    assert_eq!(check(&[], &colour), "mismatch");
    assert_eq!(check(&[("colour", json!(""))], &[("tms", json!(5))]), "");

    let extra = |value| [("array_options", value)];
    let stored = extra(json!({"options_site": "7", "options_other": null}));
    assert_eq!(check(&extra(json!({"options_site": 7})), &stored), "");
    assert_eq!(
        check(&extra(json!({"options_site": 8})), &stored),
        "mismatch"
    );

    let taxed = json!([{"subprice": 250, "tva_tx": 20, "localtax1_tx": 5}]);
    assert_eq!(check(&[("lines", taxed)], &[]), "unpredictable");
    assert!(check(&[("lines", json!([{"fk_product": 1}]))], &[]).contains("unpredictable"));
}

#[test]
fn an_older_snapshot_is_compared_as_far_as_it_goes() {
    let outcome = append_only(&books(), &books(), None).unwrap();
    assert!(outcome.findings.is_empty());
    assert!(
        outcome.summary["not_read"]
            .as_array()
            .unwrap()
            .contains(&json!("thirdpartyaccounts"))
    );

    assert_eq!(rules(append_only(&books(), &whole(), None)), "not-checked");
    assert!(append_only(&whole(), &books(), None).is_err());
}

#[test]
fn a_write_off_is_named() {
    let after = edited(|books| {
        pay(books, "invoices/1", 1, "950");
        books["invoices"][0]["status"] = json!("2");
        books["invoices"][0]["close_code"] = json!("bankcharge");
    });
    assert_eq!(
        messages(append_only(&books(), &after, None)),
        ["FA3103-0001: was closed with 10.00 written off (bankcharge), in no journal"]
    );
}
