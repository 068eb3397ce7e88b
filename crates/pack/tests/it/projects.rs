use gate_pack::AtomHistory;
use serde_json::{Value, json};

use crate::{Firm, books, gaps, invoice};

fn check_in(project: &str, gate: &str) -> Value {
    json!({"gate": gate, "scope": {"project": project}})
}

fn firm() -> Firm {
    let mut firm = Firm::new();
    firm.request.project = vec!["/ours".into()];
    firm
}

/// Two projects do the same work in sessions of the same name. Every text of a project holds its
/// name.
async fn work(firm: &mut Firm, name: &str) {
    let root = format!("/{name}");
    let books = books(&[invoice(1, &format!("FA-{name}"))]).to_string();
    firm.event(
        "03-05",
        "march",
        json!({"type": "WorkflowStartedEvent", "workflow": format!("{name}-flow")}),
    )
    .await;
    firm.event(
        "03-05",
        "march",
        json!({"type": "ArtifactCreatedEvent", "artifact": format!("{name}-draft")}),
    )
    .await;
    let source = format!("{name}-document");
    firm.check(
        "03-05",
        "march",
        check_in(&root, "provenance"),
        &[("source", "a.txt", source.as_bytes())],
    )
    .await;

    let mut check = check_in(&root, "reconcile");
    let message = format!("bank-{name} is not booked");
    check["findings"] = json!([{"id": name, "rule": "reconcile/bank-only", "severity": "error", "message": message}]);
    check["settings"] = json!({"atom": format!("{name}-atom")});
    firm.check(
        "03-06",
        "march",
        check,
        &[("snapshot", "books.json", books.as_bytes())],
    )
    .await;
    let request = json!({"type": "ApprovalRequestedEvent", "requestId": name, "projectId": root, "toolName": "approval"});
    firm.event("03-06", "march", request).await;

    let shared = [
        (
            "__duties__",
            json!({"type": "DutyPerformedEvent", "duty": "reconcile", "session": "march"}),
        ),
        (
            "__acks__",
            json!({"type": "FindingAcknowledgedEvent", "finding": name}),
        ),
        (
            "__manual_matches__",
            json!({"type": "ManualMatchMadeEvent", "matchId": name, "bank": [format!("bank-{name}")]}),
        ),
        (
            "__manual_matches__",
            json!({"type": "ManualMatchUndoneEvent", "matchId": name}),
        ),
        (
            "__atoms__",
            json!({"type": "AtomItemRecordedEvent", "atom": format!("{name}-atom")}),
        ),
        (
            "__decisions__",
            json!({"type": "DecisionRecordedEvent", "project": format!("project:{root}")}),
        ),
    ];
    for (nth, (stream, mut event)) in shared.into_iter().enumerate() {
        event["note"] = format!("{name}-note-{nth}").into();
        firm.event("03-07", stream, event).await;
    }
    let levels = [("2026-03-01T12:00:00Z".parse().unwrap(), "A1".to_owned())];
    firm.request
        .atoms
        .push(AtomHistory::new(format!("{name}-atom"), levels));
}

#[tokio::test]
async fn nothing_of_another_project_gets_in() {
    let mut firm = firm();
    work(&mut firm, "ours").await;
    work(&mut firm, "theirs").await;
    for name in ["ours", "theirs"] {
        let answer = json!({"type": "ApprovalDecisionResolvedEvent", "requestId": name, "approver": format!("{name}-ada")});
        firm.event("03-08", "march", answer).await;
    }
    let late = books(&[invoice(1, "FA-theirs-late")]).to_string();
    firm.check(
        "04-02",
        "close",
        check_in("/theirs", "numbering"),
        &[("snapshot", "b.json", late.as_bytes())],
    )
    .await;

    let pack = firm.pack().await;
    let everything = firm.everything();
    assert_eq!(
        everything
            .lines()
            .find(|line| line.contains("theirs") && !line.contains("as theirs")),
        None
    );
    for kept in [
        "FA-ours",
        "ours-flow",
        "ours-draft",
        "ours-document",
        "ours-ada",
        "ours-atom",
    ] {
        assert!(everything.contains(kept), "{kept}");
    }
    let left_out = pack.description.left_out;
    assert_eq!(
        [
            pack.description.records,
            left_out.other_projects,
            left_out.unassigned
        ],
        [12, 12, 0]
    );
}

#[tokio::test]
async fn records_of_no_project_are_taken_until_the_log_has_another() {
    let mut firm = firm();
    firm.request.replace = true;
    firm.check("03-05", "a", check_in("/ours", "schema"), &[])
        .await;
    firm.check("03-05", "a", json!({"gate": "schema"}), &[])
        .await;
    firm.event(
        "03-06",
        "__heartbeats__",
        json!({"type": "HeartbeatEvent", "loop": "mailbox"}),
    )
    .await;
    let alone = firm.pack().await;
    assert_eq!(alone.description.records, 3);

    firm.check("09-01", "b", check_in("/theirs", "schema"), &[])
        .await;
    assert_eq!(firm.pack().await.digest, alone.digest);

    firm.check("03-07", "b", check_in("/theirs", "schema"), &[])
        .await;
    let pack = firm.pack().await;
    assert_eq!(
        [
            pack.description.records,
            pack.description.left_out.unassigned
        ],
        [1, 2]
    );
    assert!(gaps(&pack, "March 2026").contains(&"unassigned-checks"));

    firm.request.unassigned = true;
    assert_eq!(firm.pack().await.description.records, 3);
}

#[tokio::test]
async fn a_drill_is_known_for_one_in_a_log_of_several_projects() {
    let mut firm = firm();
    firm.check("03-04", "restore", check_in("/theirs", "schema"), &[])
        .await;
    firm.event(
        "03-05",
        "__duties__",
        json!({"type": "DrillStartedEvent", "duty": "restore", "session": "restore"}),
    )
    .await;
    let copy = books(&[invoice(1, "FA-1")]).to_string();
    firm.check(
        "03-05",
        "restore",
        check_in("/ours", "numbering"),
        &[("snapshot", "b.json", copy.as_bytes())],
    )
    .await;
    let pack = firm.pack().await.description;
    assert_eq!([pack.records, pack.invoices], [2, 0]);
}
