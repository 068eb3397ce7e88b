//! Each kind of write of a month passes as the ERP stores it, and fails on its wrong twins.

use gate_core::Artifact;
use gate_write_path::grammar::{Profile, read_manifest};
use serde_json::{Value, json};

use crate::{append_only, books::*, call, delta, messages, rules};

const IBAN: &str = "FR7699999000010000000000309";

/// The books, with every list that a snapshot may have.
pub fn whole() -> Value {
    edited(|books| {
        books["company"] =
            json!({"name": "Atelier", "idprof1": "999123458", "currency_code": "EUR"});
        books["currencies"] = json!([{"code": "USD", "rate": "1.25"}]);
        books["bankaccounts"] =
            json!([{"id": "1", "iban": "FR76111", "balance": 0}, {"id": "2", "iban": "FR76222"}]);
        books["thirdpartyaccounts"] = json!([{"id": "1", "socid": "1", "iban": IBAN}]);
        books["banklinks"] = json!({});
        for list in ["discounts", "salaries", "salarypayments", "products"] {
            books[list] = json!([]);
        }
    })
}

fn op(name: &str, alias: &str, input: Value) -> Value {
    json!({"op": name, "ref": alias, "input": input})
}

fn line(id: u32, rate: &str, [price, net, tax, total]: [&str; 4]) -> Value {
    json!({"id": id, "qty": 1, "subprice": price, "tva_tx": rate,
        "total_ht": net, "total_tva": tax, "total_ttc": total})
}

fn document(
    id: u32,
    number: &str,
    status: u8,
    [net, tax, total]: [&str; 3],
    lines: Value,
) -> Value {
    json!({"id": id, "ref": number, "status": status, "socid": 1, "type": 0,
        "total_ht": net, "total_tva": tax, "total_ttc": total, "lines": lines})
}

fn bank_line(id: u32, account: u32, amount: &str, label: &str) -> Value {
    json!({"id": id, "fk_account": account, "amount": amount, "label": label, "dateo": DAY, "fk_type": "PRE"})
}

/// The manifest passes on `after`, and fails once any one of the `twins` is stored instead.
#[track_caller]
fn holds(manifest: &Value, before: &Value, after: &Value, twins: &[(&str, Value)]) {
    assert_eq!(messages(delta(manifest, before, after)), [""; 0]);
    assert_eq!(
        messages(append_only(before, after, Some(manifest))),
        [""; 0]
    );
    for (pointer, value) in twins {
        let mut wrong = after.clone();
        *wrong.pointer_mut(pointer).unwrap() = value.clone();
        let verdict = delta(manifest, before, &wrong).unwrap().verdict;
        assert_eq!(verdict, gate_core::Verdict::Fail, "{pointer}");
    }
}

#[test]
fn a_price_with_tax_is_not_taxed_again() {
    for (quantity, price, rate, stored, overcharged) in [
        (
            3.0,
            19.99,
            "20",
            ["16.65833", "49.98", "9.99", "59.97"],
            "71.96",
        ),
        // The ERP taxes the price as it keeps it, which here takes a cent off.
        (
            2.5,
            200.25,
            "10",
            ["182.04545", "455.11", "45.51", "500.62"],
            "550.69",
        ),
    ] {
        let mut after = whole();
        let mut stored_line = line(30, rate, stored);
        stored_line["qty"] = json!(quantity);
        let sums = [stored[1], stored[2], stored[3]];
        push(
            &mut after["invoices"],
            document(3, "(PROV3)", 0, sums, json!([stored_line])),
        );

        for drafted in [
            json!({"qty": quantity, "price_ttc": price, "tva": rate}),
            json!({"qty": quantity, "subprice": price, "price_base_type": "TTC", "tva_tx": rate}),
        ] {
            let manifest = json!([op("invoice", "a", json!({"socid": 1, "lines": [drafted]}))]);
            let twins = [
                ("/invoices/2/total_ttc", json!(overcharged)),
                ("/invoices/2/lines/0/subprice", json!(price)),
            ];
            holds(&manifest, &whole(), &after, &twins);
        }
    }
}

#[test]
fn a_price_in_currency_is_converted_at_the_drafted_or_the_listed_rate() {
    let mut bill = document(
        2,
        "(PROV2)",
        0,
        ["80", "0", "80"],
        json!([line(20, "0", ["80", "80", "0", "80"])]),
    );
    bill["multicurrency_code"] = json!("USD");
    bill["multicurrency_tx"] = json!("1.25");
    bill["multicurrency_total_ttc"] = json!("100");
    bill["lines"][0]["multicurrency_subprice"] = json!("100");
    let mut after = whole();
    push(&mut after["supplierinvoices"], bill);

    let mut input = json!({"kind": "supplier", "socid": 1, "multicurrency_code": "USD",
        "lines": [{"multicurrency_subprice": 100}]});
    let twins = [
        ("/supplierinvoices/1/total_ttc", json!("100")),
        ("/supplierinvoices/1/multicurrency_total_ttc", json!("101")),
        ("/supplierinvoices/1/multicurrency_tx", json!("1.2")),
        ("/supplierinvoices/1/multicurrency_code", json!("EUR")),
    ];
    holds(
        &json!([op("invoice", "a", input.clone())]),
        &whole(),
        &after,
        &twins,
    );

    let mut before = whole();
    before["currencies"] = Value::Null;
    after["currencies"] = Value::Null;
    assert_eq!(
        messages(delta(
            &json!([op("invoice", "a", input.clone())]),
            &before,
            &after
        )),
        ["operation 1 (invoice): neither the manifest nor a snapshot gives the rate of USD"]
    );
    input["multicurrency_tx"] = json!(1.25);
    holds(&json!([op("invoice", "a", input)]), &before, &after, &twins);
}

/// The books with a paid deposit of 120, and then with an invoice of 600 that deducts it.
fn deposit_deducted() -> [Value; 2] {
    let mut before = whole();
    let mut deposit = invoice(3, "AC3103-0001", 2, 100);
    deposit["type"] = json!("3");
    push(&mut before["invoices"], deposit);
    pay(&mut before, "invoices/3", 1, "120");
    before["discounts"] = json!([{"rowid": 7, "socid": 1, "fk_facture_source": 3,
        "amount_ht": 100, "amount_tva": 20, "amount_ttc": 120}]);

    let mut deduction = line(41, "20", ["-100", "-100", "-20", "-120"]);
    deduction["fk_remise_except"] = json!(7);
    let lines = json!([deduction, line(40, "20", ["500", "500", "100", "600"])]);
    let mut after = before.clone();
    push(
        &mut after["invoices"],
        document(4, "FA3103-0002", 1, ["400", "80", "480"], lines),
    );
    after["discounts"][0]["fk_facture_line"] = json!(41);
    [before, after]
}

#[test]
fn a_deduction_equals_its_deposit_with_or_without_a_list_of_credits() {
    for deduct in [
        op(
            "deduct_deposit",
            "",
            json!({"invoice_id": "@a", "deposit_id": 3}),
        ),
        call("POST /invoices/@a/usediscount/7", json!({})),
    ] {
        let manifest = json!([
            op(
                "invoice",
                "a",
                json!({"socid": 1, "lines": [{"price_ht": 500, "tva": 20}]})
            ),
            deduct,
            op("validate", "", json!({"invoice_id": "@a"})),
        ]);
        let twins = [
            ("/invoices/3/lines/0/total_ht", json!("-200")),
            ("/invoices/3/lines/0/tva_tx", json!("10")),
            ("/invoices/3/total_ttc", json!("600")),
        ];
        let [mut before, mut after] = deposit_deducted();
        holds(&manifest, &before, &after, &twins);

        before["discounts"] = Value::Null;
        after["discounts"] = Value::Null;
        holds(&manifest, &before, &after, &twins);

        before["invoices"][2]["socid"] = json!(2);
        after["invoices"][2]["socid"] = json!(2);
        assert!(
            rules(delta(&manifest, &before, &after)).contains("mis"),
            "another customer's deposit"
        );
    }
}

#[test]
fn a_deposit_is_deducted_once() {
    let [_, before] = deposit_deducted();
    let mut again = before["invoices"][3].clone();
    again["id"] = json!(5);
    again["ref"] = json!("FA3103-0003");
    let mut after = before.clone();
    push(&mut after["invoices"], again);
    after["discounts"][0]["fk_facture_line"] = json!(51);
    assert_eq!(rules(append_only(&before, &after, None)), "changed");
}

#[test]
fn a_credit_note_is_applied_or_refunded_for_its_own_amount() {
    let mut before = whole();
    let mut note = invoice(3, "AV3103-0001", 1, -50);
    note["type"] = json!("2");
    push(&mut before["invoices"], note);
    let mut closed = before.clone();
    closed["invoices"][2]["status"] = json!("2");
    assert_eq!(rules(append_only(&before, &closed, None)), "changed");

    let mut applied = closed.clone();
    applied["discounts"] = json!([{"rowid": 7, "socid": 1, "fk_facture_source": 3, "fk_facture": 1,
        "amount_ht": 50, "amount_tva": 10, "amount_ttc": 60}]);
    applied["payments"]["invoices/1"] =
        json!([{"ref": "AV3103-0001", "amount": "60", "typeline": "discount"}]);
    for manifest in [
        json!([op(
            "apply_credit",
            "",
            json!({"invoice_id": 1, "creditnote_id": 3})
        )]),
        json!([
            call("POST /invoices/3/markAsCreditAvailable", json!({})),
            call("POST /invoices/1/usecreditnote/7", json!({})),
        ]),
    ] {
        let twins = [
            ("/payments/invoices~11/0/amount", json!("600")),
            ("/discounts/0/amount_ttc", json!("600")),
            ("/discounts/0/socid", json!(2)),
        ];
        holds(&manifest, &before, &applied, &twins);
    }

    let mut moved = applied.clone();
    moved["discounts"][0]["fk_facture"] = json!(2);
    assert_eq!(rules(append_only(&applied, &moved, None)), "changed");

    pay(&mut closed, "invoices/3", 1, "-60");
    let refund = json!([op("refund", "", json!({"invoice_id": 3, "account_id": 1}))]);
    let twins = [
        ("/banklines/1/0/amount", json!("60")),
        ("/banklines/1", json!([])),
    ];
    holds(&refund, &before, &closed, &twins);
}

#[test]
fn fees_vat_and_transfers_are_bank_lines() {
    let entry = |label, amount| json!({"account_id": 1, "date": "2031-03-03", "label": label, "amount": amount});
    let operations = json!([
        op("bank_fee", "", entry("Fee", 12)),
        op("vat_payment", "", entry("VAT", 180)),
        op(
            "transfer",
            "",
            json!({"from_account_id": 1, "to_account_id": 2, "date": DAY, "amount": 100, "label": "Reserve"})
        ),
    ]);
    let calls = json!([
        call(
            "POST /bankaccounts/1/lines",
            json!({"date": DAY, "type": "PRE", "label": "Fee", "amount": -12})
        ),
        call(
            "POST /bankaccounts/1/lines",
            json!({"date": DAY, "type": "PRE", "label": "VAT", "amount": -180})
        ),
        call(
            "POST /bankaccounts/1/lines/2/links",
            json!({"type": "payment_vat", "url_id": 0, "url": "x"})
        ),
        call(
            "POST /bankaccounts/transfer",
            json!({"bankaccount_from_id": 1, "bankaccount_to_id": 2, "date": DAY,
            "amount": 100, "description": "Reserve"})
        ),
    ]);

    let mut after = whole();
    after["bankaccounts"][0]["balance"] = json!(-292);
    after["banklines"] = json!({
        "1": [bank_line(1, 1, "-12", "Fee"), bank_line(2, 1, "-180", "VAT"), bank_line(3, 1, "-100", "Reserve")],
        "2": [bank_line(4, 2, "100", "Reserve")],
    });
    let link = |kind, target| json!([{"type": kind, "url_id": target}]);
    after["banklinks"] = json!({"1": [], "2": link("payment_vat", 0), "3": link("banktransfert", 4), "4": link("banktransfert", 3)});

    let twins = [
        ("/banklines/1/0/amount", json!("12")),
        ("/banklines/1/0/fk_account", json!(2)),
        ("/banklines/1/0/fk_type", json!("LIQ")),
        ("/banklines/1/1/dateo", json!(DAY - 1)),
        ("/banklines/2", json!([])),
        ("/banklinks/1", link("payment_vat", 0)),
        ("/banklinks/2", json!([])),
        ("/banklinks/3", link("banktransfert", 1)),
    ];
    holds(&operations, &whole(), &after, &twins);
    holds(&calls, &whole(), &after, &twins);

    let negative = json!([op("bank_fee", "", entry("Fee", -12))]);
    assert_eq!(
        messages(delta(&negative, &whole(), &whole())),
        ["operation 1 (bank_fee): `amount` must be above zero"]
    );
}

#[test]
fn a_salary_is_paid_from_the_bank() {
    let manifest = json!([
        op(
            "salary",
            "s",
            json!({"fk_user": 2, "amount": 2000, "label": "March"})
        ),
        op(
            "salary_payment",
            "",
            json!({"salary_id": "@s", "date": DAY, "mode": "PRE", "account_id": 1})
        ),
    ]);
    let mut after = whole();
    after["salaries"] =
        json!([{"id": 1, "fk_user": 2, "amount": "2000", "label": "March", "paye": 1}]);
    after["salarypayments"] = json!([{"id": 5, "fk_salary": 1, "amount": "2000", "datep": DAY, "fk_typepayment": 3, "bank_line": 1}]);
    after["banklines"]["1"] = json!([bank_line(1, 1, "-2000", "(SalaryPayment)")]);
    after["banklinks"]["1"] =
        json!([{"type": "payment_salary", "url_id": 5}, {"type": "user", "url_id": 2}]);
    let twins = [
        ("/salaries/0/fk_user", json!(1)),
        ("/salarypayments/0/amount", json!("2100")),
        ("/salarypayments/0/fk_typepayment", json!(2)),
        ("/salarypayments/0/bank_line", json!("0")),
        ("/banklines/1/0/amount", json!("2000")),
    ];
    holds(&manifest, &whole(), &after, &twins);

    let mut raised = after.clone();
    raised["salaries"][0]["amount"] = json!("2500");
    assert_eq!(rules(append_only(&after, &raised, None)), "changed");
    assert_eq!(rules(delta(&manifest, &books(), &books())), "unpredictable");
}

#[test]
fn bank_details_are_stored_as_drafted() {
    let spaced = "fr76 9999 9000 0100 0000 0000 406";
    let manifest = json!([
        op(
            "thirdparty",
            "new",
            json!({"name": "Anches", "role": "supplier"})
        ),
        op("bank_details", "", json!({"socid": "@new", "iban": IBAN})),
        call(
            "PUT /thirdparties/1/bankaccounts/1",
            json!({"iban": spaced})
        ),
    ]);
    let mut after = whole();
    push(
        &mut after["thirdparties"],
        json!({"id": 2, "name": "Anches", "client": 0, "fournisseur": 1}),
    );
    after["thirdpartyaccounts"] = json!([{"id": 1, "socid": 1, "iban": "FR7699999000010000000000406"}, {"id": 2, "socid": 2, "iban": IBAN}]);
    let twins = [
        ("/thirdparties/1/fournisseur", json!(0)),
        ("/thirdpartyaccounts/0/iban", json!(IBAN)),
        ("/thirdpartyaccounts/1/iban", json!("FR76333")),
        ("/thirdpartyaccounts/1/socid", json!(1)),
    ];
    holds(&manifest, &whole(), &after, &twins);
}

#[test]
fn a_record_may_bear_its_own_mark_and_no_other() {
    let manifest = json!([
        op(
            "invoice",
            "",
            json!({"socid": 1, "lines": [{"price_ht": 250, "tva": 20}]})
        ),
        op(
            "bank_fee",
            "",
            json!({"account_id": 1, "date": DAY, "label": "Fee", "amount": 12})
        ),
    ]);
    let profile = Profile::load(None).unwrap();
    let compact = Artifact::from_bytes("manifest.json", manifest.to_string());
    let steps = read_manifest(&compact, &profile, None).unwrap();
    let [first, second] = [&steps[0].mark, &steps[1].mark];

    let mut after = whole();
    push(&mut after["invoices"], invoice(3, "(PROV3)", 0, 250));
    after["invoices"][2]["ref_ext"] = json!(first);
    after["banklines"]["1"] = json!([bank_line(1, 1, "-12", &format!("Fee {second}"))]);
    let twins = [
        ("/invoices/2/ref_ext", json!(second)),
        ("/banklines/1/0/label", json!(format!("Fee {first}"))),
        ("/banklines/1/0/label", json!(second)),
    ];
    holds(&manifest, &whole(), &after, &twins);
}
