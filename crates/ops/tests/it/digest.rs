use gate_core::{Lang, Scope};
use gate_events::{
    atoms::{Action, AtomEvidence, GoldenRun, InjectionRun, Item},
    duties, investigations, workflows,
};
use gate_ops::{
    digest::{self, DailyDigest, Options},
    loops,
};
use serde_json::json;

use crate::{Fixture, time};

const MONDAY: &str = "2026-03-02T08:00:00";
const FRIDAY: &str = "2026-03-06T08:00:00";

pub fn options() -> Options {
    let mut options = Options::new(
        serde_json::from_value(json!({"loops": {"mailbox": "monthly", "digest": "26h"}})).unwrap(),
        Default::default(),
    );
    options.overdue.duties.clear();
    options
}

async fn healthy() -> Fixture {
    let fixture = Fixture::new();
    fixture.beat(MONDAY, json!({"loop": "mailbox"})).await;
    fixture
}

async fn compose(fixture: &Fixture, now: &str, options: &Options) -> DailyDigest {
    digest::compose(&fixture.at(now).reader(), options)
        .await
        .unwrap()
}

pub async fn issue(fixture: &Fixture, now: &str, delivered: bool) -> Vec<&'static str> {
    issue_with(fixture, now, delivered, &options()).await
}

pub async fn issue_with(
    fixture: &Fixture,
    now: &str,
    delivered: bool,
    options: &Options,
) -> Vec<&'static str> {
    let made = compose(fixture, now, options).await;
    let text = made.lines().join("\n");
    fixture
        .at(now)
        .commit(|cx| digest::record(cx, &made, &text, delivered))
        .await
        .unwrap();
    kinds(&made)
}

fn kinds(made: &DailyDigest) -> Vec<&'static str> {
    assert_eq!(made.green, made.lines().join("\n").contains("all green"));
    made.problems.iter().map(|problem| problem.kind).collect()
}

fn incident(item: impl Into<String>) -> AtomEvidence {
    AtomEvidence::AtomItemRecordedEvent(Item::new("extract", item, Action::Incident))
}

#[tokio::test]
async fn all_green_is_said_in_both_languages() {
    let fixture = healthy().await;
    assert_eq!(
        compose(&fixture, MONDAY, &options()).await.headline,
        "Digest of 2026-03-02 08:00 UTC: all green"
    );
    let mut scope = Scope::default();
    scope.lang = Lang::Fr;
    let french = digest::compose(&fixture.at(MONDAY).reader().with_scope(scope), &options())
        .await
        .unwrap();
    assert_eq!(
        french.headline,
        "Bilan du 2026-03-02 08:00 UTC : tout est au vert"
    );
}

#[tokio::test]
async fn it_is_not_green_when_it_cannot_know_what_to_watch() {
    let fixture = healthy().await;
    let mut options = options();
    options.withheld = Some("ignored".to_owned());
    options.heartbeat.loops.remove("mailbox");
    assert_eq!(
        kinds(&compose(&fixture, MONDAY, &options).await),
        ["settings-withheld", "nothing-watched"]
    );
}

#[tokio::test]
async fn only_a_delivered_digest_beats() {
    let fixture = healthy().await;
    let config = options().heartbeat;
    let last = async || {
        loops::status(&fixture.at(FRIDAY).reader(), &config, 1)
            .await
            .unwrap()[0]
            .last_at
    };
    issue(&fixture, MONDAY, false).await;
    assert_eq!(last().await, None);
    issue(&fixture, MONDAY, true).await;
    assert_eq!(last().await, Some(time(MONDAY)));
    let after_a_gap = compose(&fixture, FRIDAY, &options()).await;
    assert!(
        !after_a_gap.green
            && after_a_gap.problems[0]
                .message
                .contains("`digest` has been silent for 4 d")
    );
    let mut unnamed = options();
    unnamed.heartbeat.loops.remove("digest");
    assert_eq!(
        kinds(&compose(&fixture, FRIDAY, &unnamed).await),
        ["loop-silent"]
    );
}

#[tokio::test]
async fn an_incident_is_told_however_late_the_next_delivery() {
    let fixture = healthy().await;
    fixture
        .evidence("2026-01-05T08:00:00", incident("long-ago"))
        .await;
    assert_eq!(issue(&fixture, MONDAY, true).await, [""; 0]);
    fixture
        .evidence("2026-03-02T09:00:00", incident("f-1"))
        .await;
    assert_eq!(
        issue(&fixture, FRIDAY, false).await,
        ["loop-silent", "incident"]
    );
    assert_eq!(
        issue(&fixture, FRIDAY, true).await,
        ["loop-silent", "incident"]
    );
    assert_eq!(issue(&fixture, FRIDAY, true).await, [""; 0]);
}

#[tokio::test]
async fn a_clean_run_clears_a_failing_eval_but_not_a_recent_leak() {
    let fixture = healthy().await;
    let mut golden = GoldenRun::default();
    let mut injection = InjectionRun::default();
    injection.leaks = vec!["canary".to_owned()];
    for (passed, expected) in [
        (false, &["leak", "eval-failing", "eval-failing"][..]),
        (true, &["leak"]),
    ] {
        (golden.passed, injection.passed) = (passed, passed);
        injection.leaks.retain(|_| !passed);
        fixture
            .evidence(MONDAY, AtomEvidence::GoldenRunEvent(golden.clone()))
            .await;
        fixture
            .evidence(MONDAY, AtomEvidence::InjectionRunEvent(injection.clone()))
            .await;
        assert_eq!(issue(&fixture, MONDAY, true).await, expected);
    }
    assert_eq!(issue(&fixture, FRIDAY, true).await, ["loop-silent"]);
}

#[tokio::test]
async fn a_score_just_under_the_bar_does_not_read_as_the_bar() {
    let fixture = healthy().await;
    let mut golden = GoldenRun::default();
    (golden.critical_accuracy, golden.bar) = (0.97996, 0.98);
    fixture
        .evidence(MONDAY, AtomEvidence::GoldenRunEvent(golden))
        .await;
    let said = compose(&fixture, MONDAY, &options())
        .await
        .lines()
        .join("\n");
    assert!(
        said.contains("97.99 % of critical fields, for a bar of 98.00 %"),
        "{said}"
    );
}

#[tokio::test]
async fn what_waits_is_listed_once_old_and_until_cleared() {
    let fixture = healthy().await;
    let mut options = options();
    options.requests = vec![time(MONDAY)];
    let investigation = |kind: &str| {
        json!({"type": kind, "investigationId": "i1",
        "prepared": "p.json", "filed": "f.json", "divergences": [],
        "cause": "books-error", "note": "", "by": "ana"})
    };
    fixture
        .append(
            MONDAY,
            investigations::STREAM,
            investigation("InvestigationOpenedEvent"),
        )
        .await;
    fixture
        .beat(
            MONDAY,
            json!({"loop": "mailbox", "deadLetters": {"count": 2, "oldest": time(MONDAY)}}),
        )
        .await;
    fixture.beat(MONDAY, json!({"loop": "mailbox"})).await;
    assert_eq!(
        kinds(&compose(&fixture, MONDAY, &options).await),
        ["investigation"]
    );
    assert_eq!(
        kinds(&compose(&fixture, FRIDAY, &options).await),
        ["dead-letters", "investigation", "requests-waiting"]
    );

    fixture
        .append(
            FRIDAY,
            investigations::STREAM,
            investigation("InvestigationClosedEvent"),
        )
        .await;
    fixture
        .beat(
            FRIDAY,
            json!({"loop": "mailbox", "deadLetters": {"count": 0}}),
        )
        .await;
    assert_eq!(
        kinds(&compose(&fixture, FRIDAY, &options).await),
        ["requests-waiting"]
    );
}

#[tokio::test]
async fn a_flood_of_one_kind_does_not_hide_another() {
    let fixture = healthy().await;
    for item in 0..60 {
        fixture
            .evidence(MONDAY, incident(format!("f-{item}")))
            .await;
    }
    let opened = json!({"type": "InvestigationOpenedEvent", "investigationId": "i1",
        "prepared": "p.json", "filed": "f.json", "divergences": []});
    fixture.append(MONDAY, investigations::STREAM, opened).await;
    let lines = compose(&fixture, MONDAY, &options()).await.lines();
    assert!(
        lines[0].ends_with("61 problems") && lines[52].contains("investigation i1"),
        "{lines:?}"
    );
    assert_eq!(lines[53], "- and 10 more");
}

#[tokio::test]
async fn a_digest_that_is_expected_and_never_delivered_is_not_green_for_long() {
    let fixture = healthy().await;
    assert_eq!(
        [
            issue(&fixture, MONDAY, false).await,
            issue(&fixture, FRIDAY, false).await
        ],
        [vec![], vec!["loop-never"]]
    );
}

#[tokio::test]
async fn a_failed_check_of_the_books_is_told_and_a_drills_is_not() {
    let fixture = healthy().await;
    let done = async |duty: &str, passed: bool, session: &str| {
        let event = json!({
            "type": "DutyPerformedEvent",
            "duty": duty,
            "passed": passed,
            "session": session,
        });
        fixture.append(MONDAY, duties::STREAM, event).await;
    };
    for (duty, passed, session) in [
        ("append-only", false, "a"),
        ("append-only", true, "b"),
        ("numbering", false, "c"),
        ("numbering", true, "drill"),
        ("blockedlog", false, "drill"),
        ("restore", false, "drill"),
    ] {
        done(duty, passed, session).await;
    }
    let first = compose(&fixture, FRIDAY, &options()).await;
    assert_eq!(
        Vec::from_iter(first.problems.iter().flat_map(|it| &it.subject)),
        ["append-only", "numbering"]
    );
    assert!(
        first.problems[0]
            .message
            .ends_with("in the session a; a later check passed")
    );
    issue(&fixture, FRIDAY, true).await;
    assert_eq!(issue(&fixture, FRIDAY, true).await, ["check-failed"]);
    done("numbering", true, "d").await;
    assert_eq!(issue(&fixture, FRIDAY, true).await, [""; 0]);
}

#[tokio::test]
async fn an_unknown_effect_is_listed_until_it_is_settled_and_a_failed_write_until_it_is_told() {
    let fixture = healthy().await;
    let status = |session, status| {
        json!({
            "type": "EffectStatusEvent",
            "session": session,
            "stage": "pay",
            "status": status,
        })
    };
    fixture
        .append(MONDAY, workflows::STREAM, status("a", "unknown"))
        .await;
    fixture
        .append(MONDAY, workflows::STREAM, status("b", "failed"))
        .await;
    assert_eq!(
        issue(&fixture, "2026-03-05T08:00:00", true).await,
        ["effect-unknown", "failed-after-write"]
    );
    assert_eq!(issue(&fixture, FRIDAY, true).await, ["effect-unknown"]);
    fixture
        .append(FRIDAY, workflows::STREAM, status("a", "settled"))
        .await;
    assert!(issue(&fixture, FRIDAY, true).await.is_empty());
}
