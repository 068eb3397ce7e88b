use gate_core::{GateError, Verdict};
use gate_ops::{
    HeartbeatConfig, OverdueConfig,
    digest::{self, Dispatch, Options},
    loops,
};

use crate::Fixture;

#[tokio::test]
async fn a_digest_is_recorded_whatever_its_delivery_and_beats_only_once_delivered() {
    let engine = Fixture::new().at("2026-03-02T09:00:00");
    let config = HeartbeatConfig::default();
    let options = Options::new(config.clone(), OverdueConfig::default());
    let digest = digest::compose(&engine.reader(), &options).await.unwrap();
    let draft = Dispatch::new(digest, "12:abc".to_owned(), str::to_uppercase);
    assert!(draft.text.starts_with("DIGEST OF"), "{}", draft.text);
    assert!(draft.text.ends_with("\n\nLog checkpoint: 12:abc\n"));

    for (sent, verdict, beating) in [
        (
            Err(GateError::Unavailable("no route".into())),
            Verdict::Error,
            0,
        ),
        (Ok(()), Verdict::Fail, 1),
    ] {
        let mut dispatch = draft.clone();
        dispatch.deliver(async |_| sent).await;
        let recorded = engine.commit(|cx| dispatch.record(cx)).await.unwrap();
        assert_eq!(recorded.verdict, verdict);
        assert!(recorded.id.is_some());
        let loops = loops::status(&engine.reader(), &config, 1).await.unwrap();
        assert_eq!(loops.len(), beating);
    }
}
