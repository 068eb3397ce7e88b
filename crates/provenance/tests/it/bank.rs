use std::io::{Cursor, Write};

use gate_core::{Artifact, Scope, Verdict};
use gate_engine::Check;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{anchored, block_on, check, engine, rules, run};

const STATEMENT: &str = "Date;Libellé;Débit;Crédit\n13/01/2026;VIR ATELIER F-7;120,00;\n14/01/2026;VIR BOUTIQUE F-8;;75,50\n";

fn payment(group: &str, amount: &str, date: &str, reference: &str) -> Vec<Value> {
    let field =
        |(kind, value)| json!({"name": format!("{group}.{kind}"), "kind": kind, "value": value});
    Vec::from([("amount", amount), ("date", date), ("reference", reference)].map(field))
}

#[test]
fn a_claim_anchors_within_one_transaction() {
    let found = |fields: Vec<Value>| anchored(&run(check(&json!(fields), STATEMENT)));
    assert_eq!(
        found(
            [
                payment("a", "-120", "2026-01-13", "F-7"),
                payment("b", "75.5", "2026-01-14", "F-8")
            ]
            .concat()
        ),
        [true; 6]
    );
    assert_eq!(
        found(payment("a", "-120", "2026-01-14", "F-7")),
        [true, false, true]
    );
    assert_eq!(
        found(payment("a", "120", "2026-01-13", "F-8")),
        [false, true, false]
    );
}

#[test]
fn a_balance_is_in_the_currency_of_its_account() {
    let statement = ":20:1\n:25:NL91ABNA0417164300\n:28C:1\n:60F:C260112EUR500,00\n:61:260113D120,00NTRFF-7\n:62F:C260113EUR380,00\n";
    let claims = ["380", "380 EUR", "380 USD"]
        .map(|value| json!({"name": "balance", "kind": "amount", "value": value}));
    assert_eq!(
        anchored(&run(check(&json!(claims), statement))),
        [true, true, false]
    );
}

#[test]
fn a_saved_statement_is_not_fresh() {
    let saved = check(&json!(payment("a", "-120", "2026-01-13", "F-7")), STATEMENT);
    let report = run(saved.clone());
    assert_eq!(
        (report.verdict(), rules(&report)),
        (Verdict::Flag, vec!["not-fresh"])
    );
    assert_eq!(
        run(saved.set("require_fresh", true)).verdict(),
        Verdict::Fail
    );
}

#[cfg(unix)]
#[test]
fn the_feed_outranks_a_saved_copy_and_is_replayed_from_the_record() {
    let with_feed = |amount| {
        check(
            &json!(payment("a", amount, "2026-01-13", "F-7")),
            &STATEMENT.replace("120,00", "999,00"),
        )
        .set("feed", json!(["printf", STATEMENT]))
    };
    let engine = engine();
    assert_eq!(
        block_on(engine.check(
            with_feed("-120").set("require_fresh", true),
            &Scope::session("s")
        ))
        .verdict(),
        Verdict::Pass
    );
    assert_eq!(
        block_on(engine.replay("s")).unwrap().verdict(),
        Verdict::Pass
    );
    assert_eq!(run(with_feed("-999")).verdict(), Verdict::Fail);
    assert_eq!(
        run(with_feed("-120").set("feed", json!(["false"]))).verdict(),
        Verdict::Error
    );
}

#[test]
fn a_statement_whose_balances_do_not_follow_is_refused() {
    let statement = ":20:1\n:25:1\n:28C:1\n:60F:C260112EUR500,00\n:61:260113C120,00NTRFF-7\n:62F:C260113EUR380,00\n";
    let report = run(check(
        &json!(payment("a", "120", "2026-01-13", "F-7")),
        statement,
    ));
    let error = format!("{:?}", report.error);
    assert!(error.contains("from 500.00 to 380.00 (line 6)"), "{error}");
}

#[test]
fn a_transaction_is_told_from_others_on_its_line() {
    let objects = [("é", 5), ("b", 7)].map(|(label, amount)| {
        format!(r#"{{"side":"debit","amount":{amount},"label":"{label}"}}"#)
    });
    let json = format!(r#"{{"transactions":[{}]}}"#, objects.join(","));
    let records =
        [("01", "12{"), ("04", "05}"), ("04", "07}"), ("07", "00{")].map(|(code, amount)| {
            format!(
                "{code}30004{:12}1{:14}130126{:50}00000000000{amount}{:16}",
                "", "", "", ""
            )
        });

    for (file, own, other) in [
        (json, &objects[1], r#""amount":5"#),
        (records.concat(), &records[2], "0000000000005}"),
    ] {
        let claim = json!({"name": "amount", "kind": "amount", "value": "-7"});
        let report = run(check(&json!([claim]), &file));
        let anchor = &report.outcome.summary["fields"][0]["anchor"];
        let [start, end] = ["start", "end"].map(|key| anchor[key].as_u64().unwrap() as usize);
        assert_eq!(&String::from_iter(file.chars().take(end).skip(start)), own);

        let quoting = json!([{"name": "amount", "kind": "amount", "value": "-7", "quote": other}]);
        assert_eq!(anchored(&run(check(&quoting, &file))), [false]);
    }
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Its third row and its fourth column are hidden.
fn workbook() -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, target| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="{TYPES}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let row = |keys, cells: &str| {
        let cell = |text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
        format!(
            "<row {keys}>{}</row>",
            String::from_iter(cells.split(';').map(cell))
        )
    };
    let rows = [
        row("", "Date;Libellé;Montant;Référence"),
        row("", "13/01/2026;VIR F-7;-120,00;F-9"),
        row(r#"hidden="1""#, "14/01/2026;VIR F-8;-75,50"),
    ];
    let sheet = format!(
        r#"<worksheet><cols><col min="4" max="4" hidden="1"/></cols><sheetData>{}</sheetData></worksheet>"#,
        rows.concat()
    );
    let book = format!(
        r#"<workbook xmlns:r="{TYPES}"><sheets><sheet name="January" sheetId="1" r:id="r1"/></sheets></workbook>"#
    );
    zip(&[
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/sheet.xml", sheet.as_bytes()),
        (
            "_rels/.rels",
            link("officeDocument", "xl/workbook.xml").as_bytes(),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            link("worksheet", "sheet.xml").as_bytes(),
        ),
    ])
}

#[test]
fn the_hidden_cells_of_a_statement_anchor_nothing() {
    let claims = json!(
        [
            payment("a", "-120", "2026-01-13", "F-9"),
            payment("b", "-75.5", "2026-01-14", "F-8")
        ]
        .concat()
    );
    for file in [workbook(), zip(&[("january.xlsx", &workbook())])] {
        let report = run(Check::new("provenance")
            .input(
                "claims",
                Artifact::from_bytes("claims.json", claims.to_string()),
            )
            .input("source", Artifact::from_bytes("source", file)));
        assert_eq!(anchored(&report), [true, true, false, false, false, false]);
        assert!(rules(&report).contains(&"unread"));

        let anchor = &report.outcome.summary["fields"][0]["anchor"];
        assert_eq!(
            (&anchor["sheet"], &anchor["line"]),
            (&json!("January"), &json!(2))
        );
    }
}
