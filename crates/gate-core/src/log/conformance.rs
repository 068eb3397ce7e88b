//! What every [`Log`] must do, as a suite to call from the implementation's own tests.
//!
//! ```
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! use gate_core::log::{MemoryLog, conformance};
//!
//! conformance::run(&MemoryLog::new()).await.unwrap();
//! conformance::run_erasure(&MemoryLog::new()).await.unwrap();
//! # }
//! ```

use std::{future::poll_fn, task::Poll};

use jiff::Timestamp;
use serde_json::Map;

use super::{
    Batch, ERASURES, Erasure, Log, LogError, MAX_BLOB_BYTES, MAX_EVENT_BYTES, MAX_NAME_BYTES,
    Query, verify,
};
use crate::{Digest, Event};

/// How a log departs from the contract.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Departure {
    /// It failed where it should have served.
    #[error(transparent)]
    Failed(#[from] LogError),
    /// It broke this promise.
    #[error("the log broke a promise: {0}")]
    Broken(&'static str),
}

/// Runs the suite on an empty log, and leaves events in it.
pub async fn run(log: &dyn Log) -> Result<(), Departure> {
    require(
        log.streams().await?.is_empty() && log.head("a").await? == 0,
        "a new log is empty",
    )?;
    keeps_order_and_bytes(log).await?;
    let checkpoint = verify(log, None).await?.head;
    answers_queries(log).await?;
    guards_streams_that_were_read(log).await?;
    writes_a_repeated_batch_once(log).await?;
    refuses_beyond_the_limits(log).await?;
    takes_any_name(log).await?;
    judges_concurrent_batches_each_alone(log).await?;
    finds_a_type_in_any_stream(log).await?;
    writes_batches_that_keep_no_receipt(log).await?;
    require(
        log.checkpoint().await? == verify(log, None).await?.head,
        "the checkpoint covers every event",
    )?;
    require(
        verify(log, Some(checkpoint)).await?.problems.is_empty(),
        "the chains hold, and begin as they did",
    )
}

/// Runs the suite for a log that implements [`Log::erase`] and [`Log::purge`]. It may follow
/// [`run`].
pub async fn run_erasure(log: &dyn Log) -> Result<(), Departure> {
    let artifact = Digest::of("private");
    let keyed = |text: &str| event("NoteEvent", text).keyed(["note".to_owned()]);
    log.append(
        batch("erased")
            .event("e", keyed("private"))
            .event("e", keyed("public"))
            .blob("private".into()),
    )
    .await?;
    let before = verify(log, None).await?.head;
    let mut erasure = Erasure::default();
    for record in log.read(&Query::stream("e").limit(1)).await? {
        erasure.replace(&record, Digest::ZERO, keyed(""))?;
    }
    erasure.artifacts.insert(artifact);
    erasure.blobs.insert(artifact);
    erasure.seen = last_position(log).await?;
    let account = batch("erasure").event(ERASURES, erasure.event("a note", "a test")?);

    log.append(batch("meanwhile").event("later", event("Used", &artifact.to_string())))
        .await?;
    let late = log.erase(erasure.clone(), account.clone()).await;
    require(
        matches!(late, Err(LogError::Conflict { .. })),
        "an erasure conflicts with a later use of its artifact",
    )?;
    require(
        log.blob(artifact).await?.is_some() && log.head(ERASURES).await? == 0,
        "such a conflict erases nothing",
    )?;

    erasure.seen = last_position(log).await?;
    log.erase(erasure, account).await?;
    log.purge().await?;
    require(
        log.blob(artifact).await?.is_none(),
        "an erased artifact is absent",
    )?;
    for key in ["note", "NoteEvent"] {
        let found = log.events(&Query::stream("e").key(key)).await?.into_iter();
        let is_right = found
            .map(|stored| (stored.erased, stored.event))
            .eq([(true, keyed("")), (false, keyed("public"))]);
        require(is_right, "an erased event keeps its place and its keys")?;
    }
    log.append(batch("afterwards").event("e", keyed("more")))
        .await?;
    let found = verify(log, Some(before)).await?;
    require(
        found.problems.is_empty() && found.erased == 1,
        "chains and earlier checkpoints hold after an erasure",
    )
}

async fn last_position(log: &dyn Log) -> Result<u64, LogError> {
    let mut position = 0;
    while let Some((last, _)) = log.scan(position, 256).await?.last() {
        position = *last;
    }
    Ok(position)
}

async fn finds_a_type_in_any_stream(log: &dyn Log) -> Result<(), Departure> {
    for stream in ["typed", "__typed__"] {
        let lookalike = event("B", "{\"type\":\"AEvent\",");
        let keyed = event("B", "").keyed(["AEvent".to_owned()]);
        let mut written = batch(stream);
        for one in [
            event("AEvent", ""),
            event("AEventEvent", ""),
            lookalike,
            keyed,
            event("AEvent", ""),
        ] {
            written = written.event(stream, one);
        }
        log.append(written).await?;
        let typed = || Query::stream(stream).key("AEvent");
        for (query, expected) in [
            (typed(), &[1, 4, 5][..]),
            (typed().after(1).limit(1), &[4]),
            (typed().limit(0), &[]),
        ] {
            let (head, records) = log.read_with_head(&query).await?;
            require(
                records.iter().map(|record| &record.seq).eq(expected),
                "a type and a key of one name are both found",
            )?;
            require(
                head == 5 && records == log.read(&query).await?,
                "a read with the head gives what each gives alone",
            )?;
        }
    }
    Ok(())
}

async fn writes_batches_that_keep_no_receipt(log: &dyn Log) -> Result<(), Departure> {
    let guarded = |key: String, head| {
        let mut batch = batch(&key)
            .expect("plain", head)
            .event("plain", event("Plain", ""));
        batch.keeps_receipt = false;
        batch
    };
    for head in 0..4 {
        let appended = log.append(guarded(format!("plain {head}"), head)).await?;
        require(
            appended.seqs == [head + 1],
            "a batch with no receipt is written",
        )?;
        let stale = log.append(guarded(format!("stale {head}"), head)).await;
        require(
            matches!(stale, Err(LogError::Conflict { .. })),
            "a batch with no receipt is guarded",
        )?;
    }
    Ok(())
}

async fn keeps_order_and_bytes(log: &dyn Log) -> Result<(), Departure> {
    let odd = event("Odd", "é \" \\ \0 \u{1f4b6} 1.0");
    let first = batch("order")
        .event("b", odd.clone())
        .event("a", event("One", ""))
        .event("b", event("Two", ""));
    require(
        log.append(first.blob(vec![0, 255])).await?.seqs == [1, 1, 2],
        "each stream counts from 1",
    )?;
    let read = log.events(&Query::stream("b")).await?;
    require(
        read.len() == 2 && read.first().is_some_and(|stored| stored.event == odd),
        "an event comes back as written",
    )?;
    require(
        log.streams().await? == ["a", "b"] && log.head("b").await? == 2,
        "streams are listed in order",
    )?;
    let scanned = log.scan(0, 2).await?;
    let rest = log
        .scan(scanned.last().map_or(0, |(position, _)| *position), 10)
        .await?;
    let order = scanned
        .iter()
        .chain(&rest)
        .map(|(_, record)| (record.stream.as_str(), record.seq));
    require(
        order.eq([("b", 1), ("a", 1), ("b", 2)]),
        "a scan pages in commit order",
    )?;
    require(
        log.blob(Digest::of([0, 255])).await? == Some(vec![0, 255]),
        "an artifact comes back as written",
    )?;
    require(
        log.blob(Digest::ZERO).await?.is_none(),
        "an unknown artifact is absent",
    )
}

async fn answers_queries(log: &dyn Log) -> Result<(), Departure> {
    let keyed =
        |kind, keys: &[&str]| event(kind, "").keyed(keys.iter().map(|key| (*key).to_owned()));
    let events = [
        keyed("A", &["x"]),
        keyed("B", &["x", "y", "y"]),
        keyed("A", &[]),
        keyed("B", &["y"]),
    ];
    let mut written = batch("queries");
    for event in events {
        written = written.event("q", event);
    }
    log.append(written.event("other", keyed("A", &["x"])))
        .await?;

    // Each query, the `seq`s that it must find, and the promise behind that.
    let all = || Query::stream("q");
    let cases = [
        (
            all().after(1).up_to(3),
            &[2, 3][..],
            "`after` excludes and `up_to` includes",
        ),
        (all().limit(2), &[1, 2], "`limit` keeps the oldest"),
        (
            all().key("A"),
            &[1, 3],
            "a type is a key, in its own stream only",
        ),
        (
            all().key("y").key("x"),
            &[1, 2, 4],
            "keys are alternatives, and an event comes once",
        ),
        (
            all().key("y").key("A").after(1).limit(2),
            &[2, 3],
            "keys combine with the bounds",
        ),
        (all().key("X"), &[], "keys are exact"),
        (
            all().after(u64::MAX),
            &[],
            "nothing follows the greatest `seq`",
        ),
        (all().limit(0), &[], "a limit of 0 gives nothing"),
        (
            all().limit(2),
            &[1, 2],
            "a query that is asked twice is answered twice",
        ),
    ];
    let answers = together(cases.iter().map(|(query, ..)| log.read(query))).await;
    for (records, (_, expected, promise)) in answers.into_iter().zip(&cases) {
        require(
            records?.iter().map(|record| &record.seq).eq(*expected),
            promise,
        )?;
    }
    Ok(())
}

async fn guards_streams_that_were_read(log: &dyn Log) -> Result<(), Departure> {
    let approval = |head| {
        batch("approve")
            .expect("ledger", head)
            .event("session", event("Approved", ""))
            .blob(vec![7])
    };
    log.append(
        batch("revoke")
            .expect("ledger", 0)
            .event("ledger", event("Revoked", "")),
    )
    .await?;
    let late = log.append(approval(0)).await;
    require(
        matches!(late, Err(LogError::Conflict { stream }) if stream == "ledger"),
        "a stream that moved conflicts",
    )?;
    require(
        log.head("session").await? == 0 && log.blob(Digest::of([7])).await?.is_none(),
        "a conflict writes nothing",
    )?;
    require(
        !log.append(approval(1)).await?.repeated,
        "a conflict does not use up the key",
    )
}

async fn writes_a_repeated_batch_once(log: &dyn Log) -> Result<(), Departure> {
    let once = || {
        batch("once")
            .expect("once", 0)
            .event("once", event("Once", ""))
    };
    let first = log.append(once()).await?;
    let second = log.append(once()).await?;
    require(
        !first.repeated && second.repeated && first.seqs == second.seqs,
        "a repeated key gets the first answer",
    )?;
    require(
        log.head("once").await? == 1,
        "a repeated key writes nothing",
    )
}

async fn refuses_beyond_the_limits(log: &dyn Log) -> Result<(), Departure> {
    let sound = || batch("limits").event("limits", event("Small", ""));
    for beyond in [
        sound().event("limits", event("Large", &"x".repeat(MAX_EVENT_BYTES))),
        sound().blob(vec![0; MAX_BLOB_BYTES + 1]),
        sound().event("", event("Nameless", "")),
        sound().event("nul\0", event("Misnamed", "")),
        batch(&"k".repeat(MAX_NAME_BYTES + 1)).event("limits", event("Small", "")),
    ] {
        require(
            matches!(log.append(beyond).await, Err(LogError::Refused(_))),
            "a batch past a limit is refused",
        )?;
    }
    require(
        log.head("limits").await? == 0,
        "a refused batch writes nothing",
    )
}

async fn takes_any_name(log: &dyn Log) -> Result<(), Departure> {
    // Digests do not compress, so an index must hold every byte.
    let longest: String = (0..MAX_NAME_BYTES / 64)
        .map(|part| Digest::of(part.to_string()).to_string())
        .collect();
    for name in [
        "Z",
        "_z",
        "z",
        "z ",
        "É",
        "é",
        "\u{1f4b6}",
        "'%\\",
        &longest,
    ] {
        log.append(batch(name).event(name, event("Named", "").keyed([name.to_owned()])))
            .await?;
        require(
            log.read(&Query::stream(name).key(name)).await?.len() == 1,
            "names are kept exactly",
        )?;
    }
    require(
        log.streams().await?.is_sorted(),
        "streams are listed in byte order",
    )?;
    for name in ["", "z\0", &longest.repeat(100)] {
        let found = [
            log.read(&Query::stream(name)).await?,
            log.read(&Query::stream("z").key(name)).await?,
        ];
        require(
            found.iter().all(Vec::is_empty) && log.head(name).await? == 0,
            "an impossible name finds nothing",
        )?;
    }
    Ok(())
}

async fn judges_concurrent_batches_each_alone(log: &dyn Log) -> Result<(), Departure> {
    const EACH: u64 = 20;
    let write = |key: String, stream: &str| batch(&key).event(stream, event("Raced", &key));
    let batches = (0..EACH).flat_map(|rank| {
        [
            write(format!("free {rank}"), "free"),
            write(format!("rival {rank}"), "prize").expect("prize", 0),
            write("twin".to_owned(), "twins"),
            write(format!("unsound {rank}"), "free").event("", event("Nameless", "")),
        ]
    });
    let outcomes = together(batches.map(|batch| log.append(batch))).await;

    let mut seqs = Vec::new();
    let mut winners = 0;
    let mut firsts = 0;
    for outcomes in outcomes.as_chunks().0 {
        let [
            Ok(free),
            rival @ (Ok(_) | Err(LogError::Conflict { .. })),
            Ok(twin),
            Err(LogError::Refused(_)),
        ] = outcomes
        else {
            return Err(Departure::Broken(
                "concurrent batches succeed or fail alone",
            ));
        };
        seqs.extend_from_slice(&free.seqs);
        winners += u8::from(rival.is_ok());
        firsts += u8::from(!twin.repeated);
    }

    // Only the batches that nothing should have stopped are in `seqs`.
    seqs.sort_unstable();
    require(
        seqs.into_iter().eq(1..=EACH),
        "concurrent batches get a `seq` each, with no gap",
    )?;
    require(
        winners == 1,
        "of batches that expect the same head, one is written",
    )?;
    require(
        firsts == 1,
        "of concurrent batches with one key, one is written",
    )?;
    let heads =
        together(["free", "prize", "absent", "twins", "free"].map(|stream| log.head(stream))).await;
    require(
        heads.into_iter().collect::<Result<Vec<_>, _>>()? == [EACH, 1, 0, 1, EACH],
        "a read sees what has returned",
    )
}

/// Runs the calls at once, on whatever runtime the caller has.
async fn together<F: Future + Unpin>(calls: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut calls: Vec<_> = calls.into_iter().map(|call| (call, None)).collect();
    poll_fn(|cx| {
        for (call, output) in calls.iter_mut().filter(|(_, output)| output.is_none()) {
            if let Poll::Ready(done) = std::pin::Pin::new(call).poll(cx) {
                *output = Some(done);
            }
        }
        if calls.iter().all(|(_, output)| output.is_some()) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
    calls.into_iter().filter_map(|(_, output)| output).collect()
}

fn require(condition: bool, promise: &'static str) -> Result<(), Departure> {
    if condition {
        Ok(())
    } else {
        Err(Departure::Broken(promise))
    }
}

fn batch(key: &str) -> Batch {
    Batch::new(key, Timestamp::UNIX_EPOCH)
}

fn event(kind: &str, text: &str) -> Event {
    Event {
        kind: kind.to_owned(),
        fields: Map::from_iter([("text".to_owned(), text.into())]),
        keys: Vec::new(),
        shared_stream: None,
    }
}
