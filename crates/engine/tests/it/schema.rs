use gate_core::{Artifact, Report, Scope, Verdict};
use gate_engine::Check;

use crate::{assert_error, engine};

const SCHEMA: &str = r#"{"required": ["steps"], "additionalProperties": false,
    "properties": {"steps": {"items": {"type": "string", "maxLength": 9}}, "due": {"format": "date"}}}"#;

async fn check(schema: &str, artifact: impl Into<Vec<u8>>) -> Report {
    let check = Check::new("schema")
        .input("schema", Artifact::from_bytes("schema.json", schema))
        .input("artifact", Artifact::from_bytes("plan.json", artifact));
    engine().check(check, &Scope::default()).await
}

fn places(report: &Report) -> Vec<String> {
    report
        .outcome
        .findings
        .iter()
        .map(|finding| format!("{} {}", finding.rule, finding.location))
        .collect()
}

#[tokio::test]
async fn each_violation_has_its_line_and_pointer() {
    let report = check(
        SCHEMA,
        "{\r\n \"steps\": [\"a\",\r\n  7],\r\n \"a/b\": 1, \"due\": \"2025-02-30\"}",
    )
    .await;
    assert_eq!(
        places(&report),
        [
            "schema/violation plan.json:3:3 (/steps/1)",
            "schema/violation plan.json:4:2 (/a~1b)",
            "schema/violation plan.json:4:12 (/due)"
        ]
    );
    assert!(
        report.outcome.retryable
            && report
                .outcome
                .feedback
                .unwrap()
                .contains(r#"7 is not of type "string""#)
    );
}

#[tokio::test]
async fn bad_json_and_repeated_keys_are_findings() {
    assert_eq!(
        places(&check(SCHEMA, "{\n\"steps\": [],}").await),
        ["schema/not-json plan.json:2:13"]
    );
    assert_eq!(
        places(&check(SCHEMA, "").await),
        ["schema/not-json plan.json:1:1"]
    );
    assert_eq!(
        places(&check(SCHEMA, "{\"steps\": [1],\n\"steps\": []}").await),
        ["schema/duplicate-key plan.json:2:1 (/steps)"]
    );
}

#[tokio::test]
async fn a_file_saved_on_windows_passes() {
    let utf16: Vec<u8> = "\u{feff}{\"steps\": [\"é\"]}\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(
        check(&format!("\u{feff}{SCHEMA}"), utf16).await.verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn a_message_does_not_quote_a_huge_value() {
    let report = check(
        SCHEMA,
        format!(r#"{{"steps": ["{}"]}}"#, "x".repeat(100_000)),
    )
    .await;
    assert!(report.outcome.findings[0].message.len() < 200);
}

#[tokio::test]
async fn an_unusable_schema_is_an_error() {
    assert_error(&check("{", "{}").await, "schema.json cannot be used");
    assert_error(&check(r#"{"type": "strnig"}"#, "{}").await, "at /type");
    assert_error(
        &check(r#"{"$ref": "other.json"}"#, "{}").await,
        "other.json",
    );
}
