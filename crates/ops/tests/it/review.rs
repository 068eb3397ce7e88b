use gate_core::Lang;
use gate_events::atoms::{AtomEvidence, DisagreementRun};
use gate_ops::{
    Week,
    review::{self, Review},
};
use serde_json::json;

use crate::{
    Fixture,
    digest::{issue, issue_with, options},
};

const LATER: &str = "2026-03-10T08:00:00";

async fn of_week_10(fixture: &Fixture) -> Review {
    review::review(&fixture.at(LATER).reader(), "2026-W10".parse().unwrap(), 3)
        .await
        .unwrap()
}

async fn busy() -> Fixture {
    let fixture = Fixture::new();
    let letters = json!({"count": 2, "oldest": "2026-03-01T00:00:00Z"});
    for (now, beat) in [
        (
            "03-02T00:00:00",
            json!({"loop": "mail", "items": 30, "escalated": 3, "cost": "0.1", "saving": "0.25"}),
        ),
        (
            "03-08T23:59:59",
            json!({"loop": "mail", "items": 10, "escalated": 7, "cost": "0.2"}),
        ),
        (
            "03-09T00:00:00",
            json!({"loop": "mail", "items": 1, "escalated": 1, "saving": "100"}),
        ),
        (
            "03-03T00:00:00",
            json!({
                "loop": "bank",
                "atom": "<b>",
                "items": 60,
                "cost": "5",
                "deadLetters": letters,
            }),
        ),
        // Out of order, as after a clock was set back.
        (
            "02-16T12:00:00",
            json!({"loop": "mail", "items": 5, "escalated": 0, "quarantined": 1}),
        ),
    ] {
        fixture.beat(&format!("2026-{now}"), beat).await;
    }
    let mut run = DisagreementRun::default();
    (
        run.atom,
        run.fields,
        run.disagreements,
        run.documents,
        run.escalations,
    ) = ("mail".into(), 200, 4, 20, 1);
    fixture
        .evidence(
            "2026-02-25T00:00:00",
            AtomEvidence::DisagreementRunEvent(run),
        )
        .await;
    fixture
}

#[tokio::test]
async fn series_tell_zero_from_no_data() {
    let found = json!(of_week_10(&busy().await).await);
    assert_eq!(found["weeks"], json!(["2026-W08", "2026-W09", "2026-W10"]));
    let expected = json!({
        "items": [5, null, 100],
        "escalationRate": [0.0, null, 0.25],
        "quarantineRate": [0.2, null, null],
        "disagreementRate": [null, 0.02, null],
        "disagreementEscalationRate": [null, 0.05, null],
        "deadLetters": [null, null, 2],
        "deadLetterAgeSeconds": [null, null, 172_800],
        "cost": [null, null, "5.30"],
        "saving": [null, null, "0.25"],
        "net": [null, null, "-5.05"],
    });
    assert_eq!(found["series"], expected);
    assert_eq!(
        (
            &found["costMoreThanSaved"],
            &found["atoms"]["mail"]["net"][2]
        ),
        (&json!(["mail"]), &json!("-0.05"))
    );
}

#[tokio::test]
async fn the_text_and_the_page_show_gaps_and_keep_names_as_text() {
    let found = of_week_10(&busy().await).await;
    let lines = found.lines(Lang::En);
    assert!(
        lines
            .iter()
            .any(|line| line.starts_with("Escalation rate") && line.ends_with("no data  ▁·█"))
    );
    assert!(lines.contains(&"mail cost more than it saved: 0.30 against 0.25.".to_owned()));
    assert!(lines.contains(&"<b> cost 5.00, and did not report what it saved.".to_owned()));
    let page = found.html(Lang::Fr).unwrap();
    assert!(
        page.contains("2026-W09 · Éléments traités · sans données") && page.contains("&#60;b&#62;")
    );
    assert!(!page.contains("<b>") && !page.contains("<script") && !page.contains("NaN"));
}

#[tokio::test]
async fn the_draw_is_reproducible_and_final_once_checked() {
    let offices = [Fixture::new(), Fixture::new()];
    let week = "2026-W10".parse().unwrap();
    let record = async |accurate, note| {
        offices[0]
            .at(LATER)
            .commit(|cx| review::record(cx, week, accurate, "ana", note))
            .await
    };
    assert!(
        record(true, None)
            .await
            .unwrap_err()
            .to_string()
            .contains("no digest")
    );
    // Or the digests made backwards would tell of their own loop's beats in the future.
    let mut options = options();
    options
        .heartbeat
        .loops
        .insert("digest".to_owned(), "off".parse().unwrap());
    for day in 1..=9 {
        issue_with(
            &offices[0],
            &format!("2026-03-0{day}T08:00:00"),
            true,
            &options,
        )
        .await;
        issue_with(
            &offices[1],
            &format!("2026-03-0{}T08:00:00", 10 - day),
            true,
            &options,
        )
        .await;
    }
    let drawn = of_week_10(&offices[0]).await.spot_check;
    assert_eq!(
        (drawn.digests, &drawn),
        (7, &of_week_10(&offices[1]).await.spot_check)
    );

    assert!(
        record(false, None)
            .await
            .unwrap_err()
            .to_string()
            .contains("needs a note")
    );
    record(false, Some("missed an outage")).await.unwrap();
    for minute in 10..60 {
        issue(&offices[0], &format!("2026-03-08T09:{minute}:00"), true).await;
    }
    let after = of_week_10(&offices[0]).await.spot_check;
    assert_eq!(
        (after.drawn, after.result.map(|result| result.accurate)),
        (drawn.drawn, Some(false))
    );
}

#[tokio::test]
async fn weeks_are_those_of_iso_8601() {
    for (typed, week) in [
        ("2027-01-03", "2026-W53"),
        ("2025-12-29", "2026-W01"),
        ("2026w9", "2026-W09"),
        ("2026-S09", "2026-W09"),
    ] {
        assert_eq!(typed.parse::<Week>().unwrap().to_string(), week);
    }
    assert!(
        ["2025-W53", "2026-W00", "W10", ""]
            .iter()
            .all(|typed| typed.parse::<Week>().is_err())
    );
    let ahead = review::review(
        &Fixture::new().at(LATER).reader(),
        "2026-W12".parse().unwrap(),
        1,
    )
    .await;
    assert!(ahead.unwrap_err().to_string().contains("has not begun"));
}

#[test]
fn the_week_to_review_is_by_default_the_last_that_is_over() {
    let now = crate::time("2026-03-02T00:00:00");
    for (asked, week) in [
        (None, "2026-W09"),
        (Some("This"), "2026-W10"),
        (Some("2026 s3"), "2026-W03"),
    ] {
        assert_eq!(Week::to_review(asked, now).unwrap().to_string(), week);
    }
}
