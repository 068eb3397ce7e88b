//! Two snapshots, with and without a journal.

use gate_core::{Context, Lang, Scope};
use gate_write_path::{AppendOnlyGate, AppendOnlyInput};
use serde_json::{Value, json};

use crate::{append_only, books::*, call, delta, file, idempotent, messages, rules, run};

fn lowered() -> Value {
    edited(|books| books["invoices"][0] = invoice(1, "FA3103-0001", 1, 600))
}

#[test]
fn a_changed_total_is_one_located_finding_with_one_id_in_both_languages() {
    let english = append_only(&books(), &lowered(), None).unwrap().findings;
    assert_eq!(english.len(), 1);
    assert_eq!(
        english[0].message,
        "FA3103-0001: 960.00 became 720.00, in no journal"
    );
    assert_eq!(
        english[0].location.pointer.as_deref(),
        Some("/invoices/0/total_ttc")
    );
    assert!(english[0].excerpt.as_ref().unwrap().parts()[1].starts_with("\"total_ttc\": \"720"));

    let mut scope = Scope::default();
    let mut moved = lowered();
    scope.lang = Lang::Fr;
    moved["invoices"].as_array_mut().unwrap().reverse();
    let input = AppendOnlyInput::new(file("a.json", &books()), file("b.json", &moved));
    let french = run(AppendOnlyGate, input, &Context::new().with_scope(scope))
        .unwrap()
        .findings;
    assert_eq!(
        french[0].message,
        "FA3103-0001 : 960,00 est devenu 720,00, hors de tout journal"
    );
    assert_eq!(french[0].id, english[0].id);
}

#[test]
fn each_incident_is_named() {
    for (pointer, value, expected) in [
        ("/invoices/0/status", json!("0"), "changed"),
        ("/invoices/0/status", json!("1"), "changed"),
        ("/invoices/0/ref", json!("MINE"), "changed"),
        ("/invoices/0/date", json!(DAY - 1), "changed"),
        ("/invoices/0/lines/0/desc", json!("Other"), "changed"),
        ("/invoices/0/lines", json!([]), "changed"),
        ("/invoices/1/status", json!("2"), "changed"),
        ("/supplierinvoices/0/status", json!("2"), "changed"),
        ("/payments/invoices~11/0/num", json!("T2"), "changed"),
        ("/banklines/1/0/amount", json!("96"), "changed"),
        ("/supplierinvoices", json!([]), "vanished"),
        ("/payments", json!({}), "vanished"),
        ("/documents/0/label", json!("dd"), "original-lost"),
        ("/documents/0/src_object_id", json!("2"), "original-lost"),
        ("/documents/1/src_object_id", json!("2"), "original-lost"),
        ("/documents", json!([]), "original-lost"),
    ] {
        let mut after = paid();
        *after.pointer_mut(pointer).unwrap() = value;
        assert_eq!(
            rules(append_only(&paid(), &after, None)),
            expected,
            "{pointer}"
        );
    }
}

#[test]
fn ordinary_work_is_an_append_and_no_second_pass() {
    for after in [
        paid(),
        edited(|books| books["invoices"][1] = invoice(2, "FA3103-0002", 1, 500)),
        edited(|books| books["invoices"][0]["note_private"] = json!("chased")),
        edited(|books| push(&mut books["invoices"], invoice(3, "(PROV3)", 0, 100))),
    ] {
        assert_eq!(rules(append_only(&books(), &after, None)), "");
        assert_eq!(rules(idempotent(&books(), &after)), "changed");
    }
}

#[test]
fn another_version_may_write_the_same_books_otherwise() {
    let after = edited(|books| {
        let invoice = &mut books["invoices"][0];
        (invoice["id"], invoice["type"], invoice["total_ttc"]) = (json!(1), json!(0), json!(960));
        (
            invoice["fk_facture_source"],
            invoice["revenuestamp"],
            invoice["tms"],
        ) = (json!("0"), json!("0"), json!(5));
        invoice["lines"][0]["fk_code_ventilation"] = json!(706);
    });
    assert_eq!(rules(idempotent(&books(), &after)), "");
}

#[test]
fn a_journal_explains_its_writes_and_no_other() {
    let journal = json!([call(
        "POST /invoices/1/payments",
        json!({"datepaye": DAY, "accountid": 1, "num_payment": "T1"})
    )]);
    assert_eq!(rules(append_only(&books(), &paid(), Some(&journal))), "");
    assert_eq!(
        rules(append_only(&books(), &books(), Some(&journal))),
        "missing"
    );
    assert_eq!(
        rules(append_only(&books(), &paid(), Some(&json!([])))),
        "unjournaled"
    );
    let mut twice = paid();
    pay(&mut twice, "invoices/1", 2, "960");
    assert_eq!(
        messages(append_only(&books(), &twice, Some(&journal))),
        [
            "bank line 2: a movement of 960.00 was added, in no journal",
            "FA3103-0001: payment PAY-2 of 960.00 was added, in no journal"
        ]
    );
    let mut moved = paid();
    moved["thirdparties"][0]["town"] = json!("Gray");
    assert_eq!(
        rules(append_only(&books(), &moved, Some(&journal))),
        "detail"
    );
}

#[test]
fn a_journaled_mutation_is_still_an_incident() {
    let journal = json!([call("PUT /invoices/1/lines/10", json!({"subprice": 600}))]);
    assert_eq!(
        messages(append_only(&books(), &lowered(), Some(&journal))),
        ["FA3103-0001: 960.00 became 720.00, as journaled"]
    );
}

#[test]
fn only_payments_that_cover_an_invoice_close_it() {
    let journal = |amount| {
        let body = json!({"arrayofamounts": {"1": {"amount": amount}}, "closepaidinvoices": "yes"});
        json!([call("POST /invoices/paymentsdistributed", body)])
    };
    let mut after = edited(|books| {
        pay(books, "invoices/1", 1, "500");
        books["invoices"][0]["status"] = json!("2");
    });
    assert_eq!(
        messages(append_only(&books(), &after, None)),
        ["FA3103-0001: was marked as paid with 460.00 still due, in no journal"]
    );
    assert_eq!(
        rules(append_only(&books(), &after, Some(&journal("500")))),
        "changed"
    );
    assert_eq!(
        rules(delta(&journal("500"), &books(), &after)),
        "unexpected"
    );
    assert_eq!(rules(delta(&journal("960"), &books(), &paid())), "");
    push(
        &mut after["payments"]["invoices/1"],
        json!({"ref": "AV-1", "amount": "460", "typeline": "discount"}),
    );
    assert_eq!(rules(append_only(&books(), &after, None)), "");
}

#[test]
fn the_paid_mark_and_the_amounts_in_currency_are_sealed() {
    for (holder, key) in [
        ("/invoices/0", "paye"),
        ("/supplierinvoices/0", "paid"),
        ("/invoices/0", "multicurrency_total_ttc"),
        ("/invoices/0/lines/0", "multicurrency_subprice"),
        ("/invoices/0", "entity"),
    ] {
        let [before, after] = ["0", "1"]
            .map(|value| edited(|books| books.pointer_mut(holder).unwrap()[key] = json!(value)));
        assert_eq!(
            rules(append_only(&before, &after, None)),
            "changed",
            "{key}"
        );
    }
    let before = edited(|books| books["invoices"][0]["paye"] = json!("0"));
    let mut after = paid();
    after["invoices"][0]["paye"] = json!("1");
    assert_eq!(rules(append_only(&before, &after, None)), "");
    after["invoices"][1] = invoice(2, "FA3103-0002", 1, 100);
    after["invoices"][1]["paye"] = json!("1");
    assert_eq!(rules(append_only(&before, &after, None)), "changed");
}

#[test]
fn a_third_party_stays_once_it_is_billed() {
    let before = edited(|books| {
        push(
            &mut books["thirdparties"],
            json!({"id": "2", "name": "Anches"}),
        )
    });
    assert_eq!(rules(append_only(&before, &books(), None)), "");
    assert_eq!(
        rules(append_only(
            &books(),
            &edited(|books| books["thirdparties"] = json!([])),
            None
        )),
        "vanished"
    );
}

#[test]
fn a_file_with_no_hash_goes_by_its_id_and_size() {
    let with = |name: &str, md5: Option<&str>, id: u32, size: u32| {
        edited(|books| {
            let file = &mut books["documents"][0];
            (file["filename"], file["label"], file["id"], file["size"]) =
                (json!(name), json!(md5), json!(id), json!(size));
        })
    };
    for md5 in [None, Some("aa")] {
        for (after, expected) in [
            (with("a.pdf", None, 1, 9), "not-checked"),
            (with("b.pdf", None, 1, 9), "not-checked"),
            (with("a.pdf", None, 2, 9), "not-checked original-lost"),
            (with("a.pdf", None, 1, 8), "not-checked original-lost"),
        ] {
            assert_eq!(
                rules(append_only(&with("a.pdf", md5, 1, 9), &after, None)),
                expected
            );
        }
    }
    assert_eq!(
        rules(append_only(
            &with("a.pdf", Some("aa"), 1, 9),
            &with("a.pdf", Some("aa"), 2, 9),
            None
        )),
        ""
    );
}

#[test]
fn only_a_journal_changes_the_account_that_a_customer_pays() {
    let with_account = |mut books: Value, ledger: &str, at: usize, account: &str| {
        books[ledger][at]["fk_account"] = json!(account);
        books
    };
    let sale = |books, account| with_account(books, "invoices", 0, account);
    let found = |before: &Value, after: &Value| rules(append_only(before, after, None));

    let moved = sale(books(), "2");
    assert_eq!(found(&sale(books(), "1"), &moved), "master-data");
    assert_eq!(found(&books(), &moved), "master-data");
    assert_eq!(found(&moved, &books()), "master-data");

    let journal = |account: i32| json!([call("PUT /invoices/1", json!({"fk_account": account}))]);
    assert_eq!(rules(append_only(&books(), &moved, Some(&journal(2)))), "");
    assert_ne!(rules(append_only(&books(), &moved, Some(&journal(3)))), "");

    // Paying from Dolibarr's list of invoices sets the account that was paid into.
    assert_eq!(found(&books(), &sale(paid(), "1")), "");
    assert_eq!(found(&books(), &sale(paid(), "2")), "master-data");
    assert_eq!(found(&paid(), &sale(paid(), "1")), "master-data");
    let part_paid = edited(|books| pay(books, "invoices/1", 1, "5"));
    assert_eq!(found(&books(), &sale(part_paid, "1")), "master-data");

    for (ledger, at) in [("invoices", 1), ("supplierinvoices", 0)] {
        assert_eq!(found(&books(), &with_account(books(), ledger, at, "2")), "");
    }
}
