use std::{mem, sync::Arc};

use gate_core::{
    Digest, async_trait,
    log::{Appended, Batch, Log, LogError, MemoryLog, Query, Record},
};
use gate_engine::{Engine, EraseTarget, Registry};
use gate_pack::{AtomHistory, Month};
use serde_json::json;

use crate::{Firm, books, gaps, invoice};

fn places(firm: &Firm) -> Vec<String> {
    firm.journal()
        .iter()
        .map(|line| format!("{} {}", line["stream"].as_str().unwrap(), line["seq"]))
        .collect()
}

#[test]
fn a_month_is_read_as_people_write_it() {
    for text in [
        "2026-03",
        "2026-3",
        "2026/03",
        "03/2026",
        "3.2026",
        "202603",
        "March 2026",
        "MARS 2026",
        " 2026 mar. ",
    ] {
        assert_eq!(
            text.parse::<Month>().unwrap().to_string(),
            "2026-03",
            "{text}"
        );
    }
    assert_eq!("août 2026".parse::<Month>().unwrap().to_string(), "2026-08");
    for text in [
        "",
        "03/26",
        "2026",
        "2026-13",
        "2026-00",
        "2026-03-01",
        "March",
        "ééé",
        "9999-12",
    ] {
        assert!(
            text.parse::<Month>()
                .unwrap_err()
                .to_string()
                .contains("write it as 2026-03"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_month_ends_at_midnight_in_its_zone() {
    let mut firm = Firm::new();
    // Paris is one hour ahead as March begins, and two as it ends.
    for at in ["02-28T22:59", "02-28T23:00", "03-31T21:59", "03-31T22:00"] {
        firm.event(at, "s", json!({"type": "NovelEvent", "colour": "mauve"}))
            .await;
    }
    firm.pack().await;
    assert_eq!(places(&firm), ["s 2", "s 3"]);
    assert!(firm.read("journal.html").contains("colour: mauve"));
    for line in firm.journal() {
        let previous: Digest = line["previous"].as_str().unwrap().parse().unwrap();
        assert_eq!(
            line["hash"],
            previous.chain(line["record"].as_str().unwrap()).to_string()
        );
    }
    (firm.request.timezone, firm.request.replace) = ("UTC".into(), true);
    firm.pack().await;
    assert_eq!(places(&firm), ["s 3", "s 4"]);
    firm.request.timezone = "Paris".into();
    assert!(firm.refusal().await.contains("not a time zone"));
}

#[tokio::test]
async fn later_work_belongs_to_the_month_that_it_closes() {
    let mut firm = Firm::new();
    let reconcile = |from, to| json!({"gate": "reconcile", "summary": {"from": from, "to": to}});
    firm.check("04-02", "unnamed", json!({"gate": "numbering"}), &[])
        .await;
    firm.check("04-03", "work", json!({"gate": "provenance"}), &[])
        .await;
    firm.check("04-09", "april", reconcile("2026-04-01", "2026-04-07"), &[])
        .await;
    firm.check("04-28", "unnamed", json!({"gate": "numbering"}), &[])
        .await;
    firm.event("07-01", "late", json!({"type": "WorkflowStartedEvent"}))
        .await;
    firm.check("07-01", "late", reconcile("2026-03-01", "2026-03-31"), &[])
        .await;
    firm.event("07-02", "late", json!({"type": "WorkflowCompletedEvent"}))
        .await;
    firm.event("07-03", "late", json!({"type": "WorkflowStartedEvent"}))
        .await;
    firm.check(
        "08-01",
        "vat",
        json!({"gate": "parity", "settings": {"period": "03/2026"}}),
        &[],
    )
    .await;
    firm.pack().await;
    assert_eq!(
        places(&firm),
        ["unnamed 1", "late 1", "late 2", "late 3", "vat 1"]
    );
}

#[tokio::test]
async fn a_check_of_a_quarter_or_a_year_belongs_to_each_of_its_months() {
    let mut firm = Firm::new();
    let vat = |period| json!({"gate": "vat", "summary": {"period": period}});
    let parity = json!({"gate": "parity", "settings": {"period": "T1 2026"}});
    let year = json!({"opening": "2026-01-01", "closing": "2026-12-31"});
    for (day, session, check) in [
        ("04-02", "february", vat("2026-02")),
        ("04-03", "second", vat("2026-Q2")),
        ("07-01", "first", vat("2026-Q1")),
        ("07-02", "year", vat("2026")),
        ("07-03", "filed", parity),
        (
            "07-04",
            "fec",
            json!({"gate": "coherence", "summary": year}),
        ),
    ] {
        firm.check(day, session, check, &[]).await;
    }
    firm.pack().await;
    assert_eq!(places(&firm), ["first 1", "year 1", "filed 1", "fec 1"]);
}

#[tokio::test]
async fn each_box_of_a_vat_check_is_shown_with_its_invoices() {
    let mut firm = Firm::new();
    let invoices = json!([{"ref": "FA-7", "amount": "199.60"}]);
    let boxes = json!({"08": {"prepared": "210", "books": "200", "invoices": invoices}});
    let check = json!({"gate": "vat", "summary": {"period": "2026-03", "boxes": boxes}});
    firm.check("04-02", "vat", check, &[]).await;
    firm.pack().await;

    let page = firm.read("index.html");
    for words in ["against the books of 2026-03", "210.00", "FA-7: 199.60"] {
        assert!(page.contains(words), "{words}");
    }
}

#[tokio::test]
async fn the_snapshot_is_the_last_of_production() {
    let mut firm = Firm::new();
    let [early, closing, sandbox, restored] =
        ["A", "B", "C", "D"].map(|name| books(&[invoice(1, name)]).to_string());
    let bare = json!([invoice(1, "E")]).to_string();
    firm.check(
        "03-20",
        "s",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", early.as_bytes())],
    )
    .await;
    assert!(gaps(&firm.pack().await, "March 2026").contains(&"early-snapshot"));
    firm.event("04-02", "s", json!({"type": "WorkflowStartedEvent"}))
        .await;
    firm.check(
        "04-02",
        "s",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", closing.as_bytes())],
    )
    .await;
    firm.check(
        "04-02",
        "s",
        json!({"gate": "delta"}),
        &[("after", "b", sandbox.as_bytes())],
    )
    .await;
    firm.check(
        "04-03",
        "drill",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", restored.as_bytes())],
    )
    .await;
    firm.event(
        "04-03",
        "__duties__",
        json!({"type": "DutyPerformedEvent", "duty": "restore", "passed": true, "session": "drill"}),
    )
    .await;
    firm.check(
        "04-04",
        "list",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", bare.as_bytes())],
    )
    .await;
    firm.request.replace = true;
    let pack = firm.pack().await;
    assert_eq!(pack.description.snapshot, Some(Digest::of(closing)));
    assert_eq!(gaps(&pack, "March 2026"), ["no-fiscal-sheet"]);
}

#[tokio::test]
async fn a_drill_does_not_stand_for_a_check_of_the_books() {
    let mut firm = Firm::new();
    let copy = books(&[invoice(1, "A")]).to_string();
    firm.check(
        "03-10",
        "drill",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", copy.as_bytes())],
    )
    .await;
    let failed = json!({"type": "DutyPerformedEvent", "duty": "restore", "passed": false, "session": "drill"});
    firm.event("03-10", "__duties__", failed).await;
    let pack = firm.pack().await;
    assert_eq!(
        [gaps(&pack, "Numbering"), gaps(&pack, "Drill restore")],
        [["check-missing"], ["drill-failed"]]
    );
    assert_eq!(pack.description.snapshot, None);
}

#[tokio::test]
async fn nor_does_a_drill_with_no_result_or_an_agents_own_check() {
    let mut firm = Firm::new();
    let copy = books(&[invoice(1, "A")]).to_string();
    firm.event(
        "03-10",
        "__duties__",
        json!({"type": "DrillStartedEvent", "duty": "restore", "session": "d"}),
    )
    .await;
    firm.check(
        "03-10",
        "d",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", copy.as_bytes())],
    )
    .await;
    firm.actor = Some("agent:ci".to_owned());
    firm.check(
        "03-11",
        "trial",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", copy.as_bytes())],
    )
    .await;
    let pack = firm.pack().await;
    assert_eq!(gaps(&pack, "Numbering"), ["check-missing"]);
    assert_eq!(pack.description.snapshot, None);
}

#[tokio::test]
async fn a_large_snapshot_is_found_in_the_event_that_produced_it() {
    let mut firm = Firm::new();
    let content = books(&[invoice(1, "A")]).to_string();
    let digest = Digest::of(&content);
    firm.event(
        "03-31",
        "s",
        json!({"type": "ArtifactCreatedEvent", "digest": digest, "content": content}),
    )
    .await;
    for digest in [digest, Digest::of("gone")] {
        let artifacts =
            json!([{"input": "snapshot", "name": "books", "size": 2_000_000, "digest": digest}]);
        firm.check(
            "03-31",
            "s",
            json!({"gate": "numbering", "artifacts": artifacts}),
            &[],
        )
        .await;
    }
    let pack = firm.pack().await;
    assert_eq!(pack.description.snapshot, Some(digest));
    assert!(gaps(&pack, "March 2026").contains(&"older-snapshot"));
}

#[tokio::test]
async fn what_began_in_one_month_is_followed_into_another() {
    let mut firm = Firm::new();
    let asked =
        |id| json!({"type": "ApprovalRequestedEvent", "requestId": id, "toolName": "approval"});
    let investigation =
        |what, id| json!({"type": format!("Investigation{what}Event"), "investigationId": id});
    for (what, id) in [("Opened", "i1"), ("Opened", "i2"), ("Closed", "i2")] {
        firm.event("01-10", "__investigations__", investigation(what, id))
            .await;
    }
    firm.event("02-27", "s", asked("r1")).await;
    let refused = json!({"type": "ApprovalDecisionResolvedEvent", "requestId": "r1", "outcome": "REJECTED", "approver": "ana", "reason": "wrong IBAN"});
    firm.event("03-02", "s", refused).await;
    firm.event("03-03", "s", asked("r2")).await;
    let finding = json!({"id": "numbering/gap:1", "rule": "numbering/gap", "severity": "error", "message": "3 is skipped"});
    firm.check(
        "03-04",
        "s",
        json!({"gate": "numbering", "verdict": "fail", "findings": [finding]}),
        &[],
    )
    .await;
    firm.event(
        "09-01",
        "__acks__",
        json!({"type": "FindingAcknowledgedEvent", "finding": "numbering/gap:1", "reason": "voided"}),
    )
    .await;
    let level = |at: &str, level: &str| {
        (
            format!("2026-{at}T12:00:00Z").parse().unwrap(),
            level.to_owned(),
        )
    };
    firm.request.atoms = vec![AtomHistory::new(
        "extract",
        [
            level("01-05", "A1"),
            level("03-09", "A2"),
            level("04-09", "A3"),
        ],
    )];

    let pack = firm.pack().await;
    let open = [
        "Investigation i1",
        "Investigation i2",
        "Request r1",
        "Request r2",
        "Numbering",
    ]
    .map(|subject| gaps(&pack, subject).concat());
    assert_eq!(
        open,
        ["open-investigation", "", "", "open-request", "check-failed"]
    );
    assert!(firm.read("tables/approvals.csv").contains(
        "before the month,r1 | s,Tool: approval,rejected,ana,2026-03-02 13:00,wrong IBAN"
    ));
    let index = firm.read("index.html");
    assert!(
        index.contains("voided")
            && index.contains("2026-03-09 13:00 → A2")
            && !index.contains("→ A3")
    );
}

#[tokio::test]
async fn an_empty_or_unfinished_month_says_so() {
    let mut firm = Firm::new();
    firm.request.now = "2026-03-31T21:59:00Z".parse().unwrap();
    let pack = firm.pack().await;
    assert_eq!(
        gaps(&pack, "March 2026"),
        [
            "unfinished-month",
            "empty-month",
            "no-snapshot",
            "no-fiscal-sheet"
        ]
    );
    assert!(
        ["index.html", "summary.md"]
            .iter()
            .all(|name| firm.read(name).contains("The month is not over"))
    );
}

/// A log whose first record was edited.
struct Edited(MemoryLog);

#[async_trait]
impl Log for Edited {
    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        let mut page = self.0.scan(after, limit).await?;
        page.iter_mut()
            .for_each(|(_, record)| record.json = record.json.replace("first", "other"));
        Ok(page)
    }
    async fn append(&self, batch: Batch) -> Result<Appended, LogError> {
        self.0.append(batch).await
    }
    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        self.0.read(query).await
    }
    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        self.0.head(stream).await
    }
    async fn streams(&self) -> Result<Vec<String>, LogError> {
        self.0.streams().await
    }
    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError> {
        self.0.blob(digest).await
    }
    async fn audit(&self) -> Result<Vec<String>, LogError> {
        self.0.audit().await
    }
}

#[tokio::test]
async fn a_chain_that_breaks_in_any_month_is_an_error() {
    let mut firm = Firm::new();
    firm.event("01-05", "s", json!({"type": "NovelEvent", "rank": "first"}))
        .await;
    let error = gate_pack::write(&Edited(firm.log), &firm.request)
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains("`s` breaks at event 1"),
        "{error}"
    );
    assert_eq!(firm.scratch.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn an_erased_check_stays_in_the_month_that_it_is_about() {
    let mut firm = Firm::new();
    let march = json!({"gate": "reconcile", "summary": {"from": "2026-03-01", "to": "2026-03-31"}});
    let april = json!({"gate": "reconcile", "summary": {"from": "2026-04-01", "to": "2026-04-02"}});
    let declared = json!({"gate": "parity", "settings": {"period": "03/2026"}});
    firm.check("04-03", "april", april, &[]).await;
    firm.check("07-01", "late", march, &[]).await;
    firm.check("08-01", "vat", declared, &[]).await;

    let log = Arc::new(mem::replace(&mut firm.log, MemoryLog::new()));
    let engine = Engine::new(Registry::new()).with_log(log.clone());
    let everything = EraseTarget::Before("2026-09-01T00:00:00Z".parse().unwrap());
    let engine = engine.with_clock(|| "2026-10-01T00:00:00Z".parse().unwrap());
    assert_eq!(engine.erase(everything, "asked").await.unwrap().events, 3);

    gate_pack::write(log.as_ref(), &firm.request).await.unwrap();
    assert_eq!(places(&firm), ["late 1", "vat 1"]);
}
