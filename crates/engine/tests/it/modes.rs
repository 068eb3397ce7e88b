use std::time::Duration;

use gate_core::{Mode, Scope, Severity, Verdict};
use gate_engine::Check;

use crate::{Puppet, assert_error, engine, engine_with, events, script};

#[tokio::test]
async fn each_mode_shows_and_records_what_it_should() {
    for (mode, words, shown, findings, recorded) in [
        (Mode::Enforce, "bad", Verdict::Fail, 1, Some("fail")),
        (Mode::Enforce, "error", Verdict::Error, 0, Some("error")),
        (Mode::Advisory, "", Verdict::Pass, 0, Some("pass")),
        (Mode::Advisory, "bad", Verdict::Flag, 1, Some("fail")),
        (Mode::Advisory, "panic", Verdict::Flag, 0, Some("error")),
        (Mode::Shadow, "bad", Verdict::Pass, 0, Some("fail")),
        (Mode::Shadow, "error", Verdict::Pass, 0, Some("error")),
        (Mode::Off, "panic", Verdict::Pass, 0, None),
    ] {
        let engine = engine();
        let report = engine
            .check(script(words).mode(mode), &Scope::session("s"))
            .await;
        assert_eq!(
            (report.verdict(), report.outcome.findings.len(), report.mode),
            (shown, findings, mode),
            "{words}"
        );
        let event = &events(&engine, "s").await[0];
        assert_eq!(event["verdict"].as_str(), recorded);
        assert_eq!(
            event["type"],
            if mode == Mode::Off {
                "GateSkippedEvent"
            } else {
                "GateCheckedEvent"
            }
        );
    }
}

#[tokio::test]
async fn advisory_says_what_enforce_would_have_done() {
    let report = engine()
        .check(script("bad").mode(Mode::Advisory), &Scope::default())
        .await;
    assert_eq!(
        (report.enforced_verdict, report.outcome.retryable),
        (Some(Verdict::Fail), false)
    );
}

#[tokio::test]
async fn a_panic_is_an_error() {
    assert_error(
        &engine().check(script("panic"), &Scope::default()).await,
        "panicked: boom",
    );
}

#[tokio::test]
async fn a_gate_that_never_yields_still_times_out() {
    let check = script("block").timeout(Duration::from_millis(20));
    assert_error(
        &engine().check(check, &Scope::default()).await,
        "no answer within 20ms",
    );
}

#[tokio::test]
async fn a_malformed_request_is_an_error_in_every_mode() {
    for (check, words) in [
        (Check::new("pupet"), "did you mean `puppet`"),
        (script("").set("colour", 1), "no setting `colour`"),
        (
            script("").severity("bda", Severity::Info),
            "unknown rule `puppet/bda`",
        ),
        (
            script("").severity("schema/violation", Severity::Info),
            "not a rule of `puppet`",
        ),
    ] {
        assert_error(
            &engine()
                .check(check.mode(Mode::Off), &Scope::default())
                .await,
            words,
        );
    }
}

#[tokio::test]
async fn nothing_softens_a_strict_gate() {
    let engine = engine_with(Puppet::<1, true>::default());
    let scope = Scope::default();
    assert_error(
        &engine
            .check(script("bad").mode(Mode::Advisory), &scope)
            .await,
        "only in `enforce`",
    );
    assert_error(
        &engine
            .check(script("bad").severity("bad", Severity::Info), &scope)
            .await,
        "cannot be changed",
    );
    let id = &engine.check(script("bad"), &scope).await.outcome.findings[0].id;
    assert!(
        engine
            .acknowledge(id, "fine")
            .await
            .unwrap_err()
            .to_string()
            .contains("cannot be acknowledged")
    );
}

#[tokio::test]
async fn a_severity_changes_the_verdict() {
    let report = engine()
        .check(
            script("bad").severity("bad", Severity::Warning),
            &Scope::default(),
        )
        .await;
    assert_eq!(report.verdict(), Verdict::Flag);
}
