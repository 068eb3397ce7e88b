//! One fault gives one rule at its line, and Test Compta Demat's answer.

use std::collections::BTreeSet;

use gate_core::{Artifact, Context, Gate, Lang, Policy, Scope, Verdict};
use gate_ledger_fc::FecGate;
use serde_json::json;

use super::*;

const ACCEPTS: bool = true;
const REJECTS: bool = false;

/// The file, what it must raise, and TCD's answer.
#[rustfmt::skip]
fn cases() -> Vec<(String, &'static str, bool)> {
    let by_sens = |from: &str, to: &str| {
        SOUND.replace("Debit|Credit", "Montant|Sens").replace("|0,00|||", "|D|||").replace("|0,00|A|", "|+1|A|")
            .replace("|0,00|1000,00|", "|1000,00|c|").replace("|0,00|100,00|", "|100,00|C|").replace("|0,00|20,00|", "|20,00|-1|")
            .replace("|0,00|120,00|", "|120,00|C|").replace("|0,00|5,50|", "|5,50|C|").replacen(from, to, 1)
    };
    let in_order = |order: [usize; 10]| order.map(|line| SOUND.split_inclusive('\n').nth(line - 1).unwrap()).concat().replace("20250430", "20250331").replace("20250420", "20250320");
    let numbered = |[a, b, c, d]: [&str; 4]| {
        SOUND.replace("Banque|3|", &format!("Banque|{c}|")).replace("Banque|4|20250420", &format!("Banque|{d}|20250420"))
            .replace("Reports|1|", &format!("Reports|{a}|")).replace("Ventes|2|", &format!("Ventes|{b}|"))
    };
    vec![
        (SOUND.to_owned(), "", ACCEPTS),
        (by_sens("", ""), "", ACCEPTS),
        (edit(&[9], "5,50", "+0005,5"), "", ACCEPTS),
        (edit(&[9], "5,50|0,00", "5,50000000000000000000000+|"), "", ACCEPTS),
        (edit(&[9], "|||20250430", "||00000000|20250430"), "", ACCEPTS),
        (edit(&[9], "|Frais|5", "|\"Frais|5"), "", ACCEPTS),
        (edit(&[1], "Credit", " CRÉDIT "), "", ACCEPTS),
        (SOUND.replace('\n', "|\n"), "", ACCEPTS),
        (SOUND.replace('\n', "|x\n"), "", ACCEPTS),
        (edit(&[7, 8], "|3|", "|1|").replace("|4|", "|2|").replace("|Ventes|2|", "|Ventes|1|"), "", ACCEPTS),
        (SOUND.replace("|3|", "|B8|").replace("|4|", "|B9|"), "", ACCEPTS),
        (SOUND.lines().next().unwrap().to_owned(), "file-empty:0", REJECTS),
        (String::new(), "file-empty:0", REJECTS),
        ("%PDF-1.4".to_owned(), "file-type:0", REJECTS),
        (SOUND.replace('|', ";"), "separator:1", REJECTS),
        (format!("Export\n{SOUND}"), "title-row:1", REJECTS),
        (format!("{SOUND}Total\n"), "total-row:11", REJECTS),
        (edit(&[9], "5,50", "\"5,50\""), "quoted-fields:9", REJECTS),
        (SOUND.replace('|', "\t").replacen("Solde", "a|b", 1), "pipe-in-tab-file:2", ACCEPTS),
        (SOUND.replace('\n', "\r\n").replacen("20250105||\r", "20250105||", 1), "line-ending-mixed:2", REJECTS),
        (SOUND.replace("|Idevise", "").replace("||\n", "|\n"), "header-missing-field:1", REJECTS),
        (edit(&[1], "CompAuxNum", "CompteAuxNum"), "header-missing-field:1", REJECTS),
        (edit(&[1], "Debit|Credit", "Credit|Debit"), "header-order:1", ACCEPTS),
        (SOUND.replace('\n', "|PieceRef\n"), "header-duplicate-field:1", ACCEPTS),
        (format!("{SOUND} \n"), "line-blank:11", REJECTS),
        (edit(&[5], "Table", "Ta|ble"), "line-field-count:5", REJECTS),
        (edit(&[7, 8], "BQ|Banque", "BQ|Ban|que"), "line-field-count:7 line-field-count:8", REJECTS),
        (edit(&[5], "Table", "Ta\nble"), "line-field-count:5 line-field-count:6", REJECTS),
        (by_sens("20250105||", "20250105"), "line-field-count:2", ACCEPTS),
        (edit(&[5], "|V1|", "| |"), "field-empty:5", REJECTS),
        (edit(&[4], "|2|", "||"), "field-empty:4", REJECTS),
        (edit(&[4], "VT|", "|"), "field-empty:4", REJECTS),
        (edit(&[4], "|411|", "||"), "field-empty:4", REJECTS),
        (edit(&[9], "627", "62X"), "account-prefix:9", ACCEPTS),
        (SOUND.replace(',', "."), "amount-decimal-point:2", REJECTS),
        (edit(&[2], "1000,00", "1\u{202f}000,00"), "amount-thousands-separator:2", REJECTS),
        (edit(&[2], "1000,00", "1.000,00"), "amount-thousands-separator:2", REJECTS),
        (edit(&[2], "1000,00", "mille"), "amount-format:2", REJECTS),
        (edit(&[2], "1000,00", "1,0E+3"), "amount-format:2", ACCEPTS),
        (by_sens("|D|", "|1|"), "sens-value:2", REJECTS),
        (edit(&[5], "20250213", "13/02/2025 10:00:00"), "date-format:5", ACCEPTS),
        (edit(&[5], "20250213", "13/2/25"), "date-format:5", REJECTS),
        (edit(&[5], "20250213", "20250230"), "date-invalid:5", ACCEPTS),
        (edit(&[5], "20250213", "20251301"), "date-invalid:5", REJECTS),
        (edit(&[5], "20250214", "00000000"), "date-invalid:5", REJECTS),
        (edit(&[5], "20250213", "21000101"), "date-year-range:5", ACCEPTS),
        (SOUND.replace("202504", "202604"), "date-outside-year:9 date-outside-year:10", ACCEPTS),
        (edit(&[9], "5,50|0,00", "6,50|1"), "line-debit-and-credit:9", ACCEPTS),
        (edit(&[9, 10], "5,50", "0"), "line-zero-amount:9 line-zero-amount:10", ACCEPTS),
        (edit(&[10], "0,00|5,50", "5,50-|0"), "amount-negative:10", ACCEPTS),
        (edit(&[9, 10], "5,50", "5,501"), "amount-precision:9 amount-precision:10", ACCEPTS),
        (edit(&[6], "20,00", "20,01"), "file-unbalanced:0 entry-unbalanced:4", ACCEPTS),
        (edit(&[6], "20250214", "20250215"), "entry-date-mismatch:6", ACCEPTS),
        (in_order([1, 2, 3, 4, 5, 6, 7, 9, 10, 8]), "entry-split:10", ACCEPTS),
        (edit(&[9, 10], "|4|", "|7|"), "number-gap:9", ACCEPTS),
        (edit(&[5, 6], "VT|Ventes", "OD|Divers"), "entry-unbalanced:4 entry-unbalanced:5", ACCEPTS),
        (numbered(["1", "2", "2", "4"]), "number-gap:9", ACCEPTS),
        (numbered(["0", "0", "0", "0"]), "no-sequence:4", ACCEPTS),
        (numbered(["1", "2", "0", "0"]), "no-sequence:7", ACCEPTS),
        (numbered(["0", "1", "2", "3"]), "", ACCEPTS),
        (numbered(["7", "7", "7", "7"]).replace("VT|Ventes", "BQ|Banque"), "no-sequence:4", ACCEPTS),
        (numbered(["A", "K", "Q", "Z"]), "no-sequence:2", ACCEPTS),
        (numbered(["9f3a61", "c07b42", "11d8e", "5e2f90"]), "no-sequence:2", ACCEPTS),
        (numbered(["1/2025", "2/2025", "3/2025", "4/2025"]), "", ACCEPTS),
        (numbered(["1/2025", "2/2025", "3/2025", "6/2025"]), "no-sequence:2", ACCEPTS),
        (numbered(["AN1", "VT2", "BQ3", "BQ4"]), "", ACCEPTS),
        (SOUND.replace("2025", "2024"), "wrong-year:2", ACCEPTS),
        (SOUND.replace("2025", "2021"), "wrong-year:2", ACCEPTS),
        (SOUND.replace("20250101", "20240701"), "", ACCEPTS),
        (SOUND.replace("20250101", "20231231"), "date-outside-year:2", ACCEPTS),
        (edit(&[9, 10], "|4|", "|03|"), "number-gap:9", ACCEPTS),
        (in_order([1, 2, 3, 4, 5, 6, 9, 10, 7, 8]), "number-order:9", ACCEPTS),
        (edit(&[7, 8], "20250331", "20250501"), "validdate-order:9", ACCEPTS),
        (edit(&[9], "20250430", "20250419"), "validdate-before-entry:9", ACCEPTS),
        (edit(&[7, 8], "BQ|Banque", "OD|À nouveaux"), "opening-not-first:7", ACCEPTS),
        (edit(&[3], "|101|", "|758|"), "opening-income-account:3", ACCEPTS),
        (edit(&[10], "512", "120"), "closing-entry:9", ACCEPTS),
        (edit(&[4], "Hôtel", ""), "aux-pair:4", ACCEPTS),
        (edit(&[5], "||\n", "||USD\n"), "currency-pair:5", ACCEPTS),
        (edit(&[4], "A|20250320", "A|"), "lettrage-pair:4", ACCEPTS),
        (edit(&[9], "627|Frais|||R2|20250420|Frais|5,50|0,00||", "411|Clients|C1|Hôtel|R2|20250420|Frais|5,50|0,00|A|20250420"), "lettrage-unbalanced:4", ACCEPTS),
        (edit(&[7, 10], "512|Banque", "512|BANQUE"), "account-label-mismatch:7", ACCEPTS),
        (edit(&[9], "BQ|Banque", "BQ|Trésorerie"), "journal-label-mismatch:9", ACCEPTS),
        (edit(&[8], "Hôtel", "Hotel"), "aux-label-mismatch:8", ACCEPTS),
    ]
}

#[test]
fn each_fault_gives_its_rule_alone() {
    let mut wrong = Vec::new();
    for (rank, (file, expected, accepted)) in cases().into_iter().enumerate() {
        let outcome = check(file);
        if (raised(&outcome).as_str(), tcd_accepts(&outcome)) != (expected, accepted) {
            wrong.push(format!(
                "case {rank}: wanted `{expected}`, got `{}`, {}",
                raised(&outcome),
                outcome.summary["tcd"]
            ));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn every_rule_is_tested_and_is_worded_in_both_languages_under_one_id() {
    let elsewhere = [
        "file-name",
        "siren-checksum",
        "part-missing",
        "encoding",
        "provisional",
        "xml-schema",
        "tcd-only-rejection",
    ];
    let mut tested: BTreeSet<String> = elsewhere.iter().map(|rule| format!("fec/{rule}")).collect();
    let mut french = Scope::default();
    french.lang = Lang::Fr;
    for (file, ..) in cases() {
        let translated = run(
            vec![Artifact::from_bytes(NAME, file.clone())],
            json!({}),
            &Context::new().with_scope(french.clone()),
        );
        for (english, french) in check(file)
            .findings
            .into_iter()
            .zip(translated.unwrap().findings)
        {
            assert!(
                english.id == french.id
                    && english.message != french.message
                    && english.help != french.help,
                "{english:?}"
            );
            tested.insert(english.rule);
        }
    }
    assert_eq!(
        tested,
        FecGate::ABOUT
            .rules
            .iter()
            .map(|rule| rule.id.to_owned())
            .collect()
    );
}

#[test]
fn names() {
    for (name, expected, accepted) in [
        ("books/123456782fec20251231_T1.CSV", "", ACCEPTS),
        ("-", "", ACCEPTS),
        ("export.txt", "file-name:0", REJECTS),
        ("123456782FEC20251231 (1).txt", "file-name:0", ACCEPTS),
        ("123456782FEC20250231.txt", "file-name:0", ACCEPTS),
        ("123456783FEC20251231.txt", "siren-checksum:0", ACCEPTS),
    ] {
        let outcome = check_as(name, SOUND, json!({}));
        assert_eq!(
            (raised(&outcome).as_str(), tcd_accepts(&outcome)),
            (expected, accepted),
            "{name}"
        );
    }
}

#[test]
fn settings() {
    let unvalidated = SOUND.replace("20250430", "");
    let cash_basis = SOUND
        .replace("||\n", "|||20250101|VIR||\n")
        .replace("Idevise", "Idevise|DateRglt|ModeRglt|NatOp|IdClient");
    for (file, settings, expected, accepted) in [
        (
            SOUND.to_owned(),
            json!({"opening": 20250102}),
            "date-outside-year:2 date-outside-year:3",
            ACCEPTS,
        ),
        (
            unvalidated.clone(),
            json!({}),
            "field-empty:9 field-empty:10",
            REJECTS,
        ),
        (
            unvalidated,
            json!({"provisional": true}),
            "provisional:9",
            REJECTS,
        ),
        (cash_basis.clone(), json!({"regime": "bnct"}), "", ACCEPTS),
        (
            cash_basis.replacen("VIR", "", 1),
            json!({"regime": "BAT"}),
            "field-empty:2",
            ACCEPTS,
        ),
        (
            edit(&[9], "|627|", "||"),
            json!({"regime": "COM"}),
            "tcd-only-rejection:9",
            REJECTS,
        ),
    ] {
        let outcome = check_as(NAME, file, settings);
        assert_eq!(
            (raised(&outcome).as_str(), tcd_accepts(&outcome)),
            (expected, accepted)
        );
    }
}

#[test]
fn tcd_asks_less_of_years_before_2013() {
    let file = SOUND
        .replace("2025", "2012")
        .replace('|', ";")
        .replace("V1", "");
    assert!(tcd_accepts(&check_as(
        "123456782FEC20121231.txt",
        file,
        json!({})
    )));
}

#[test]
fn a_finding_shows_its_line_and_keeps_its_id_when_the_line_moves() {
    let file = edit(&[9], "627", "é27");
    let here = check(file.clone()).findings.remove(0);
    let moved = check(format!("\n\n{file}")).findings.remove(1);
    assert_eq!(
        here.excerpt.unwrap().parts()[..2],
        ["BQ|Banque|4|20250420|", "é27"]
    );
    assert_eq!(
        (here.location.column, moved.location.line, moved.id),
        (Some(22), Some(11), here.id)
    );
}

#[test]
fn acknowledging_the_listed_findings_does_not_hide_those_past_the_cap() {
    let check = |policy: &Policy| {
        run(
            vec![Artifact::from_bytes(NAME, SOUND.replace("|V1|", "||"))],
            json!({}),
            &Context::new().with_policy(policy.clone()),
        )
        .unwrap()
    };
    let mut policy = Policy::default();
    policy.max_findings = 1;
    for _ in 0..3 {
        let outcome = check(&policy);
        assert_eq!(
            (outcome.verdict, outcome.counts["fec/field-empty"]),
            (Verdict::Fail, 3)
        );
        policy.acknowledged.extend(
            outcome
                .findings
                .into_iter()
                .map(|finding| (finding.id, "known".to_owned())),
        );
    }
    assert_eq!(check(&policy).verdict, Verdict::Pass);
}

#[test]
fn tables_give_the_totals_by_month_and_the_trial_balance() {
    let tables = check(SOUND).tables;
    assert_eq!(tables[1].rows[2], ["BQ", "2025-04", "2", "5.50", "5.50"]);
    assert_eq!(
        tables[2].rows[3],
        ["512", "Banque", "1120.00", "5.50", "1114.50", ""]
    );
    assert_eq!(
        tables[2].footer,
        ["Total", "", "1245.50", "1245.50", "1120.00", "1120.00"]
    );
}

#[test]
fn past_the_cap_each_other_label_still_counts_once() {
    let line = |rank: u32| {
        format!(
            "BQ|Banque|4|20250420|627|Frais {}|||R2|20250420|Frais|0|0|||20250430||\n",
            rank % 150
        )
    };
    assert_eq!(
        check(SOUND.to_owned() + &(0..400).map(line).collect::<String>()).counts["fec/account-label-mismatch"],
        150
    );
}
