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
        error.contains("/sum, as map.json maps it: it has no `kind`: one of amount"),
        "{error}"
    );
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
