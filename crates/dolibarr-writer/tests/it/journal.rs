use std::{sync::Mutex, time::Duration};

use gate_core::{Verdict, log::Query};
use gate_dolibarr_writer::{State, WriteError};
use gate_events::erp_writes;
use serde_json::{Value, json};

use crate::{
    KEY, apply, engine, fee,
    server::{Fault, Server},
    writer,
};

fn two_fees() -> Value {
    json!([fee("2026-03-15", 1), fee("2026-03-15", 2)])
}

#[tokio::test]
async fn equal_operations_are_each_sent_once_whatever_the_log() {
    let server = Server::start([]);
    let manifest = json!([fee("2026-03-15", 5), fee("2026-03-15", 5)]);
    let engine = engine();
    for (engine, state) in [
        (&engine, State::Sent),
        (&engine, State::Found),
        (&crate::engine(), State::Found),
    ] {
        let outcome = apply(&writer(&server), engine, &manifest).await.unwrap();
        assert_eq!(
            Vec::from_iter(outcome.writes.iter().map(|write| write.state)),
            [state; 2]
        );
    }

    apply(&writer(&server), &engine, &json!([fee("2026-04-15", 5)]))
        .await
        .unwrap();
    assert_eq!(server.amounts(), "-5.00 -5.00 -5.00");
}

#[tokio::test]
async fn the_books_settle_a_lost_reply_or_an_error_after_the_commit() {
    let server = Server::start([Fault::ReplyLost, Fault::FailsAfterCommit]);
    let engine = engine();
    apply(&writer(&server), &engine, &two_fees()).await.unwrap();
    assert_eq!(server.amounts(), "-1.00 -2.00");

    let events = engine
        .reader()
        .read(Query::stream(erp_writes::STREAM))
        .await
        .unwrap();
    let kinds = Vec::from_iter(events.iter().map(|stored| stored.event.kind.as_str()));
    assert_eq!(kinds, [erp_writes::STARTED, erp_writes::ENDED].repeat(2));
}

#[tokio::test]
async fn a_write_that_failed_stops_the_run_and_the_next_goes_on() {
    let server = Server::start([Fault::None, Fault::Refused]);
    let engine = engine();
    let error = apply(&writer(&server), &engine, &two_fees())
        .await
        .unwrap_err();
    let error = error.to_string();
    assert!(
        error.contains("403 (no right") && !error.contains(KEY),
        "{error}"
    );
    assert_eq!(server.amounts(), "-1.00");

    apply(&writer(&server), &engine, &two_fees()).await.unwrap();
    assert_eq!(server.amounts(), "-1.00 -2.00");
}

#[tokio::test]
async fn a_write_with_no_reply_is_sent_again_only_once_declared_lost() {
    let server = Server::start([Fault::None, Fault::RequestLost, Fault::RequestLost]);
    let (writer, engine) = (writer(&server), engine());
    let doubt = async || match apply(&writer, &engine, &two_fees()).await {
        Err(WriteError::Unsettled { number, .. }) => number,
        other => panic!("{other:?}"),
    };

    let first = doubt().await;
    assert_eq!(doubt().await, first);
    assert!(writer.declare_lost(first, &engine).await.unwrap());

    // The answer covers one attempt, and not the next at the same write.
    let second = doubt().await;
    let stale = writer.declare_lost(first, &engine).await;
    assert!(
        matches!(stale, Err(WriteError::NotOpen { .. })),
        "{stale:?}"
    );
    assert_eq!(server.amounts(), "-1.00");

    assert!(writer.declare_lost(second, &engine).await.unwrap());
    apply(&writer, &engine, &two_fees()).await.unwrap();
    assert_eq!(server.amounts(), "-1.00 -2.00");
}

#[tokio::test]
async fn a_server_slower_than_the_settling_time_gets_no_write_twice() {
    let server = Server::start([Fault::Late(4)]);
    let (writer, engine) = (writer(&server), engine());

    let mut stops = 0;
    while let Err(error) = apply(&writer, &engine, &two_fees()).await {
        assert!(matches!(error, WriteError::Unsettled { .. }), "{error}");
        stops += 1;
        assert!(stops < 10);
    }
    assert!(stops > 1);
    assert_eq!(server.amounts(), "-1.00 -2.00");
}

#[tokio::test]
async fn a_write_that_the_server_is_still_storing_is_waited_for() {
    let server = Server::start([Fault::Late(2)]);
    let engine = engine();
    apply(&writer(&server), &engine, &two_fees())
        .await
        .unwrap_err();
    assert_eq!(server.amounts(), "");

    let patient = writer(&server).settling_time(Duration::from_secs(600));
    apply(&patient, &engine, &two_fees()).await.unwrap();
    assert_eq!(server.amounts(), "-1.00 -2.00");
}

#[tokio::test]
async fn an_edited_manifest_does_not_repeat_what_it_has_written() {
    let server = Server::start([Fault::None, Fault::Refused]);
    let engine = engine();
    apply(&writer(&server), &engine, &two_fees())
        .await
        .unwrap_err();

    let edited = json!([fee("2026-03-15", 1), fee("2026-03-15", 3)]);
    let outcome = apply(&writer(&server), &engine, &edited).await.unwrap();
    assert_eq!(outcome.verdict, Verdict::Fail);
    assert_eq!(
        Vec::from_iter(outcome.refusals.iter().map(|refusal| refusal.operation)),
        [1]
    );
    assert_eq!(server.amounts(), "-1.00");
}

#[tokio::test]
async fn what_was_deleted_since_is_not_written_again() {
    let server = Server::start([]);
    let engine = engine();
    apply(&writer(&server), &engine, &two_fees()).await.unwrap();
    server.books().lines.pop();

    let error = apply(&writer(&server), &engine, &two_fees())
        .await
        .unwrap_err();
    assert!(
        matches!(error, WriteError::Vanished { operation: 2 }),
        "{error}"
    );
}

#[tokio::test]
async fn a_run_stops_once_another_has_written() {
    let server = Server::start([]);
    let engine = engine();
    let rival = Mutex::new(Some((writer(&server), engine.clone())));
    let interrupted = writer(&server).on_write(move |_| {
        let (writer, engine) = rival.lock().unwrap().take().unwrap();
        let run = move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            let manifest = json!([fee("2026-03-20", 9)]);
            runtime
                .unwrap()
                .block_on(apply(&writer, &engine, &manifest))
                .unwrap();
        };
        std::thread::spawn(run).join().unwrap();
    });

    let error = apply(&interrupted, &engine, &two_fees()).await.unwrap_err();
    assert!(matches!(error, WriteError::Overtaken), "{error}");
    assert_eq!(server.amounts(), "-1.00 -9.00");
}
