//! Values as prose, contracts and other scripts write them.

use serde_json::json;

use crate::{anchored, check, expect, rules, run};

const MARCH: &str = "2031-03-04";
const APRIL: &str = "2031-04-03";

#[test]
fn the_document_settles_the_order_of_day_and_month() {
    for evidence in [
        "25/03/2031",
        "Facture",
        "£18.00",
        "Leeds, United Kingdom",
        "RM18.00",
    ] {
        expect(&format!("04/03/2031\n{evidence}"), "date", MARCH, APRIL);
    }
    for evidence in ["Facture 03/25/2031", "USD 18.00", "Austin, TX 78701"] {
        expect(&format!("04/03/2031\n{evidence}"), "date", APRIL, MARCH);
    }
}

#[test]
fn an_order_with_no_evidence_or_with_both_needs_the_setting() {
    let claims = json!([
        {"name": "a", "kind": "date", "value": MARCH},
        {"name": "b", "kind": "date", "value": APRIL},
    ]);
    for evidence in [
        "$18.00",
        "We ship to France",
        "25/03/2031 03/25/2031",
        "Austin, TX 78701\n18.00 EUR",
        "Facture 18,00 CAD",
    ] {
        let open = || check(&claims, &format!("04/03/2031\n{evidence}"));
        let report = run(open());
        assert_eq!(anchored(&report), [false, false], "{evidence}");
        assert_eq!(rules(&report), ["day-order"]);
        assert_eq!(
            anchored(&run(open().set("dates", "day-first"))),
            [true, false]
        );
        assert_eq!(
            anchored(&run(open().set("dates", "month-first"))),
            [false, true]
        );
    }

    let shown = check(&claims, "04/03/2031 to 04/25/2031").set("dates", "day-first");
    assert_eq!(anchored(&run(shown)), [false, true]);
}

#[test]
fn a_date_anchors_in_any_usual_wording() {
    for text in [
        "December 21, 2025",
        "this 21st day of December, 2025",
        "the twenty-first day of December in the year 2025",
        "December the 21st, 2025",
        "December twenty-first, 2025",
        "Sunday, Dec. 21, '25",
        "Dec 21, 25",
        "Dec  21, 2025",
        "21st day of December, A.D. 2025",
        "Dec-21-25",
        "21DEC25",
        "2025 December 21",
        "Room 1 December 21, 2025",
        "于2025年12月21日签订",
        "二〇二五年十二月二十一日",
        "令和7年12月21日",
        "2025년 12월 21일에",
        "٢١/١٢/٢٠٢٥",
        "२१-१२-२०२५",
    ] {
        expect(
            text,
            "date",
            "2025-12-21",
            "2025-12-01|2021-12-01|2007-12-21",
        );
    }
    expect(
        "Clause 5 may in 2025 apply\n3  March 2026",
        "date",
        "",
        "2025-05-05|2026-03-03",
    );
    expect("17 Nov 98", "date", "1998-11-17", "2098-11-17");
    expect(
        "March 3-15\nMay 4, 12 people",
        "date",
        "",
        "2015-03-03|2012-05-04",
    );
}

#[test]
fn an_amount_takes_its_scale() {
    for (text, true_ones, wrong_ones) in [
        (
            "raised $2.5 million in",
            "2500000 USD|$2.5 million",
            "2.5|2500000 EUR",
        ),
        (
            "raised $2.125\nbillion",
            "2125000000",
            "2.125|2125|2125000000000",
        ),
        (
            "£40k, $3.4m and €2bn",
            "40000|3400000|2000000000",
            "40|3.4|2",
        ),
        (
            "3,4 M€ et 2 millions d'euros",
            "3400000 EUR|2000000 EUR",
            "3.4|2",
        ),
        ("1,5 Mio. € Umsatz", "1500000 EUR", "1.5|1500000 USD"),
        ("Rs. 1.5 crore", "15000000 INR", "1.5"),
        ("from $2 to $3 million", "3000000", "2|3"),
        ("$4.5–$5 billion", "5000000000", "4.5|-4.5|5"),
        ("$5 mil, or $2.5bil", "", "5|5000|5000000|2.5"),
        ("from $500 to $3 million", "500|3000000", "3"),
        (
            "价款为1億2000万円。",
            "120000000 JPY",
            "1|2000|20000000|100000000",
        ),
        ("Milk $4.99 T\nEggs €2.50 B", "4.99|2.50", ""),
    ] {
        expect(text, "amount", true_ones, wrong_ones);
    }
}

#[test]
fn money_is_named_by_a_sign_or_in_words() {
    for (text, true_ones, wrong_ones) in [
        (
            "RM62.40 Rp50.000 R120.00",
            "62.40 MYR|120 ZAR",
            "2.40|62.40 USD",
        ),
        ("Rs.1,23,456/- and 9.50", "123456 INR", "23456"),
        ("6,000 dollars, or $9.50", "6000 USD", "600|6000 EUR"),
        ("500 Canadian dollars, or 9.50", "500 CAD", "500 USD"),
        ("try 3 times, 5 pounds of tea, 9.50", "9.50", "3|5"),
        (
            "a 250-dollar fee, 900\ndollars, $10-$20",
            "250|900|10|20",
            "-20",
        ),
        ("Change $.50", "0.50", "50"),
        ("总金额为18,500.00元整", "18500 CNY", "8500|18"),
        ("１，２００円と50,000원을", "1200 JPY|50000 KRW", "200"),
        (
            "Six Thousand Two Hundred and Five Dollars",
            "6205 USD",
            "5|205|6000",
        ),
        ("two point five million dollars", "", "5000000"),
        ("ten dollars and fifty cents", "10.50", "10"),
    ] {
        expect(text, "amount", true_ones, wrong_ones);
    }
}

#[test]
fn half_of_a_spaced_amount_is_no_total() {
    expect(
        "Total TTC : 3  418,20 EUR",
        "amount",
        "",
        "418.20|3|3418.20",
    );
    expect("Total TTC  3  418,20", "total", "", "418.20|3|3418.20");
    expect("Total     3     418,20", "amount", "418.20", "3418.20");
}

#[test]
fn a_number_and_a_percentage_are_kinds_of_their_own() {
    let text = "1,200 jars of 250ml at $2.40, less 7.5%-8% or 3 per cent, for 2 million homes";
    let numbers = ["1200", "250", "2000000", "200", "2.40", "7.5", "3", "2"];
    let claims = numbers.map(|value| json!({"name": "count", "kind": "number", "value": value}));
    let found = anchored(&run(check(&json!(claims), text)));
    assert_eq!(found, [true, true, true, false, false, false, false, false]);

    expect(text, "percent", "7.5|7.5%|3", "2.40|1200|5|-8");
    expect(text, "amount", "2.40", "7.5|250|3|2000000");
}

#[test]
fn a_reference_keeps_its_suffix() {
    for (text, whole) in [
        ("KB 0318 C dated 6 June", "KB 0318 C"),
        ("KB 0318 C DATED 6 JUNE", "KB 0318 C"),
        ("KB 0318 CORR dated", "KB 0318 CORR"),
        ("KB 0318 RX, paid", "KB 0318 RX"),
        ("KB 0318 bis du 6 juin", "KB 0318 bis"),
    ] {
        expect(text, "reference", whole, "KB 0318");
    }
    for text in [
        "KB 0318 OF 6 JUNE",
        "KB 0318 PO: 7",
        "KB 0318 PAID",
        "KB 0318 N° client 7",
    ] {
        expect(text, "reference", "KB 0318", "");
    }
}

#[test]
fn a_text_anchors_in_any_script() {
    for (text, true_ones, wrong_ones) in [
        ("हर महीने की पहली तारीख", "महीने की पहली", "महीना|महीन|पहल"),
        ("ผู้เช่าต้องชำระค่าเช่า", "ต้องชำระ|ค่าเช่า", "ตองชำระ|ผู|ค่าเช่"),
        ("담당자 박서준은 영업부", "박서준", "배수진|박서|서준"),
        (
            "供应商是青禾木业\n有限公司，地址",
            "青禾木业有限公司",
            "青禾林业",
        ),
        ("かぎを返す", "かぎ", "かき"),
        ("عالٍ جداً", "عالٍ جداً|عال جدا", "عالَ"),
        ("Hauptstraße, ΟΔΌΣ", "HAUPTSTRASSE|οδός", "Hauptstrase"),
        (
            "(the “Vendor”) « Acme »",
            "the \"Vendor\"|\"Acme\"",
            "the \"Buyer\"",
        ),
        (
            "the rent—due monthly—is",
            "the rent|due monthly",
            "due month",
        ),
        (
            "in good condi-\ntion, and",
            "good condition|good condi- tion",
            "good condi|tion",
        ),
        (
            "<p>a <b>fair</b>ly <i>long</i>, lease",
            "a fairly long, lease",
            "a fair",
        ),
    ] {
        expect(text, "text", true_ones, wrong_ones);
    }
}

#[test]
fn a_quote_may_take_many_lines() {
    let quote = "and so on ".repeat(40);
    expect(
        &"and so on\n".repeat(40),
        "text",
        &quote,
        &format!("{quote} and"),
    );
}
