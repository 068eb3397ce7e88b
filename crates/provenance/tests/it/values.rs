use serde_json::json;

use crate::{check, expect, rules, run};

#[test]
fn an_amount_anchors_whole_with_its_sign_and_currency() {
    for (text, true_ones, wrong_ones) in [
        (
            "Frais 1 204,50 €",
            "1204.5|1.204,50 EUR",
            "204.50|1204|1|-1204.50|1204.50 USD",
        ),
        ("CHF 12'345.60", "12345.60", "345.60"),
        ("Rs 1,23,456.78", "123456.78", "23456.78|456.78"),
        ("Pay US$1,200.00 now", "1200|1200 USD", "1.2|200|1200 EUR"),
        ("Preis 1.200 € und 3,50 €", "1200", "1.2"),
        ("Rate 1.200 and 3.50", "1.2", "1200"),
        ("Betrag 120,- €", "120", "-120"),
        ("Saldo 120,00-", "-120", "120"),
        ("Total 120.00 CR\nSolde 5,00 € -", "-120|-5", "120|5"),
        ("<p>Total <s>120.00</s> 100.00", "100", "120"),
        ("Credit\t(120.00)\nThanks", "-120", "120"),
        ("CA$120.00 and $5.00 CAD", "120 CAD|5 CAD", "120 USD|5 USD"),
        (
            "<div style='display:flex'><b>2</b><b>50.00</b></div><p>49<sup>99</sup> €",
            "50|49.99",
            "250|4999",
        ),
        ("Avoir −€12,50", "-12.50", "12.50"),
        ("Prix 12€50", "12.50", "12|50"),
        ("Total.....120,00EUR", "120", ""),
        ("TVA 20,00 % 5,00", "5", "20"),
        (
            "12 rue Haute, FA-2026-42 du 01.02.2026 à 10:30, 9,00",
            "9",
            "12|2026|42|1.02|2.2026|10|30",
        ),
        ("Le 01/02/26 100,00", "100", "26100"),
        ("Prix 1\u{fffd}20,00 ou 5,00", "5", "20|120"),
    ] {
        expect(text, "amount", true_ones, wrong_ones);
    }
}

#[test]
fn an_amount_that_is_repeated_takes_the_currency_that_the_document_names() {
    expect(
        &format!("{}Prices are in CHF", "Item  5.00\n".repeat(5000)),
        "amount",
        "5 CHF",
        "5 EUR",
    );
}

#[test]
fn a_date_anchors_in_six_languages() {
    for text in [
        "1er mars 2026",
        "March 1st, 2026",
        "1st of March 2026",
        "1. März 2026",
        "1 mrt. 2026",
        "1 de marzo de 2026",
        "1° marzo 2026",
        "01-Mar-26",
        "2026-03-01T10:00:00Z",
        "01.03.2026",
        "01/03/26-15/03/26",
        "03/01/2026, 03/15/2026",
        "le 1er\nmars 2026",
        "Datum: 20260301",
    ] {
        expect(
            text,
            "date",
            "2026-03-01|1 March 2026",
            "2026-01-03|2025-03-01|2026-03-02",
        );
    }
    expect(
        "11 mars 2026, FA-2026-03-01, client 20260301",
        "date",
        "2026-03-11",
        "2026-03-01",
    );
}

#[test]
fn a_code_anchors_across_spaces_and_lines_and_never_in_part() {
    let whole = "FR7630006000011234567890189";
    let parts =
        "FR7630006000011234567890|FR7630006000|30006000011234567890189|FR7630006000011234567890188";
    for text in [
        "FR76 3000 6000 0112 3456 7890 189 BIC X",
        "IBAN fr76-3000-6000-0112-3456-7890-189",
        "Banque   FR76 3000 6000\nParis    0112 3456 7890 189",
    ] {
        expect(text, "iban", whole, parts);
    }
    expect(
        "TVA FR 11 123 456 782 75018 Paris",
        "vat_id",
        "FR11123456782",
        "FR11123456|11123456782|FR1112345678275018",
    );
    expect(
        "P.IVA 01234567890",
        "vat_id",
        "IT01234567890",
        "DE01234567890|IT0123456789",
    );
    assert_eq!(
        rules(&run(check(
            &json!([{"name": "iban", "value": "DE00370400440532013000"}]),
            "DE00 3704 0044 0532 0130 00"
        ))),
        ["iban-checksum"]
    );
}

#[test]
fn a_reference_is_never_part_of_a_longer_one() {
    expect(
        "N°FA–2026/0042.",
        "reference",
        "fa-2026/0042",
        "FA-2026|0042|2026/0042|FA-2026/004|FA-2026-0042|.*",
    );
    expect(
        "Nr.2026.17 vom 5 mai 2026, 120,00",
        "reference",
        "2026.17",
        "2026|17|120",
    );
    expect(
        "Ref FA-2026-\n0042",
        "reference",
        "FA-2026-0042",
        "FA-2026|0042",
    );
    expect(
        "Facture 2026 - 0042",
        "reference",
        "2026 - 0042",
        "2026|0042",
    );
    expect(
        "Invoice FA 2026 0042",
        "reference",
        "FA 2026 0042",
        "FA 2026|2026 0042|FA",
    );
    expect(
        "Invoice INV 0042 A\nThanks",
        "reference",
        "INV 0042 A",
        "INV 0042",
    );
    for text in [
        "INV 0042  A",
        "La facture INV 0042 a\nété payée",
        "INV 0042 A REGLER",
    ] {
        expect(text, "reference", "INV 0042", "");
    }
    expect("No 2026 0042", "reference", "2026 0042", "2026|0042");
    expect(
        "SOCIÉTÉ  du\nPort Neuf",
        "text",
        "Societe du Port Neuf",
        "Port Neu|Société du Pont",
    );
}

#[test]
fn three_decimals_are_a_fraction_in_json_in_english_and_in_a_rate() {
    expect(r#"{"price": 12.345}"#, "amount", "12.3450", "12345");
    expect("The fuel costs $3.459 a gallon", "amount", "3.4590", "3459");
    expect("Rate 4.125%", "percent", "4.1250", "4125");
    expect("The fee is €1.234", "amount", "1234", "1.2340");
    expect("The Noodle Bar\nTotal 50.000", "amount", "50000", "50");
}

#[test]
fn a_conversion_in_brackets_is_not_negative() {
    expect("Price USD 100.00 (EUR 92.00)", "amount", "92", "-92");
    expect("Profit $100.00 ($92.00)", "amount", "-92", "92");
}

#[test]
fn a_whole_number_does_not_anchor_without_its_fraction() {
    expect("Add 2 3/4 cups and 5 eggs", "amount", "5", "2");
}

#[test]
fn a_quote_keeps_its_negation_and_its_minus() {
    expect("Sadly we can’t ship", "text", "we can't", "we can");
    expect("It is Ben's turn", "text", "is Ben", "");
    expect("Growth was -5% in May", "text", "-5% in May", "5% in May");
}

#[test]
fn the_number_of_a_version_or_a_section_is_no_date() {
    for label in ["Firmware version", "Version:", "see section", "v."] {
        let source = format!("Issued 25.11.2025\n{label} 1.12.25 applies");
        expect(&source, "date", "2025-11-25", "2025-12-01|2025-01-12");
    }
    for dated in ["Paid 1.12.25", "Version 01.12.2025"] {
        let source = format!("Issued 25.11.2025\n{dated}");
        expect(&source, "date", "2025-12-01", "");
    }
}
