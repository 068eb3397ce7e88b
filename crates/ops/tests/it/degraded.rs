use gate_core::{Artifact, Report, Verdict};
use gate_engine::Check;
use serde_json::json;

use crate::{Fixture, rules};

const TABLE: &str = "tier,function,expected\ncloud,extract,queued\ncloud,sort,runs on local\n\
    laptop,approve,différé\n";
const HEAD: &str = "tier,function,observed\n";

async fn compare(expected: &str, observed: &str, tiers: &[&str]) -> Report {
    let check = Check::new("degraded-mode").set("tiers", json!(tiers));
    let check = check.input("expected", Artifact::from_bytes("table.csv", expected));
    Fixture::new()
        .check(
            "2026-03-02T09:00:00",
            check.input("observed", Artifact::from_bytes("seen.csv", observed)),
        )
        .await
}

#[tokio::test]
async fn a_french_sheet_with_a_title_and_merged_cells_matches() {
    let seen = "\u{feff}Exercice de mars\r\n\r\nFonction;Niveau;Observé\r\nExtract;CLOUD;Queued\r\n\
        sort;;runs  on local\r\napprove;laptop;diffe\u{301}re\u{301}\r\n";
    let report = compare(TABLE, seen, &[]).await;
    assert_eq!(
        (report.verdict(), &report.outcome.summary["held"]),
        (Verdict::Pass, &json!(3))
    );
}

#[tokio::test]
async fn each_row_must_be_tried_and_every_try_must_match() {
    let seen = format!(
        "{HEAD}cloud,extract,queued\ncloud,extract,lost\ncloud,sort,\ncloud,print,queued\n"
    );
    let report = compare(TABLE, &seen, &[]).await;
    assert_eq!(
        rules(&report),
        ["differs", "unlisted", "not-exercised", "not-exercised"]
    );
    assert_eq!(
        report.outcome.findings[0].location.to_string(),
        "seen.csv:3"
    );
    assert_eq!(
        rules(&compare(TABLE, HEAD, &["Laptop"]).await),
        ["not-exercised"]
    );
}

#[tokio::test]
async fn a_markdown_table_of_sentences_is_read() {
    let table =
        "# Modes\n\n| Tier | Function | Expected |\n|---|:--|---|\n| cloud | extract | Queued. |\n";
    assert_eq!(
        compare(table, &format!("{HEAD}cloud,extract,queued\n"), &[])
            .await
            .verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn one_file_can_hold_both_sides() {
    let both = "tier,function,expected,observed\ncloud,extract,queued,lost\n";
    assert_eq!(rules(&compare(both, both, &[]).await), ["differs"]);
}

#[tokio::test]
async fn a_table_that_proves_nothing_is_an_error() {
    for (expected, observed, tiers, words) in [
        (
            TABLE,
            TABLE,
            &[][..],
            "seen.csv: no row names the columns `tier`, `function` and `observed`",
        ),
        ("tier,function,expected\n", HEAD, &[], "no row to check"),
        (
            "tier,function,expected\ncloud,sort,\n",
            HEAD,
            &[],
            "table.csv:2: no behaviour",
        ),
        (
            "tier,function,expected\ncloud,,queued\n",
            HEAD,
            &[],
            "table.csv:2: a row needs",
        ),
        (
            "tier,function,expected\na,b,c\nA,B,d\n",
            HEAD,
            &[],
            "table.csv:3: `B` is listed twice",
        ),
        (TABLE, HEAD, &["clod"], "did you mean `cloud`"),
    ] {
        let error = compare(expected, observed, tiers).await.error.unwrap();
        assert!(error.contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_table_in_another_charset_is_an_error_that_names_its_line() {
    let observed = b"tier,function,observed\nlaptop,approve,diff\xe9r\xe9\n".to_vec();
    let check = Check::new("degraded-mode")
        .input("expected", Artifact::from_bytes("table.csv", TABLE))
        .input("observed", Artifact::from_bytes("seen.csv", observed));
    let report = Fixture::new().check("2026-03-02T09:00:00", check).await;
    let error = report.error.unwrap();
    assert!(
        error.contains("seen.csv: line 2 is not valid UTF-8"),
        "{error}"
    );
}
