//! A bookkeeper's mistakes, each beside the ordinary work that is nearest to it.

use gate_core::{Context, GateError, Outcome, Policy, Severity, Verdict};
use gate_testing::checked;
use gate_write_path::{ManifestGate, ManifestInput};
use serde_json::{Value, json};

use crate::{books::*, call, file, lint, messages, rules, run};

const IBAN: &str = "FR7630006000011234567890189";
const OTHER_IBAN: &str = "DE89 3704 0044 0532 0130 00";

/// FA3103-0001 bills party 1 for 960, and SI3103-0001 is party 2's bill FO-5521, for 60.
pub fn month() -> Value {
    edited(|books| {
        let supplier = json!({"id": "2", "name": "Fonderie Oriel", "tva_intra": "FR11123456782"});
        push(&mut books["thirdparties"], supplier);
        push(
            &mut books["thirdparties"],
            json!({"id": "3", "name": "Régie Valon"}),
        );
        books["supplierinvoices"][0]["socid"] = json!("2");
        books["supplierinvoices"][0]["ref_supplier"] = json!("FO-5521");
        books["thirdpartyaccounts"] =
            json!([{"id": "1", "socid": "2", "iban": IBAN, "default_rib": "0"}]);
        books["discounts"] = json!([]);
        books["salaries"] = json!([]);
        books["salarypayments"] = json!([]);
        books["banklinks"] = json!({});
    })
}

/// `input` over `defaults`.
fn op(name: &str, mut defaults: Value, input: Value) -> Value {
    let fields = defaults.as_object_mut().unwrap();
    fields.extend(input.as_object().unwrap().clone());
    let alias = fields.remove("alias");
    json!({"op": name, "ref": alias, "input": defaults})
}

fn lines(net: i32) -> Value {
    json!([{"desc": "Tuning & repair", "qty": 1, "price_ht": net, "tva": 20}])
}

fn sale(net: i32, input: Value) -> Value {
    let defaults = json!({"socid": 1, "date": "2031-03-20", "validate": true, "lines": lines(net)});
    op("invoice", defaults, input)
}

pub fn bill(number: &str, net: i32, input: Value) -> Value {
    let mut defaults = sale(net, json!({"kind": "supplier", "socid": 2}))["input"].take();
    defaults["ref_supplier"] = json!(number);
    op("invoice", defaults, input)
}

fn credit_note(net: i32, input: Value) -> Value {
    let defaults = sale(net, json!({"source_invoice": 1}))["input"].take();
    op("creditnote", defaults, input)
}

fn payment(amount: impl Into<Value>, transaction: &str, input: Value) -> Value {
    let defaults = json!({"invoice_id": 1, "amount": amount.into(), "date": "2031-03-20",
        "mode": "VIR", "account_id": 1, "transaction_id": transaction});
    op("payment", defaults, input)
}

fn entry(name: &str, amount: i32, input: Value) -> Value {
    let defaults =
        json!({"account_id": 1, "date": "2031-03-20", "amount": amount, "label": "Bank"});
    op(name, defaults, input)
}

fn party(input: Value) -> Value {
    op(
        "thirdparty",
        json!({"alias": "new", "role": "supplier"}),
        input,
    )
}

#[track_caller]
fn expect<const N: usize>(books: &Value, operations: [Value; N], expected: &str) {
    let manifest = json!(operations.as_slice());
    let found = messages(lint(&manifest, Some(books)));
    assert_eq!(
        rules(lint(&manifest, Some(books))),
        expected,
        "{manifest}\n{found:?}"
    );
}

fn input(manifest: &Value, books: &Value) -> ManifestInput {
    let mut input = ManifestInput::new(file("manifest.json", manifest));
    input.snapshot = Some(file("books.json", books));
    input
}

fn with_settings(manifest: &Value, settings: Value) -> String {
    rules(Ok(checked(
        ManifestGate,
        input(manifest, &month()),
        settings,
    )
    .unwrap()))
}

#[test]
fn a_bill_is_known_by_its_number_however_it_is_spelt() {
    let books = month();
    for number in [
        "FO-5521",
        "fo 5521",
        "FO5521",
        "FO/005521",
        "N° FO–5521",
        "Facture #FO.5521",
    ] {
        expect(&books, [bill(number, 75, json!({}))], "booked-twice");
    }
    // These may be other bills, unless the total is the same.
    for number in ["5521", "F0-5521", "FO-55-21 "] {
        expect(&books, [bill(number, 50, json!({}))], "booked-twice");
    }
    expect(&books, [bill("5521", 75, json!({}))], "");
    expect(
        &books,
        [bill("FO-5521 bis", 50, json!({"date": DAY}))],
        "booked-twice",
    );
    expect(&books, [bill("FO-5521 bis", 50, json!({}))], "");
    expect(&books, [bill("", 50, json!({"date": DAY}))], "booked-twice");

    for number in ["FO-5522", "FO-55210", "FO-5530", "AV-5521"] {
        expect(&books, [bill(number, 50, json!({"date": DAY}))], "");
    }
    expect(&books, [bill("FO-5521", 50, json!({"socid": 3}))], "");
}

#[test]
fn a_bill_is_booked_once_in_a_manifest_and_under_any_record_of_its_supplier() {
    let books = month();
    let pair = |a, b| [bill(a, 10, json!({})), bill(b, 10, json!({}))];
    expect(&books, pair("A-7", "a 07"), "booked-twice");
    expect(&books, pair("2031-MARS", "2031-AVRIL"), "");
    expect(&books, pair("77-A", "77-B"), "");
    expect(
        &books,
        [bill("1-12", 10, json!({})), bill("11-2", 20, json!({}))],
        "",
    );

    let again = bill("FO 5521", 50, json!({"socid": "@new"}));
    for twin in [
        json!({"name": "ORIEL (fonderie) S.A.R.L."}),
        json!({"name": "Oriel et fils", "tva_intra": "fr 11 123456782"}),
        json!({"name": "Oriel et fils", "idprof1": "123 456 782"}),
    ] {
        expect(
            &books,
            [party(twin), again.clone()],
            "booked-twice duplicate-party",
        );
    }
    let namesake = party(json!({"name": "Fonderie Oriel", "tva_intra": "FR40303265045"}));
    expect(&books, [namesake, again], "");

    let by_name = json!({"socid": "#thirdparty:name=Fonderie Oriel"});
    expect(&books, [bill("FO 5521", 50, by_name)], "booked-twice");
    let create = call(
        "POST /supplierinvoices",
        json!({"socid": 2, "ref_supplier": "X"}),
    );
    let rename = call(
        "PUT /supplierinvoices/2",
        json!({"ref_supplier": "fo-5521"}),
    );
    expect(&books, [create, rename], "booked-twice");
}

#[test]
fn a_bill_is_known_by_a_part_of_its_number() {
    let books = month();
    let first = bill("FV-2031-0412", 10, json!({}));
    let after = |number, net, date| [first.clone(), bill(number, net, json!({"date": date}))];
    for number in [
        "412",
        "FV-31-0412",
        "0412/2031",
        "FV-2031-0412 du 20/03/2031",
    ] {
        expect(&books, after(number, 10, "2031-03-25"), "booked-twice");
        expect(&books, after(number, 11, "2031-03-25"), "");
        expect(&books, after(number, 10, "2031-04-20"), "");
    }
    expect(
        &books,
        after("FV-2031-0412 (copie)", 11, "2031-05-02"),
        "booked-twice",
    );
    expect(&books, after("FV-2031-0413", 10, "2031-03-20"), "");
    expect(&books, after("FV-2032-0412", 10, "2031-03-20"), "");
}

#[test]
fn a_bill_whose_digits_are_transposed_is_flagged() {
    let books = month();
    let stored_twin = bill("FO-5251", 50, json!({"date": DAY}));
    expect(&books, [stored_twin], "repeated-invoice");

    let first = bill("FV-2031-0412", 10, json!({}));
    let after = |number, net, input| [first.clone(), bill(number, net, input)];
    for number in ["FV-2031-0421", "fv 2031/4012", "FV-2013-0412", "421"] {
        expect(&books, after(number, 10, json!({})), "repeated-invoice");
        expect(&books, after(number, 11, json!({})), "");
        expect(&books, after(number, 10, json!({"socid": 3})), "");
        expect(&books, after(number, 10, json!({"date": "2031-03-21"})), "");
    }
}

#[test]
fn operations_are_numbered_from_one() {
    let manifest = json!([bill("A-7", 10, json!({})), bill("A-7", 10, json!({}))]);
    let found = messages(lint(&manifest, Some(&month())));
    assert!(found[0].starts_with("operation 2 (invoice): "), "{found:?}");
    assert!(found[0].contains("booked as op. 1:"), "{found:?}");
}

#[test]
fn a_credit_note_is_within_its_source_at_every_rate() {
    let line =
        |net: &str, rate: i32| json!({"desc": "Part", "qty": 1, "price_ht": net, "tva": rate});
    let credit = |net, rate| credit_note(0, json!({"lines": [line(net, rate)]}));
    let beyond = "credit-beyond-source";

    let mut books = month();
    expect(&books, [credit("800", 0)], "");
    expect(&books, [credit("800.01", 0)], beyond);
    expect(&books, [credit("500", 20), credit("301", 0)], beyond);

    let mut earlier = invoice(3, "AV3103-0001", 1, -500);
    earlier["type"] = json!("2");
    earlier["fk_facture_source"] = json!("1");
    push(&mut books["invoices"], earlier);
    expect(&books, [credit("300", 0)], "");
    expect(&books, [credit("301", 0)], beyond);

    let of_new = |source: Value, notes: Value| {
        let source = sale(0, json!({"alias": "s", "lines": source}));
        [
            source,
            credit_note(0, json!({"source_invoice": "@s", "lines": notes})),
        ]
    };
    let mixed = || json!([line("100", 20), line("700", 10)]);
    expect(&books, of_new(mixed(), mixed()), "");
    expect(&books, of_new(mixed(), json!([line("200", 20)])), beyond);

    // 100 with tax is 83.33 net, and each half of it 41.67.
    let gross = |total: i32| json!({"desc": "Part", "qty": 1, "price_ttc": total, "tva": 20});
    let halves = json!([gross(50), gross(50)]);
    expect(&books, of_new(json!([gross(100)]), halves), "");
}

#[test]
fn a_bill_is_known_under_another_supplier_by_its_number_day_and_total() {
    let books = month();
    let under = |party: Value| bill("FO-5521", 50, json!({"socid": party, "date": DAY}));
    expect(&books, [under(json!(3))], "repeated-invoice");
    let abridged = party(json!({"name": "Oriel"}));
    expect(&books, [abridged, under(json!("@new"))], "booked-twice");
}

#[test]
fn a_payment_is_above_zero() {
    expect(&month(), [payment(0, "Z", json!({}))], "overpays");
}

#[test]
fn only_a_credit_note_is_refunded() {
    let refund = |invoice: Value| {
        let mut refund = payment(6, "R", json!({"invoice_id": invoice}));
        refund["op"] = json!("refund");
        refund
    };
    expect(&month(), [refund(json!(1))], "overpays");
    let note = credit_note(5, json!({"alias": "note"}));
    expect(&month(), [note, refund(json!("@note"))], "");
}

#[test]
fn vat_is_neither_credited_nor_paid_where_it_was_not_charged() {
    let books = month();
    let at =
        |rate: i32| json!({"lines": [{"desc": "Gesture", "qty": 1, "price_ht": 5, "tva": rate}]});
    expect(&books, [credit_note(5, at(10))], "credit-beyond-source");
    expect(&books, [credit_note(5, at(0))], "");
    expect(&books, [sale(-9000, json!({}))], "credit-beyond-source");

    let mut reversed = at(0);
    reversed["vat_reverse_charge"] = json!(1);
    expect(&books, [bill("R-1", 5, reversed)], "");
    let taxed = bill("R-1", 5, json!({"vat_reverse_charge": 1}));
    expect(&books, [taxed], "unusual-rate");
}

#[test]
fn a_transfer_arrives_whole_in_another_account() {
    let mut books = month();
    books["bankaccounts"] = json!([{"id": "1", "currency_code": "EUR"},
        {"id": "2", "currency_code": "EUR"}, {"id": "3", "currency_code": "USD"}]);
    let transfer = |to: i32, received: i32| {
        let input = json!({"from_account_id": 1, "date": DAY, "label": "Savings", "amount": 25});
        op(
            "transfer",
            input,
            json!({"to_account_id": to, "amount_to": received}),
        )
    };
    expect(&books, [transfer(2, 25)], "");
    expect(&books, [transfer(3, 30)], "");
    expect(&books, [transfer(2, 30)], "malformed");
    expect(&books, [transfer(1, 25)], "malformed");
}

#[test]
fn a_bill_that_was_cancelled_may_be_booked_again() {
    let cancel = |net| {
        credit_note(
            net,
            json!({"kind": "supplier", "socid": 2, "ref_supplier": "FO-5521"}),
        )
    };
    let again = bill("FO 5521", 45, json!({}));
    expect(&month(), [cancel(50), again.clone()], "");
    expect(&month(), [cancel(5), again], "booked-twice");
}

#[test]
fn a_payment_is_made_once_and_within_what_is_owed() {
    let mut books = month();
    pay(&mut books, "invoices/1", 1, "300");
    let on = |date: &str| json!({"date": date});

    expect(&books, [payment(660, "T2", json!({}))], "");
    expect(&books, [payment("660.01", "T2", json!({}))], "overpays");
    expect(&books, [payment(-5, "T2", json!({}))], "overpays");
    expect(&books, [payment(300, "t-1", json!({}))], "paid-twice");
    expect(&books, [payment(300, "", on("2031-03-03"))], "paid-twice");
    expect(&books, [payment(300, "T2", on("2031-03-03"))], "");
    // A standing order keeps its reference.
    expect(&books, [payment(300, "T1", on("2031-04-03"))], "");

    let rest = || payment("", "T9", json!({}));
    expect(&books, [payment(400, "T2", json!({})), rest()], "");
    expect(
        &books,
        [payment(400, "T2", json!({})), payment(400, "T3", json!({}))],
        "overpays",
    );
    expect(&books, [rest(), rest()], "paid-twice");
    expect(
        &paid(),
        [call("POST /invoices/1/payments", json!({}))],
        "paid-twice",
    );

    let other = sale(250, json!({"alias": "b"}));
    let same_transfer = payment(300, "T1", json!({"invoice_id": "@b", "date": "2031-03-04"}));
    expect(&books, [other, same_transfer], "paid-twice");
}

#[test]
fn a_new_bill_is_paid_by_its_lines() {
    let books = month();
    let of =
        |id: &str, amount: i32| payment(amount, "T", json!({"kind": "supplier", "invoice_id": id}));
    let new = |alias: &str| bill(alias, 100, json!({"alias": alias, "total_ttc": 999}));
    expect(
        &books,
        [new("a1"), new("b2"), of("@a1", 120), of("@b2", 120)],
        "",
    );
    expect(&books, [new("a1"), of("@a1", 121)], "overpays");

    let by_calls = |amount| {
        [
            call(
                "POST /supplierinvoices",
                json!({"socid": 2, "ref_supplier": "N-1"}),
            ),
            call(
                "POST /supplierinvoices/5/lines",
                json!({"pu_ht": 100, "qty": 2, "tva_tx": 10}),
            ),
            call("POST /supplierinvoices/5/validate", json!({})),
            of("5", amount),
        ]
    };
    expect(&books, by_calls(220), "");
    expect(&books, by_calls(240), "overpays");

    let note = credit_note(
        10,
        json!({"alias": "n", "kind": "supplier", "socid": 2, "ref_supplier": "AV-1"}),
    );
    expect(&books, [note.clone(), of("1", 48)], "");
    expect(&books, [note.clone(), of("1", 60)], "overpays");
    expect(&books, [note, of("1", 60), of("@n", 12)], "");
}

#[test]
fn a_foreign_bill_is_owed_at_the_rate_of_the_books() {
    let mut books = month();
    let line = json!({"multicurrency_subprice": 100, "tva": 0});
    let dollars = json!({"alias": "b", "multicurrency_code": "USD", "lines": [line]});
    let of_bill = json!({"kind": "supplier", "invoice_id": "@b"});
    let paid = |amount: i32| {
        [
            bill("US-1", 0, dollars.clone()),
            payment(amount, "T", of_bill.clone()),
        ]
    };
    expect(&books, paid(80), "unverified");

    books["currencies"] = json!([{"code": "USD", "rate": "1.25"}]);
    expect(&books, paid(80), "");
    expect(&books, paid(100), "overpays");
}

#[test]
fn credits_and_deposits_lower_what_is_owed_once() {
    let books = month();
    let note = credit_note(100, json!({"alias": "n"}));
    let apply = op(
        "apply_credit",
        json!({"invoice_id": 1, "creditnote_id": "@n"}),
        json!({}),
    );
    let refund = payment(120, "R", json!({"invoice_id": "@n"}));
    let pays = |amount: i32| payment(amount, "T", json!({}));
    expect(&books, [note.clone(), apply.clone(), pays(840)], "");
    expect(&books, [note.clone(), apply.clone(), pays(960)], "overpays");
    expect(
        &books,
        [note.clone(), apply.clone(), apply.clone()],
        "paid-twice",
    );
    expect(
        &books,
        [note.clone(), apply.clone(), refund.clone()],
        "paid-twice",
    );
    expect(&books, [note, refund, apply], "paid-twice");

    let deposit = op(
        "deposit",
        sale(100, json!({}))["input"].take(),
        json!({"alias": "d"}),
    );
    let deducted = |amount: i32| {
        [
            deposit.clone(),
            payment(120, "D", json!({"invoice_id": "@d"})),
            sale(500, json!({"alias": "f", "validate": false})),
            call("POST /invoices/@f/usediscount/@d", json!({})),
            call("POST /invoices/@f/validate", json!({})),
            payment(amount, "F", json!({"invoice_id": "@f"})),
        ]
    };
    expect(&books, deducted(480), "");
    expect(&books, deducted(600), "overpays");
}

#[test]
fn a_credit_note_stays_within_its_source() {
    let mut books = month();
    let later = json!({"date": "2031-03-30"});
    expect(&books, [credit_note(800, json!({}))], "");
    expect(
        &books,
        [credit_note(801, json!({}))],
        "credit-beyond-source",
    );
    expect(
        &books,
        [credit_note(500, json!({})), credit_note(301, later)],
        "credit-beyond-source",
    );
    expect(
        &books,
        [credit_note(5, json!({"socid": 3}))],
        "credit-other-party",
    );
    expect(
        &books,
        [credit_note(5, json!({"source_invoice": 2}))],
        "credit-beyond-source",
    );
    expect(
        &books,
        [credit_note(800, json!({"source_invoice": null}))],
        "",
    );
    expect(
        &books,
        [credit_note(801, json!({"source_invoice": null}))],
        "credit-beyond-source",
    );
    expect(
        &books,
        [credit_note(5, json!({"source_invoice": 99}))],
        "unverified",
    );

    let mut earlier = invoice(3, "AV3103-0001", 1, -500);
    earlier["type"] = json!("2");
    earlier["fk_facture_source"] = json!("1");
    push(&mut books["invoices"], earlier);
    expect(&books, [credit_note(300, json!({}))], "");
    expect(
        &books,
        [credit_note(301, json!({}))],
        "credit-beyond-source",
    );
}

#[test]
fn a_salary_is_booked_and_paid_once() {
    let mut books = month();
    books["salaries"] = json!([{"id": "1", "fk_user": "2", "label": "March", "amount": "2000",
        "datesp": "2031-03-01", "dateep": "2031-03-31"}]);
    books["salarypayments"] = json!([{"id": "1", "fk_salary": "1", "amount": "500", "datep": DAY}]);
    let pays = |amount: i32| {
        let input =
            json!({"salary_id": 1, "amount": amount, "date": "2031-03-31", "account_id": 1});
        op("salary_payment", input, json!({"mode": "VIR"}))
    };
    expect(&books, [pays(1500)], "");
    expect(&books, [pays(2000)], "overpays");
    expect(&books, [pays(1500), pays(1500)], "paid-twice");

    let salary = |start: &str, end: &str| {
        let input = json!({"fk_user": 2, "label": "Pay", "amount": 2000});
        op("salary", input, json!({"datesp": start, "dateep": end}))
    };
    expect(&books, [salary("2031-03-01", "2031-03-31")], "booked-twice");
    expect(&books, [salary("2031-03-01", "2031-03-30")], "booked-twice");
    expect(&books, [salary("2031-04-01", "2031-04-30")], "");
}

#[test]
fn vat_and_fees_are_paid_once() {
    let mut books = month();
    let line = json!({"id": "9", "amount": "-40", "dateo": DAY, "fk_account": "1", "label": "TVA 01/2031"});
    push(&mut books["banklines"]["1"], line);
    books["banklinks"]["9"] = json!([{"type": "payment_vat", "fk_bank": "9"}]);
    let vat = |amount, input| entry("vat_payment", amount, input);

    expect(&books, [vat(40, json!({}))], "paid-twice");
    expect(&books, [vat(40, json!({"date": "2031-04-03"}))], "");
    expect(
        &books,
        [vat(
            40,
            json!({"date": "2031-04-03", "label": "TVA 01/2031"}),
        )],
        "paid-twice",
    );
    let on = |date, label| vat(9, json!({"date": date, "label": label}));
    let first = on("2031-03-20", "TVA février");
    expect(
        &books,
        [first.clone(), on("2031-04-20", "TVA Février")],
        "paid-twice",
    );
    expect(&books, [first.clone(), on("2031-04-20", "TVA mars")], "");
    expect(&books, [first, on("2032-03-01", "TVA février")], "");
    expect(&books, [vat(120, json!({}))], "");
    expect(&books, [vat(20_000, json!({}))], "overpays");
    let manifest = json!([vat(100, json!({}))]);
    assert_eq!(with_settings(&manifest, json!({"vat_due": 100})), "");
    assert_eq!(with_settings(&manifest, json!({"vat_due": 99})), "overpays");

    let fee = |transaction: &str| entry("bank_fee", 8, json!({"transaction_id": transaction}));
    expect(&books, [fee("F1"), fee("F2")], "");
    expect(&books, [fee("F1"), fee("F1")], "paid-twice");
    expect(&books, [fee(""), fee("")], "repeated-entry");
}

#[test]
fn a_closed_period_takes_no_write() {
    for operation in [
        sale(10, json!({})),
        payment(10, "T", json!({})),
        entry("bank_fee", 8, json!({})),
    ] {
        let manifest = json!([operation]);
        assert_eq!(
            with_settings(&manifest, json!({"closed_until": "2031-03-19"})),
            ""
        );
        assert_eq!(
            with_settings(&manifest, json!({"closed_until": "2031-03-20"})),
            "closed-period"
        );
    }
    let closed = || json!({"closed_until": "2031-03-31"});
    let validate = json!([call("POST /invoices/2/validate", json!({}))]);
    assert_eq!(with_settings(&validate, closed()), "closed-period");
    let note = json!([call("PUT /invoices/1", json!({"note_private": "chased"}))]);
    assert_eq!(with_settings(&note, closed()), "");

    let mut books = month();
    let line =
        json!({"id": "9", "amount": "5", "dateo": "2031-03-25", "fk_account": "1", "rappro": "1"});
    push(&mut books["banklines"]["1"], line);
    expect(&books, [payment(10, "T", json!({}))], "reconciled-period");
    expect(&books, [payment(10, "T", json!({"account_id": 2}))], "");

    books["settings"] = json!({"ACCOUNTING_DATE_START_BINDING": DAY.to_string()});
    expect(&books, [sale(10, json!({"date": "2031-03-03"}))], "");
    expect(
        &books,
        [sale(10, json!({"date": "2031-03-02"}))],
        "closed-period",
    );
}

#[test]
fn what_is_only_odd_is_flagged() {
    let books = month();
    expect(
        &books,
        [sale(800, json!({"date": "2031-03-04"}))],
        "repeated-invoice",
    );
    expect(&books, [sale(800, json!({"date": "2031-04-03"}))], "");
    expect(&books, [sale(800, json!({"date": DAY, "socid": 3}))], "");
    let part = |text: &str| {
        sale(
            0,
            json!({"lines": [{"desc": text, "price_ht": 50, "tva": 20}]}),
        )
    };
    expect(&books, [part("Part 1 of 2"), part("Part 2 of 2")], "");

    expect(
        &books,
        [party(json!({"name": "REGIE VALON SAS"}))],
        "duplicate-party",
    );
    expect(&books, [party(json!({"name": "Régie Vallon Nord"}))], "");

    let at = |rate: f64| sale(0, json!({"lines": [{"price_ht": 50, "tva": rate}]}));
    expect(&books, [at(5.5)], "");
    expect(&books, [at(0.2)], "unusual-rate");
    assert_eq!(
        with_settings(&json!([at(8.5)]), json!({"vat_rates": [8.5]})),
        ""
    );
}

fn bank_details(iban: &str) -> Value {
    op("bank_details", json!({"socid": 2}), json!({"iban": iban}))
}

#[test]
fn new_bank_details_wait_for_a_person() {
    let books = month();
    let edit = |body| call("PUT /thirdparties/2/bankaccounts/1", body);
    expect(
        &books,
        [bank_details("FR76 3000 6000 0112 3456 7890 189")],
        "",
    );
    expect(&books, [edit(json!({"label": "Main"}))], "");
    expect(
        &books,
        [bank_details("FR7630006000011234567890188")],
        "bad-iban",
    );

    for operation in [
        bank_details(OTHER_IBAN),
        edit(json!({"iban": OTHER_IBAN})),
        edit(json!({"default_rib": 1})),
        op("bank_details", json!({"socid": 3}), json!({"iban": IBAN})),
    ] {
        let manifest = json!([operation]);
        let under = |policy: Policy| {
            let cx = Context::new().with_policy(policy);
            run(ManifestGate, input(&manifest, &books), &cx).unwrap()
        };
        let asked = under(Policy::default());
        assert_eq!(asked.verdict, Verdict::Pending, "{manifest}");
        assert_eq!(lint(&manifest, None).unwrap().verdict, Verdict::Pending);

        let mut softened = Policy::default();
        softened
            .severities
            .insert("manifest/new-iban".into(), Severity::Info);
        assert_eq!(under(softened).verdict, Verdict::Pending);

        let mut confirmed = Policy::default();
        confirmed
            .acknowledged
            .insert(asked.findings[0].id.clone(), "called".into());
        assert_eq!(under(confirmed).verdict, Verdict::Pass);
    }
}

#[test]
fn what_a_run_has_applied_is_no_duplicate() {
    let of_new = |amount: i32, id| {
        payment(
            amount,
            id,
            json!({"kind": "supplier", "invoice_id": "@b", "date": DAY}),
        )
    };
    let manifest = |last| {
        json!([
            bill("FO-5521", 50, json!({"alias": "b"})),
            of_new(20, "T1"),
            of_new(last, "T2")
        ])
    };
    let mut books = month();
    pay(&mut books, "supplierinvoices/1", 1, "20");
    let resumed = |manifest: &Value, applied: Value| -> Result<Outcome, GateError> {
        let mut input = input(manifest, &books);
        input.applied = Some(file("applied.json", &applied));
        run(ManifestGate, input, &Context::new())
    };

    assert_eq!(
        rules(resumed(&manifest(40), json!({}))),
        "booked-twice paid-twice"
    );
    assert_eq!(
        rules(resumed(&manifest(40), json!({"0": 1, "1": null}))),
        ""
    );
    assert_eq!(
        rules(resumed(&manifest(41), json!({"0": 1, "1": null}))),
        "overpays"
    );
    let error = resumed(&manifest(40), json!({"0": 8})).unwrap_err();
    assert!(error.to_string().contains("not in the snapshot"), "{error}");
}

#[test]
fn what_was_not_checked_is_said() {
    let twice = json!([bill("A-7", 10, json!({})), bill("A7", 10, json!({}))]);
    assert_eq!(rules(lint(&twice, None)), "booked-twice not-checked");
    assert_eq!(
        messages(lint(&json!([payment(10, "T", json!({}))]), None)),
        [
            "there is no snapshot, so these were not looked for in the books: \
          payments made twice or beyond what is owed"
        ]
    );
    expect(
        &books(),
        [entry("vat_payment", 10, json!({}))],
        "not-checked",
    );
    expect(
        &month(),
        [payment(10, "T", json!({"invoice_id": 77}))],
        "unverified",
    );
    expect(&month(), [sale(10, json!({"colour": "red"}))], "unread");
}

#[test]
fn a_misread_year_fails() {
    for (date, rules) in [
        ("2013-03-20", "unlikely-date"),
        ("2030-12-31", ""),
        ("2031-12-31", ""),
        ("2131-03-20", "unlikely-date"),
    ] {
        expect(&month(), [sale(10, json!({"date": date}))], rules);
    }
}
