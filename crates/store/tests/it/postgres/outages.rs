use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use gate_core::log::{Log, Query, verify};
use gate_store::PostgresLog;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::Notify,
};

use super::Cluster;
use crate::{note, unkeyed_note};

#[derive(Clone, Copy)]
enum Mishap {
    AnswerLost,
    LoneAnswerLost,
    CommitLost,
    Freeze,
}

/// A log whose first commit meets a mishap on the way, and word of when it has.
async fn troubled(cluster: &Cluster, mishap: Mishap) -> (PostgresLog, Arc<Notify>) {
    cluster.open("postgres").await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = cluster.port;
    let url = format!(
        "postgres://postgres@{}/postgres",
        listener.local_addr().unwrap()
    );
    let is_due = Arc::new(AtomicBool::new(true));
    let struck = Arc::new(Notify::new());
    let reported = Arc::clone(&struck);
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(relay(
                client,
                port,
                mishap,
                Arc::clone(&is_due),
                Arc::clone(&struck),
            ));
        }
    });
    (
        PostgresLog::open(&url.parse().unwrap()).await.unwrap(),
        reported,
    )
}

async fn relay(
    mut client: TcpStream,
    port: u16,
    mishap: Mishap,
    is_due: Arc<AtomicBool>,
    struck: Arc<Notify>,
) {
    let mut server = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    let mut up = vec![0; 1 << 16];
    let mut down = vec![0; 1 << 16];
    let holds = |bytes: &[u8], words: &[u8]| bytes.windows(words.len()).any(|found| found == words);
    // A statement that commits by itself is known by the note that it carries, and its answer by
    // its count of rows.
    let is_commit = |bytes: &[u8]| match mishap {
        Mishap::LoneAnswerLost => holds(bytes, b"in one trip") || holds(bytes, b"SELECT 1\0"),
        _ => holds(bytes, b"COMMIT\0"),
    };
    let commit = loop {
        tokio::select! {
            read = client.read(&mut up) => match &up[..read.unwrap_or(0)] {
                [] => return,
                bytes if is_commit(bytes) && is_due.swap(false, SeqCst) => break bytes,
                bytes => server.write_all(bytes).await.unwrap(),
            },
            read = server.read(&mut down) => match &down[..read.unwrap_or(0)] {
                [] => return,
                bytes => client.write_all(bytes).await.unwrap(),
            },
        }
    };
    struck.notify_one();
    match mishap {
        Mishap::CommitLost => {}
        Mishap::Freeze => drop(server.read_to_end(&mut down).await),
        Mishap::AnswerLost | Mishap::LoneAnswerLost => {
            down.clear();
            server.write_all(commit).await.unwrap();
            while !is_commit(&down) {
                assert!(server.read_buf(&mut down).await.unwrap() > 0);
            }
        }
    }
}

#[tokio::test]
async fn a_commit_that_is_cut_off_is_written_once() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    for (stream, mishap) in [("kept", Mishap::AnswerLost), ("lost", Mishap::CommitLost)] {
        let (log, struck) = troubled(&cluster, mishap).await;
        let appended = log.append(unkeyed_note(stream, "once")).await.unwrap();
        struck.notified().await;
        assert_eq!(
            (
                appended.seqs,
                appended.repeated,
                log.head(stream).await.unwrap()
            ),
            (vec![1], false, 1)
        );
    }
}

#[tokio::test]
async fn a_lone_writer_whose_answer_is_lost_writes_once() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let (log, struck) = troubled(&cluster, Mishap::LoneAnswerLost).await;
    for text in ["first", "second", "in one trip"] {
        log.append(unkeyed_note("s", text)).await.unwrap();
    }
    struck.notified().await;
    assert_eq!(
        log.append(unkeyed_note("s", "next")).await.unwrap().seqs,
        [4]
    );
}

#[tokio::test]
async fn a_server_that_freezes_with_the_lock_loses_it() {
    let Some(cluster) = Cluster::start() else {
        return;
    };
    let ((frozen, struck), other) = (
        troubled(&cluster, Mishap::Freeze).await,
        cluster.open("postgres").await,
    );
    let (late, first) = tokio::join!(frozen.append(note("s", "frozen")), async {
        struck.notified().await;
        assert_eq!(other.head("s").await.unwrap(), 0);
        other.append(note("s", "other")).await
    });
    assert_eq!([first.unwrap().seqs, late.unwrap().seqs], [[1], [2]]);
}

#[tokio::test(flavor = "multi_thread")]
async fn crashes_under_load_keep_exactly_what_was_acknowledged() {
    let Some(mut cluster) = Cluster::start() else {
        return;
    };
    let logs = [
        Arc::new(cluster.open("postgres").await),
        Arc::new(cluster.open("postgres").await),
    ];
    let is_over = Arc::new(AtomicBool::new(false));
    let writers = Vec::from_iter((0..8).map(|rank| {
        let log = Arc::clone(&logs[rank % 2]);
        let is_over = Arc::clone(&is_over);
        tokio::spawn(async move {
            let mut acknowledged = Vec::new();
            for text in (0..)
                .map(|step| format!("{rank}-{step}"))
                .take_while(|_| !is_over.load(SeqCst))
            {
                acknowledged.extend(log.append(unkeyed_note("s", &text)).await.map(|_| text));
            }
            acknowledged
        })
    }));
    for _ in 0..3 {
        let goal = logs[0].head("s").await.unwrap() + 50;
        while logs[1].head("s").await.unwrap() < goal {}
        cluster.restart();
    }
    is_over.store(true, SeqCst);
    let mut acknowledged = BTreeSet::new();
    for writer in writers {
        acknowledged.extend(writer.await.unwrap());
    }
    let events = logs[0].events(&Query::stream("s")).await.unwrap();
    assert_eq!(
        acknowledged,
        events
            .iter()
            .map(|stored| stored.event.fields["text"].as_str().unwrap().to_owned())
            .collect()
    );
    let found = verify(logs[1].as_ref(), None).await.unwrap();
    assert_eq!(
        (found.events, found.problems),
        (acknowledged.len() as u64, vec![])
    );
}
