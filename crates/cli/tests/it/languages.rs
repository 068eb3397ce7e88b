//! An HTML report is wholly French or wholly English.

use std::path::Path;

use serde_json::Value;

use super::Sandbox;

/// Words that most sentences of one language have, and that the other lacks.
const ENGLISH: &str = "the is are not of and with has was it this that from should \
    line lines field fields pass fail error warning";
const FRENCH: &str = "le les est sont pas des une dans avec pour ligne lignes champ \
    conforme accepté refusé erreur";

/// One faulty input for each kind of gate. `@` is the folder of the examples.
const CHECKS: [&str; 9] = [
    "check fec @/fec/faulty/123456782FEC20251231.txt",
    "check provenance --claims @/month_end/faulty/claims.json --source @/month_end/invoice.txt",
    "check provenance --manifest @/month_end/faulty/manifest.json --snapshot @/month_end/books.json \
     --source @/month_end/invoice.txt",
    "check manifest --manifest @/month_end/manifest.json",
    "check schema --schema schema.json --artifact plan.json",
    "check golden --expected right --actual given",
    "check disagreement --first right --second given",
    "check brief-echo --brief brief.md --plan plan.md",
    "check approval --artifact plan.json --session s",
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("right/a.json", r#"{"x": 1, "y": 2}"#);
    sandbox.write("right/b.json", r#"{"x": 1}"#);
    sandbox.write("given/a.json", r#"{"x": 3, "z": 4}"#);
    sandbox.write(
        "brief.md",
        "## Acceptance criteria\n- AC-1: Export CSV\n- AC-2: Import CSV\n",
    );
    sandbox.write("plan.md", "1. Export (AC-1)\n2. Zip (AC-7)\n");
    sandbox
}

fn output(sandbox: &Sandbox, line: &str, options: &str) -> String {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let mut gate = sandbox.command(options);
    for word in line.split_whitespace() {
        gate.arg(word.replace('@', examples.to_str().unwrap()));
    }
    let output = gate.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_ne!(output.status.code(), Some(2), "{line}: {printed}");
    printed
}

/// A page's own words: those outside its tags, its code and what it quotes.
fn prose(html: &str) -> String {
    let mut text = html.to_owned();
    for (open, close) in [
        ("<style>", "</style>"),
        ("<code", "</code>"),
        ("<pre>", "</pre>"),
        ("<", ">"),
        ("`", "`"),
        ("«", "»"),
    ] {
        let mut kept = String::new();
        let mut rest = text.as_str();
        while let Some((before, inside)) = rest.split_once(open) {
            kept = kept + before + " ";
            rest = inside.split_once(close).map_or("", |(_, after)| after);
        }
        text = kept + rest;
    }
    // A JSON pointer is the file's own.
    let words = text.split(' ').filter(|word| !word.starts_with('/'));
    Vec::from_iter(words).join(" ").to_lowercase()
}

#[track_caller]
fn assert_wholly(html: &str, lang: &str, foreign: &str) {
    assert!(html.contains(&format!(r#"<html lang="{lang}">"#)), "{html}");
    let prose = prose(html);
    for word in prose.split(|letter: char| !letter.is_alphabetic()) {
        let is_foreign = foreign.split_whitespace().any(|other| other == word);
        assert!(!is_foreign, "`{word}` is in a page in {lang}: {prose}");
    }
}

#[test]
fn each_report_is_in_one_language() {
    let sandbox = sandbox();
    for line in CHECKS.into_iter().chain(["review"]) {
        let french = output(&sandbox, line, "--format html --lang fr");
        assert_wholly(&french, "fr", ENGLISH);
        let english = output(&sandbox, line, "--format html --lang en");
        assert_wholly(&english, "en", FRENCH);
    }
}

#[test]
fn a_finding_has_one_id_in_both_languages() {
    let sandbox = sandbox();
    for line in CHECKS {
        let ids = |options| {
            let report: Value = serde_json::from_str(&output(&sandbox, line, options)).unwrap();
            let findings = report["findings"].as_array().unwrap();
            Vec::from_iter(findings.iter().map(|finding| finding["id"].clone()))
        };
        assert_eq!(
            ids("--format json --lang fr"),
            ids("--format json --lang en"),
            "{line}"
        );
    }
}
