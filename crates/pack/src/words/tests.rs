//! Labels go by name, so a field that is added or renamed would reach an auditor in its raw form.

use std::collections::BTreeSet;

use gate_core::Digest;
use gate_events::{
    acknowledgements::{self, AckEvent},
    approvals::GrantsEvent,
    atoms::AtomEvidence,
    digests::Issued,
    duties::DutyEvent,
    fiscal::FiscalEvent,
    matches::{self, MatchEvent},
    workflows::{self, WorkflowEvent},
};
use gate_values::WordList;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{events, fields};

static HIDDEN: WordList = WordList::new(include_str!("../../data/hidden-fields.txt"));

/// The names that a page would show as they are.
#[derive(Default)]
struct Unworded(BTreeSet<String>);

impl Unworded {
    fn add_type<T: JsonSchema>(&mut self) {
        let root = schemars::schema_for!(T).to_value();
        self.add_schema(&root, &root);
    }

    fn add_schema(&mut self, schema: &Value, root: &Value) {
        if let Some(kind) = schema["properties"]["type"]["const"].as_str() {
            self.add_kind(kind);
        }
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            if self.is_shown(name) {
                self.add_schema(field, root);
            }
        }

        let choices = ["oneOf", "anyOf", "allOf"].map(|key| schema[key].as_array());
        let referred = schema["$ref"]
            .as_str()
            .and_then(|path| root.pointer(path.strip_prefix('#')?));
        let parts = choices.into_iter().flatten().flatten();
        for part in parts.chain(referred).chain(schema.get("items")) {
            self.add_schema(part, root);
        }
    }

    /// For a type with no schema. The sample goes through it, and so has the fields that it writes.
    fn add_sample<T: Serialize + DeserializeOwned>(&mut self, kind: &str, sample: &Value) {
        let mut sample = sample.clone();
        sample["type"] = kind.into();
        let written = json!(serde_json::from_value::<T>(sample).unwrap());
        self.add_kind(kind);
        for name in written.as_object().unwrap().keys() {
            self.is_shown(name);
        }
    }

    fn add_kind(&mut self, kind: &str) {
        if events::event(kind).is_none() {
            self.0.insert(kind.to_owned());
        }
    }

    fn is_shown(&mut self, field: &str) -> bool {
        let is_shown = !HIDDEN.contains(field);
        if is_shown && fields::label(field).is_none() {
            self.0.insert(field.to_owned());
        }
        is_shown
    }
}

#[test]
fn each_field_of_an_event_has_a_label_or_is_hidden() {
    let mut unworded = Unworded::default();
    unworded.add_type::<AtomEvidence>();
    unworded.add_type::<DutyEvent>();
    unworded.add_type::<FiscalEvent>();
    unworded.add_type::<GrantsEvent<Value>>();

    let sample = json!({
        "run": "r", "workflow": "w", "inputs": {}, "stage": "s", "attempt": 1, "producer": "p",
        "artifact": "a", "digest": Digest::ZERO, "content": "c", "feedback": "f", "reason": "r",
        "verdict": "fail", "finding": "f", "by": "b", "matchId": "m", "bank": [], "books": [],
        "digestId": "d", "green": true, "delivered": true, "text": "t", "atomsSeen": 0,
    });
    for kind in [
        workflows::STARTED,
        workflows::ARTIFACT_CREATED,
        workflows::ATTEMPT_FAILED,
        workflows::FAILED,
        workflows::PAUSED,
    ] {
        unworded.add_sample::<WorkflowEvent>(kind, &sample);
    }
    for kind in [acknowledgements::ACKNOWLEDGED, acknowledgements::REVOKED] {
        unworded.add_sample::<AckEvent>(kind, &sample);
    }
    for kind in [matches::MADE, matches::UNDONE] {
        unworded.add_sample::<MatchEvent>(kind, &sample);
    }
    unworded.add_sample::<Issued>(Issued::TYPE, &sample);

    assert_eq!(unworded.0, BTreeSet::new());
}
