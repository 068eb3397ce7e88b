use gate_core::log::{Log, verify};
use gate_store::SqliteLog;
use rusqlite::Connection;

use crate::{note, scratch};

async fn problems_after(tampering: &str) -> String {
    let (_folder, path) = scratch();
    let log = SqliteLog::open(&path).await.unwrap();
    for text in ["one", "two", "three"] {
        log.append(note("s", text).blob(text.into())).await.unwrap();
    }
    assert_eq!(verify(&log, None).await.unwrap().problems, [""; 0]);
    Connection::open(&path)
        .unwrap()
        .execute_batch(tampering)
        .unwrap();
    verify(&log, None).await.unwrap().problems.join("\n")
}

#[tokio::test]
async fn each_kind_of_tampering_is_named() {
    for (tampering, named) in [
        (
            "UPDATE events SET json = replace(json, 'two', 'too')",
            "event 2 of `s` was changed",
        ),
        (
            "DELETE FROM events WHERE seq = 2",
            "goes from event 1 to event 3",
        ),
        (
            "DELETE FROM events WHERE seq = 3; DELETE FROM keys WHERE seq = 3",
            "cut short",
        ),
        (
            "DELETE FROM events; DELETE FROM keys; DELETE FROM batches",
            "saw 3 events, and 0 are left",
        ),
        ("DELETE FROM checkpoint", "checkpoint is missing"),
        (
            "UPDATE checkpoint SET events = 0, digest = zeroblob(32)",
            "does not count",
        ),
        (
            r#"UPDATE events SET json = rtrim(json, '}') || ',"erased":true}' WHERE seq = 2"#,
            "no erasure accounts",
        ),
        ("UPDATE events SET hash = x'00' WHERE seq = 1", "gate.db"),
        (
            "UPDATE events SET json = CAST(x'ff' AS TEXT) WHERE seq = 1",
            "gate.db",
        ),
        (
            "DELETE FROM keys WHERE seq = 2 AND key = 'note'",
            "event 2 of `s` is missing from the key index",
        ),
        (
            "INSERT INTO keys VALUES ('s', 'other', 1)",
            "match no event: 1",
        ),
        ("UPDATE blobs SET bytes = x'00'", "stored artifact"),
    ] {
        let problems = problems_after(tampering).await;
        assert!(problems.contains(named), "{tampering}: {problems}");
    }
}

#[tokio::test]
async fn a_deleted_last_event_is_still_missed_after_more_appends() {
    let (_folder, path) = scratch();
    let log = SqliteLog::open(&path).await.unwrap();
    log.append(note("ledger", "granted")).await.unwrap();
    log.append(note("ledger", "revoked")).await.unwrap();
    let tampering = "DELETE FROM events WHERE seq = 2; DELETE FROM keys WHERE seq = 2";
    Connection::open(&path)
        .unwrap()
        .execute_batch(tampering)
        .unwrap();
    log.append(note("ledger", "later")).await.unwrap();
    assert!(
        verify(&log, None)
            .await
            .unwrap()
            .problems
            .join("\n")
            .contains("the store's own checkpoint")
    );
}
