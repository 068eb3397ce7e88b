//! A block's criteria: quoted, cited, or neither.

use gate_brief_echo::BriefEchoEvent;
use gate_core::{Context, Outcome, Policy, Severity, Verdict};
use serde_json::{Value, json};

use crate::{check, run};

const NUMBERED: &str = "## Acceptance criteria\n- AC-1: Exports must not include archived rows.\n\
    - AC-2: An export ends within 30 seconds.\n- AC-3: Each export is logged.";

/// The rules raised, without their prefix.
pub fn rules(outcome: &Outcome<BriefEchoEvent>) -> String {
    let rules = outcome
        .counts
        .keys()
        .map(|rule| rule.trim_start_matches("brief-echo/"));
    Vec::from_iter(rules).join(" ")
}

fn judged(asked: &[&str], echoed: &[&str]) -> String {
    let brief = json!({"acceptance_criteria": asked}).to_string();
    rules(&check(&brief, json!({"acceptance_criteria": echoed})))
}

fn numbered(echoed: Value) -> String {
    rules(&check(NUMBERED, json!({"acceptance_criteria": echoed})))
}

#[test]
fn spacing_case_markup_and_typography_do_not_count() {
    for (asked, echoed) in [
        ("Exports **must not** log.", "exports  must\nnot log"),
        (
            "Exports must not log",
            "- [x] Exports __must__ _not_ <b>log</b>.",
        ),
        ("Exports must not log", "2) “Exports must not log.”"),
        ("It says \"can't\" at 10 MB", "It says “can’t” at 10MB"),
        (
            "Le message « Échec » s'affiche",
            "le message \"e\u{301}chec\" s’affiche.",
        ),
        ("Edit `__init__.py` and `*.rs`", "Edit __init__.py and *.rs"),
        ("Pass `--out <path>`", "Pass --out <path>"),
        ("It links the guide", "It links [the guide](docs/guide.md)"),
        ("p95 < 200 ms & falling", "p95&lt;200 ms &amp; falling"),
        ("导出**不得**包含 3 个文件。", "导出不得包含3个文件"),
        ("ΤΟ ΚΌΣΤΟΣ μένει", "το κόστος μένει"),
        ("Счёт не удаляется", "счёт НЕ удаляется."),
    ] {
        assert_eq!(judged(&[asked], &[echoed]), "", "{echoed}");
    }
}

#[test]
fn every_word_number_and_sign_counts() {
    for (asked, echoed) in [
        ("It must not reveal the key", "It need not reveal the key"),
        (
            "It must not reveal the key",
            "It must ~~not~~ reveal the key",
        ),
        (
            "It must not reveal the key",
            "It must <!-- not --> reveal the key",
        ),
        ("It hides the key", "It hides the key, unless asked"),
        ("It hides the key", "It hides the key <!-- unless asked -->"),
        ("It hides the key", "~~It hides the key~~"),
        ("It hides the key", "<!-- It hides the key -->"),
        ("The limit is -5 degrees", "The limit is 5 degrees"),
        ("-5 is the lowest value", "5 is the lowest value"),
        ("> 5 items ship free", "5 items ship free"),
        ("5 items ship free", "> 5 items ship free"),
        ("*.log files are kept", ".log files are kept"),
        ("`*` matches any name", "matches any name"),
        ("Latency is < 200 ms", "Latency is <= 200 ms"),
        ("The fee is 1.5 euros", "The fee is 15 euros"),
        ("The fee is 1,500 euros", "The fee is 1.500 euros"),
        ("The area is 10² metres", "The area is 102 metres"),
        ("The result is 2*3*4 exactly", "The result is 234 exactly"),
        ("The result is 234 exactly", "The result is 2*3*4 exactly"),
        ("Call `__init__` first", "Call init first"),
        ("Edit init.py first", "Edit __init__.py first"),
        ("Remove `*.log*` files", "Remove .log files"),
        ("Set `max_size` here", "Set maxsize here"),
        ("Pass --out <path>", "Pass --out"),
        ("Then run `git add .`", "Then run git add"),
        ("The file is now here", "The file is nowhere"),
        ("Keep drafts, which expire", "Keep drafts which expire"),
        ("Le compte est fermé", "Le compte est ferme"),
        ("导出不得包含归档的行", "导出可以包含归档的行"),
        ("फ़ाइल नहीं हटती है", "फ़ाइल हटती है"),
    ] {
        assert_eq!(judged(&[asked], &[echoed]), "altered-criterion", "{echoed}");
    }
}

#[test]
fn one_retry_with_the_feedback_mends_it() {
    let echo =
        json!({"acceptance_criteria": ["Exports need not include archived rows", "AC-2", "AC-3"]});
    let outcome = check(NUMBERED, echo);
    assert!(outcome.retryable);
    assert_eq!(
        outcome.findings[0].message,
        "criterion AC-1 is altered: Exports [-must-] {+need+} not include archived rows"
    );

    let feedback = outcome.feedback.unwrap();
    let (_, exact) = feedback.split_once("exact words: ").unwrap();
    let mended = check(
        NUMBERED,
        json!({"acceptance_criteria": [exact, "AC-2", "AC-3"]}),
    );
    assert_eq!(mended.verdict, Verdict::Pass);
}

#[test]
fn an_id_carries_its_criterion_unless_other_words_follow() {
    for echoed in [
        json!(["AC-1", "ac2", "#3"]),
        json!([1, "2", {"id": "AC-3"}]),
        json!(["AC-1, AC-2 and AC-3"]),
        json!(["AC-1..AC-2", "**AC-3**: each export is logged"]),
        json!(["AC 1-2", "Each export is logged (AC-3)."]),
    ] {
        assert_eq!(numbered(echoed.clone()), "", "{echoed}");
    }
    for (last, expected) in [
        ("AC-3: Some exports are logged", "altered-criterion"),
        ("AC-3: whatever", "altered-criterion"),
        ("AC-3 except on Sundays", "altered-criterion"),
        ("Nothing is kept (AC-3)", "altered-criterion"),
        (
            "AC-3: An export ends within 30 seconds.",
            "altered-criterion",
        ),
        ("3 retries are made", "dropped-criterion"),
        ("AC-3, AC-4", "unknown-id"),
        ("AC-3..AC-9", "unknown-id"),
    ] {
        assert_eq!(numbered(json!(["AC-1", "AC-2", last])), expected, "{last}");
    }
}

#[test]
fn a_twin_hides_no_drop_and_extra_criteria_pass() {
    let [free, paid] = ["Free accounts keep 7 days", "Paid accounts keep 90 days"];
    assert_eq!(judged(&[free, paid], &[paid, paid]), "dropped-criterion");
    assert_eq!(
        judged(&[free, paid], &[paid, "Write the guide"]),
        "dropped-criterion"
    );
    assert_eq!(judged(&[free, paid], &[paid, "Write the guide", free]), "");
    assert_eq!(
        judged(&[free, paid], &["Free accounts keep 90 days", paid]),
        "altered-criterion"
    );
}

#[test]
fn a_scenario_may_be_joined_with_any_punctuation() {
    let brief = "## Acceptance criteria\n**Given** no item\n**When** I pay\n**Then** it refuses";
    for (echoed, expected) in [
        ("Given no item, when I pay, then it refuses.", ""),
        ("Given no item When I pay Then it refuses", ""),
        ("- Given no item\n- When I pay\n- Then it refuses", ""),
        (
            "Given an item, when I pay, then it refuses",
            "altered-criterion",
        ),
    ] {
        let outcome = check(brief, json!({"acceptance_criteria": [echoed]}));
        assert_eq!(rules(&outcome), expected, "{echoed}");
    }
}

#[test]
fn as_a_warning_a_rewording_flags_and_a_drop_still_fails() {
    let mut policy = Policy::default();
    let rule = "brief-echo/altered-criterion".to_owned();
    policy.severities.insert(rule, Severity::Warning);
    let cx = Context::new().with_policy(policy);

    let verdict = |echoed: Value| {
        let plan = json!({"brief_echo": {"acceptance_criteria": echoed}});
        run(NUMBERED, &plan.to_string(), &cx).unwrap().verdict
    };
    assert_eq!(
        verdict(json!(["AC-1", "AC-2", "Log every export"])),
        Verdict::Flag
    );
    assert_eq!(verdict(json!(["AC-1", "Log every export"])), Verdict::Fail);
}
