use std::{
    fs::File,
    io::{Cursor, Read, Seek},
};

use gate_core::log::{Log, LogError, verify};
use gate_store::{SqliteLog, Transferred};

use crate::{note, scratch};

pub fn input(text: &str) -> Cursor<String> {
    Cursor::new(text.to_owned())
}

pub async fn captured<F: Future<Output = Result<Transferred, LogError>>>(
    export: impl FnOnce(File) -> F,
) -> String {
    let mut file = tempfile::tempfile().unwrap();
    let mut text = String::new();
    export(file.try_clone().unwrap()).await.unwrap();
    file.rewind()
        .and_then(|()| file.read_to_string(&mut text))
        .unwrap();
    text
}

/// A header, four events, four artifacts, four batches and the end.
pub async fn sample() -> String {
    let (_folder, path) = scratch();
    let log = SqliteLog::open(path).await.unwrap();
    for (stream, text) in [("a", "0"), ("b", "1"), ("a", "\0\n\"\\é"), ("É", "3")] {
        log.append(note(stream, text).blob(text.into()))
            .await
            .unwrap();
    }
    captured(|file| log.export(file)).await
}

#[tokio::test]
async fn an_import_gives_the_same_log_and_remembers_its_keys() {
    let text = sample().await;
    for saved in [
        text.clone(),
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
        text.trim_end().to_owned(),
    ] {
        let (_folder, path) = scratch();
        let log = SqliteLog::open(path).await.unwrap();
        let moved = log.import(input(&saved)).await.unwrap();
        let found = verify(&log, None).await.unwrap();
        assert_eq!(
            (moved.events, moved.artifacts, moved.head, found.problems),
            (4, 4, found.head, vec![])
        );
        assert!(log.append(note("a", "0")).await.unwrap().repeated);
        assert!(matches!(
            log.import(input(&text)).await,
            Err(LogError::Refused(_))
        ));
        assert_eq!(captured(|file| log.export(file)).await, text);
    }
}

#[tokio::test]
async fn a_lost_moved_or_changed_line_is_named_and_nothing_is_imported() {
    let ((_folder, path), text) = (scratch(), sample().await);
    let log = SqliteLog::open(path).await.unwrap();
    let lines = Vec::from_iter(text.lines());
    for at in 1..lines.len() {
        let before = lines[..at].join("\n");
        let line = lines[at];
        let after = lines[at + 1..].join("\n");
        let changed = line
            .replace("Note", "Nota")
            .replace("\"key\":\"", "\"key\":\"x")
            .replace("\"head\":\"", "\"head\":\"1");
        let changed = changed.replace("\"base64\":\"", "\"base64\":\"AAAA");
        let half = String::from_iter(line.chars().take(30));
        let moved = if after.is_empty() {
            String::new()
        } else {
            format!("{after}\n{line}")
        };
        for rest in [
            String::new(),
            half,
            after.clone(),
            moved,
            format!("{changed}\n{after}"),
        ] {
            let error = log
                .import(input(&format!("{before}\n{rest}")))
                .await
                .unwrap_err();
            assert!(
                error.to_string().contains(&format!("line {}:", at + 1)),
                "{at}: {error}"
            );
        }
    }
    assert!(
        log.import(input(&text.repeat(2)))
            .await
            .unwrap_err()
            .to_string()
            .contains("line 15: text follows")
    );
    let newer = text.replace("\"version\":2", "\"version\":3");
    assert!(
        log.import(input(&newer))
            .await
            .unwrap_err()
            .to_string()
            .contains("upgrade gate")
    );
    assert_eq!(log.import(input(&text)).await.unwrap().events, 4);
}

#[tokio::test]
async fn an_export_of_a_live_log_is_a_prefix_with_the_keys_of_just_that_prefix() {
    let ((_folder, path), (_other, copy)) = (scratch(), scratch());
    let log = SqliteLog::open(path).await.unwrap();
    let write = async |steps: std::ops::Range<u64>| {
        for step in steps {
            log.append(note("s", &step.to_string())).await.unwrap();
        }
    };
    write(0..100).await;
    let (text, ()) = tokio::join!(captured(|file| log.export(file)), write(100..200));
    let moved = SqliteLog::open(copy)
        .await
        .unwrap()
        .import(input(&text))
        .await
        .unwrap();
    assert_eq!(
        verify(&log, Some(moved.head)).await.unwrap().problems,
        [""; 0]
    );
    assert_eq!(
        text.matches(r#"{"kind":"batch""#).count() as u64,
        moved.events
    );
}

#[tokio::test]
async fn a_damaged_log_is_not_exported() {
    for tampering in ["UPDATE events SET json = json || ' '", "DELETE FROM events"] {
        let (_folder, path) = scratch();
        let log = SqliteLog::open(&path).await.unwrap();
        log.append(note("s", "one")).await.unwrap();
        rusqlite::Connection::open(path)
            .unwrap()
            .execute_batch(tampering)
            .unwrap();
        assert!(
            matches!(log.export(std::io::sink()).await, Err(LogError::Damaged(_))),
            "{tampering}"
        );
    }
}
