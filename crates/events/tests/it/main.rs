//! The names that stand beside the types must be the names that the types are stored under.
#![cfg(test)]

use gate_core::{Event, Outcome, Timestamp, Verdict};
use gate_events::{
    acknowledgements::{self, AckEvent},
    approvals::GrantsEvent,
    artifacts::{self, ArtifactEvent},
    atoms::AtomEvidence,
    checks::EngineEvent,
    duties::{self, DutyEvent},
    fiscal::FiscalEvent,
    investigations::Investigations,
    matches::{self, MatchEvent},
    receipts::{self, Receipt},
    summaries::{Days, Requested, SummaryPart},
    workflows::WorkflowEvent,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Serde lists an enum's variants when it meets an unknown one.
fn assert_variants<T: DeserializeOwned>(names: &[&str]) {
    let unknown = serde_json::from_value::<T>(json!({"type": "?"}));
    let message = unknown.err().unwrap().to_string();
    let mut variants = Vec::from_iter(message.split('`').filter(|word| word.ends_with("Event")));
    let mut names = names.to_vec();
    variants.sort_unstable();
    names.sort_unstable();
    assert_eq!(variants, names);
}

#[test]
fn every_name_is_that_of_a_variant() {
    assert_variants::<AckEvent>(&[acknowledgements::ACKNOWLEDGED, acknowledgements::REVOKED]);
    assert_variants::<ArtifactEvent>(&[artifacts::PARTS_STORED, artifacts::STORED]);
    assert_variants::<AtomEvidence>(&AtomEvidence::TYPES);
    assert_variants::<DutyEvent>(&[duties::PERFORMED, duties::DRILL_STARTED]);
    assert_variants::<EngineEvent>(&EngineEvent::TYPES);
    assert_variants::<FiscalEvent>(&FiscalEvent::TYPES);
    assert_variants::<GrantsEvent>(&GrantsEvent::TYPES);
    assert_variants::<MatchEvent>(&[matches::MADE, matches::UNDONE]);
    assert_variants::<Receipt>(&[receipts::ANSWERED]);
    assert_variants::<WorkflowEvent>(&WorkflowEvent::TYPES);
}

#[test]
fn a_part_of_a_summary_leaves_the_other_keys_alone() {
    let days = Days {
        from: "2026-03-01".parse().unwrap(),
        to: "2026-03-31".parse().unwrap(),
    };
    let outcome = days.add_to(Outcome::<Event>::bare(Verdict::Pass).summary("pending", 2));

    let stored = json!({"from": "2026-03-01", "to": "2026-03-31", "pending": 2});
    assert_eq!(json!(outcome.summary), stored);
    assert_eq!(Days::of(&outcome).unwrap(), days);
    assert_eq!(Requested::id_in(&outcome), None);
}

#[test]
fn an_investigation_that_was_closed_stays_closed() {
    let event = |kind: &str, id: &str| {
        let fields: Value = json!({
            "type": kind, "investigationId": id, "prepared": "p", "filed": "f", "divergences": [],
            "cause": "atom-error", "note": "", "by": "ana",
        });
        serde_json::from_value(fields).unwrap()
    };
    let mut investigations = Investigations::default();
    for (kind, id) in [
        ("InvestigationOpenedEvent", "i1"),
        ("InvestigationOpenedEvent", "i2"),
        ("InvestigationClosedEvent", "i1"),
        ("InvestigationOpenedEvent", "i1"),
    ] {
        investigations.apply(event(kind, id), Timestamp::UNIX_EPOCH);
    }

    assert_eq!(investigations.clone().into_all().len(), 2);
    assert_eq!(
        Vec::from_iter(investigations.into_open().map(|open| open.id)),
        ["i2"]
    );
}
