//! A project's decisions, as a fold over its events.

use std::collections::HashMap;

use gate_core::{Context, Digest, GateError, Scope, log::Query};
use serde_json::json;

use crate::{
    ContradictionEvent::{self, *},
    Decision,
    event::{DECISIONS, Embedding},
    vector::Vector,
};

/// `project:<root>`.
pub(crate) fn namespace(scope: &Scope) -> Result<String, GateError> {
    let root = scope.project.as_ref().ok_or_else(|| {
        GateError::Input(
            "decisions belong to a project, and none is named; give `project`".to_owned(),
        )
    })?;
    Ok(gate_events::decisions::project_key(root))
}

/// An id from where a decision stands, so that a new wording in the same place replaces the old.
pub(crate) fn id(place: &[&str]) -> String {
    format!("d{}", Digest::of(json!(place).to_string()).short(11))
}

pub(crate) async fn events(cx: &Context, key: &str) -> Result<Vec<ContradictionEvent>, GateError> {
    cx.read(Query::stream(DECISIONS).key(key))
        .await?
        .into_iter()
        .map(|stored| Ok(stored.event.into_typed()?))
        .collect()
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub decision: Decision,
    pub embeddings: Vec<Embedding>,
    pub superseded: Option<String>,
}

impl Entry {
    pub(crate) fn vector(&self, model: &str) -> Option<&Vector> {
        self.embeddings
            .iter()
            .find(|embedding| embedding.model == model)
            .map(|embedding| &embedding.vector)
    }

    /// Whether recording this would say nothing new.
    pub(crate) fn says(&self, other: &Decision) -> bool {
        let own = &self.decision;
        (&own.title, &own.text, &own.file, own.decided_at)
            == (&other.title, &other.text, &other.file, other.decided_at)
            && (self.superseded.is_some() || own.retired == other.retired)
    }
}

/// Oldest first.
pub(crate) fn fold(events: Vec<ContradictionEvent>) -> Vec<Entry> {
    let (mut entries, mut ranks) = (
        Vec::<Entry>::with_capacity(events.len()),
        HashMap::with_capacity(events.len()),
    );
    for event in events {
        match event {
            DecisionRecordedEvent {
                decision,
                embedding,
                ..
            } => {
                let rank = *ranks.entry(decision.id.clone()).or_insert(entries.len());
                let entry = Entry {
                    decision,
                    embeddings: Vec::from_iter(embedding),
                    superseded: None,
                };
                match entries.get_mut(rank) {
                    Some(old) => {
                        *old = Entry {
                            superseded: old.superseded.take(),
                            ..entry
                        }
                    }
                    None => entries.push(entry),
                }
            }
            DecisionSupersededEvent { id, by, .. } => {
                if let Some(entry) = ranks.get(&id).and_then(|rank| entries.get_mut(*rank)) {
                    entry.superseded = Some(format!("superseded by {by}"));
                }
                if let Some(entry) = ranks.get(&by).and_then(|rank| entries.get_mut(*rank)) {
                    entry.superseded = None;
                }
            }
            DecisionsEmbeddedEvent { model, vectors, .. } => {
                for (id, vector) in vectors {
                    if let Some(entry) = ranks.get(&id).and_then(|rank| entries.get_mut(*rank)) {
                        entry.embeddings.push(Embedding {
                            model: model.clone(),
                            vector,
                        });
                    }
                }
            }
            _ => {}
        }
    }
    for entry in entries
        .iter_mut()
        .filter(|entry| entry.superseded.is_some())
    {
        entry.decision.retired.clone_from(&entry.superseded);
    }
    entries
}
