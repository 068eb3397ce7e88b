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
    for (fault, said) in [
        (Fault::Refused, "403 (no right"),
        (Fault::RequestLost, "no reply"),
    ] {
        let server = Server::start([Fault::None, fault]);
        let engine = engine();
        let error = apply(&writer(&server), &engine, &two_fees())
            .await
            .unwrap_err();
        let error = error.to_string();
        assert!(error.contains(said) && !error.contains(KEY), "{error}");
        assert_eq!(server.amounts(), "-1.00");

        apply(&writer(&server), &engine, &two_fees()).await.unwrap();
        assert_eq!(server.amounts(), "-1.00 -2.00");
    }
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
