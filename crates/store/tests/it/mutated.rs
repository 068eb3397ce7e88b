//! Damaged log exports and PostgreSQL URLs. No connection is made.

use std::{fs::File, io::Cursor};

use gate_core::{
    Event, Timestamp,
    log::{Batch, Log, verify},
};
use gate_store::SqliteLog;
use gate_testing::{accepted, block_on};
use serde_json::json;

pub fn seeds() -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let export = folder.path().join("export");
    block_on(async {
        let log = SqliteLog::open(folder.path().join("gate.db"))
            .await
            .unwrap();
        for text in ["é", "\"\n"] {
            let event = Event::from_typed(&json!({"type": "NoteEvent", "text": text})).unwrap();
            log.append(
                Batch::new(text, Timestamp::UNIX_EPOCH)
                    .event("s", event)
                    .blob(text.into()),
            )
            .await
            .unwrap();
        }
        log.export(File::create(&export).unwrap()).await.unwrap();
    });
    let mut seeds = vec![std::fs::read(export).unwrap()];
    if cfg!(feature = "postgres") {
        seeds.push(
            "postgres://zo%C3%A9:p%40ss@db.example:5432/gate?sslmode=disable&connect_timeout=5"
                .into(),
        );
    }
    seeds
}

pub fn read(bytes: &[u8]) -> bool {
    #[cfg(feature = "postgres")]
    if bytes.starts_with(b"p") {
        let Some(url) = accepted(String::from_utf8_lossy(bytes).parse::<gate_store::PostgresUrl>())
        else {
            return false;
        };
        // What is shown is a URL, and holds no password.
        let shown = url
            .to_string()
            .parse::<gate_store::PostgresUrl>()
            .unwrap()
            .or_password("none".into());
        assert_eq!(shown.password().as_deref(), Some("none"));
        return true;
    }
    block_on(async {
        let folder = tempfile::tempdir().unwrap();
        let log = SqliteLog::open(folder.path().join("gate.db"))
            .await
            .unwrap();
        let is_imported = accepted(log.import(Cursor::new(bytes.to_vec())).await).is_some();
        assert_eq!(
            verify(&log, None).await.unwrap().problems,
            Vec::<String>::new()
        );
        assert_eq!(
            log.head("s").await.unwrap(),
            if is_imported { 2 } else { 0 }
        );
        is_imported
    })
}

#[test]
fn an_import_is_whole_or_nothing_and_a_url_shows_no_password() {
    gate_testing::mutate(&seeds(), 100, read);
}
