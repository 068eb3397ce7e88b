use gate_core::{
    Digest,
    log::{Checkpoint, Log, Query, verify},
};
use gate_store::PostgresLog;

use super::{Cluster, refusal};
use crate::{note, transfer};

/// Two notes as format 1 stored them, with an index row for each type. Returns their checkpoint.
fn write_format_1(cluster: &Cluster) -> Checkpoint {
    let mut sql = format!(
        "{}; UPDATE gate_log SET gate_format = 1",
        include_str!("../../../src/postgres/format_1.sql")
    );
    let mut head = Checkpoint::EMPTY;
    let mut hash = Digest::ZERO;
    for seq in 1..=2 {
        let json = format!(
            r#"{{"type":"NoteEvent","stream":"s","seq":{seq},"at":"2026-01-01T00:00:00Z","eventFormat":1}}"#
        );
        hash = hash.chain(&json);
        head = head.then(hash);
        sql += &format!(
            "; INSERT INTO gate_events VALUES ({seq}, {seq}, 's', '{json}', decode('{hash}', 'hex'))"
        );
        sql += &format!("; INSERT INTO gate_keys VALUES ('s', 'NoteEvent', {seq})");
        sql += &format!("; INSERT INTO gate_batches VALUES ('s/{seq}', '{{{seq}}}')");
    }
    cluster.sql("postgres", &sql);
    head
}

#[tokio::test]
async fn format_1_is_migrated_whole() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let head = write_format_1(&cluster);
    let log = cluster.open("postgres").await;
    assert_eq!(
        cluster.sql("postgres", "SELECT gate_format FROM gate_log"),
        "2"
    );
    assert_eq!(log.checkpoint().await.unwrap(), head);
    assert!(log.append(note("s", "2")).await.unwrap().repeated);
    assert_eq!(log.append(note("s", "new")).await.unwrap().seqs, [3]);
    assert_eq!(
        log.read(&Query::stream("s").key("NoteEvent"))
            .await
            .unwrap()
            .len(),
        3
    );
    assert_eq!(verify(&log, Some(head)).await.unwrap().problems, [""; 0]);
}

#[tokio::test]
async fn a_role_that_may_only_read_verifies_and_exports_either_format() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let head = write_format_1(&cluster);
    cluster.sql(
        "postgres",
        "CREATE ROLE auditor LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO auditor",
    );
    let url = cluster.url("postgres").replace("postgres@", "auditor@");
    assert!(refusal(&url).await.contains("it has format 1"));
    for format in ["1", "2"] {
        let log = PostgresLog::open_existing(&url.parse().unwrap())
            .await
            .unwrap()
            .unwrap();
        assert_eq!(
            cluster.sql("postgres", "SELECT gate_format FROM gate_log"),
            format
        );
        assert_eq!(verify(&log, Some(head)).await.unwrap().problems, [""; 0]);
        assert!(
            transfer::captured(|file| log.export(file))
                .await
                .contains(&head.to_string())
        );
        log.append(note("s", "refused")).await.unwrap_err();
        assert!(
            log.purge()
                .await
                .unwrap_err()
                .to_string()
                .contains("owns its tables")
        );
        cluster.open("postgres").await;
    }
}
