use gate_core::{Artifact, Verdict};
use serde_json::json;

use crate::{anchored, check, rules, run};

const INVOICE: &str = "Facture F-7\nTable 60,00\nTotal HT 100,00\nTVA 20,00\nTotal TTC 120,00";

#[test]
fn an_extractors_own_json_is_read_through_a_map() {
    let own = json!({"sum": 120, "due": null, "lines": [{"total": "60,00"}, {"total": 61}]});
    let map = json!({"/sum": {"kind": "amount", "name": "total"}, "/due": "date", "/lines/*/total": "amount", "/typo": "text"});
    let report =
        run(check(&own, INVOICE).input("map", Artifact::from_bytes("map.json", map.to_string())));
    assert_eq!(
        (anchored(&report), rules(&report)),
        (vec![true, false, true], vec!["unanchored", "unread"])
    );
}

#[test]
fn a_fault_of_the_map_names_the_map() {
    let map = Artifact::from_bytes("map.json", r#"{"/sum": {"type": "amount"}}"#);
    let error = run(check(&json!({"sum": 120}), INVOICE).input("map", map))
        .error
        .unwrap();
    assert!(
        error.contains("map.json: /sum: unknown field `type`"),
        "{error}"
    );
}

#[test]
fn a_key_that_would_not_be_checked_is_refused() {
    for (claims, cause) in [
        (
            json!([{"name": "total", "value": 120, "unit": "kg"}]),
            "unknown field `unit`",
        ),
        (
            json!([{"name": "total", "value": "120 USD", "currency": "EUR"}]),
            "is in USD",
        ),
        (
            json!([{"name": "number", "value": "F-7", "currency": "EUR"}]),
            "only an amount",
        ),
        (
            json!([{"name": "total", "value": 120, "decimals": 0}]),
            "has `decimals`",
        ),
        (
            json!({"fields": [{"name": "total", "value": 120}], "currency": "USD"}),
            "beside `fields`",
        ),
    ] {
        let error = run(check(&claims, INVOICE)).error.unwrap();
        assert!(error.contains(cause), "{error}");
    }

    let map = Artifact::from_bytes("map.json", r#"{"/sum": {"name": "paid"}}"#);
    let error = run(check(&json!({"sum": 120}), INVOICE).input("map", map))
        .error
        .unwrap();
    assert!(
        error.contains("/sum, as map.json maps it: it has no `kind`"),
        "{error}"
    );
}

#[test]
fn a_claim_anchors_only_in_the_source_that_it_cites() {
    let cite = |source| json!({"name": "price", "kind": "amount", "value": 31, "source": source});
    let claims = json!(["plans/plus.txt", "plus.txt", "source", "us.txt", "gold.txt"].map(cite));
    let plus = Artifact::from_bytes("plans/plus.txt", "Plus costs $31.00.");
    let report = run(check(&claims, "Basic costs $12.00.").input("source", plus));
    assert_eq!(anchored(&report), [true, true, false, false, false]);
    assert!(
        report
            .outcome
            .feedback
            .unwrap()
            .contains("not one of the sources")
    );
}

#[test]
fn an_anchors_offsets_slice_its_text() {
    let slice = |source: &str, text: &str, value: &str| {
        let report = run(check(
            &json!([{"name": "a", "kind": "amount", "value": value}]),
            source,
        ));
        let anchor = &report.outcome.summary["fields"][0]["anchor"];
        let [start, end] = ["start", "end"].map(|key| anchor[key].as_u64().unwrap() as usize);
        let sliced = String::from_iter(text.chars().take(end).skip(start));
        format!("{}: {sliced}", anchor["offsetsIn"].as_str().unwrap())
    };

    let text = "Été 😀\r\n\r\n  Prix    1 200,50 €\r\n";
    assert_eq!(slice(text, text, "1200.50"), "file: 1 200,50 €");
    let page = "<html><p>Été</p><p>Prix <b>9,50</b></p></html>";
    assert_eq!(slice(page, "Été\nPrix 9,50", "9.50"), "/pages/0: 9,50");
    let statement = "Date;Libellé;Montant\n13/01/2026;A;-1,00\n14/01/2026;B;2,00\n";
    assert_eq!(
        slice(statement, statement, "-1"),
        "file: 13/01/2026;A;-1,00\n"
    );
}

#[test]
fn a_claimed_currency_needs_evidence() {
    for (source, right, wrong) in [
        ("Fee  12.50\nPlease try again", "", "TRY"),
        (
            "Fee  12.50\nAll amounts are in USD\nTax  2.00 EUR",
            "USD",
            "EUR",
        ),
        ("Fee  12.50\nOne  3.00 USD\nTwo  2.00 EUR", "", "USD"),
        (
            "Item  Cost (GBP)  Cost (EUR)\nFee   12.50       14.00",
            "GBP",
            "EUR",
        ),
        ("Fee  $12.50\nPayable in CAD", "CAD", "USD"),
        ("Date,Text,Amount\n2026-01-13,Fee,12.50\n", "", "JPY"),
        ("Date,Text,Amount\n2026-01-13,Fee,$12.50\n", "USD", "EUR"),
        (
            "Devise : EUR\nDate;Texte;Montant\n2026-01-13;Frais;12,50\n",
            "EUR",
            "USD",
        ),
    ] {
        let claim = |code| json!({"name": "a", "kind": "amount", "value": 12.5, "currency": code});
        let report = run(check(&json!([right, wrong].map(claim)), source));
        assert_eq!(anchored(&report), [true, false], "{source}");
    }
}

#[test]
fn a_stated_page_or_quote_is_checked() {
    let total = |key: &str, stated| json!({"name": "total", "value": "120.00", key: stated});
    let quotes = ["total ttc 120,00", "Total HT 100,00", "Grand total 120,00"]
        .map(|quote| total("quote", json!(quote)));
    let claims = json!(
        [
            quotes.as_slice(),
            &[total("page", json!(1)), total("page", json!(2))]
        ]
        .concat()
    );
    assert_eq!(
        anchored(&run(check(&claims, INVOICE))),
        [true, false, false, true, false]
    );
}

#[test]
fn a_date_that_reads_both_ways_is_told_so() {
    let report = run(check(
        &json!([{"name": "due_date", "value": "01/02/2026"}]),
        INVOICE,
    ));
    assert!(
        report.outcome.findings[0]
            .message
            .contains("could be read either way")
    );
}

#[test]
fn a_failure_names_the_nearest_value_and_a_bad_value_is_a_finding() {
    let claims = json!([{"name": "total", "value": "102.00"}, {"name": "total", "kind": "text", "value": "100,00"}, {"name": "due_date", "value": null}]);
    let report = run(check(&claims, INVOICE));
    assert_eq!(
        rules(&report),
        ["malformed-claim", "misplaced", "unanchored"]
    );
    assert_eq!(
        report.outcome.summary["fields"][1]["candidates"][0]["text"],
        "120,00"
    );
    assert!(
        report.outcome.retryable
            && report
                .outcome
                .feedback
                .unwrap()
                .contains("Total TTC 120,00")
    );
}

#[test]
fn nothing_to_check_or_to_read_is_an_error() {
    let one = json!([{"name": "total", "value": "1"}]);
    for (claims, source) in [
        (json!({"fields": []}), INVOICE),
        (json!({}), INVOICE),
        (one.clone(), " \n"),
        (one, "%PDF-1.7\n1 0 obj"),
    ] {
        assert_eq!(
            run(check(&claims, source)).verdict(),
            Verdict::Error,
            "{claims} {source}"
        );
    }
}

/// This one is cut short, so it cannot be read with or without the `pdf` feature.
#[test]
fn an_attached_pdf_that_cannot_be_read_is_an_error() {
    let mail = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=x\n\n\
        --x\nContent-Type: text/plain\n\nTotal 120,00\n\
        --x\nContent-Type: application/pdf; name=a.pdf\n\n%PDF-1.7\n--x--\n";
    let report = run(check(&json!([{"name": "total", "value": "120"}]), mail));
    assert_eq!(report.verdict(), Verdict::Error);
}
