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

use crate::{Office, time};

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

async fn healthy() -> Office {
    let office = Office::new();
    office.beat(MONDAY, json!({"loop": "mailbox"})).await;
    office
}

async fn compose(office: &Office, now: &str, options: &Options) -> DailyDigest {
    digest::compose(&office.at(now).reader(), options)
        .await
        .unwrap()
}

pub async fn issue(office: &Office, now: &str, delivered: bool) -> Vec<&'static str> {
    issue_with(office, now, delivered, &options()).await
}

pub async fn issue_with(
    office: &Office,
    now: &str,
    delivered: bool,
    options: &Options,
) -> Vec<&'static str> {
    let made = compose(office, now, options).await;
    let text = made.lines().join("\n");
    office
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
    let office = healthy().await;
    assert_eq!(
        compose(&office, MONDAY, &options()).await.headline,
        "Digest of 2026-03-02 08:00 UTC: all green"
    );
    let mut scope = Scope::default();
    scope.lang = Lang::Fr;
    let french = digest::compose(&office.at(MONDAY).reader().with_scope(scope), &options())
        .await
        .unwrap();
    assert_eq!(
        french.headline,
        "Bilan du 2026-03-02 08:00 UTC : tout est au vert"
    );
}

#[tokio::test]
async fn it_is_not_green_when_it_cannot_know_what_to_watch() {
    let (office, mut options) = (healthy().await, options());
    options.withheld = Some("ignored".to_owned());
    options.heartbeat.loops.remove("mailbox");
    assert_eq!(
        kinds(&compose(&office, MONDAY, &options).await),
        ["settings-withheld", "nothing-watched"]
    );
}

#[tokio::test]
async fn only_a_delivered_digest_beats() {
    let (office, config) = (healthy().await, options().heartbeat);
    let last = async || {
        loops::status(&office.at(FRIDAY).reader(), &config, 1)
            .await
            .unwrap()[0]
            .last_at
    };
    issue(&office, MONDAY, false).await;
    assert_eq!(last().await, None);
    issue(&office, MONDAY, true).await;
    assert_eq!(last().await, Some(time(MONDAY)));
    let after_a_gap = compose(&office, FRIDAY, &options()).await;
    assert!(
        !after_a_gap.green
            && after_a_gap.problems[0]
                .message
                .contains("`digest` has been silent for 4 d")
    );
    let mut unnamed = options();
    unnamed.heartbeat.loops.remove("digest");
    assert_eq!(
        kinds(&compose(&office, FRIDAY, &unnamed).await),
        ["loop-silent"]
    );
}

#[tokio::test]
async fn an_incident_is_told_however_late_the_next_delivery() {
    let office = healthy().await;
    office
        .evidence("2026-01-05T08:00:00", incident("long-ago"))
        .await;
    assert_eq!(issue(&office, MONDAY, true).await, [""; 0]);
    office
        .evidence("2026-03-02T09:00:00", incident("f-1"))
        .await;
    assert_eq!(
        issue(&office, FRIDAY, false).await,
        ["loop-silent", "incident"]
    );
    assert_eq!(
        issue(&office, FRIDAY, true).await,
        ["loop-silent", "incident"]
    );
    assert_eq!(issue(&office, FRIDAY, true).await, [""; 0]);
}

#[tokio::test]
async fn a_clean_run_clears_a_failing_eval_but_not_a_recent_leak() {
    let (office, mut golden, mut injection) = (
        healthy().await,
        GoldenRun::default(),
        InjectionRun::default(),
    );
    injection.leaks = vec!["canary".to_owned()];
    for (passed, expected) in [
        (false, &["leak", "eval-failing", "eval-failing"][..]),
        (true, &["leak"]),
    ] {
        (golden.passed, injection.passed) = (passed, passed);
        injection.leaks.retain(|_| !passed);
        office
            .evidence(MONDAY, AtomEvidence::GoldenRunEvent(golden.clone()))
            .await;
        office
            .evidence(MONDAY, AtomEvidence::InjectionRunEvent(injection.clone()))
            .await;
        assert_eq!(issue(&office, MONDAY, true).await, expected);
    }
    assert_eq!(issue(&office, FRIDAY, true).await, ["loop-silent"]);
}

#[tokio::test]
async fn a_score_just_under_the_bar_does_not_read_as_the_bar() {
    let (office, mut golden) = (healthy().await, GoldenRun::default());
    (golden.critical_accuracy, golden.bar) = (0.97996, 0.98);
    office
        .evidence(MONDAY, AtomEvidence::GoldenRunEvent(golden))
        .await;
    let said = compose(&office, MONDAY, &options())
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
    let (office, mut options) = (healthy().await, options());
    options.requests = vec![time(MONDAY)];
    let investigation = |kind: &str| {
        json!({"type": kind, "investigationId": "i1",
        "prepared": "p.json", "filed": "f.json", "divergences": [],
        "cause": "books-error", "note": "", "by": "ana"})
    };
    office
        .append(
            MONDAY,
            investigations::STREAM,
            investigation("InvestigationOpenedEvent"),
        )
        .await;
    office
        .beat(
            MONDAY,
            json!({"loop": "mailbox", "deadLetters": {"count": 2, "oldest": time(MONDAY)}}),
        )
        .await;
    office.beat(MONDAY, json!({"loop": "mailbox"})).await;
    assert_eq!(
        kinds(&compose(&office, MONDAY, &options).await),
        ["investigation"]
    );
    assert_eq!(
        kinds(&compose(&office, FRIDAY, &options).await),
        ["dead-letters", "investigation", "requests-waiting"]
    );

    office
        .append(
            FRIDAY,
            investigations::STREAM,
            investigation("InvestigationClosedEvent"),
        )
        .await;
    office
        .beat(
            FRIDAY,
            json!({"loop": "mailbox", "deadLetters": {"count": 0}}),
        )
        .await;
    assert_eq!(
        kinds(&compose(&office, FRIDAY, &options).await),
        ["requests-waiting"]
    );
}

#[tokio::test]
async fn a_flood_of_one_kind_does_not_hide_another() {
    let office = healthy().await;
    for item in 0..60 {
        office.evidence(MONDAY, incident(format!("f-{item}"))).await;
    }
    let opened = json!({"type": "InvestigationOpenedEvent", "investigationId": "i1",
        "prepared": "p.json", "filed": "f.json", "divergences": []});
    office.append(MONDAY, investigations::STREAM, opened).await;
    let lines = compose(&office, MONDAY, &options()).await.lines();
    assert!(
        lines[0].ends_with("61 problems") && lines[52].contains("investigation i1"),
        "{lines:?}"
    );
    assert_eq!(lines[53], "- and 10 more");
}

#[tokio::test]
async fn a_digest_that_is_expected_and_never_delivered_is_not_green_for_long() {
    let office = healthy().await;
    assert_eq!(
        [
            issue(&office, MONDAY, false).await,
            issue(&office, FRIDAY, false).await
        ],
        [vec![], vec!["loop-never"]]
    );
}

#[tokio::test]
async fn a_failed_check_of_the_books_is_told_and_a_drills_is_not() {
    let office = healthy().await;
    let done = async |duty: &str, passed: bool, session: &str| {
        let event = json!({"type": "DutyPerformedEvent", "duty": duty, "passed": passed, "session": session});
        office.append(MONDAY, duties::STREAM, event).await;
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
    let first = compose(&office, FRIDAY, &options()).await;
    assert_eq!(
        Vec::from_iter(first.problems.iter().flat_map(|it| &it.subject)),
        ["append-only", "numbering"]
    );
    assert!(
        first.problems[0]
            .message
            .ends_with("in the session a; a later check passed")
    );
    issue(&office, FRIDAY, true).await;
    assert_eq!(issue(&office, FRIDAY, true).await, ["check-failed"]);
    done("numbering", true, "d").await;
    assert_eq!(issue(&office, FRIDAY, true).await, [""; 0]);
}

#[tokio::test]
async fn an_unknown_effect_is_listed_until_it_is_settled_and_a_failed_write_until_it_is_told() {
    let office = healthy().await;
    let status = |session, status| json!({"type": "EffectStatusEvent", "session": session, "stage": "pay", "status": status});
    office
        .append(MONDAY, workflows::STREAM, status("a", "unknown"))
        .await;
    office
        .append(MONDAY, workflows::STREAM, status("b", "failed"))
        .await;
    assert_eq!(
        issue(&office, "2026-03-05T08:00:00", true).await,
        ["effect-unknown", "failed-after-write"]
    );
    assert_eq!(issue(&office, FRIDAY, true).await, ["effect-unknown"]);
    office
        .append(FRIDAY, workflows::STREAM, status("a", "settled"))
        .await;
    assert!(issue(&office, FRIDAY, true).await.is_empty());
}
