use gate_core::{Artifact, Mode, Scope, Verdict};
use gate_dolibarr_writer::Outcome;
use gate_engine::Check;
use serde_json::{Value, json};

use crate::{apply, engine, fee, server::Server, writer};

async fn dry_run(server: &Server, operation: Value) -> Outcome {
    let writer = writer(server).dry_run(true);
    let outcome = apply(&writer, &engine(), &json!([operation]))
        .await
        .unwrap();
    assert_eq!(server.amounts(), "");
    outcome
}

fn bill(changes: Value) -> Value {
    let mut input = json!({
        "kind": "supplier", "socid": "#thirdparty:name=dune & fils", "ref_supplier": "D-2",
        "date": "2026-03-02", "lines": [{"desc": "Sand", "price_ht": 10}],
    });
    for (key, value) in changes.as_object().unwrap() {
        input[key] = value.clone();
    }
    json!({"op": "invoice", "input": input})
}

fn part_payment() -> Value {
    json!({"op": "payment", "input": {
        "kind": "supplier", "invoice_id": 1, "amount": 20, "date": "2026-03-09", "mode": "VIR",
        "account_id": 1,
    }})
}

#[tokio::test]
async fn a_line_with_tax_is_added_by_itself_and_text_stays_text() {
    let lines = json!([
        {"desc": "a<b & c\nd", "price_ht": "10.005", "tva": 20},
        {"desc": "Gross", "price_ttc": 120, "tva": 20},
        {"desc": "Last", "price_ht": 1, "tva": 20},
    ]);
    let outcome = dry_run(&Server::start([]), bill(json!({"lines": lines}))).await;
    let [creation, gross, last] = &outcome.writes[..] else {
        panic!("{outcome:?}")
    };

    assert_eq!(creation.body["socid"], "1");
    assert_eq!(creation.body["lines"][0]["desc"], "a&lt;b &amp; c\nd");
    assert_eq!(creation.body["lines"][0]["subprice"], "10.005");
    assert_eq!(gross.body["price_base_type"], "TTC");
    assert_eq!(last.body["description"], "Last");
}

#[tokio::test]
async fn with_no_zone_a_date_is_that_day_from_utc_minus_10_to_plus_13() {
    let outcome = dry_run(&Server::start([]), fee("2026-03-15", 1)).await;
    let expected: gate_core::Timestamp = "2026-03-15T10:00:00Z".parse().unwrap();
    assert_eq!(
        outcome.writes[0].body["date"],
        expected.as_second().to_string()
    );
}

#[tokio::test]
async fn a_part_of_a_bill_is_paid_only_where_the_amount_counts() {
    let server = Server::start([]);
    assert_eq!(
        dry_run(&server, part_payment()).await.writes[0].body["amount"],
        "20.00"
    );

    server.books().has_multicurrency = true;
    let cause = &dry_run(&server, part_payment()).await.refusals[0].message;
    assert!(cause.contains("whole 144.00 in place of 20.00"), "{cause}");
}

#[tokio::test]
async fn a_refusal_comes_before_the_first_write_with_its_cause() {
    let server = Server::start([]);
    for (changes, said) in [
        (json!({"multicurrency_code": "GBP"}), "no rate for GBP"),
        (json!({"date": null}), "no `date`"),
        (
            json!({"ref_supplier": "D<2"}),
            "would change its `ref_supplier`",
        ),
        (json!({"ref_supplier": "2".repeat(181)}), "180 characters"),
        (json!({"revenuestamp": 1}), "its stamp cannot be sent"),
        (json!({"lines": [{"desc": "Sand"}]}), "no price"),
    ] {
        let manifest = json!([fee("2026-03-15", 1), bill(changes)]);
        let outcome = apply(&writer(&server), &engine(), &manifest).await.unwrap();
        assert_eq!(outcome.verdict, Verdict::Fail);
        let causes = format!("{:?}", outcome.refusals);
        assert!(causes.contains(said), "{said}: {outcome:?}");
    }
    assert_eq!(server.amounts(), "");
}

#[tokio::test]
async fn the_linter_is_enforced_whatever_its_mode() {
    let server = Server::start([]);
    let forbidden = json!({"method": "POST", "path": "/supplierinvoices/1/validate?notrigger=1"});
    let manifest = json!([fee("2026-03-15", 1), forbidden]).to_string();
    let manifest = Artifact::from_bytes("manifest.json", manifest);

    let lint = Check::new("manifest").mode(Mode::Off);
    let writer = writer(&server);
    let outcome = writer
        .apply(&manifest, lint, &engine(), &Scope::default())
        .await;
    assert_eq!(outcome.unwrap().lint.verdict(), Verdict::Fail);
    assert_eq!(server.amounts(), "");
}

#[tokio::test]
async fn a_suppliers_refund_never_leaves_the_bank() {
    let server = Server::start([]);
    server.books().has_multicurrency = true;
    let creation = dry_run(&server, bill(json!({"type": 2}))).await;
    assert_eq!(creation.writes[0].body["lines"][0]["subprice"], "-10.00");

    let mut refund = part_payment();
    refund["input"]["invoice_id"] = json!(2);
    refund["input"]["amount"] = json!(12);
    let cause = &dry_run(&server, refund).await.refusals[0].message;
    assert!(cause.contains("as money out"), "{cause}");
}
