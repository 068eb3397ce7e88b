mod access;
mod cluster;
mod formats;
mod like_psql;
mod outages;
mod pooler;

use futures_util::future::join_all;
use gate_core::log::{Log, LogError, conformance, verify};
use gate_store::{PostgresLog, SqliteLog};

use crate::{erasure, note, scratch, transfer, unkeyed_note};
use cluster::Cluster;

async fn refusal(url: &str) -> String {
    async { PostgresLog::open(&url.parse()?).await }
        .await
        .unwrap_err()
        .to_string()
}

#[tokio::test]
async fn conforms_whatever_the_encoding_and_the_collation() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    conformance::run(&cluster.open("postgres").await)
        .await
        .unwrap();
    conformance::run_erasure(&cluster.open("postgres").await)
        .await
        .unwrap();
    cluster.sql(
        "postgres",
        "CREATE DATABASE latin TEMPLATE template0 ENCODING LATIN1",
    );
    conformance::run(&cluster.open("latin").await)
        .await
        .unwrap();
}

#[tokio::test]
async fn servers_that_start_together_share_one_log_that_a_follower_never_misses_an_event_of() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let logs = join_all((0..6).map(|_| cluster.open("postgres"))).await;
    let write = join_all(logs.iter().enumerate().map(async |(rank, log)| {
        for step in 0..20 {
            let seqs = log
                .append(unkeyed_note("s", &format!("{rank}-{step}")))
                .await
                .unwrap()
                .seqs;
            assert!(logs[(rank + 1) % 6].head("s").await.unwrap() >= seqs[0]);
        }
    }));
    let follow = async {
        let mut seen = 0;
        while seen < 120 {
            for (position, record) in logs[0].scan(seen, 50).await.unwrap() {
                seen += 1;
                assert_eq!((position, record.seq), (seen, seen));
            }
        }
    };
    tokio::join!(write, follow);
    assert_eq!(verify(&logs[0], None).await.unwrap().problems, [""; 0]);
}

#[tokio::test]
async fn looking_creates_nothing_and_foreign_or_newer_tables_are_left_alone() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let url = cluster.url("postgres");
    let tables = || {
        cluster.sql(
            "postgres",
            "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'",
        )
    };
    assert!(
        PostgresLog::open_existing(&url.parse().unwrap())
            .await
            .unwrap()
            .is_none()
    );
    assert_eq!(tables(), "0");
    for table in ["gate_events", "gate_log"] {
        cluster.sql("postgres", &format!("CREATE TABLE {table} (x int)"));
        assert!(refusal(&url).await.contains("not gate's"));
        assert_eq!(tables(), "1");
        cluster.sql("postgres", &format!("DROP TABLE {table}"));
    }
    let log = cluster.open("postgres").await;
    cluster.sql("postgres", "UPDATE gate_log SET gate_format = 99");
    assert!(refusal(&url).await.contains("format 99"));
    assert!(
        log.append(note("s", "late"))
            .await
            .unwrap_err()
            .to_string()
            .contains("format 99")
    );
}

#[tokio::test]
async fn a_batch_that_the_database_refuses_fails_alone() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let log = cluster.open("postgres").await;
    cluster.sql(
        "postgres",
        "ALTER TABLE gate_events ADD CHECK (stream <> 'bad')",
    );
    let appended =
        join_all([("s", "1"), ("bad", "2"), ("s", "3")].map(|(s, text)| log.append(note(s, text))))
            .await;
    assert_eq!(
        Vec::from_iter(appended.iter().map(Result::is_ok)),
        [true, false, true]
    );
}

#[tokio::test]
async fn each_kind_of_tampering_is_named() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let cases = [
        (
            "UPDATE gate_events SET json = json || ' ' WHERE seq = 2",
            "event 2 of `s` was changed",
        ),
        (
            "DELETE FROM gate_events WHERE seq = 2",
            "goes from event 1 to event 3",
        ),
        (
            "DELETE FROM gate_events WHERE seq = 3; DELETE FROM gate_keys WHERE seq = 3",
            "cut short",
        ),
        (
            "DELETE FROM gate_events; DELETE FROM gate_keys",
            "saw 3 events, and 0 are left",
        ),
        (
            "UPDATE gate_events SET hash = '' WHERE seq = 1",
            "`hash` in the database cannot be read",
        ),
        (
            "DELETE FROM gate_keys WHERE seq = 2 AND key = 'note'",
            "event 2 of `s` is missing from the key index",
        ),
        (
            "INSERT INTO gate_keys VALUES ('s', 'other', 1)",
            "match no event: 1",
        ),
        ("UPDATE gate_blobs SET bytes = ''", "stored artifact"),
    ];
    for (rank, (tampering, named)) in cases.into_iter().enumerate() {
        let database = format!("case{rank}");
        let log = cluster.create(&database).await;
        for text in ["one", "two", "three"] {
            log.append(note("s", text).blob(text.into())).await.unwrap();
        }
        cluster.sql(&database, tampering);
        let problems = verify(&log, None).await.unwrap().problems.join("\n");
        assert!(problems.contains(named), "{tampering}: {problems}");
    }
}

#[tokio::test]
async fn a_log_moves_to_postgresql_and_back_byte_for_byte() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let text = transfer::sample().await;
    let there = cluster.create("there").await;
    there
        .import(transfer::input(
            text.trim_end().rsplit_once('\n').unwrap().0,
        ))
        .await
        .unwrap_err();
    assert_eq!(there.streams().await.unwrap(), [""; 0]);
    let moved = there.import(transfer::input(&text)).await.unwrap();
    let found = verify(&there, None).await.unwrap();
    assert_eq!((found.head, found.problems), (moved.head, vec![]));
    assert!(there.append(note("a", "0")).await.unwrap().repeated);
    assert!(
        there
            .import(transfer::input(&text))
            .await
            .unwrap_err()
            .to_string()
            .contains("already holds")
    );

    let exported = transfer::captured(|file| there.export(file)).await;
    assert!(exported == text);
    let (_folder, path) = scratch();
    assert_eq!(
        SqliteLog::open(path)
            .await
            .unwrap()
            .import(transfer::input(&exported))
            .await
            .unwrap(),
        moved
    );
}

#[tokio::test]
async fn a_writer_that_was_alone_notices_another() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let log = cluster.open("postgres").await;
    for head in 0..3 {
        log.append(
            unkeyed_note("s", "alone")
                .expect("ledger", 0)
                .expect("s", head),
        )
        .await
        .unwrap();
    }
    cluster
        .open("postgres")
        .await
        .append(note("ledger", "revoked"))
        .await
        .unwrap();
    let stale = log
        .append(unkeyed_note("s", "stale").expect("ledger", 0))
        .await;
    assert!(matches!(stale, Err(LogError::Conflict { .. })), "{stale:?}");
    assert_eq!(
        log.append(unkeyed_note("s", "current").expect("ledger", 1))
            .await
            .unwrap()
            .seqs,
        [4]
    );
    assert_eq!(verify(&log, None).await.unwrap().problems, [""; 0]);
}

#[tokio::test]
async fn what_is_erased_is_in_no_file_of_the_database() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    erasure::write_and_erase(&cluster.open("postgres").await).await;
    cluster.sql("postgres", "CHECKPOINT");
    let database = cluster.sql(
        "postgres",
        "SELECT oid FROM pg_database WHERE datname = 'postgres'",
    );
    let files = std::fs::read_dir(cluster.path(&format!("data/base/{database}"))).unwrap();
    let files = Vec::from_iter(files.map(|file| file.unwrap().path()));
    assert!(files.iter().any(|file| erasure::holds(file, "public 199")));
    assert!(
        !files
            .iter()
            .any(|file| erasure::holds(file, erasure::PRIVATE))
    );
}
