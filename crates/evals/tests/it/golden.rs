use gate_core::{Artifact, Context, Gate, GateError, Outcome, Policy, Severity, Verdict};
use gate_evals::{GoldenConfig, GoldenGate, GoldenInput};
use gate_events::atoms::AtomEvidence;
use serde_json::{Value, json};

use crate::{config, files, raised};

pub async fn score(
    expected: Value,
    actual: Value,
    settings: Value,
) -> Result<Outcome<AtomEvidence>, GateError> {
    GoldenGate
        .check(
            GoldenInput::new(files(&expected), files(&actual)),
            &config(settings),
            &Context::new(),
        )
        .await
}

#[tokio::test]
async fn wrong_missing_and_invented_are_counted_apart() {
    let expected = json!({
        "a": {
            "total": 1,
            "seller": {"name": "A", "iban": null},
            "date": "2026-03-14",
            "lines": [1],
        },
    });
    let actual = json!({
        "a": {"total": 2, "seller": {"name": "A", "iban": "X"}, "note": "hi", "lines": [5, 1]},
    });
    let outcome = score(expected, actual, json!({"critical": "seller"}))
        .await
        .unwrap();
    let faults = [
        "invented/lines/1",
        "invented/note",
        "invented/seller/iban",
        "missing/date",
        "wrong/total",
    ];
    assert_eq!(raised(&outcome), [&["below-bar"], &faults[..]].concat());
    assert_eq!(
        [
            &outcome.summary["fieldAccuracy"],
            &outcome.summary["criticalAccuracy"]
        ],
        [2.0 / 7.0, 0.5]
    );
}

#[tokio::test]
async fn twenty_of_twenty_proves_86_percent() {
    let cases: Value = (0..20)
        .map(|id| (id.to_string(), json!({"total": id})))
        .collect();
    let outcome = score(cases.clone(), cases, json!({})).await.unwrap();
    assert!((outcome.summary["lowerBound"].as_f64().unwrap() - 0.05_f64.powf(0.05)).abs() < 1e-12);
    assert_eq!(
        outcome.highlights[0].value,
        "100 % (20 of 20), which proves 86.08 %"
    );
    assert!(outcome.verdict == Verdict::Pass && outcome.events.is_empty());
}

#[tokio::test]
async fn an_unreadable_output_loses_even_its_blank_fields() {
    for output in [
        "",
        "Traceback",
        r#"{"total": 1"#,
        "3",
        r#"{"total": 2, "total": 1}"#,
    ] {
        let outcome = score(
            json!({"a": {"total": 1, "iban": null}}),
            json!({"a": output}),
            json!({}),
        )
        .await
        .unwrap();
        assert_eq!(raised(&outcome), ["below-bar", "no-output"], "{output}");
        assert_eq!(outcome.summary["missing"], 2);
    }
}

#[tokio::test]
async fn files_are_read_as_people_and_models_write_them() {
    let utf16 = Vec::from_iter(
        "\u{feff}{\"name\": \"Été\"}\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let fenced = Artifact::from_bytes(
        "out/e\u{301}.json",
        "Here it is:\n```json\n{\"name\": \"Été\",}\n```",
    );
    let input = GoldenInput::new(vec![Artifact::from_bytes("é.JSON", utf16)], vec![fenced]);
    assert_eq!(
        GoldenGate
            .check(input, &GoldenConfig::default(), &Context::new())
            .await
            .unwrap()
            .verdict,
        Verdict::Pass
    );
}

#[tokio::test]
async fn nothing_is_skipped_in_silence() {
    let expected = json!({"a": {"x": 1}, "broken": "{", "empty": {}, "b.jsn": {"x": 1}});
    let outcome = score(expected, json!({"a": {"x": 1}, "c": {"x": 1}}), json!({}))
        .await
        .unwrap();
    assert_eq!(
        raised(&outcome),
        [
            "malformed-case",
            "malformed-case",
            "stray-file",
            "stray-file"
        ]
    );
    assert_eq!(
        (outcome.verdict, &outcome.summary["failedCases"]),
        (Verdict::Fail, &json!(["broken", "empty"]))
    );

    for (expected, settings, words) in [
        (json!({}), json!({}), "nothing to check"),
        (json!({"a.txt": "{}"}), json!({}), "a.txt is not one"),
        (
            json!({"a.json": {"x": 1}, "a.JSON": {"x": 2}}),
            json!({}),
            "the same case",
        ),
        (
            json!({"a": {"total": 1}}),
            json!({"critical": ["totl"]}),
            "did you mean `total`",
        ),
    ] {
        let error = score(expected, json!({}), settings)
            .await
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(serde_json::from_value::<GoldenConfig>(json!({"bar": 98})).is_err());
}

#[tokio::test]
async fn a_softened_verdict_is_no_evidence() {
    let mut policy = Policy::default();
    policy.severities.extend(
        ["below-bar", "malformed-case"].map(|rule| (format!("golden/{rule}"), Severity::Info)),
    );
    let cx = Context::new().with_policy(policy);
    let settings = config(json!({"atom": "extract", "fingerprint": "f"}));
    for expected in [json!({"a": {"x": 2}}), json!({"a": {"x": 1}, "b": "{"})] {
        let input = GoldenInput::new(files(&expected), files(&json!({"a": {"x": 1}})));
        let outcome = GoldenGate.check(input, &settings, &cx).await.unwrap();
        let [AtomEvidence::GoldenRunEvent(run)] = outcome.events.as_slice() else {
            panic!("{outcome:?}")
        };
        assert!(
            outcome.verdict.proceeds() && !run.passed && run.fingerprint.as_deref() == Some("f")
        );
    }
}

#[tokio::test]
async fn a_scorer_has_the_last_word_on_the_fields_that_it_names() {
    let judged = async |verdicts: Value| {
        let actual = json!({"a": {"summary": "Pay soon", "class": "x", "why": "because"}});
        let mut input = GoldenInput::new(
            files(&json!({"a": {"summary": "Pay", "class": "x"}})),
            files(&actual),
        );
        input.judged = files(&json!({"a": verdicts}));
        raised(
            &GoldenGate
                .check(input, &config(json!({"bar": 0.1})), &Context::new())
                .await
                .unwrap(),
        )
    };
    assert_eq!(
        judged(json!({"summary": true, "why": true, "class": false})).await,
        ["wrong/class"]
    );
    assert_eq!(judged(json!({"sumary": true})).await, ["malformed-case"]);
    assert_eq!(judged(json!({"summary": 0.9})).await, ["malformed-case"]);
}

#[tokio::test]
async fn a_regression_is_listed_even_when_the_mean_rose() {
    let expected = json!({"a": {"x": 1, "y": 1, "z": 1, "w": 1}, "new": {"x": 1}});
    let actual = json!({"a": {"x": 2, "y": 1, "z": 1, "w": 1, "extra": 1}, "new": {"x": 2}});
    let before = json!({
        "regressions": [],
        "cases": {"a": {"/x": "right", "/y": "wrong", "/z": "wrong", "/w": "missing"}},
    });
    let mut input = GoldenInput::new(files(&expected), files(&actual));
    input.baseline = files(&json!({"scores": before})).pop();
    let mut raised = raised(
        &GoldenGate
            .check(input, &GoldenConfig::default(), &Context::new())
            .await
            .unwrap(),
    );
    raised.retain(|found| found.starts_with("regression"));
    assert_eq!(raised, ["regression/extra", "regression/x"]);
}

#[tokio::test]
async fn a_crash_costs_a_critical_field_and_a_refusal_is_one() {
    let expected = json!({"a": {"total": 1}, "quote": {"refused": true}, "note": {"who": "x"}});
    let total = json!({"total": 1, "refused": false});
    let who = json!({"who": "x"});
    for (actual, share) in [
        (
            json!({"a": total, "quote": {"refused": true}, "note": who}),
            1.0,
        ),
        (json!({"a": total}), 1.0 / 3.0),
        (
            json!({"a": total, "quote": {"refused": false}, "note": who}),
            0.5,
        ),
        (
            json!({"a": total, "quote": {"refused": true}, "note": {"refused": true}}),
            2.0 / 3.0,
        ),
    ] {
        let outcome = score(
            expected.clone(),
            actual.clone(),
            json!({"critical": "total", "refusal": "refused"}),
        )
        .await;
        assert_eq!(
            outcome.unwrap().summary["criticalAccuracy"],
            share,
            "{actual}"
        );
    }
}

#[tokio::test]
async fn a_file_in_another_charset_fails_and_its_line_is_named() {
    let file = |bytes: &[u8]| vec![gate_core::Artifact::from_bytes("a.json", bytes.to_vec())];
    let clean = "{\n\"name\": \"Société\"}".as_bytes();
    let latin = b"{\n\"name\": \"Soci\xe9t\xe9\"}";
    for input in [
        GoldenInput::new(file(clean), file(latin)),
        GoldenInput::new(file(latin), file(clean)),
    ] {
        let outcome = GoldenGate
            .check(input, &GoldenConfig::default(), &Context::new())
            .await
            .unwrap();
        assert_eq!(outcome.verdict, Verdict::Fail);
        let messages = Vec::from_iter(outcome.findings.iter().map(|finding| &finding.message));
        assert!(
            messages
                .iter()
                .any(|message| message.contains("line 2 is not valid UTF-8")),
            "{messages:?}"
        );
    }
}

async fn is_right(expected: &str, actual: &str) -> bool {
    let outcome = score(json!({"a": expected}), json!({"a": actual}), json!({})).await;
    outcome.unwrap().verdict == Verdict::Pass
}

#[tokio::test]
async fn every_digit_of_a_long_number_counts() {
    for (expected, actual, are_equal) in [
        ("94001112062134567890123", "94001112062134567890124", false),
        ("94001112062134567890123", "94001112062134567890123", true),
        (
            "94001112062134567890123",
            "\"94001112062134567890123\"",
            true,
        ),
        ("10000000000000000000000", "10000000000000000000001", false),
        ("10000000000000000000000", "1e22", true),
        ("-9223372036854775809", "-9223372036854775810", false),
        ("9007199254740993", "9007199254740993.0", true),
        ("9007199254740992", "9007199254740993.0", false),
        ("1234567890123456.78", "1234567890123456.79", false),
        ("1234567890123456.78", "1234567890123456.780", true),
        ("0.1", "0.10000000000000000001", false),
        ("0", "1e-400", false),
        ("0", "-0", true),
        ("1.250", "1.25", true),
    ] {
        let expected = format!(r#"{{"lines": [{{"x": {expected}}}]}}"#);
        let plain = format!(r#"{{"lines": [{{"x": {actual}}}]}}"#);
        let fenced = format!("```json\n{{'lines': [{{'x': {actual},}}]}}\n```");
        for actual in [json!(plain).to_string(), plain, fenced] {
            assert_eq!(
                is_right(&expected, &actual).await,
                are_equal,
                "{expected} {actual}"
            );
        }
    }
}

#[tokio::test]
async fn an_answer_after_prose_is_read_unless_it_is_ambiguous() {
    const RIGHT: &str = r#"{"total": 12}"#;
    for (template, is_read) in [
        ("Here's the \"total\":\n@", true),
        ("As asked [see above], with {total} from page [1]: @.", true),
        ("<think>{\"total\": 21}</think>So: @", true),
        ("I get @, so:\n```json\n@\n```\nAnything else?", true),
        ("Either {\"total\": 21} or @", false),
        ("Either @ or {\"total\": 21}", false),
        ("```json\n@\n```\nNo:\n```json\n{\"total\": 21}\n```", false),
        ("```json\n@\n```\nNo: {\"total\": 2", false),
        ("So: @ But it is really 21.", false),
        ("So: {\"draft\": @", false),
        ("So: [..., @", false),
        ("So: {\"total\": 21, \"total\": 12}", false),
        ("<think>@", false),
    ] {
        let actual = template.replace('@', RIGHT);
        assert_eq!(is_right(RIGHT, &actual).await, is_read, "{actual}");
    }
}
