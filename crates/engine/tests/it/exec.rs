use std::time::Duration;

use gate_core::{Artifact, Report, Scope, Severity, Verdict};
use gate_engine::Check;
use serde_json::json;

use crate::{assert_error, engine};

fn shell(script: &str) -> Check {
    Check::new("exec").set("command", json!(["sh", "-c", script]))
}

async fn run(check: Check) -> Report {
    engine().check(check, &Scope::default()).await
}

const TODO: &str = r#"{"rule": "todo", "severity": "error", "message": "left"}"#;

#[tokio::test]
async fn the_stricter_of_verdict_and_findings_counts() {
    for (answer, verdict, rules) in [
        (r#"{"verdict": "pass"}"#.to_owned(), Verdict::Pass, vec![]),
        (
            r#"{"verdict": "pending"}"#.to_owned(),
            Verdict::Pending,
            vec![],
        ),
        (
            r#"{"verdict": "flag"}"#.to_owned(),
            Verdict::Flag,
            vec!["exec/flagged"],
        ),
        (
            r#"{"verdict": "fail"}"#.to_owned(),
            Verdict::Fail,
            vec!["exec/failed"],
        ),
        (
            format!(r#"{{"verdict": "pass", "findings": [{TODO}]}}"#),
            Verdict::Fail,
            vec!["exec/todo"],
        ),
    ] {
        let report = run(shell(&format!("echo '{answer}'"))).await;
        assert_eq!(
            (
                report.verdict(),
                report.outcome.counts.keys().map(String::as_str).collect()
            ),
            (verdict, rules)
        );
    }
}

#[tokio::test]
async fn the_program_s_rules_take_a_severity() {
    let check = shell(&format!(
        r#"echo '{{"verdict": "fail", "findings": [{TODO}]}}'; exit 1"#
    ));
    assert_eq!(
        run(check.severity("todo", Severity::Warning))
            .await
            .verdict(),
        Verdict::Flag
    );
}

#[tokio::test]
async fn a_program_that_breaks_is_never_a_pass() {
    for (script, words) in [
        ("true", "printed no report"),
        ("echo '{}'", "missing field `verdict`"),
        ("echo oops >&2; exit 7", "it said: oops"),
        (
            r#"echo '{"verdict": "pass"}'; exit 1"#,
            "answered `pass`, then ended with exit status: 1",
        ),
        (
            r#"echo '{"verdict": "error", "error": "no key"}'"#,
            "could not check: no key",
        ),
        ("yes", "more than 8 MiB"),
    ] {
        assert_error(&run(shell(script)).await, words);
    }
    assert_error(
        &run(Check::new("exec").set("command", json!(["no-such-program"]))).await,
        "cannot run `no-such-program`",
    );
    assert_error(
        &run(Check::new("exec")).await,
        "needs the setting `command`",
    );
}

#[tokio::test]
async fn the_program_reads_artifacts_by_path_and_is_not_run_by_a_replay() {
    let engine = engine();
    let folder = tempfile::tempdir().unwrap();
    let script = r#"echo run >> runs; cat "$(sed 's/.*"path":"\([^"]*\)".*/\1/')""#;
    let answer = Artifact::from_bytes(
        "answer.json",
        r#"{"verdict": "pass", "events": [{"type": "SeenEvent"}]}"#,
    );
    let check = shell(script)
        .set("folder", json!(folder.path()))
        .input("artifact", answer);
    assert_eq!(
        engine
            .check(check, &Scope::session("s"))
            .await
            .outcome
            .events[0]
            .kind,
        "ExecSeenEvent"
    );
    assert_eq!(engine.replay("s").await.unwrap().verdict(), Verdict::Pass);
    assert_eq!(
        std::fs::read_to_string(folder.path().join("runs")).unwrap(),
        "run\n"
    );
}

#[tokio::test]
async fn a_time_out_kills_the_program_s_children() {
    let folder = tempfile::tempdir().unwrap();
    let check = shell("(sleep 1; touch survived) & sleep 60").set("folder", json!(folder.path()));
    assert_error(
        &run(check.timeout(Duration::from_millis(100))).await,
        "no answer within",
    );
    tokio::time::sleep(Duration::from_millis(1500)).await;
    assert!(!folder.path().join("survived").exists());
}

#[tokio::test]
async fn a_pending_answer_keeps_its_question() {
    let report = run(shell(
        r#"echo '{"verdict": "pending", "feedback": "Sign it"}'"#,
    ))
    .await;
    assert_eq!(report.outcome.feedback.as_deref(), Some("Sign it"));
}

#[tokio::test]
async fn no_secret_of_the_settings_or_the_answer_is_recorded() {
    let engine = engine();
    let folder = tempfile::tempdir().unwrap();
    let check = |key: &str| {
        let answer = json!({"verdict": "fail", "feedback": "it ran with planted1", "summary": {"apiKey": "planted"},
            "findings": [{"rule": "leak", "severity": "error", "message": format!("password={key} is in a file")}]});
        std::fs::write(folder.path().join("answer.json"), answer.to_string()).unwrap();
        Check::new("exec")
            .set(
                "command",
                json!(["sh", "-c", "cat answer.json", "--token", "planted1"]),
            )
            .set("settings", json!({"pwd": "planted"}))
            .set("folder", json!(folder.path()))
    };
    let first = engine.check(check("planted2"), &Scope::session("s")).await;
    let second = engine.check(check("planted3"), &Scope::session("s")).await;
    assert_eq!(
        first.outcome.findings[0].message,
        "password=[***] is in a file"
    );
    assert_ne!(first.outcome.findings[0].id, second.outcome.findings[0].id);
    for (_, record) in engine.log().unwrap().scan(0, 10).await.unwrap() {
        assert!(!record.json.contains("planted"), "{}", record.json);
    }
    assert_eq!(engine.replay("s").await.unwrap().verdict(), Verdict::Pass);
}
