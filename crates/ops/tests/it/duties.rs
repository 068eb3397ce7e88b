use gate_core::{About, Verdict};
use gate_engine::Check;
use gate_events::duties::{DutyEvent, Performed, STREAM};
use gate_ops::{OverdueConfig, State, drill, duties};
use serde_json::json;

use crate::{Fixture, rules, time};

async fn perform(fixture: &Fixture, now: &str, name: &str, verdict: Verdict) {
    let run = drill::Run {
        session: name,
        verdict,
        reason: None,
        did_work: true,
    };
    fixture
        .at(now)
        .commit(async |_| drill::record(name, run))
        .await
        .unwrap();
}

#[test]
fn resuming_a_finished_drill_renews_nothing() {
    let mut run = drill::Run {
        session: "s",
        verdict: Verdict::Fail,
        reason: Some("- no backup\n- no key"),
        did_work: false,
    };
    let resumed = drill::record("restore", run).unwrap();
    assert_eq!(resumed.value, drill::Outcome::AlreadyFinished);
    assert!(resumed.events.is_empty());

    run.did_work = true;
    let drill::Outcome::Recorded(result) = drill::record("restore", run).unwrap().value else {
        panic!("nothing was recorded");
    };
    assert_eq!(result.note.as_deref(), Some("no backup; no key"));
}

#[test]
fn a_drill_that_nothing_watches_is_warned_of() {
    let config = OverdueConfig::default();
    assert_eq!(config.unwatched_warning("restore"), None);
    let warning = config.unwatched_warning("restor").unwrap();
    assert!(warning.contains("did you mean `restore`"), "{warning}");
}

#[tokio::test]
async fn each_default_falls_due_by_the_calendar() {
    let fixture = Fixture::new();
    let done = "2026-01-31T09:00:00";
    assert_eq!(
        rules(&fixture.check(done, Check::new("overdue")).await),
        ["never"; 4]
    );
    for name in ["fec", "game-day", "reconcile", "Restore"] {
        perform(&fixture, done, name, Verdict::Pass).await;
    }
    let found = duties::status(&fixture.at(done).reader(), &OverdueConfig::default())
        .await
        .unwrap();
    let due = ["2026-04-30", "2026-04-30", "2026-02-07", "2026-02-28"]
        .map(|day| time(&format!("{day}T09:00:00")));
    assert_eq!(
        Vec::from_iter(found.iter().map(|duty| duty.due_at.unwrap())),
        due
    );
    for (now, late) in [
        ("02-07T09:00:00", 0),
        ("02-07T09:00:01", 1),
        ("03-01T00:00:00", 2),
        ("05-01T00:00:00", 4),
    ] {
        assert_eq!(
            rules(
                &fixture
                    .check(&format!("2026-{now}"), Check::new("overdue"))
                    .await
            ),
            vec!["late"; late]
        );
    }
}

#[tokio::test]
async fn the_last_result_counts_and_pending_is_none() {
    let fixture = Fixture::new();
    let now = "2026-03-02T09:00:00";
    let check = Check::new("overdue").set(
        "duties",
        json!({"fec": "off", "game-day": false, "reconcile": "off"}),
    );
    for (verdict, expected) in [
        (Verdict::Pending, &["never"][..]),
        (Verdict::Flag, &[]),
        (Verdict::Pending, &[]),
        (Verdict::Error, &["failed"]),
        (Verdict::Pass, &[]),
        (Verdict::Fail, &["failed"]),
    ] {
        perform(&fixture, now, "restore", verdict).await;
        assert_eq!(
            rules(&fixture.check(now, check.clone()).await),
            expected,
            "{verdict}"
        );
    }
}

#[tokio::test]
async fn settings_add_to_the_defaults_and_all_off_is_an_error() {
    let fixture = Fixture::new();
    let now = "2026-03-02T09:00:00";
    let added = Check::new("overdue").set("duties", json!({"keys": "yearly"}));
    assert_eq!(rules(&fixture.check(now, added).await).len(), 5);
    let off = json!({"fec": "off", "game-day": "off", "reconcile": "off", "restore": "off"});
    assert_eq!(
        fixture
            .check(now, Check::new("overdue").set("duties", off))
            .await
            .verdict(),
        Verdict::Error
    );
}

#[tokio::test]
async fn a_check_in_a_drill_counts_for_nothing_from_the_start() {
    let fixture = Fixture::new();
    let now = "2026-03-02T09:00:00";
    let reconcile = async |passed, session| {
        let event = DutyEvent::DutyPerformedEvent(Performed::check("reconcile", passed, session));
        fixture.append(now, STREAM, json!(event)).await;
        let all = duties::status(&fixture.at(now).reader(), &OverdueConfig::default())
            .await
            .unwrap();
        all.iter()
            .find(|duty| duty.name == "reconcile")
            .unwrap()
            .state
    };
    assert_eq!(reconcile(false, "weekly").await, State::Failed);
    fixture
        .at(now)
        .commit(|cx| drill::start(cx, "restore", "restore"))
        .await
        .unwrap();
    assert_eq!(reconcile(true, "restore").await, State::Failed);
    perform(&fixture, now, "restore", Verdict::Fail).await;
    assert_eq!(reconcile(true, "restore").await, State::Failed);
    assert_eq!(reconcile(true, "weekly").await, State::Ok);
}

#[tokio::test]
async fn a_drill_takes_neither_the_name_of_a_gates_duty_nor_the_session_of_other_work() {
    let gates = [
        About::new("audit", 1, "", &[]).duty(),
        About::new("schema", 1, "", &[]),
    ];
    assert!(drill::name("Audit", gates).is_err());
    assert_eq!(drill::name("Schema", gates).unwrap(), "schema");

    let fixture = Fixture::new();
    let now = "2026-03-02T09:00:00";
    fixture
        .append(now, "weekly", json!({"type": "WorkEvent"}))
        .await;
    let refused = fixture
        .at(now)
        .commit(|cx| drill::start(cx, "restore", "weekly"))
        .await
        .unwrap_err();
    assert!(
        refused.to_string().contains("holds other work"),
        "{refused}"
    );
}
