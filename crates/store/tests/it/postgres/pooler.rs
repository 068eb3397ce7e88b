//! Behind PgBouncer, in transaction mode.

use futures_util::future::join_all;
use gate_core::log::{Log, conformance, verify};
use gate_store::PostgresLog;

use super::Cluster;
use crate::{transfer, unkeyed_note};

async fn open(url: &str) -> PostgresLog {
    PostgresLog::open(&url.parse().unwrap()).await.unwrap()
}

#[tokio::test]
async fn everything_works_and_nothing_is_left_for_the_next_client() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let Some(pooler) = cluster.pooler(1) else {
        return;
    };
    let session = "SELECT pg_backend_pid(), (SELECT count(*) FROM pg_prepared_statements), \
                   (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'), \
                   (SELECT array_agg(setting) FROM pg_settings)";
    let url = pooler.url("postgres");
    let before = cluster.psql(&url, session).unwrap();

    let log = open(&url).await;
    conformance::run(&log).await.unwrap();
    log.purge().await.unwrap();
    assert_eq!(verify(&log, None).await.unwrap().problems, [""; 0]);
    assert_eq!(cluster.psql(&url, session).unwrap(), before);
    // Afterwards, since an erasure that conflicts closes its connection, and so the session.
    conformance::run_erasure(&log).await.unwrap();

    cluster.sql("postgres", "CREATE DATABASE moved");
    let moved = open(&pooler.url("moved")).await;
    let text = transfer::sample().await;
    moved.import(transfer::input(&text)).await.unwrap();
    assert!(transfer::captured(|file| moved.export(file)).await == text);
}

#[tokio::test]
async fn writers_that_share_sessions_lose_nothing_in_a_crash() {
    let Some(mut cluster) = Cluster::start() else {
        return;
    };
    let Some(pooler) = cluster.pooler(3) else {
        return;
    };
    let url = pooler.url("postgres");
    let logs = join_all((0..4).map(|_| open(&url))).await;
    let write = async |log: &PostgresLog| {
        for _ in 0..10 {
            let seqs = log.append(unkeyed_note("s", "note")).await.unwrap().seqs;
            assert!(log.head("s").await.unwrap() >= seqs[0]);
        }
    };
    join_all(logs.iter().map(&write)).await;
    // Alone, it commits without taking the lock first. The cluster would not sync that by itself.
    write(&logs[0]).await;

    cluster.restart();
    assert_eq!(logs[1].head("s").await.unwrap(), 50);
    write(&logs[0]).await;
    assert_eq!(verify(&logs[2], None).await.unwrap().problems, [""; 0]);
}

#[tokio::test]
async fn a_direct_connection_reads_with_one_statement() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let last = "SELECT query = 'COMMIT' FROM pg_stat_activity WHERE application_name = ";
    for (name, parameter, has_transaction) in [("own", "", "f"), ("told", "&pgbouncer=true", "t")] {
        let database = format!("postgres?application_name={name}{parameter}");
        let log = cluster.open(&database).await;
        log.head("s").await.unwrap();
        let found = cluster.sql("postgres", &format!("{last} '{name}'"));
        assert_eq!(found, has_transaction);
    }
}
