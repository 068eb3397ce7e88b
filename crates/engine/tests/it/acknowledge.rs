use gate_core::{Scope, Verdict};

use crate::{engine, script};

#[tokio::test]
async fn an_acknowledged_finding_stops_failing_until_it_is_revoked() {
    let engine = engine();
    let scope = Scope::session("s");
    let verdict = async |words| engine.check(script(words), &scope).await.verdict();
    let id = engine
        .check(script("old"), &scope)
        .await
        .outcome
        .findings
        .remove(0)
        .id;

    engine.acknowledge(&id, "explained in 2024").await.unwrap();
    let report = engine.check(script("old"), &scope).await;
    assert_eq!(report.verdict(), Verdict::Pass);
    assert_eq!(
        report.outcome.findings[0].acknowledged.as_deref(),
        Some("explained in 2024")
    );
    assert_eq!(verdict("old new").await, Verdict::Fail);

    engine.revoke_acknowledgement(&id).await.unwrap();
    assert_eq!(verdict("old").await, Verdict::Fail);
    assert_eq!(engine.acknowledgements().await.unwrap(), []);
    assert_eq!(engine.replay("s").await.unwrap().verdict(), Verdict::Pass);
}

#[tokio::test]
async fn a_mistyped_id_or_a_blank_reason_is_refused() {
    let engine = engine();
    let id = engine
        .check(script("old"), &Scope::default())
        .await
        .outcome
        .findings
        .remove(0)
        .id;
    for (id, reason, words) in [
        ("puppet/bad", "why", "not the id"),
        (&format!("{id}0"), "why", "not the id"),
        (&id, " ", "a reason"),
    ] {
        assert!(
            engine
                .acknowledge(id, reason)
                .await
                .unwrap_err()
                .to_string()
                .contains(words)
        );
    }
    assert!(
        engine
            .revoke_acknowledgement(&id)
            .await
            .unwrap_err()
            .to_string()
            .contains("is not acknowledged")
    );
}
