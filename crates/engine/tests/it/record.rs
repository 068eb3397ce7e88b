use std::{
    fs,
    sync::{Arc, atomic::Ordering},
};

use futures_util::future::join_all;
use gate_core::{Artifact, Digest, Scope, Verdict, log::Query};
use gate_engine::{Check, Engine, Registry, ReplayStatus};

use crate::{Puppet, assert_error, engine, engine_with, events, script};

async fn statuses(engine: &Engine) -> Vec<ReplayStatus> {
    engine
        .replay("s")
        .await
        .unwrap()
        .checks
        .iter()
        .map(|check| check.status)
        .collect()
}

#[tokio::test]
async fn without_a_session_nothing_is_written() {
    let engine = engine();
    engine.check(script("bad"), &Scope::default()).await;
    assert_eq!(engine.log().unwrap().streams().await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn every_event_names_who_caused_it() {
    let engine = engine();
    engine
        .clone()
        .with_actor("hook:codex")
        .check(script("ticket"), &Scope::session("s"))
        .await;
    engine
        .clone()
        .with_actor("user:alice")
        .complete("s")
        .await
        .unwrap();
    let recorded = engine
        .log()
        .unwrap()
        .events(&Query::stream("s"))
        .await
        .unwrap();
    let actors: Vec<_> = recorded
        .iter()
        .map(|stored| stored.actor.as_deref().unwrap())
        .collect();
    assert_eq!(actors, ["hook:codex", "hook:codex", "user:alice"]);
}

#[tokio::test]
async fn gates_run_together_are_recorded_in_their_declared_order() {
    let engine = engine();
    engine
        .check_all(
            vec![script("slow first"), script("second")],
            &Scope::session("s"),
        )
        .await;
    let recorded = events(&engine, "s").await;
    assert_eq!(
        [0, 1].map(|rank| recorded[rank]["findings"][0]["message"].clone()),
        ["first", "second"]
    );
}

#[tokio::test]
async fn parallel_checks_never_decide_on_a_stale_read() {
    let engine = engine();
    let scope = Scope::session("s");
    let reports = join_all((0..16).map(|_| engine.check(script("ticket"), &scope))).await;
    let mut numbers: Vec<_> = reports
        .iter()
        .map(|report| report.outcome.events[0].fields["number"].as_u64().unwrap())
        .collect();
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(0..16));
    assert_eq!(statuses(&engine).await, [ReplayStatus::Same; 16]);
}

#[tokio::test]
async fn a_replay_notices_a_gate_that_changed_its_mind() {
    let puppet = Arc::new(<Puppet>::default());
    let engine = engine_with(Arc::clone(&puppet));
    engine
        .check_all(
            vec![script("bad"), script(""), script("error")],
            &Scope::session("s"),
        )
        .await;
    puppet.lenient.store(true, Ordering::Relaxed);
    assert_eq!(
        statuses(&engine).await,
        [
            ReplayStatus::Differs,
            ReplayStatus::Same,
            ReplayStatus::NoDecision
        ]
    );
    assert_eq!(engine.replay("s").await.unwrap().verdict(), Verdict::Fail);
}

#[tokio::test]
async fn another_version_of_the_gate_replays_and_is_named() {
    let engine = engine();
    engine.check(script("bad"), &Scope::session("s")).await;
    let later = Engine::new(Registry::new().with(Puppet::<2>::default()))
        .with_log(Arc::clone(engine.log().unwrap()));
    let replayed = later.replay("s").await.unwrap().checks.remove(0);
    assert_eq!(replayed.status, ReplayStatus::Same);
    assert_eq!(
        replayed.detail.unwrap(),
        "made by version 1 of the gate, replayed by version 2"
    );

    let lenient = Puppet::<2>::default();
    lenient.lenient.store(true, Ordering::Relaxed);
    let later =
        Engine::new(Registry::new().with(lenient)).with_log(Arc::clone(engine.log().unwrap()));
    assert_eq!(statuses(&later).await, [ReplayStatus::Differs]);
}

#[tokio::test]
async fn a_check_replays_without_its_file_whatever_its_size() {
    let engine = engine();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("script");
    for size in [3, 1 << 20, (1 << 20) + 1, 2_000_000] {
        fs::write(&file, format!("bad{}", " ".repeat(size - 3))).unwrap();
        engine
            .check(
                Check::new("puppet").input("script", Artifact::from_path(&file)),
                &Scope::session("s"),
            )
            .await;
    }
    fs::remove_file(&file).unwrap();
    assert_eq!(statuses(&engine).await, [ReplayStatus::Same; 4]);
}

#[tokio::test]
async fn an_artifact_is_stored_once_and_comes_back_the_same() {
    let engine = engine();
    // Digests do not compress, so each part is as large as it can be.
    let noise = Vec::from_iter(
        (0..40_000_u32).flat_map(|rank| Digest::of(rank.to_be_bytes()).as_ref().to_vec()),
    );
    for bytes in [
        Vec::new(),
        b"small".to_vec(),
        noise,
        b"a line\n".repeat(1_300_000),
    ] {
        let artifact = Artifact::from_bytes("given", bytes.as_slice());
        let digest = engine.store_artifact(&artifact).await.unwrap();
        let written = events(&engine, "__artifacts__").await.len();
        assert_eq!(
            engine.store_artifact(&artifact).await.unwrap(),
            Digest::of(&bytes)
        );
        assert_eq!(events(&engine, "__artifacts__").await.len(), written);

        let opened = engine
            .open_artifact(digest, "again")
            .await
            .unwrap()
            .unwrap();
        assert!(opened.name() == "again" && *opened.read(u64::MAX).unwrap() == *bytes);
        let unpacked = opened.path().map(std::path::Path::to_owned);
        drop(opened);
        assert!(unpacked.is_none_or(|path| !path.exists()));
    }
    assert!(
        engine
            .open_artifact(Digest::ZERO, "none")
            .await
            .unwrap()
            .is_none()
    );
}

#[tokio::test]
async fn a_session_completes_once_and_further_work_reopens_it() {
    let engine = engine();
    let scope = Scope::session("s");
    assert!(
        engine
            .complete("s")
            .await
            .unwrap_err()
            .to_string()
            .contains("no session `s`")
    );
    engine.check(script(""), &scope).await;
    let completed = join_all([engine.complete("s"), engine.complete("s")]).await;
    assert!(
        completed
            .into_iter()
            .map(Result::unwrap)
            .all(|session| session.completed && session.events == 2)
    );
    engine.check(script(""), &scope).await;
    assert!(!engine.sessions().await.unwrap()[0].completed);
}

#[tokio::test]
async fn neither_a_session_nor_a_gate_can_pose_as_the_engine() {
    assert_error(
        &engine()
            .check(script(""), &Scope::session("__acks__"))
            .await,
        "begins with `__`",
    );
    assert_error(
        &engine().check(script("forge"), &Scope::session("s")).await,
        "only the engine",
    );
}

/// Checks a file that is too large to be stored with its check, and gives the report and the
/// artifacts in its record.
async fn check_large(word: &str) -> (gate_core::Report, usize) {
    let engine = engine();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &file,
        format!("{word}{}", " ".repeat(gate_core::log::MAX_BLOB_BYTES)),
    )
    .unwrap();
    let check = Check::new("puppet").input("script", Artifact::from_path(file.path()));
    let report = engine.check(check, &Scope::session("s")).await;
    (
        report,
        events(&engine, "s").await[0]["artifacts"]
            .as_array()
            .unwrap()
            .len(),
    )
}

#[tokio::test]
async fn a_large_file_is_hashed_only_for_a_verdict() {
    assert_eq!(
        [check_large("").await.1, check_large("error").await.1],
        [1, 0]
    );
}

#[tokio::test]
async fn a_large_file_that_changes_during_its_check_gives_no_verdict() {
    assert_error(
        &check_large("rewrite").await.0,
        "changed while it was being checked",
    );
}
