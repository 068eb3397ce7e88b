use gate_core::{Artifact, Verdict};
use serde_json::{Value, json};

use crate::{anchored, check, expect, rules, run};

fn item(text: &str, amount: &str, group: Option<&str>) -> Value {
    json!([
        {"name": "item", "kind": "text", "value": text, "group": group},
        {"name": "amount", "kind": "amount", "value": amount, "group": group},
    ])
}

#[test]
fn a_group_anchors_in_one_line_item_however_it_wraps() {
    let line = |name, amount| {
        format!(
            "<InvoiceLine><ID>1</ID><LineExtensionAmount currencyID='EUR'>{amount}\
             </LineExtensionAmount><Item><Name>{name}</Name></Item></InvoiceLine>"
        )
    };
    let e_invoice = format!(
        "<Invoice xmlns='urn:oasis:names:specification:ubl:schema:xsd:Invoice-2'>{}{}</Invoice>",
        line("Brackets zinc", "24.00"),
        line("Shelves oak", "57.00")
    );

    for source in [
        "Item  Amount\nBrackets zinc  24.00\nShelves oak  57.00\nTotal  81.00",
        "Item  Amount\nBrackets  24.00\n  Zinc\nShelves  57.00\n  Oak\nTotal  81.00",
        "Item  Amount\nBrackets  24.00\nZinc\nShelves  57.00\nOak\n                Total  81.00",
        "Item  Amount\nBrackets,\nzinc  24.00\nShelves,\noak  57.00",
        "SHOP\nBRACKETS\nZINC\n  8 x 3.00  24.00\nSHELVES\nOAK\n  3 x 19.00  57.00",
        "Code  Amount\n1001  24.00\nBRACKETS ZINC\n1002  57.00\nSHELVES OAK",
        "Item  Amount\n\nBrackets\nZinc  24.00\n\nShelves\nOak  57.00",
        "Brackets in zinc cost $24.00.\nShelves in oak cost $57.00.",
        "<html><table><tr><td>Brackets<br>Zinc<td>24.00<tr><td>Shelves<br>Oak<td>57.00</table>",
        &e_invoice,
    ] {
        for (words, own, other) in [
            (["Brackets", "zinc"], "24", "57"),
            (["Shelves", "oak"], "57", "24"),
        ] {
            for word in words {
                let found = |amount| anchored(&run(check(&item(word, amount, Some("1")), source)));
                assert_eq!(found(own), [true, true], "{word} in {source}");
                assert_eq!(found(other), [true, false], "{word} in {source}");
            }
        }
    }
}

#[test]
fn a_lists_item_is_a_row_and_a_mere_prefix_is_not() {
    const SOURCE: &str = "Brackets  24.00\nShelves  57.00";
    let named = |prefix: &str| {
        let claims = json!([
            {"name": format!("{prefix}.item"), "kind": "text", "value": "Brackets"},
            {"name": format!("{prefix}.price"), "kind": "amount", "value": 57},
        ]);
        anchored(&run(check(&claims, SOURCE)))
    };
    assert_eq!(named("lines.0"), [true, false]);
    assert_eq!(named("order"), [true, true]);

    for is_row in [true, false] {
        let map = json!({"/*/item": {"kind": "text", "row": is_row}, "/*/price": {"kind": "amount", "row": is_row}});
        let map = Artifact::from_bytes("map.json", map.to_string());
        let report =
            run(check(&json!([{"item": "Brackets", "price": 57}]), SOURCE).input("map", map));
        assert_eq!(anchored(&report), [true, !is_row]);
    }
}

#[test]
fn a_row_is_in_one_source() {
    let other = Artifact::from_bytes("other", "Shelves  57.00");
    let report =
        run(check(&item("Brackets", "57", Some("1")), "Brackets  24.00").input("source", other));
    assert_eq!(rules(&report), ["misplaced"]);
}

#[test]
fn claims_with_no_group_keep_to_one_entry_of_a_list() {
    for source in [
        r#"[{"on": "2026-01-13", "to": "Baker", "sum": 18.4}, {"on": "2026-01-14", "sum": 21}]"#,
        "<?xml version='1.0'?><list><entry><day>2026-01-13</day><to>Baker</to><sum>18.40</sum></entry>\
         <entry><day>2026-01-14</day><sum>21.00</sum></entry></list>",
        "A bank\nMain Street\nTown\nAugust\n13 Aug 2025  Baker  18.40\n14 Aug 2025  A  21.00\n15 Aug 2025  B  -3.00",
        r#"[{"on": "2026-01-13", "to": "Baker", "sum": {"net": 18.4}},
            {"on": "2026-01-14", "sum": {"net": 21}}]"#,
        "Kiedy  Kto  Ile\n2026-01-13  Baker  18.40\n2026-01-14  Garage  21.00",
        "Bank\nMain Street\nTown\nDate        Details   Paid out   Paid in\n13 Jan 2026  Baker                18.40\n             Garage               21.00",
    ] {
        let found = |amount| anchored(&run(check(&item("Baker", amount, None), source)));
        assert_eq!(found("18.40"), [true, true], "{source}");
        assert_eq!(found("21.00"), [true, false], "{source}");
    }
}

#[test]
fn a_printed_statements_column_gives_the_sign() {
    let table = "Date        Libellé     Débit      Crédit     Solde\n\
                 13/02/2026  EAU         12,00                 88,00\n\
                 14/02/2026  TOTAL             3,00            85,00\n\
                 15/02/2026  VIREMENT               45,00     130,00\n\
                 Total des opérations    15,00      45,00";
    expect(table, "amount", "-12|-3|45|88|15|-15", "12|3|-45|-88");
    expect(&format!("Facture 7\n{table}"), "amount", "12|45", "-12");
}

#[test]
fn a_statement_that_its_running_balance_contradicts_is_refused() {
    let source =
        "Date,Payee,Amount,Balance\n2026-01-13,Wages,90.00,90.00\n2026-01-14,Baker,18.40,71.60\n";
    let report = run(check(&item("Baker", "18.40", None), source));
    assert_eq!(report.verdict(), Verdict::Error);
    assert!(report.error.unwrap().contains("line 3"));
}

#[test]
fn a_statements_open_date_needs_evidence_or_the_setting() {
    let dated = |day: &str, source: &str| {
        check(
            &json!([{"name": "date", "kind": "date", "value": day}]),
            source,
        )
    };
    let open = "Date,Text,Amount\n03/02/2026,A,-1.00\n";
    for day in ["2026-02-03", "2026-03-02"] {
        assert_eq!(rules(&run(dated(day, open))), ["day-order"]);
        let report = run(dated(day, open).set("dates", "month-first"));
        assert_eq!(anchored(&report), [day == "2026-03-02"]);
        let report = run(dated(day, "Date;Libellé;Montant\n03/02/2026;A;-1,00\n"));
        assert_eq!(anchored(&report), [day == "2026-02-03"]);
    }
}
