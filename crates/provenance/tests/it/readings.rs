//! Figures and dates that can be read in two ways anchor only as the source shows.

use gate_core::Artifact;
use gate_engine::Check;
use serde_json::json;

use crate::{anchored, check, expect, rules, run};

/// Whether the figure anchors as 1.275, and as 1275.
fn readings(name: &str, source: &str) -> Check {
    let claims = json!([
        {"name": "a", "kind": "number", "value": "1.275"},
        {"name": "b", "kind": "number", "value": "1275"},
    ]);
    Check::new("provenance")
        .input(
            "claims",
            Artifact::from_bytes("claims.json", claims.to_string()),
        )
        .input("source", Artifact::from_bytes(name, source.to_owned()))
}

#[test]
fn the_document_settles_the_decimal_mark() {
    for (name, source, is_fraction) in [
        ("a.csv", "name,kg\nbolt,1.275\nnut,2.000\n", true),
        ("a.csv", "name;kg\nbolt;1,275\nnut;2,125\n", true),
        ("a.json", r#"{"kg": 1.275, "prix": "9,50 €"}"#, true),
        ("a.json", r#"{"kg": "1.275", "prix": "9,50 €"}"#, false),
        ("a.txt", "The bag weighs 1.275 kg", true),
        ("a.txt", "Le sac pèse 1,275 kg", true),
        ("a.txt", "Ratio 1.275, 0.125", true),
        ("a.txt", "1,275 people", false),
        ("a.txt", "Es kamen 1.275 Gäste und blieben", false),
        ("a.txt", "共有1,275人", false),
    ] {
        let found = anchored(&run(readings(name, source)));
        assert_eq!(found, [is_fraction, !is_fraction], "{source}");
    }
    for source in [
        "$1,275",
        "Total €1,275",
        "1.275 €",
        "Abschnitt 3.2: 1.275 €",
    ] {
        expect(source, "amount", "1275", "1.2750");
    }
    expect("Le gazole est à 1,859 €/l", "amount", "1.8590", "1859");
}

#[test]
fn a_decimal_mark_with_no_evidence_or_with_both_needs_the_setting() {
    for (name, source) in [
        ("a.txt", "Ratio 1.275"),
        ("a.csv", "name;kg\nbolt;1.275\nnut;2.125\n"),
        ("a.txt", "See the notes 12,14 for 1.275"),
        ("a.txt", "The 1.275, 2.50 and 3,50"),
    ] {
        let report = run(readings(name, source));
        assert_eq!(anchored(&report), [false, false], "{source}");
        assert_eq!(rules(&report), ["decimal-mark"]);

        let with = |mark| anchored(&run(readings(name, source).set("decimal_mark", mark)));
        assert_eq!(with("point"), [true, false]);
        assert_eq!(with("comma"), [false, true]);
    }

    let shown = readings("a.txt", "1.275 at $9.50").set("decimal_mark", "comma");
    assert_eq!(anchored(&run(shown)), [true, false]);
}

#[test]
fn a_short_dotted_date_needs_evidence() {
    for source in [
        "Gizmo 1.12.25",
        "Router X  1.12.25",
        "1.12.25 Scope of works",
        "Updated to 1.12.25",
        "Date  25.11.25\nGizmo  1.12.25",
    ] {
        expect(source, "date", "", "2025-12-01|2025-01-12");
    }
    expect(
        "Gizmo 10.12.25\nVersion\n11.12.25",
        "date",
        "",
        "2025-12-10|2025-12-11",
    );

    for source in [
        "Lieferdatum: 1.12.25",
        "geliefert am 1.12.25",
        "Kasse 2  1.12.25 14:05",
        "Miete 01.12.25",
        "item,date\na,2.11.25\nb,3.11.25\nc,4.11.25\nd,5.11.25\ne,1.12.25\n",
    ] {
        expect(source, "date", "2025-12-01", "");
    }
}

#[test]
fn a_heading_scales_the_figures_under_it() {
    for heading in [
        "in thousands",
        "(In thousands of U.S. dollars)",
        "All amounts are in USD thousands",
        "en milliers d'euros",
        "k€",
        "Angaben in TEUR",
        "$000",
        "£'000",
        "单位:千元",
    ] {
        let source =
            format!("{heading}\n           2025    2024\nAlpha     1 234     (87)\nBeta 56");
        expect(
            &source,
            "amount",
            "1234000|-87000|56000",
            "1234|-87|56|2025000",
        );
    }

    let accounts = "(in millions, except per share)\n\
        \x20                     Note     2025\n\
        Revenue                  4    1,234\n\
        Earnings per share:\n\
        Basic                          2.15\n\
        Employees                       310\n\
        A fine of $7,500 was paid.";
    let wrong = "1234|4000000|2150000|310000000|7500|7500000000";
    expect(accounts, "amount", "1234000000|2.15", wrong);
}

#[test]
fn a_heading_keeps_to_its_column_or_its_row() {
    let table = "site,sales (k€),fee\nLyon,120,9.50\nNice,80,7.25\n";
    expect(
        table,
        "amount",
        "120000 EUR|80000|9.50",
        "120|9500|80000 USD",
    );
    expect(
        "Sales (€m)  12.5\nFee  9.50",
        "amount",
        "12500000|9.50",
        "12.5|9500000",
    );
    expect(
        "Umsatz 450 TEUR\nPorto 9,50",
        "amount",
        "450000|9.50",
        "450|9500",
    );

    expect(
        "Sales  120  k€\nFee  9.50",
        "amount",
        "120000|9.50",
        "120|9500",
    );
    expect(
        "Es wurden TEUR 450 erzielt.\nPorto  9,50",
        "amount",
        "450000|9.50",
        "450|9500",
    );
    expect("Sales  120\nAll amounts in thousands", "amount", "", "120");

    for prose in [
        "It is used in thousands\nof homes",
        "It is used in thousands of homes",
        "In millions of cases",
        "Distance in miles",
    ] {
        expect(
            &format!("{prose}\nFee  9.50"),
            "amount",
            "9.50",
            "9500|9500000",
        );
    }

    let claims = json!([{"name": "a", "kind": "amount", "value": "56"}]);
    let report = run(check(&claims, "in thousands\nBeta  56"));
    let said = format!("{:?}", report.outcome);
    assert!(said.contains("is 56000"), "{said}");
}

#[test]
fn a_quantity_and_a_price_are_told_from_one_amount_by_evidence() {
    expect("Chaises  3  418,20", "amount", "", "418.20|3418.20");
    for source in [
        "Article  Qté  Prix\nChaises  3  418,20",
        "Chaises  3  418,20  1254,60",
        "Chaise\t3\t418,20",
    ] {
        expect(source, "amount", "418.20", "3418.20");
    }

    expect("Chaises 2 100,00", "amount", "", "2100|100");
    expect(
        "Article   Qté Prix\nChaises     2 100,00",
        "amount",
        "",
        "2100|100",
    );
    expect("Chaises 2 100,00 200,00", "amount", "100|200", "2100");
    for source in [
        "Total 2 100,00",
        "Chaises 2\u{a0}100,00",
        "Chaises : 2 100,00",
        "Chaises    2 100,00",
        "Il reste 2 100,00 € à payer",
        "Chaises 2 100,00\nTable 50,00\nTotal 2 150,00",
    ] {
        expect(source, "amount", "2100", "100");
    }
}

#[test]
fn both_ends_of_a_range_of_days_anchor() {
    for source in [
        "March 3-5, 2026",
        "3–5 March 2026",
        "du 3 au 5 mars 2026",
        "3.-5. März 2026",
    ] {
        expect(
            source,
            "date",
            "2026-03-03|2026-03-05",
            "2026-03-04|2005-03-03",
        );
    }
    expect(
        "30 March - 12 April 2026",
        "date",
        "2026-03-30|2026-04-12",
        "2012-03-30",
    );
    expect(
        "Dec 30 to Jan 2, 2026",
        "date",
        "2025-12-30|2026-01-02",
        "2026-12-30",
    );
    expect("Room 3 - 5 March 2026", "date", "2026-03-05", "2026-03-03");
}

#[test]
fn eight_digits_are_a_date_after_its_label_or_before_a_time() {
    expect("Date: 25032018", "date", "2018-03-25", "");
    expect("0036 25032018 13:11:54", "date", "2018-03-25", "");
    expect("Order 25032018", "date", "", "2018-03-25");
    expect("Date: 04032018", "date", "", "2018-03-04|2018-04-03");
}

#[test]
fn cents_belong_to_their_amount() {
    for source in ["five dollars and fifty cents", "5 dollars and 50 cents"] {
        expect(source, "amount", "5.50", "5|50");
    }
    expect(
        "Total S/20.50, S/. 7.00",
        "amount",
        "20.50|7",
        "20.50 USD|50",
    );
    expect(
        "TOTAL 170. 00\nCASH 200. 50",
        "amount",
        "170|200.50",
        "200|50",
    );
    expect("It cost 170. 25 people came", "amount", "170", "170.25");
}

#[test]
fn a_repeated_value_keeps_the_role_that_its_label_gives() {
    let dates = "Invoice date: 20.09.2018\nValid 20.09.2018\nSettle 03.10.2018";
    expect(dates, "due_date", "2018-10-03", "2018-09-20");

    let numbers = "Rechnung Nr. E7011\nBestellung: 7011\nBitte Belegnummer 7011 angeben";
    expect(numbers, "number", "E7011", "7011");

    let totals = "Netto  198,00\nSteuerbasisbetrag USt. 19%  198,00  37,62\nBrutto  235,62";
    expect(totals, "vat_total", "37.62", "198|235.62");
}
