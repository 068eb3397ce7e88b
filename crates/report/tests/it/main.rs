//! Every format, on an ordinary report and on one whose every text is hostile.
#![cfg(test)]

mod hostile;

use gate_core::{
    Context, Finding, Lang, Location, Mode, Outcome, Policy, Report, Rule, Source, Verdict,
};
use gate_report::{Format, Options};
use serde_json::Value;

const SUM: Rule = Rule::error("demo/sum", "A sum is wrong", "Add it up again.")
    .french("Somme fausse", "Recomptez.");
const NAME: Rule = Rule::warning("demo/name", "The name is odd", "Rename it.");

fn show(format: Format, report: &Report) -> String {
    let mut options = Options::default();
    let mut out = Vec::new();
    options.rules = vec![&SUM, &NAME];
    gate_report::write(format, std::slice::from_ref(report), &options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn ordinary() -> Report {
    let mut policy = Policy::default();
    policy.max_findings = 5;
    let mut findings = Context::new().with_policy(policy).findings();
    let text = "café\t2 + 2 = 5\n".repeat(7);
    let source = Source::new("my sums.txt", &text);
    findings.push(Finding::new(&NAME, "the name has a space").at(Location::new("my sums.txt")));
    for (at, _) in text.match_indices('5') {
        findings.push(Finding::new(&SUM, "2 + 2 is 4").spanning(&source, at..at + 1));
    }
    Report::new("demo", Outcome::from(findings).highlight("Sums", "7"))
}

#[test]
fn the_terminal_groups_repeats_and_puts_errors_first() {
    insta::assert_snapshot!(show(Format::Human, &ordinary()));
}

#[test]
fn junit_has_a_case_per_rule() {
    insta::assert_snapshot!(show(Format::Junit, &ordinary()));
}

#[test]
fn json_is_the_report() {
    assert_eq!(
        serde_json::from_str::<Report>(&show(Format::Json, &ordinary())).unwrap(),
        ordinary()
    );
}

#[test]
fn sarif_locates_by_uri_and_says_when_nothing_was_checked() {
    let run = |report| {
        serde_json::from_str::<Value>(&show(Format::Sarif, &report)).unwrap()["runs"][0].take()
    };
    let checked = run(ordinary());
    let place = &checked["results"][1]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20sums.txt");
    assert_eq!(
        place["region"],
        serde_json::json!({"startLine": 1, "startColumn": 14})
    );
    assert_eq!(
        checked["tool"]["driver"]["rules"][1]["shortDescription"]["text"],
        "A sum is wrong"
    );
    assert_eq!(
        run(Report::error("demo", "no file"))["invocations"][0]["executionSuccessful"],
        false
    );
}

#[test]
fn sarif_gives_every_result_a_file_and_leaves_out_what_is_acknowledged() {
    let mut findings = Context::new().findings();
    findings.push(Finding::new(&SUM, "the total is wrong"));
    findings.push(Finding::new(&SUM, "nameless").at(Location::new("").line(9)));
    findings.push(Finding::new(&NAME, "odd").at(Location::new("a.txt")));
    let mut report = Report::new("demo", Outcome::from(findings));
    for finding in &mut report.outcome.findings {
        finding.acknowledged = (finding.rule == NAME.id).then(|| "it is meant".to_owned());
    }

    for (artifacts, file) in [
        (vec![], "gate.toml"),
        (vec!["sums.txt".to_owned()], "sums.txt"),
    ] {
        report.artifacts = artifacts;
        let log: Value = serde_json::from_str(&show(Format::Sarif, &report)).unwrap();
        let run = &log["runs"][0];
        let results = run["results"].as_array().unwrap();
        assert_eq!(results.len(), 2);
        for result in results {
            let place = &result["locations"][0]["physicalLocation"];
            assert_eq!(place["artifactLocation"]["uri"], file);
            assert_eq!(place["region"]["startLine"], 1);
        }
        assert_eq!(
            run["properties"]["acknowledged"][0]["reason"],
            "it is meant"
        );
    }
}

#[test]
fn french_changes_the_words_and_the_separator() {
    let mut report = ordinary();
    report.lang = Lang::Fr;
    assert!(show(Format::Csv, &report).starts_with("\u{feff}contrôle;verdict;règle;"));
    assert!(show(Format::Html, &report).contains("<b>Somme fausse</b>"));
    assert!(
        show(Format::Human, &report).ends_with("demo\u{a0}: refusé (7 erreurs, 1 avertissement)\n")
    );
}

#[test]
fn an_advisory_gate_fails_no_ci() {
    let mut report = ordinary();
    (report.mode, report.enforced_verdict, report.outcome.verdict) =
        (Mode::Advisory, Some(Verdict::Fail), Verdict::Flag);
    assert!(!show(Format::Github, &report).contains("::error"));
    assert!(!show(Format::Junit, &report).contains("<failure"));
}

#[test]
fn every_format_shows_an_error() {
    for format in [
        Format::Human,
        Format::Json,
        Format::Sarif,
        Format::Junit,
        Format::Github,
        Format::Csv,
        Format::Html,
    ] {
        assert!(
            show(format, &Report::error("demo", "the disk is gone")).contains("the disk is gone"),
            "{format:?}"
        );
    }
}

#[test]
fn a_terminal_shows_only_a_primary_table() {
    let columns = ["Id", "Text", "Steps"].map(|name| (name, gate_core::ColumnKind::Text));
    let mut table = gate_core::Table::new("Trace", columns);
    table
        .rows
        .push(vec!["1.10".into(), "é".repeat(70), "2, 3".into()]);
    let shown = |table| {
        let outcome = Outcome::bare(Verdict::Pass).table(table);
        show(Format::Human, &Report::new("demo", outcome))
    };
    assert!(!shown(table.clone()).contains("Steps"));

    table.primary = true;
    let expected = format!(
        "  Id    {:64}  Steps\n  1.10  {}…  2, 3\n",
        "Text",
        "é".repeat(63)
    );
    assert!(shown(table).starts_with(&expected));
}

#[test]
fn words_in_another_language_than_the_pages_are_said_to_be_so() {
    let mut whole = Report::error("workflow", "cannot read a.csv");
    whole.lang = gate_core::Lang::Fr;
    let recorded = Report::new("demo", Outcome::bare(Verdict::Pass).highlight("Lines", "3"));

    let mut page = Vec::new();
    let options = gate_report::Options::default();
    gate_report::write(Format::Html, &[whole, recorded], &options, &mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    for words in [
        r#"<span lang="en">cannot read a.csv</span>"#,
        "demo\u{a0}: accepté",
        "Ce contrôle a été fait en anglais",
        r#"<dl lang="en">"#,
    ] {
        assert!(page.contains(words), "{words}");
    }
}
