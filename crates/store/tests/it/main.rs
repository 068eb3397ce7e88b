//! The logs, as their callers and a hostile machine see them.
#![cfg(test)]

#[cfg(unix)]
mod durability;
mod erasure;
mod files;
mod mutated;
#[cfg(all(unix, feature = "postgres"))]
mod postgres;
mod tampering;
mod transfer;

use std::path::PathBuf;

use gate_core::{
    Event, Timestamp,
    log::{Batch, Log, conformance},
};
use gate_store::SqliteLog;
use serde_json::json;
use tempfile::TempDir;

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gate.db");
    (folder, path)
}

fn note(stream: &str, text: &str) -> Batch {
    let event = Event::from_typed(&json!({"type": "NoteEvent", "text": text}))
        .unwrap()
        .keyed(["note".to_owned()]);
    Batch::new(format!("{stream}/{text}"), Timestamp::UNIX_EPOCH).event(stream, event)
}

/// A note whose key is not remembered, as the engine writes them.
fn unkeyed_note(stream: &str, text: &str) -> Batch {
    let mut batch = note(stream, text);
    batch.keeps_receipt = false;
    batch
}

#[tokio::test]
async fn a_read_does_not_wait_behind_an_append() {
    let (_folder, path) = scratch();
    let log = SqliteLog::open(&path).await.unwrap();
    let other = rusqlite::Connection::open(&path).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let (appended, ()) = tokio::join!(biased; log.append(note("s", "held up")), async {
        assert_eq!(log.head("s").await.unwrap(), 0);
        other.execute_batch("COMMIT").unwrap();
    });
    assert_eq!(
        (appended.unwrap().seqs, log.head("s").await.unwrap()),
        (vec![1], 1)
    );
}

#[tokio::test]
async fn conforms() {
    let (_folder, path) = scratch();
    let log = SqliteLog::open(path).await.unwrap();
    conformance::run(&log).await.unwrap();
    conformance::run_erasure(&log).await.unwrap();
}
