use std::sync::Arc;

use gate_core::{
    Context, Event, GateError, Timestamp,
    log::{Batch, Log, MemoryLog, Query},
};
use serde_json::json;

async fn append(log: &MemoryLog, key: &str) {
    let event = Event::from_typed(&json!({"type": "Tick"})).unwrap();
    log.append(Batch::new(key, Timestamp::UNIX_EPOCH).event("ticks", event))
        .await
        .unwrap();
}

#[tokio::test]
async fn a_check_and_its_replay_see_a_stream_as_it_first_stood() {
    let log = Arc::new(MemoryLog::new());
    append(&log, "1").await;
    let cx = Context::new().with_log(log.clone());
    assert_eq!(cx.read(Query::stream("ticks")).await.unwrap().len(), 1);
    append(&log, "2").await;
    assert_eq!(cx.read(Query::stream("ticks")).await.unwrap().len(), 1);

    let replay = Context::new().with_log(log).replaying(cx.trace());
    assert_eq!(replay.read(Query::stream("ticks")).await.unwrap().len(), 1);
    assert!(matches!(
        replay.read(Query::stream("other")).await,
        Err(GateError::NotRecorded(_))
    ));
}

#[tokio::test]
async fn a_replay_serves_answers_and_failures_without_asking() {
    let cx = Context::new();
    assert_eq!(
        cx.ask("oracle", "six sevens", async { Ok(42) })
            .await
            .unwrap(),
        42
    );
    cx.ask::<u8>("oracle", "why", async {
        Err(GateError::Unavailable("asleep".into()))
    })
    .await
    .unwrap_err();

    let replay = Context::new().replaying(cx.trace());
    assert_eq!(
        replay
            .ask("oracle", "six sevens", async { Ok(0) })
            .await
            .unwrap(),
        42
    );
    assert_eq!(
        replay
            .ask("oracle", "why", async { Ok(0) })
            .await
            .unwrap_err()
            .to_string(),
        "asleep"
    );
    assert!(matches!(
        replay.ask("oracle", "new", async { Ok(0) }).await,
        Err(GateError::NotRecorded(_))
    ));
    assert_eq!(
        replay.trace().gap.unwrap(),
        "the recorded check holds no answer from `oracle`"
    );
    let reshaped = replay
        .ask("oracle", "six sevens", async { Ok(String::new()) })
        .await;
    assert!(matches!(reshaped, Err(GateError::NotRecorded(_))));
}

#[tokio::test]
async fn blocking_work_contains_its_panic_and_sees_cancellation() {
    let cx = Context::new();
    let error = cx.blocking::<()>(|_| panic!("boom")).await.unwrap_err();
    assert_eq!(error.to_string(), "the gate panicked: boom");
    cx.cancel();
    assert!(matches!(
        cx.blocking(|cx| cx.checkpoint(0, 1)).await,
        Err(GateError::Cancelled)
    ));
}

#[tokio::test]
async fn an_event_that_could_not_be_read_back_is_refused() {
    assert!(Event::from_typed(&json!({"type": "Forged", "seq": 1})).is_err());
    let mut event = Event::from_typed(&json!({"type": "Deep"})).unwrap();
    event.fields.insert(
        "deep".into(),
        (0..200).fold(json!(0), |inner, _| json!([inner])),
    );
    let error = MemoryLog::new()
        .append(Batch::new("k", Timestamp::UNIX_EPOCH).event("s", event))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("recursion limit"), "{error}");
}
