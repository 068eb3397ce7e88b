//! What a loose name, a missing label or a page's script does to a pass.

use gate_core::Artifact;
use gate_engine::Check;
use serde_json::json;

use crate::{anchored, check, expect, rules, run};

/// The rules of the findings for one claim.
#[track_caller]
fn expect_rules(source: &str, name: &str, kind: &str, value: &str, expected: &[&str]) {
    let claims = json!({"fields": [{"name": name, "kind": kind, "value": value}]});
    let report = run(check(&claims, source));
    assert_eq!(rules(&report), expected, "{name} = {value} in {source:?}");
}

#[track_caller]
fn only(source: &str, name: &str, right: &[&str], wrong: &[&str]) {
    for value in right {
        expect_rules(source, name, "amount", value, &[]);
    }
    for value in wrong {
        expect_rules(source, name, "amount", value, &["misplaced"]);
    }
}

#[test]
fn a_subtotal_a_tax_and_an_amount_due_do_not_pass_for_each_other() {
    for text in [
        "Subtotal   750.00\nVAT   150.00\nTotal   900.00",
        "Total HT   750,00\nTVA   150,00\nTotal TTC   900,00",
        "Total   750.00\nTax   150.00\nAmount due   900.00",
    ] {
        only(text, "subtotal", &["750"], &["150", "900"]);
        only(text, "tax", &["150"], &["750", "900"]);
        only(text, "invoice.amountDue", &["900"], &["750", "150"]);
    }
}

#[test]
fn a_loose_name_follows_its_own_label() {
    let text = "Subtotal   800.00\nDiscount   50.00\nNet   750.00\nState tax   45.00\n\
                City tax   15.00\nTotal   810.00\nDeposit   200.00\nBalance due   610.00";
    only(text, "subtotal", &["800", "750"], &["50", "610"]);
    only(text, "tax", &["45", "15"], &["50", "810"]);
    only(text, "amount_due", &["610"], &["810", "200"]);
    only(text, "shipping.tax", &["50"], &[]);
}

#[test]
fn the_tax_of_a_row_is_not_the_documents() {
    let claims = json!([{"name": "tax", "kind": "amount", "value": "2.00", "group": "pen"}]);
    let text = "Pen   10.00   2.00\nInk   20.00   4.00\n\nVAT   6.00\nTotal   36.00";
    assert_eq!(anchored(&run(check(&claims, text))), [true]);
}

#[test]
fn in_a_file_of_rows_a_loose_name_is_a_column() {
    let rows = "order,subtotal,tax,total\nA1,10.00,2.00,12.00\nA2,20.00,4.00,24.00\n";
    for (value, expected) in [("2", true), ("4", true), ("20", false)] {
        let claims = json!([{"name": "tax", "kind": "amount", "value": value}]);
        let check = Check::new("provenance")
            .input(
                "claims",
                Artifact::from_bytes("claims.json", claims.to_string()),
            )
            .input("source", Artifact::from_bytes("orders.csv", rows));
        assert_eq!(anchored(&run(check)), [expected], "{value}");
    }
}

#[test]
fn a_role_that_nothing_shows_is_refused_or_flagged() {
    let items = "Invoice 12\nDesk 750.00\nChair 150.00";
    expect(items, "total", "", "150");
    expect_rules(items, "total", "amount", "750", &["role-unconfirmed"]);
    expect_rules("Desk 750.00", "total", "amount", "750", &[]);

    let taxes = "Rod   2   60.00   120.00\nCGST   10.80\nSGST   10.80\nTotal   141.60";
    expect(taxes, "vat_total", "", "60");
    expect(
        "Soup   6.25\nAmount   20.75\nVisa   20.75",
        "total",
        "20.75",
        "6.25",
    );

    let day = "2026-01-31";
    let period = "Stay from 2026-01-20 to 2026-01-31";
    expect_rules(period, "issue_date", "date", day, &["role-unconfirmed"]);
    expect_rules("2026-01-31\nDue 2026-02-28", "issue_date", "date", day, &[]);
}

#[test]
fn a_page_with_a_script_or_a_linked_sheet_is_flagged() {
    for (head, expected) in [
        ("<script>go()</script>", &["unrendered"][..]),
        ("<link rel=stylesheet href=a.css>", &["unrendered"]),
        ("<style>@import 'a.css';</style>", &["unrendered"]),
        ("<body onload='go()'>", &["unrendered"]),
        ("<script type='application/ld+json'>{}</script>", &[]),
        ("<link rel=icon href=a.png>", &[]),
    ] {
        let page = format!("<!doctype html><html>{head}<p>Total 900.00</p></html>");
        expect_rules(&page, "total", "amount", "900", expected);

        let mail = format!("MIME-Version: 1.0\nContent-Type: text/html\n\n{page}");
        expect_rules(&mail, "total", "amount", "900", expected);
    }
}
