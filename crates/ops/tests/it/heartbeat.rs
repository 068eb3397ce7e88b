use gate_core::{Change, Verdict};
use gate_engine::Check;
use gate_ops::{HeartbeatConfig, Period, beat, loops};
use serde_json::{Value, json};

use crate::{Fixture, rules};

const NINE: &str = "2026-03-02T09:00:00";

fn watching(loops: Value) -> Check {
    Check::new("heartbeat").set("loops", loops)
}

#[tokio::test]
async fn silence_fails_from_the_second_after_the_period() {
    let fixture = Fixture::new();
    let check = watching(json!({"Mailbox": "1h"}));
    assert_eq!(rules(&fixture.check(NINE, check.clone()).await), ["never"]);
    fixture.beat(NINE, json!({"loop": " MAILBOX "})).await;
    assert_eq!(
        fixture
            .check("2026-03-02T10:00:00", check.clone())
            .await
            .verdict(),
        Verdict::Pass
    );
    let late = fixture.check("2026-03-02T10:00:01", check.clone()).await;
    assert_eq!(
        (late.verdict(), rules(&late)),
        (Verdict::Fail, vec!["silent"])
    );
    assert_eq!(
        rules(&fixture.check("2026-03-02T08:54:00", check).await),
        ["future"]
    );
}

#[tokio::test]
async fn a_failure_stands_until_a_good_beat_even_if_unwatched() {
    let fixture = Fixture::new();
    let check = watching(json!({"mailbox": "1h", "retired": "off"}));
    for (name, failed) in [("mailbox", false), ("stray", true), ("retired", true)] {
        fixture
            .beat(NINE, json!({"loop": name, "failed": failed}))
            .await;
    }
    assert_eq!(rules(&fixture.check(NINE, check.clone()).await), ["failed"]);
    assert_eq!(
        rules(&fixture.check("2027-01-01T00:00:00", check.clone()).await),
        ["failed", "silent"]
    );
    fixture.beat(NINE, json!({"loop": "stray"})).await;
    let report = fixture.check(NINE, check).await;
    assert_eq!(
        (report.verdict(), rules(&report)),
        (Verdict::Pass, vec!["unwatched"])
    );
}

#[tokio::test]
async fn nothing_to_watch_is_an_error() {
    for loops in [
        json!({}),
        json!({"a": "off"}),
        json!({"a": "0s"}),
        json!({"a": 5}),
        json!({"a": "1h", "A": "2h"}),
    ] {
        assert_eq!(
            Fixture::new()
                .check(NINE, watching(loops.clone()))
                .await
                .verdict(),
            Verdict::Error,
            "{loops}"
        );
    }
}

#[tokio::test]
async fn figures_that_cannot_be_true_are_refused() {
    for (beat, words) in [
        (json!({"loop": " "}), "is empty"),
        (json!({"loop": "a\u{1b}[2J"}), "control character"),
        (json!({"loop": "a", "escalated": 1}), "needs `items`"),
        (
            json!({"loop": "a", "items": 1, "quarantined": 2}),
            "more than the 1",
        ),
        (json!({"loop": "a", "cost": "-0.01"}), "below zero"),
        (
            json!({"loop": "a", "deadLetters": {"count": 1}}),
            "need `oldest`",
        ),
        (
            json!({"loop": "a", "deadLetters": {"count": 1, "oldest": "2027-01-01T00:00:00Z"}}),
            "in the future",
        ),
    ] {
        let error = Fixture::new().try_beat(NINE, beat).await.unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[tokio::test]
async fn the_last_beats_are_found_wherever_they_lie() {
    let fixture = Fixture::new();
    let mut all = Vec::new();
    for turn in 0..120_u64 {
        let name = ["early", "busy", "rare"][if turn < 9 {
            0
        } else {
            1 + usize::from(turn % 37 == 0)
        }];
        fixture
            .beat(NINE, json!({"loop": name, "items": turn}))
            .await;
        all.push((name, turn));
        let count = 1 + turn as usize % 11;
        for found in loops::status(
            &fixture.at(NINE).reader(),
            &HeartbeatConfig::default(),
            count,
        )
        .await
        .unwrap()
        {
            let own = Vec::from_iter(
                all.iter()
                    .filter(|(name, _)| *name == found.name)
                    .map(|(_, turn)| *turn),
            );
            let recent =
                Vec::from_iter(found.recent.iter().map(|recent| recent.beat.items.unwrap()));
            assert_eq!(recent, own[own.len().saturating_sub(count)..]);
        }
    }
}

#[tokio::test]
async fn a_long_history_takes_few_small_reads() {
    let fixture = Fixture::new();
    let event = json!({"type": "HeartbeatEvent", "loop": "mailbox"});
    let many = |change: Change, _| {
        change.event(
            gate_events::heartbeats::STREAM,
            &event,
            ["loop:mailbox".to_owned()],
        )
    };
    fixture
        .at(NINE)
        .commit(async |_| Ok((0..20_000).try_fold(Change::new(()), many)?))
        .await
        .unwrap();
    fixture
        .beat(NINE, json!({"loop": "mailbox", "failed": true}))
        .await;

    let cx = fixture.at(NINE).reader();
    let config = serde_json::from_value(json!({"loops": {"mailbox": "1m"}})).unwrap();
    assert!(
        loops::status(&cx, &config, 1).await.unwrap()[0].recent[0]
            .beat
            .failed
    );
    let reads = Vec::from_iter(
        cx.trace()
            .queries
            .into_iter()
            .filter(|query| query.keys != ["first-beat"]),
    );
    assert!(
        reads.len() <= 20 && reads.iter().all(|query| query.limit <= 2),
        "{reads:?}"
    );
}

#[test]
fn a_period_is_written_as_it_can_be_read_again() {
    for (typed, written) in [
        ("1h30m", "90m"),
        ("7 days", "weekly"),
        ("Monthly", "monthly"),
        ("26H", "26h"),
        ("61s", "61s"),
    ] {
        let period: Period = typed.parse().unwrap();
        assert_eq!(
            (
                period.to_string().as_str(),
                written.parse::<Period>().unwrap()
            ),
            (written, period)
        );
    }
}

#[test]
fn the_oldest_dead_letter_is_an_age_or_a_time_with_its_offset() {
    let now = crate::time("2026-03-02T21:00:00");
    let then = crate::time("2026-03-01T09:00:00");
    for text in ["36h", "2026-03-01T10:00:00+01:00"] {
        assert_eq!(beat::DeadLetters::read_oldest(text, now).unwrap(), then);
    }
    assert!(beat::DeadLetters::read_oldest("2026-03-01 09:00", now).is_err());
}

#[test]
fn a_mistyped_loop_is_warned_of_once_some_loop_is_watched() {
    let mut config = HeartbeatConfig::default();
    assert_eq!(config.unwatched_warning("mailbx"), None);

    config.loops.insert("mailbox".into(), "1h".parse().unwrap());
    assert_eq!(config.unwatched_warning("mailbox"), None);
    let warning = config.unwatched_warning("mailbx").unwrap();
    assert!(warning.contains("did you mean `mailbox`"), "{warning}");
}
