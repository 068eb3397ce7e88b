use std::{fs, path::Path};

use gate_core::log::{Log, Query};
use gate_store::SqliteLog;
use rusqlite::Connection;

use crate::{note, scratch};

fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let read = |entry: fs::DirEntry| {
        (
            entry.file_name().into_string().unwrap(),
            fs::read(entry.path()).unwrap(),
        )
    };
    let mut files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| read(entry.unwrap()))
        .collect();
    files.sort();
    files
}

async fn refused_untouched(path: &Path, reason: &str) {
    let before = contents(path.parent().unwrap());
    let error = SqliteLog::open(path).await.unwrap_err().to_string();
    assert!(
        error.contains(reason) && error.contains("gate.db"),
        "{error}"
    );
    assert!(before == contents(path.parent().unwrap()));
}

#[tokio::test]
async fn a_file_that_is_no_database_is_refused_untouched() {
    for text in [
        "x".to_owned(),
        "dear diary\n".to_owned(),
        "a long letter\n".repeat(999),
    ] {
        let (_folder, path) = scratch();
        fs::write(&path, text).unwrap();
        refused_untouched(&path, "not a gate store").await;
    }
}

#[tokio::test]
async fn another_program_s_database_is_refused_untouched() {
    for journal in ["DELETE", "WAL"] {
        let (_folder, path) = scratch();
        let schema = format!("PRAGMA journal_mode = {journal}; CREATE TABLE events (x)");
        Connection::open(&path)
            .unwrap()
            .execute_batch(&schema)
            .unwrap();
        refused_untouched(&path, "not a gate store").await;
    }
}

#[tokio::test]
async fn a_newer_format_is_refused_untouched() {
    let (_folder, path) = scratch();
    drop(SqliteLog::open(&path).await.unwrap());
    Connection::open(&path)
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    refused_untouched(&path, "format 99").await;
}

#[tokio::test]
async fn looking_for_a_store_creates_none() {
    let (folder, path) = scratch();
    assert!(SqliteLog::open_existing(&path).await.unwrap().is_none());
    assert_eq!(contents(folder.path()), []);
    SqliteLog::open(&path)
        .await
        .unwrap()
        .append(note("s", "kept"))
        .await
        .unwrap();
    let log = SqliteLog::open_existing(&path).await.unwrap().unwrap();
    assert_eq!(
        log.events(&Query::stream("s")).await.unwrap()[0]
            .event
            .fields["text"],
        "kept"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn every_file_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, _) = scratch();
    let home = folder.path().join("data/gate");
    let log = SqliteLog::open(home.join("gate.db")).await.unwrap();
    log.append(note("s", "secret")).await.unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&home), 0o700);
    assert_eq!(
        ["gate.db", "gate.db-wal", "gate.db-shm"].map(|name| mode(&home.join(name))),
        [0o600; 3]
    );
}
