use std::{fs, path::Path};

use gate_core::{
    Digest, Timestamp,
    log::{Batch, Chains, ERASURES, Erasure, Log, Query, verify},
};
use gate_store::SqliteLog;

use crate::{note, scratch, transfer};

pub const PRIVATE: &str = "damson-orchard";

/// Writes enough to split pages, and erases every other note with its artifact.
pub async fn write_and_erase(log: &dyn Log) {
    let text = |rank: u64| {
        format!(
            "{} {rank}",
            if rank.is_multiple_of(2) {
                PRIVATE
            } else {
                "public"
            }
        )
    };
    for rank in 1..=200 {
        let mut batch = note("s", &text(rank)).blob(text(rank).into());
        batch.key = rank.to_string();
        log.append(batch).await.unwrap();
    }
    let before = log.checkpoint().await.unwrap();
    let mut erasure = Erasure::default();
    let mut chains = Chains::default();
    for record in log.read(&Query::stream("s")).await.unwrap() {
        let previous = chains.follow(&record).unwrap();
        if record.json.contains(PRIVATE) {
            let mut remains = record.parse().unwrap().event;
            remains.fields.clear();
            erasure.replace(&record, previous, remains).unwrap();
            erasure.blobs.insert(Digest::of(text(record.seq)));
        }
    }
    let account = Batch::new("erasure", Timestamp::UNIX_EPOCH)
        .event(ERASURES, erasure.event("notes", "a test").unwrap());
    log.erase(erasure, account).await.unwrap();
    log.purge().await.unwrap();
    let found = verify(log, Some(before)).await.unwrap();
    assert_eq!((found.erased, found.problems), (100, vec![]));
}

pub fn holds(file: &Path, text: &str) -> bool {
    fs::read(file)
        .unwrap()
        .windows(text.len())
        .any(|bytes| bytes == text.as_bytes())
}

#[tokio::test]
async fn what_is_erased_is_in_no_file_even_while_another_process_has_the_store_open() {
    let (folder, path) = scratch();
    let other = SqliteLog::open(&path).await.unwrap();
    let log = SqliteLog::open(&path).await.unwrap();
    write_and_erase(&log).await;
    assert!(holds(&path, "public"));
    for file in fs::read_dir(folder.path()).unwrap() {
        assert!(!holds(&file.unwrap().path(), PRIVATE));
    }
    assert_eq!(other.append(note("s", "more")).await.unwrap().seqs, [201]);
}

#[tokio::test]
async fn an_erased_log_moves_whole_and_what_remains_cannot_be_edited() {
    let (_folder, path) = scratch();
    let log = SqliteLog::open(&path).await.unwrap();
    write_and_erase(&log).await;
    let text = transfer::captured(|file| log.export(file)).await;
    let (_other, elsewhere) = scratch();
    let copy = SqliteLog::open(elsewhere).await.unwrap();
    let edited = text.replacen(
        r#"NoteEvent\",\"lookupKeys"#,
        r#"NotaEvent\",\"lookupKeys"#,
        1,
    );
    assert!(
        copy.import(transfer::input(&edited))
            .await
            .unwrap_err()
            .to_string()
            .contains("no erasure accounts")
    );
    assert_eq!(
        copy.import(transfer::input(&text)).await.unwrap().head,
        log.checkpoint().await.unwrap()
    );
    assert_eq!(verify(&copy, None).await.unwrap().problems, [""; 0]);

    let tampering =
        "UPDATE events SET json = replace(json, '1970', '1971') WHERE stream = 's' AND seq = 2";
    rusqlite::Connection::open(&path)
        .unwrap()
        .execute_batch(tampering)
        .unwrap();
    assert!(
        verify(&log, None).await.unwrap().problems[0]
            .contains("event 2 of `s` is erased, and no erasure")
    );
}
