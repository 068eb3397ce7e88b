use gate_events::{atoms::Action::*, investigations};

use super::*;

#[tokio::test]
async fn an_atom_climbs_to_a3_and_an_incident_takes_one_level_and_all_its_evidence() {
    let world = World::with_atom_at(Level::A3).await;
    assert!(rules(&world.may_act("A3").await).is_empty());
    assert!(!world.promote().await);

    world.item("late-vat", Incident).await;
    let fallen = world.item("late-vat", Incident).await;
    let levels = Vec::from_iter(fallen.history.iter().map(|step| step.level.to_string()));
    assert_eq!(levels, ["A0", "A1", "A2", "A3", "A2"]);
    assert_eq!(
        world.needs().await,
        [
            Need::Golden,
            Need::Injection,
            Need::CleanMonths,
            Need::Audit,
            Need::Verdict
        ]
    );
    assert_eq!(rules(&world.may_act("A3").await), ["autonomy/level"]);
    assert!(rules(&world.may_act("a2").await).is_empty());
}

#[tokio::test]
async fn evidence_may_come_first_and_unknown_events_are_passed_over() {
    let world = World::new();
    world.golden(Some("f1"), true).await;
    world
        .write(atoms::STREAM, json!({"type": "LaterEvent"}))
        .await;
    world
        .write(
            gate_events::verifications::STREAM,
            json!({"type": "LaterEvent", "with": 1}),
        )
        .await;
    assert_eq!(
        gate_autonomy::list(&world.engine.reader()).await.unwrap(),
        [world.standing().await]
    );
    assert_eq!(world.needs().await, [Need::Added, Need::Verdict]);
    world
        .engine
        .commit(|cx| desk::add(cx, ATOM, None, "ada"))
        .await
        .unwrap();
    assert!(!world.promote().await);
    assert!(world.verify_and_promote().await);
}

#[tokio::test]
async fn an_item_counts_once_and_never_after_it_was_corrected() {
    let world = World::new();
    let steps = [
        ("a", Approved, 1),
        ("a", Approved, 1),
        ("b", Corrected, 0),
        ("b", Approved, 0),
        ("a", Approved, 0),
        ("c", Approved, 1),
        ("b", Corrected, 1),
        ("c", Rejected, 0),
    ];
    for (id, action, streak) in steps {
        assert_eq!(
            world.item(id, action).await.streak,
            streak,
            "{id} {action:?}"
        );
    }
}

#[tokio::test]
async fn a2_needs_twenty_items_and_not_nineteen() {
    let world = World::with_atom_at(Level::A1).await;
    world.item("x", Corrected).await;
    world.approve(19).await;
    assert_eq!(world.needs().await, [Need::Streak, Need::Verdict]);
    world.approve(1).await;
    assert_eq!(world.needs().await, [Need::Verdict]);
}

#[tokio::test]
async fn only_the_latest_run_on_the_present_fingerprint_counts() {
    let world = World::with_atom_at(Level::A1).await;
    world.golden(Some("f1"), false).await;
    assert_eq!(world.needs().await, [Need::Golden, Need::Verdict]);
    world.golden(None, true).await;
    assert_eq!(world.needs().await, [Need::Golden, Need::Verdict]);
    world.golden(Some("f2"), true).await;
    assert_eq!(world.needs().await, [Need::Injection, Need::Verdict]);
    assert!(rules(&world.may_act("A1").await).is_empty());
}

#[tokio::test]
async fn a_failing_eval_holds_an_atom_back_and_costs_no_level() {
    let world = World::with_atom_at(Level::A3).await;
    world.golden(Some("f1"), false).await;
    assert_eq!(rules(&world.may_act("A3").await), ["autonomy/eval"]);
    world.golden(Some("f2"), true).await;
    assert_eq!(rules(&world.may_act("A3").await), ["autonomy/eval"]);
    world.injection("f2", &[]).await;
    assert!(rules(&world.may_act("A3").await).is_empty());
}

#[tokio::test]
async fn a_leak_drops_once_and_stands_until_the_atom_changes() {
    let world = World::with_atom_at(Level::A3).await;
    world.injection("f1", &["canary", "iban"]).await;
    world.injection("f1", &["canary"]).await;
    world.eval("f1").await;
    assert_eq!(world.standing().await.level, Level::A2);
    assert_eq!(rules(&world.may_act("A1").await), ["autonomy/eval"]);
    world.injection("f2", &["canary"]).await;
    world.eval("f3").await;
    assert_eq!(
        (world.standing().await.level, world.needs().await),
        (Level::A1, vec![Need::Streak, Need::Verdict])
    );
}

#[tokio::test]
async fn only_a_reversible_atom_reaches_or_keeps_a3() {
    let world = World::with_atom_at(Level::A3).await;
    let declare = async |reversible| {
        world
            .engine
            .commit(|cx| desk::add(cx, ATOM, reversible, "ada"))
            .await
            .unwrap()
    };
    assert_eq!(declare(None).await.level, Level::A3);
    assert_eq!(declare(Some(false)).await.level, Level::A2);
    assert!(world.needs().await.contains(&Need::Reversible));
}

#[tokio::test]
async fn an_open_investigation_blocks_its_own_atom_or_all_if_it_names_none() {
    let world = World::with_atom_at(Level::A1).await;
    for (id, atom) in [
        ("i1", json!(ATOM)),
        ("i2", json!(null)),
        ("i3", json!("vat")),
    ] {
        let opened = json!({"type": "InvestigationOpenedEvent", "investigationId": id, "atom": atom,
                "prepared": "p.json", "filed": "f.json", "divergences": []});
        world.write(investigations::STREAM, opened).await;
    }
    assert!(!world.verify_and_promote().await);
    assert_eq!(world.needs().await, [Need::Investigation; 2]);
    assert_eq!(
        rules(&world.may_act("A1").await),
        ["autonomy/investigation"]
    );
    for (id, is_promoted) in [("i1", false), ("i2", true)] {
        world
            .write(
                investigations::STREAM,
                json!({"type": "InvestigationClosedEvent", "investigationId": id,
                    "cause": "books-error", "note": "", "by": "ana"}),
            )
            .await;
        assert_eq!(world.promote().await, is_promoted);
    }
}

#[tokio::test]
async fn a_verdict_outlives_time_and_more_work_but_no_change_of_substance() {
    let mut world = World::with_atom_at(Level::A1).await;
    world.verify(&world.dossier().await, CONFIRMED).await;
    world.work_in(&["2027-01"], 1).await;
    world.eval("f1").await;
    assert_eq!(world.needs().await, []);

    world.eval("f2").await;
    assert_eq!(world.needs().await, [Need::Verdict]);

    let world = World::with_atom_at(Level::A0).await;
    world.verify(&world.dossier().await, CONFIRMED).await;
    world.item("harm", Incident).await;
    world.eval("f1").await;
    assert_eq!(world.needs().await, [Need::Verdict]);
}

#[tokio::test]
async fn a_verdict_on_a_copy_of_the_dossier_or_from_an_eval_session_promotes_nothing() {
    let world = World::with_atom_at(Level::A0).await;
    let text = gate_autonomy::dossier(&world.engine.reader(), ATOM)
        .await
        .unwrap();
    let copy = Brief::new(
        Some("It is JSON."),
        &[gate_core::Artifact::from_bytes("dossier.json", text)],
    )
    .unwrap();
    world.verify(&copy, CONFIRMED).await;
    assert!(!world.promote().await);

    let brief = world.dossier().await;
    let reply = Reply::read(CONFIRMED).unwrap();
    let baseline = runtime("b", "claude");
    let refused = world
        .engine
        .commit(|cx| verification::record(cx, &brief, &baseline, "n0", &reply))
        .await;
    assert!(
        refused
            .unwrap_err()
            .to_string()
            .contains("needs a new session")
    );
}

#[tokio::test]
async fn work_from_before_an_incident_does_not_count_however_late_its_approval() {
    let mut world = World::with_atom_at(Level::A2).await;
    world.item("harm", Incident).await;
    world.at("2026-01-20T09:00:00Z");
    for (asked, streak) in [
        ("2026-01-14T09:00:00Z", 0),
        ("2026-01-15T09:00:00Z", 0),
        ("2026-01-15T09:00:01Z", 1),
    ] {
        let mut item = Item::new(ATOM, asked, Approved);
        item.requested_at = asked.parse().ok();
        world
            .write(
                atoms::STREAM,
                json!(AtomEvidence::AtomItemRecordedEvent(item)),
            )
            .await;
        assert_eq!(world.standing().await.streak, streak, "{asked}");
    }
}

#[tokio::test]
async fn a_later_eval_with_no_suite_voids_the_green_one() {
    let world = World::with_atom_at(Level::A2).await;
    world
        .write(
            atoms::STREAM,
            json!(atoms::Evaluated::new(ATOM, "s", false)),
        )
        .await;
    assert!(world.needs().await.contains(&Need::Injection));
    assert_eq!(rules(&world.may_act("A2").await), ["autonomy/eval"]);
    world.injection("f1", &[]).await;
    assert!(rules(&world.may_act("A2").await).is_empty());
}

#[tokio::test]
async fn only_an_operator_lowers_the_bar_and_it_shows() {
    let world = World::with_atom_at(Level::A0).await;
    let mut run = GoldenRun::default();
    (run.atom, run.fingerprint, run.passed, run.cases) =
        (ATOM.into(), Some("f1".into()), true, 1000);
    (run.bar, run.critical_accuracy) = (0.01, 0.577);
    world
        .write(atoms::STREAM, json!(AtomEvidence::GoldenRunEvent(run)))
        .await;
    assert_eq!(world.needs().await, [Need::Golden, Need::Verdict]);
    let set = world
        .engine
        .commit(|cx| desk::set_bar(cx, ATOM, "57,7 %".parse().unwrap(), "ada"))
        .await
        .unwrap();
    assert_eq!(
        set.warnings[0],
        "its bar is 57.7 %, which ada lowered from the usual 98 %"
    );
    assert!(
        world
            .dossier()
            .await
            .prompt()
            .contains(r#""barSetBy": "ada""#)
            && world.verify_and_promote().await
    );
    assert!(
        ["0", "98", "NaN", ""]
            .iter()
            .all(|bar| bar.parse::<gate_autonomy::Bar>().is_err())
    );
}
