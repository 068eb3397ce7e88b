//! Where `gate-events` spells a field by its name, the type that writes it must have that field.
//! Only this crate sees all of those types.

use gate_autonomy::verification::Attestation;
use gate_contradiction::ContradictionEvent;
use gate_core::Digest;
use gate_events::{
    approvals::{self, GrantsEvent},
    atoms::{AtomEvidence, Item},
    checks::{self, EngineEvent},
    decisions,
    digests::Issued,
    duties::{self, DutyEvent},
    erasure,
    fiscal::FiscalEvent,
    heartbeats, investigations,
    receipts::{self, Receipt},
    summaries::Days,
    verifications,
    workflows::{self, WorkflowEvent},
};
use gate_grants::{ApprovalConfig, Request};
use gate_ops::beat::Beat;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

/// `fields` goes through the type, which drops whatever it does not know.
#[track_caller]
fn assert_erasure_fits<T: Serialize + DeserializeOwned>(kind: &str, mut fields: Value) {
    fields["type"] = kind.into();
    let stored = json!(serde_json::from_value::<T>(fields).unwrap());

    let redaction = erasure::redaction(kind, false).unwrap();
    let mut paths = redaction.only.unwrap_or_default().to_vec();
    paths.extend(redaction.removed);
    paths.extend(redaction.replaced.iter().map(|(path, _)| *path));
    paths.extend(redaction.id);
    paths.extend(redaction.prose);

    assert!(!paths.is_empty(), "{kind}");
    for path in paths {
        let is_of_request_alone = kind == approvals::DEFERRED && path == "requestId";
        assert!(
            has(&stored, path) || is_of_request_alone,
            "{kind} has no {path}"
        );
    }
}

fn has(value: &Value, path: &str) -> bool {
    let (key, rest) = path.split_once('/').unwrap_or((path, ""));
    match value {
        _ if path.is_empty() => true,
        Value::Array(items) => items.iter().any(|item| has(item, path)),
        Value::Object(fields) => fields
            .iter()
            .any(|(name, field)| (key == "*" || key == name) && has(field, rest)),
        _ => false,
    }
}

#[test]
fn an_erasure_names_the_fields_of_a_check() {
    let days = Days {
        from: "2026-03-01".parse().unwrap(),
        to: "2026-03-31".parse().unwrap(),
    };
    let check = json!({
        "gate": "g", "gateVersion": 1, "mode": "enforce", "verdict": "pass", "retryable": false,
        "findings": [], "counts": {}, "acknowledged": {"g/r": 1}, "summary": days, "events": [],
        "settings": {"period": "2026-03"}, "policy": {"maxFindings": 1, "severities": {}},
        "scope": {"session": "s", "stage": "s", "project": "/p", "remote": true, "lang": "en"},
        "artifacts": [{"input": "i", "name": "n", "size": 1, "digest": Digest::ZERO}], "trace": {},
    });
    assert_erasure_fits::<EngineEvent>(checks::CHECKED, check);
}

#[test]
fn an_erasure_names_the_fields_of_approvals() {
    let fields = json!({
        "requestId": "r", "key": "k", "sessionId": "s", "stageId": "s", "projectId": "/p",
        "toolName": "t", "tier": "T3", "input": {}, "lapseSeconds": 1, "uncovered": [],
        "suggestions": [], "grantable": true, "atom": "a", "item": "i", "outcome": "APPROVED",
        "reason": "r",
    });
    for kind in [
        approvals::REQUESTED,
        approvals::DEFERRED,
        approvals::RESOLVED,
    ] {
        assert_erasure_fits::<GrantsEvent<Request>>(kind, fields.clone());
    }
}

#[test]
fn an_erasure_names_the_fields_of_a_run() {
    let fields = json!({
        "run": "r", "workflow": "w", "inputs": {"i": {"path": "p", "digest": Digest::ZERO}},
        "stage": "s", "attempt": 1, "producer": "p", "artifact": "a", "digest": Digest::ZERO,
        "content": "c", "feedback": "f", "reason": "r", "verdict": "fail",
    });
    for kind in [
        workflows::STARTED,
        workflows::ARTIFACT_CREATED,
        workflows::ATTEMPT_FAILED,
        workflows::FAILED,
        workflows::PAUSED,
    ] {
        assert_erasure_fits::<WorkflowEvent>(kind, fields.clone());
    }
}

#[test]
fn an_erasure_names_the_fields_of_decisions() {
    let fields = json!({
        "project": "p", "memory": "log", "model": "m", "vectors": {},
        "decision": {
            "id": "d", "title": "t", "text": "t", "decidedAt": "2026-03-01T00:00:00Z",
            "file": "f", "retired": "r",
        },
    });
    for kind in [
        decisions::PROPOSED,
        decisions::RECORDED,
        decisions::EMBEDDED,
    ] {
        assert_erasure_fits::<ContradictionEvent>(kind, fields.clone());
    }
}

#[test]
fn an_erasure_names_the_notes_of_the_other_events() {
    let investigation = json!({
        "investigationId": "i", "prepared": "p", "filed": "f", "divergences": [],
        "cause": "atom-error", "note": "n", "by": "b",
    });
    for kind in [investigations::OPENED, investigations::CLOSED] {
        assert_erasure_fits::<FiscalEvent>(kind, investigation.clone());
    }

    let verdict = json!({
        "id": "v", "ruling": "refuted", "reasons": [], "claim": "c", "artifacts": [], "inputs": [],
        "session": "s", "runtime": {"name": "n", "definition": Digest::ZERO}, "authors": [],
    });
    assert_erasure_fits::<Attestation>(verifications::RECORDED, verdict);

    let item = json!({"atom": "a", "item": "i", "action": "rejected", "manual": true});
    assert_erasure_fits::<AtomEvidence>(Item::TYPE, item);

    let duty = json!({"duty": "d", "passed": true, "session": "s", "note": "n"});
    assert_erasure_fits::<DutyEvent>(duties::PERFORMED, duty);

    assert_erasure_fits::<Beat>(heartbeats::BEAT, json!({"loop": "l", "note": "n"}));

    let digest =
        json!({"digestId": "d", "green": true, "delivered": true, "text": "t", "atomsSeen": 0});
    assert_erasure_fits::<Issued>(Issued::TYPE, digest);

    let receipt = json!({"request": Digest::ZERO, "answer": 1});
    assert_erasure_fits::<Receipt>(receipts::ANSWERED, receipt);
}

#[test]
fn a_run_reads_the_lapse_that_the_approval_gate_takes() {
    let mut config = ApprovalConfig::default();
    let lapse = |config: &ApprovalConfig| {
        workflows::approval_lapse(json!(config).as_object().unwrap()).to_owned()
    };
    assert_eq!(lapse(&config), workflows::APPROVAL_LAPSE);

    config.lapse = Some("2h".to_owned());
    assert_eq!(lapse(&config), "2h");
}
