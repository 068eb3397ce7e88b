use std::{
    sync::{Arc, Mutex, atomic::Ordering, mpsc},
    time::Duration,
};

use gate_contradiction::{ContradictionGate, Embedder, decisions};
use gate_core::{GateError, Severity, Verdict};
use serde_json::json;

use crate::{Words, World, scope};

const POSTGRES: &str = "Postgres stores orders";
const SQLITE: &str = "SQLite stores orders; drop Postgres";
const NONE: [&str; 0] = [];

struct Fixed(fn() -> Result<Vec<f32>, GateError>);

impl Embedder for Fixed {
    fn name(&self) -> String {
        "fixed".to_owned()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, GateError> {
        texts.iter().map(|_| self.0()).collect()
    }
}

#[tokio::test]
async fn only_the_last_draft_of_another_completed_session_is_remembered() {
    let world = World::new();
    world.report("a", "MySQL stores orders").await;
    world.report("a", POSTGRES).await;
    assert_eq!(world.flagged("b", SQLITE).await, NONE);
    world.engine.complete("a").await.unwrap();
    assert_eq!(world.flagged("b", SQLITE).await, [POSTGRES]);
    assert_eq!(world.flagged("a", SQLITE).await, NONE);
}

#[tokio::test]
async fn a_decision_is_flagged_until_a_person_supersedes_it() {
    let world = World::new();
    world.decide("a", POSTGRES).await;
    world.decide("b", SQLITE).await;
    assert!(
        world
            .flagged("c", SQLITE)
            .await
            .contains(&POSTGRES.to_owned())
    );
    let supersede = async |old, new| {
        world
            .engine
            .commit(|cx| decisions::supersede(cx.with_scope(scope("")), old, new))
            .await
    };
    supersede("a", "b").await.unwrap();
    assert_eq!(world.flagged("c", SQLITE).await, [SQLITE]);
    for (old, new) in [("b", "b"), ("b", "c")] {
        assert!(supersede(old, new).await.is_err(), "{old} {new}");
    }
    supersede("b", "a").await.unwrap();
    assert_eq!(world.flagged("c", SQLITE).await, [POSTGRES]);
}

#[tokio::test]
async fn a_decision_made_many_times_over_still_stands_out() {
    let world = World::new();
    for run in 0..30 {
        world.decide(&format!("run{run}"), POSTGRES).await;
    }
    assert_eq!(
        world.flagged("new", "SQLite stores orders").await,
        [POSTGRES; 3]
    );
}

#[tokio::test]
async fn another_model_embeds_again_once_and_replay_needs_none() {
    let first = World::new();
    first.decide("a", POSTGRES).await;
    let model = Arc::new(Words {
        seed: 1,
        ..Words::default()
    });
    let second = first.restarted(ContradictionGate::with_embedder(model.clone()));
    assert_eq!(second.flagged("b", SQLITE).await, [POSTGRES]);
    let texts = model.texts.swap(0, Ordering::Relaxed);
    assert_eq!(second.flagged("c", SQLITE).await, [POSTGRES]);
    assert_eq!(model.texts.load(Ordering::Relaxed), texts - 1);

    let offline = first.restarted(ContradictionGate::with_embedder(Arc::new(Fixed(|| {
        Err(GateError::Cancelled)
    }))));
    assert_eq!(
        offline.engine.replay("b").await.unwrap().verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn a_useless_embedder_is_named_and_the_decision_is_kept() {
    let with = |embedder| World::of(ContradictionGate::with_embedder(Arc::new(Fixed(embedder))));
    for (world, words) in [
        (
            with(|| Ok(vec![1.0, 2.0])),
            "cannot tell unrelated sentences apart",
        ),
        (with(|| Ok(vec![0.0, 0.0])), "zeros"),
        (
            with(|| Err(GateError::Unavailable("it is down".to_owned()))),
            "it is down",
        ),
        (
            World::of(ContradictionGate::new()).set("embedder", json!({"backend": "noop"})),
            "CANNOT FIRE",
        ),
        (
            World::of(ContradictionGate::new()).set("embedder", json!({"folder": "absent"})),
            "absent",
        ),
    ] {
        let report = world.report("a", POSTGRES).await;
        assert_eq!(report.verdict(), Verdict::Flag);
        assert!(
            report.outcome.findings[0].message.contains(words),
            "{report:?}"
        );
        world.engine.complete("a").await.unwrap();
        let mended = world.restarted(ContradictionGate::with_embedder(Arc::new(Words::default())));
        assert_eq!(mended.flagged("b", SQLITE).await, [POSTGRES]);
    }
}

#[tokio::test]
async fn nothing_makes_it_halt() {
    let mut world = World::new();
    world.decide("a", POSTGRES).await;
    world.check = world.check.severity("related", Severity::Error);
    assert_eq!(world.report("b", SQLITE).await.verdict(), Verdict::Flag);
    for (design, words) in [
        ("", "says nothing"),
        ("{\"plan\": 1}", "no `approach`"),
        ("{\"approach\": \"cut", "not a design"),
    ] {
        let report = world.report("b", design).await;
        assert_eq!(report.verdict(), Verdict::Flag);
        assert!(report.error.as_ref().unwrap().contains(words), "{report:?}");
    }
}

#[tokio::test]
async fn in_memory_lasts_as_long_as_its_process() {
    let world = World::new().set("memory", "in_memory");
    world.decide("a", POSTGRES).await;
    assert_eq!(world.flagged("b", SQLITE).await, [POSTGRES]);
    let next = world.restarted(ContradictionGate::with_embedder(Arc::new(Words::default())));
    assert_eq!(next.flagged("c", SQLITE).await, NONE);
    assert_eq!(
        next.engine.replay("b").await.unwrap().verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn plain_cosine_is_the_score_when_asked_for() {
    let world = World::new().set("score", "cosine").set("threshold", 0.5);
    world.decide("a", "red green blue cyan").await;
    let related =
        json!(world.report("b", "red green blue pink").await)["events"][0]["related"][0].clone();
    assert_eq!([&related["score"], &related["cosine"]], [0.75, 0.75]);
}

/// Like a chat model's: all texts are near, and those that begin alike are nearer.
struct ByForm;

impl Embedder for ByForm {
    fn name(&self) -> String {
        "by form".to_owned()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, GateError> {
        let vector =
            |text: &&str| [vec![2.0], crate::bins(0, text.split(' ').next().unwrap())].concat();
        Ok(texts.iter().map(vector).collect())
    }
}

#[tokio::test]
async fn a_model_that_sees_only_the_form_is_named() {
    let report = World::of(ContradictionGate::with_embedder(Arc::new(ByForm)))
        .report("a", POSTGRES)
        .await;
    assert!(
        report.outcome.findings[0]
            .message
            .contains("not a chat model"),
        "{report:?}"
    );
}

/// Answers only once the test drops its end of the channel.
struct Stalled(Mutex<mpsc::Receiver<()>>);

impl Embedder for Stalled {
    fn name(&self) -> String {
        "stalled".to_owned()
    }

    fn embed(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, GateError> {
        self.0.lock().unwrap().recv().ok();
        Err(GateError::Cancelled)
    }
}

#[tokio::test]
async fn a_design_is_remembered_when_the_embedder_stalls() {
    let (_held, stall) = mpsc::channel();
    let embedder = Arc::new(Stalled(Mutex::new(stall)));
    let mut world = World::of(ContradictionGate::with_embedder(embedder));
    world.check = world.check.timeout(Duration::from_secs(3));

    let report = world.report("a", POSTGRES).await;
    assert_eq!(report.outcome.findings[0].rule, "contradiction/cannot-fire");
    world.engine.complete("a").await.unwrap();

    let mut mended = world.restarted(ContradictionGate::with_embedder(Arc::new(Words::default())));
    mended.check = mended.check.timeout(Duration::MAX);
    assert_eq!(mended.flagged("b", SQLITE).await, [POSTGRES]);
    let replay = mended.engine.replay("a").await.unwrap();
    assert_eq!(replay.verdict(), Verdict::Pass);
}
