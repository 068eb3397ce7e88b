use gate_core::GateError;
use gate_pack::{Secrets, Section, Topic};

use super::*;

#[tokio::test]
async fn an_added_section_is_made_from_masked_records_and_stays_text() {
    let mut firm = Firm::new();
    let note = json!({"type": "NoteEvent", "text": "<b>key</b> planted4secret"});
    firm.event("03-02", "s", note).await;
    firm.event("05-02", "s", json!({"type": "NoteEvent", "text": "of May"}))
        .await;
    firm.request.secrets =
        Secrets::from_variables([("GATE_TOKEN".into(), "planted4secret".into())]);
    firm.request.add_section(|records| {
        let rows = records.entries().iter().map(|entry| {
            let text = entry.event().fields["text"].as_str().unwrap();
            assert!(!text.contains("planted"));
            [records.time(entry.at()), text.to_owned()]
        });
        Ok(Section::new("<i>Notes</i>")
            .paragraph("From elsewhere: planted4secret")
            .table(["When", "<u>Note</u>"], rows))
    });

    let pack = firm.pack().await;
    let index = firm.read("index.html");
    let (_, section) = index.split_once(r#"<section id="added-1">"#).unwrap();
    let (section, after) = section.split_once("</section>").unwrap();
    for shown in ["Notes", "From elsewhere: [***]", "2026-03-02 13:00", "key"] {
        assert!(section.contains(shown), "{shown} in {section}");
    }
    for absent in ["<b>", "<i>", "<u>", "planted", "of May"] {
        assert!(!index.contains(absent), "{absent}");
    }
    assert!(after.trim_start().starts_with(r#"<section id="journal">"#));
    assert_eq!(firm.pack().await.digest, pack.digest);
}

#[tokio::test]
async fn a_section_that_fails_leaves_no_pack() {
    let mut firm = Firm::new();
    firm.request
        .add_section(|_| Err(GateError::Input("no figures".to_owned())));
    assert!(firm.refusal().await.contains("no figures"));
    assert!(!firm.request.out.exists());
}

#[tokio::test]
async fn a_topic_that_is_left_out_has_no_section_and_no_link() {
    let mut firm = Firm::new();
    firm.request.topics = [Topic::Drills].into();
    firm.pack().await;

    let index = firm.read("index.html");
    for id in ["invoices", "fiscal", "snapshots", "approvals", "atoms"] {
        assert!(!index.contains(&format!(r#"id="{id}""#)), "{id}");
        assert!(!index.contains(&format!("\"#{id}\"")), "{id}");
    }
    assert!(index.contains(r#"id="drills""#) && index.contains(r#"id="checks""#));
}

#[tokio::test]
async fn a_record_that_lacks_the_shape_of_its_type_is_a_gap() {
    let mut firm = Firm::new();
    let request = json!({"type": "ApprovalRequestedEvent", "id": "r1", "toolName": "approval"});
    firm.event("03-02", "asked", request).await;
    let check = json!({"gate": "reconcile", "summary": {"from": "2026-03-01", "until": "the end"}});
    firm.check("03-03", "checked", check, &[]).await;

    let pack = firm.pack().await;
    assert_eq!(gaps(&pack, "asked"), ["unreadable-record"]);
    assert_eq!(gaps(&pack, "checked"), ["unreadable-record"]);
    assert_eq!(gaps(&pack, "Bank reconciliation"), ["check-missing"]);
    assert_eq!(firm.journal().len(), 2);
}
