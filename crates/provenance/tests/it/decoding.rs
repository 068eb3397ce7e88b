//! A source's bytes are read in one known encoding, or refused.

use gate_core::{Artifact, Report, Verdict};
use gate_engine::Check;
use serde_json::{Value, json};

use crate::{anchored, run};

/// In UTF-8, with a no-break space in its total. Read as Windows-1252, that is `4Â 650,00`.
const INVOICE: &[u8] = b"Facture F-12\nTotal TTC 4\xc2\xa0650,00 EUR\nMerci";

fn check_bytes(claims: Value, source: &[u8]) -> Report {
    let claims = Artifact::from_bytes("claims.json", claims.to_string());
    let source = Artifact::from_bytes("source", source.to_vec());
    run(Check::new("provenance")
        .input("claims", claims)
        .input("source", source))
}

fn total(value: &str) -> Value {
    json!([{"name": "total", "value": value}])
}

fn refusal(report: Report) -> String {
    assert_eq!(report.verdict(), Verdict::Error);
    json!(report.error).to_string()
}

#[test]
fn a_stray_byte_is_refused_and_lets_no_wrong_total_pass() {
    assert_eq!(check_bytes(total("4650"), INVOICE).verdict(), Verdict::Pass);
    assert_eq!(check_bytes(total("650"), INVOICE).verdict(), Verdict::Fail);

    let damaged = [INVOICE, b" \xe9\n"].concat();
    for claimed in ["650", "4650"] {
        let error = refusal(check_bytes(total(claimed), &damaged));
        assert!(
            error.contains("cannot read source: line 3 is not valid UTF-8"),
            "{error}"
        );
    }
}

#[test]
fn an_invoice_with_a_table_is_not_taken_for_a_legacy_bank_export() {
    let invoice =
        b"Date;Description;Montant\n13/01/2026;Total 4\xc2\xa0650,00;4650,00\nMerci \xe9\n";
    let error = refusal(check_bytes(total("650"), invoice));
    assert!(error.contains("line 3"), "{error}");
}

#[test]
fn plain_text_in_windows_1252_is_refused_and_a_page_that_declares_it_is_read() {
    let text = b"Total \xe0 payer 4\xa0650,00 \x80";
    assert!(refusal(check_bytes(total("4650"), text)).contains("line 1"));

    let page = [b"<html><meta charset=windows-1252><p>", &text[..]].concat();
    assert_eq!(anchored(&check_bytes(total("4650 EUR"), &page)), [true]);
    assert_eq!(anchored(&check_bytes(total("650"), &page)), [false]);
}

#[test]
fn a_bank_export_in_windows_1252_is_read_and_can_be_quoted() {
    let export = b"Date;Libell\xe9;D\xe9bit;Cr\xe9dit\n13/01/2026;VIR SOCI\xc9T\xc9;1\xa0200,00;\n";
    let claims = json!([
        {"name": "amount", "kind": "amount", "value": "-1200", "quote": "SOCIÉTÉ;1 200,00"},
        {"name": "payee", "kind": "text", "value": "Société"},
    ]);
    assert_eq!(anchored(&check_bytes(claims, export)), [true, true]);
}

#[test]
fn a_garbled_subject_anchors_nothing_and_is_reported() {
    let mail = b"MIME-Version: 1.0\nSubject: =?macintosh?Q?Total_4=C2=A0650,00?=\n\nHello";
    let report = check_bytes(total("650"), mail);
    assert_eq!(anchored(&report), [false]);
    assert!(
        json!(report.outcome.findings)
            .to_string()
            .contains("the subject was not read")
    );
}

#[test]
fn a_statement_is_quoted_in_the_charset_that_it_declares() {
    let export = b"OFXHEADER:100\nDATA:OFXSGML\nENCODING:USASCII\nCHARSET:8859-15\n\n\
        <OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>EUR<BANKTRANLIST>\n\
        <STMTTRN><DTPOSTED>20260113<TRNAMT>-12.00<FITID>1<NAME>C\xbcUR</STMTTRN>\n\
        </BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>\n";
    let claims =
        json!([{"name": "amount", "kind": "amount", "value": "-12", "quote": "CŒUR</STMTTRN>"}]);
    assert_eq!(anchored(&check_bytes(claims, export)), [true]);
}
