//! The SQLite log, as its callers and a hostile machine see it.
#![cfg(test)]

#[cfg(unix)]
mod durability;
mod files;
mod tampering;

use std::path::PathBuf;

use gate_core::{
    Event, Timestamp,
    log::{Batch, conformance},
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
    let event = Event::from_typed(&json!({"type": "NoteEvent", "text": text})).unwrap().keyed(["note".to_owned()]);
    Batch::new(format!("{stream}/{text}"), Timestamp::UNIX_EPOCH).event(stream, event)
}

#[tokio::test]
async fn conforms() {
    let (_folder, path) = scratch();
    conformance::run(&SqliteLog::open(path).await.unwrap()).await.unwrap();
}
