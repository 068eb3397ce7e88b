use std::sync::Arc;

use gate_core::{Artifact, Lang, Report, Scope, Severity, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry, ReplayStatus};
use gate_ledger_fc::fiscal::{Cause, FilingGate, ParityGate, investigations, sign_offs};
use serde_json::json;

const CA3: &str = r#"{"08": {"base": "10000.40", "tax": "2000.08"}, "9B": {"base": 1005, "tax": 100.5},
    "16": 2101, "20": "300.50", "23": 301, "TD": 1800, "28": 1800}"#;

fn engine() -> Engine {
    Engine::new(Registry::new().with(ParityGate).with(FilingGate))
        .with_log(Arc::new(MemoryLog::default()))
}

fn parity(prepared: &str, filed: &str) -> Check {
    Check::new("parity")
        .input("prepared", Artifact::from_bytes("prepared", prepared))
        .input("filed", Artifact::from_bytes("filed", filed))
}

fn filing(prepared: &str, declaration: &str) -> Check {
    Check::new("filing")
        .input("prepared", Artifact::from_bytes("prepared", prepared))
        .set("declaration", declaration)
}

async fn run(check: Check) -> Report {
    engine().check(check, &Scope::default()).await
}

fn faults(report: &Report) -> Vec<&str> {
    let faults = report
        .outcome
        .findings
        .iter()
        .filter(|finding| finding.severity != Severity::Info);
    faults.map(|finding| finding.rule.as_str()).collect()
}

#[tokio::test]
async fn boxes_are_compared_after_the_legal_rounding() {
    for (prepared, filed, rules) in [
        (
            r#"{"16": "1204.50"}"#,
            "\u{feff}Case;Montant\r\n16;1 205\r\n",
            &[][..],
        ),
        (
            r#"{"16": "1204.49"}"#,
            "Case;Montant\n16;1 205\n",
            &["parity/mismatch"],
        ),
        (r#"{"16": 2.5, "20": 0.49, "21": null}"#, "16;3", &[]),
        (
            r#"{"16": 5, "20": 1}"#,
            r#"{"16": 5, "19": 1}"#,
            &["parity/one-sided", "parity/one-sided"],
        ),
        (
            r#"{"9B_base": "1004.60", "9B": "100.46"}"#,
            "Ligne;Base HT;Taxe due\n9b;1005;101",
            &["parity/rounding-method"],
        ),
        (
            r#"{"9B_base": "1004.60", "9B": "100.46"}"#,
            "Ligne;Base HT;Taxe due\n9b;1005;102",
            &["parity/mismatch"],
        ),
    ] {
        let report = run(parity(prepared, filed)).await;
        assert_eq!(
            (faults(&report).as_slice(), &report.error),
            (rules, &None),
            "{prepared} {filed}"
        );
    }
}

#[tokio::test]
async fn tables_are_read_as_people_save_them() {
    for filed in [
        "TVA, mars, Atelier Brume\n\nCase;Libellé;Base HT;Taxe due\n8;Taux normal;6 025,00 €;1 205,00 €\n20;Autres;;40\n21;;;\n",
        "Case;Base;Taxe\n08;6025;1205\n20;;40\nTotal;6025;1245\n",
        "Box,Amount\n08 base,\"6,025\"\n08,\"1,205\"\nLine 20,40.00\n",
        "Montant (€)\tCase\n6025\tbase 08\n1205\t08 - Taux normal\n40\t20\n",
        "Déclaration de mars\n08_base;Taux normal;6025\n08;Taux normal;1205\n20;40\n",
        r#"{"period": "mars", "boxes": {"08.base": 6025, "08.tax": 1205, "20": "40"}}"#,
    ] {
        let report = run(parity(
            r#"{"08": {"base": 6025, "taxe": 1205}, "20": 40}"#,
            filed,
        ))
        .await;
        assert_eq!(report.verdict(), Verdict::Pass, "{filed}: {report:?}");
    }
}

#[tokio::test]
async fn a_total_that_is_no_sum_or_is_on_both_sides_is_a_box() {
    let report = run(parity(r#"{"16": 1}"#, "16;1\nTotal;2\n")).await;
    assert_eq!(faults(&report), ["parity/one-sided"]);
    let report = run(parity(r#"{"16": 1, "total": 2}"#, "16;1\nTotal;1\n")).await;
    assert_eq!(faults(&report), ["parity/mismatch"]);
}

#[tokio::test]
async fn json_under_a_comment_is_not_taken_for_a_table() {
    let report = run(parity("// March\n{\"16\": 1}", "16;1\n")).await;
    assert!(
        format!("{report:?}").contains("a comment is not allowed at line 1"),
        "{report:?}"
    );
}

#[tokio::test]
async fn what_cannot_be_read_is_an_error() {
    for filed in [
        "",
        "{}",
        "[1]",
        "Case;Montant\n",
        "Case;Montant\n16;n/a\n",
        "Case;Montant\n16;1,205\n",
        "Case,Montant\n16,1,40\n",
        "Case;Montant\n16;1\n16;2\n",
        "16;5;1\n",
        r#"{"16": 1, "16": 2}"#,
        r#"{"16": true}"#,
    ] {
        assert_eq!(
            run(parity(r#"{"16": 1}"#, filed)).await.verdict(),
            Verdict::Error,
            "{filed}"
        );
    }
    assert_eq!(
        run(parity(r#"{"16": 0}"#, r#"{"23": 0}"#)).await.verdict(),
        Verdict::Error
    );
}

#[tokio::test]
async fn parity_checks_totals_only_for_a_named_declaration() {
    let wrong = r#"{"08": "100.50", "9B": "100.50", "16": "201.00"}"#;
    assert_eq!(run(parity(wrong, wrong)).await.verdict(), Verdict::Pass);
    assert_eq!(
        faults(&run(parity(wrong, wrong).set("declaration", "ca3")).await),
        ["parity/total"; 2]
    );
    assert_eq!(
        run(parity(CA3, CA3).set("declaration", "CA3"))
            .await
            .verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn a_divergence_is_investigated_once_until_it_is_closed() {
    let engine = engine();
    let check = |filed| parity(r#"{"16": 10}"#, filed).set("atom", "vat");
    engine.check(check("16;11"), &Scope::default()).await;
    engine
        .check(check(r#"{"16": "11.00"}"#), &Scope::session("again"))
        .await;
    assert_eq!(
        engine
            .check(check("16;10"), &Scope::default())
            .await
            .verdict(),
        Verdict::Pass
    );
    let open = investigations::open(&engine.reader(), Some("vat"))
        .await
        .unwrap();
    assert_eq!(
        json!(open.iter().map(|it| &it.divergences).collect::<Vec<_>>()),
        json!([[{"box": "16", "prepared": "10", "filed": "11"}]])
    );
    assert_eq!(
        investigations::open(&engine.reader(), Some("other"))
            .await
            .unwrap(),
        []
    );

    let close = |id| {
        engine.commit(move |cx| {
            investigations::close(cx, id, "atom".parse().unwrap(), "misread", "Ana")
        })
    };
    assert!(close("i0").await.is_err());
    assert_eq!(
        close(&open[0].id).await.unwrap().closed.unwrap().cause,
        Cause::AtomError
    );
    assert!(close(&open[0].id).await.is_err());
    let report = engine.check(check("16;11"), &Scope::default()).await;
    assert_eq!(
        (report.verdict(), report.outcome.events.len()),
        (Verdict::Fail, 0)
    );
    assert_eq!(
        investigations::open(&engine.reader(), Some("vat"))
            .await
            .unwrap(),
        []
    );
    assert_eq!(
        investigations::all(&engine.reader()).await.unwrap().len(),
        1
    );
    let replay = engine.replay("again").await.unwrap();
    assert!(
        replay
            .checks
            .iter()
            .all(|check| check.status == ReplayStatus::Same),
        "{replay:?}"
    );
}

#[tokio::test]
async fn an_acknowledgement_holds_in_french_and_not_for_another_month() {
    let engine = engine();
    let mut french = Scope::default();
    french.lang = Lang::Fr;
    let report = engine
        .check(parity("16;1204,40\n20;5", "16;1205\n20;5"), &french)
        .await;
    let finding = report
        .outcome
        .findings
        .iter()
        .find(|finding| finding.rule == "parity/mismatch")
        .unwrap();
    assert_eq!(
        finding.message,
        "case 16 : 1\u{a0}204 (1\u{a0}204,40) préparé, 1\u{a0}205 déposé"
    );
    assert_eq!(finding.location.line, Some(1));
    assert!(finding.help.starts_with("Cherchez"), "{finding:?}");
    let unfit = engine
        .check(filing("08;5\n16;6\n28;6", "CA3"), &french)
        .await;
    let helps = Vec::from_iter(
        unfit
            .outcome
            .findings
            .iter()
            .filter_map(|finding| finding.help.split(' ').next()),
    );
    assert_eq!(helps, ["Faites", "Arrondissez"]);
    engine.acknowledge(&finding.id, "amended").await.unwrap();
    for (other, verdict) in [(5, Verdict::Pass), (6, Verdict::Fail)] {
        let check = parity(
            &format!("20;{other}\n16;1204"),
            &format!("16;1205\n20;{other}"),
        );
        assert_eq!(
            engine.check(check, &Scope::default()).await.verdict(),
            verdict
        );
    }
}

#[tokio::test]
async fn filing_checks_the_totals_of_a_ca3() {
    let with = |more: &str| CA3.replace(r#""TD""#, &format!(r#"{more}, "TD""#));
    let credit = r#"{"08": 100, "16": 100, "19": 300, "23": 300, "25": 200, "26": 150, "27": 50}"#;
    for (prepared, rules, verdict) in [
        (CA3.to_owned(), &[][..], Verdict::Pending),
        (credit.to_owned(), &[], Verdict::Pending),
        (CA3.replace(r#""TD": 1800,"#, ""), &[], Verdict::Pending),
        (
            CA3.replace(r#""28": 1800"#, r#""28": 1799"#),
            &["filing/total"],
            Verdict::Fail,
        ),
        (
            credit.replace(r#""26""#, r#""28": 200, "26""#),
            &["filing/total"],
            Verdict::Fail,
        ),
        (
            CA3.replace("10000.40", "9000"),
            &["filing/rate"],
            Verdict::Fail,
        ),
        (
            CA3.replace(r#", "28": 1800"#, ""),
            &["filing/total"],
            Verdict::Fail,
        ),
        (
            CA3.replace(r#""23": 301,"#, ""),
            &["filing/total"],
            Verdict::Fail,
        ),
        (
            r#"{"28": 9}"#.to_owned(),
            &["filing/incomplete"],
            Verdict::Pending,
        ),
        (
            with(r#""2O": 300"#),
            &["filing/unknown-box"],
            Verdict::Pending,
        ),
        (
            with(r#""A1": 11005, "X5": 0, "32": 1800"#),
            &[],
            Verdict::Pending,
        ),
        (with(r#""29": 40, "32": 1840"#), &[], Verdict::Pending),
        (with(r#""AB": 1800, "32": 0"#), &[], Verdict::Pending),
        (with(r#""32": 5"#), &["filing/total"], Verdict::Fail),
        (with(r#""29": 40"#), &["filing/total"], Verdict::Fail),
        (r#"{"FR": 1}"#.to_owned(), &[], Verdict::Error),
    ] {
        let report = run(filing(&prepared, "CA3")).await;
        assert_eq!(
            (faults(&report).as_slice(), report.verdict()),
            (rules, verdict),
            "{prepared}"
        );
    }
    assert_eq!(run(filing(CA3, "")).await.verdict(), Verdict::Error);
}

#[tokio::test]
async fn every_rate_of_the_ca3_is_checked() {
    let taxes_on_10_000 = "08=2000 09=550 9B=1000 10=850 11=210 T1=175 T2=105 TC=1300 T3=1000 \
                           T4=210 T5=90 T6=210 P1=2000 P2=1300 I1=2000 I2=1000 I3=850 I4=550 \
                           I5=210 I6=105";
    for pair in taxes_on_10_000.split(' ') {
        let (line, tax) = pair.split_once('=').unwrap();
        for (base, rules) in [(10_000, &[][..]), (11_000, &["filing/rate"])] {
            let prepared = format!("{line} base;{base}\n{line};{tax}\n16;{tax}\n28;{tax}");
            let report = run(filing(&prepared, "CA3")).await;
            assert_eq!((faults(&report).as_slice(), &report.error), (rules, &None));
        }
    }
}

#[tokio::test]
async fn credits_excise_and_the_ca12_follow_their_forms() {
    let credit = "08=200 16=200 20=900 23=900 25=700";
    let due = "08=200 16=200 28=200";
    let year = "5A_base=10000 5A=2000 AC=100 16=2100 18=50 19=2150 20=400 22=400 23=250 26=650 \
                28=1500";
    for (declaration, common, more, rules) in [
        ("CA3", credit, "AA=700 27=0", &[][..]),
        ("CA3", credit, "26=200 AA=400 27=100", &[]),
        ("CA3", credit, "AA=700 27=700", &["filing/total"]),
        ("CA3", credit, "26=701 27=0", &["filing/excess"]),
        ("CA3", credit, "26=400 AA=400", &["filing/excess"]),
        ("CA3", credit, "26=-50 27=750", &["filing/excess"]),
        ("CA3", due, "26=10", &["filing/excess"]),
        ("CA3", due, "17=201", &["filing/excess"]),
        ("CA3", due, "Z1=30 Z2=20 Z5=50 32=250", &[]),
        (
            "CA3",
            due,
            "Z1=30 Z2=20 Z4=5 Z5=5 32=205",
            &["filing/total"],
        ),
        ("CA3", due, "Z1=30 Z4=30 Z5=3 32=203", &["filing/total"]),
        ("CA3", due, "Y1=30 Y3=5 Y4=35 Y6=35", &[]),
        ("CA3", due, "Y1=30 Y4=30 Y5=40", &["filing/total"]),
        ("CA3", due, "AB=150 32=50", &["filing/total"]),
        ("CA3", "08=200 16=200", "X1=50 X4=50 X5=50 28=150", &[]),
        ("CA3", "08=200 16=200", "X1=250 X5=250", &["filing/excess"]),
        ("CA12", year, "30=1000 33=500 55=20 56=520 57=1700", &[]),
        ("CA12", year, "30=1000 33=1500", &["filing/total"]),
        ("CA12", year, "30=1800 34=300 35=300 50=300", &[]),
        (
            "CA12",
            year,
            "30=1800 34=300 35=300 50=400",
            &["filing/excess"],
        ),
        ("CA12", year, "30=1800 34=300 35=300 51=100 52=200", &[]),
        (
            "CA12",
            year,
            "30=1800 34=300 35=300 50=300 52=200",
            &["filing/excess"],
        ),
        ("CA12", year, "33=1500 06_base=1000", &["filing/rate"]),
    ] {
        let prepared = format!("{common} {more}")
            .replace(' ', "\n")
            .replace('=', ";");
        let report = run(filing(&prepared, declaration)).await;
        assert_eq!(
            (faults(&report).as_slice(), &report.error),
            (rules, &None),
            "{more}"
        );
    }
}

#[tokio::test]
async fn a_line_that_holds_only_a_base_is_one_box_in_either_column() {
    for (filed, rules) in [
        ("Case;Base HT;Taxe\nE1;4200;\n", &[][..]),
        ("Case;Base HT;Taxe\nE1;;4200\n", &[]),
        ("Case;Base HT;Taxe\nE1;4200;0\n", &[]),
        ("Case;Base HT;Taxe\nE1;0;4200\n", &[]),
        ("Case;Base HT;Taxe\nE1;4200;\nTotal;4200;\n", &[]),
        ("Case;Base HT;Taxe\nE1;4300;\n", &["parity/mismatch"]),
    ] {
        let report = run(parity(r#"{"E1": 4200}"#, filed)).await;
        assert_eq!(
            (faults(&report).as_slice(), &report.error),
            (rules, &None),
            "{filed}"
        );
    }
}

#[tokio::test]
async fn a_ca12_keeps_its_bases_apart_though_its_type_is_not_named() {
    let prepared = r#"{"5A": {"base": 1000, "tax": 200}}"#;
    let report = run(parity(prepared, "Case;Base;Taxe\n5A;1000;200\n")).await;
    assert_eq!(report.verdict(), Verdict::Pass);
}

#[tokio::test]
async fn filing_waits_for_a_sign_off_of_its_own_type() {
    let engine = engine();
    let check = async |declaration| {
        engine
            .check(filing(CA3, declaration), &Scope::default())
            .await
    };
    engine
        .acknowledge(&check("CA3").await.outcome.findings[0].id, "no need")
        .await
        .unwrap();
    assert_eq!(check("CA3").await.verdict(), Verdict::Pending);
    assert!(
        engine
            .commit(|cx| sign_offs::sign(cx, "CA3", " ", ""))
            .await
            .is_err()
    );
    engine
        .commit(|cx| sign_offs::sign(cx, "3310-ca3", "M. Orsel", "method seen"))
        .await
        .unwrap();
    assert_eq!(
        (check("CA3").await.verdict(), check("2065").await.verdict()),
        (Verdict::Pass, Verdict::Pending)
    );
    engine
        .commit(|cx| sign_offs::sign(cx, "2065", "M. Orsel", ""))
        .await
        .unwrap();
    assert_eq!(faults(&check("2065").await), ["filing/unknown-totals"]);
    engine
        .commit(|cx| sign_offs::withdraw(cx, "ca3", "Ana", "new rates"))
        .await
        .unwrap();
    assert_eq!(check("CA3").await.verdict(), Verdict::Pending);
    assert_eq!(
        sign_offs::in_force(&engine.reader()).await.unwrap().len(),
        1
    );
}

#[tokio::test]
async fn a_table_that_is_not_utf8_is_refused_with_its_line() {
    let against = |filed: &[u8]| {
        Check::new("parity")
            .input(
                "prepared",
                Artifact::from_bytes("prepared", r#"{"16": 1205}"#),
            )
            .input("filed", Artifact::from_bytes("filed", filed.to_vec()))
    };
    let table = "\u{feff}Case;Libellé;Montant\n16;Total;1\u{a0}205\n";
    let utf16 = Vec::from_iter(table.encode_utf16().flat_map(u16::to_le_bytes));
    for clean in [table.as_bytes(), &utf16] {
        assert_eq!(run(against(clean)).await.outcome.verdict, Verdict::Pass);
    }

    let stray = [table.as_bytes(), b"17;\xe9;0\n"].concat();
    let windows_1252 = b"Case;Montant\n16;1\xa0205\n";
    for (file, line) in [(&stray[..], 3), (windows_1252, 2)] {
        let error = format!("{:?}", run(against(file)).await.error);
        assert!(
            error.contains(&format!("line {line} is not valid UTF-8")),
            "{error}"
        );
    }
}
