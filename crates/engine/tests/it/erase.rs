use gate_core::{
    Artifact, Digest, Scope, Timestamp, Verdict,
    log::{Batch, ERASURES, Erasure, Query},
};
use gate_engine::{EraseTarget, Once, ReplayStatus};
use serde_json::json;

use crate::{engine, events, script};

#[tokio::test]
async fn an_erased_answer_still_uses_up_its_idempotency_key() {
    let engine = engine();
    let once = Once::new("key", Digest::ZERO);
    engine
        .check(script("bad").once(once.clone()), &Scope::session("s"))
        .await;
    engine
        .erase(EraseTarget::Artifact(Digest::of("bad")), "asked")
        .await
        .unwrap();
    assert_eq!(
        events(&engine, "__receipts__").await[0]["answer"],
        json!(null)
    );
    assert!(
        engine
            .earlier_answer(&once)
            .await
            .unwrap_err()
            .to_string()
            .contains("erased")
    );
    let again = engine
        .check(script("bad").once(once), &Scope::session("s"))
        .await;
    assert_eq!(
        (again.verdict(), events(&engine, "s").await.len()),
        (Verdict::Error, 1)
    );
}

#[tokio::test]
async fn a_part_that_another_artifact_shares_stays() {
    let engine = engine();
    let start = "a line\n".repeat(200_000);
    let mut digests = Vec::new();
    for end in ["one", "two"] {
        digests.push(
            engine
                .store_artifact(&Artifact::from_bytes("books", start.clone() + end))
                .await
                .unwrap(),
        );
    }
    assert_eq!(
        engine
            .erase(EraseTarget::Artifact(digests[0]), "asked")
            .await
            .unwrap()
            .artifacts,
        1
    );
    assert!(
        engine
            .open_artifact(digests[0], "gone")
            .await
            .unwrap()
            .is_none()
    );
    assert!(
        engine
            .open_artifact(digests[1], "kept")
            .await
            .unwrap()
            .is_some()
    );
    assert_eq!(engine.verify(None).await.unwrap().problems, [""; 0]);
}

#[tokio::test]
async fn a_long_session_is_erased_in_several_transactions() {
    let engine = engine();
    for rank in 0..2300 {
        engine
            .check(script(&format!("word{rank}")), &Scope::session("s"))
            .await;
    }
    let done = engine
        .erase(EraseTarget::Session("s".to_owned()), "asked")
        .await
        .unwrap();
    assert_eq!([done.events, done.artifacts], [2300; 2]);
    assert_eq!(events(&engine, ERASURES).await.len(), 4);
    assert_eq!(engine.verify(None).await.unwrap().problems, [""; 0]);
    let replay = engine.replay("s").await.unwrap();
    assert!(
        replay
            .checks
            .iter()
            .all(|check| check.status == ReplayStatus::NotReplayable)
    );
}

#[tokio::test]
async fn an_erasure_of_what_is_in_force_is_damage_even_if_it_is_recorded() {
    let engine = engine();
    let finding = engine
        .check(script("bad"), &Scope::default())
        .await
        .outcome
        .findings
        .remove(0)
        .id;
    engine.acknowledge(&finding, "known").await.unwrap();
    let log = engine.log().unwrap();
    let record = log
        .read(&Query::stream("__acks__"))
        .await
        .unwrap()
        .remove(0);
    let mut forged = Erasure::default();
    forged
        .replace(&record, Digest::ZERO, record.parse().unwrap().event)
        .unwrap();
    let account =
        Batch::new("forged", Timestamp::UNIX_EPOCH).event(ERASURES, forged.event("", "").unwrap());
    log.erase(forged, account).await.unwrap();
    assert_eq!(
        engine.verify(None).await.unwrap().problems,
        ["event 1 of `__acks__` is erased, and gate erases none there"]
    );
}
