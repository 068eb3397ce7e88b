//! A project's decisions, as a fold over its events.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use gate_core::{Change, Context, Digest, GateError, Scope, log::Query};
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

/// Adds the events to a change, each under its key in the shared stream.
pub(crate) fn record<'a, T>(
    mut change: Change<T>,
    events: impl IntoIterator<Item = &'a ContradictionEvent>,
) -> Result<Change<T>, GateError> {
    for event in events {
        change = change.event(DECISIONS, event, event.shared_key())?;
    }
    Ok(change)
}

/// The events of the `in_memory` backend.
#[derive(Default)]
pub(crate) struct InMemory(Mutex<Vec<ContradictionEvent>>);

impl InMemory {
    /// A session that is completed twice adds its decisions once.
    pub(crate) fn add(&self, event: ContradictionEvent) {
        let mut events = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !events.contains(&event) {
            events.push(event);
        }
    }

    pub(crate) fn events(&self, project: &str) -> Vec<ContradictionEvent> {
        let events = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        events
            .iter()
            .filter(|event| event.shared_key().as_deref() == Some(project))
            .cloned()
            .collect()
    }
}

/// A decision as it stands, with its vector from each model that has seen it.
#[derive(Debug)]
pub(crate) struct Entry {
    pub decision: Decision,
    pub embeddings: Vec<Embedding>,
    /// The decision by which a person has superseded it.
    pub superseded_by: Option<String>,
}

impl Entry {
    pub(crate) fn new(decision: Decision, embeddings: Vec<Embedding>) -> Self {
        Self {
            decision,
            embeddings,
            superseded_by: None,
        }
    }

    pub(crate) fn vector(&self, model: &str) -> Option<&Vector> {
        self.embeddings
            .iter()
            .find(|embedding| embedding.model == model)
            .map(|embedding| &embedding.vector)
    }

    /// Whether recording the other would say nothing new.
    pub(crate) fn is_same_as(&self, other: &Decision) -> bool {
        let own = &self.decision;
        own.title == other.title
            && own.text == other.text
            && own.file == other.file
            && own.decided_at == other.decided_at
            && (self.superseded_by.is_some() || own.retired == other.retired)
    }
}

/// Why a decision is out of force, once a person has put another in its place.
pub(crate) fn superseded_by(id: &str) -> String {
    format!("superseded by {id}")
}

/// Oldest first.
pub(crate) fn fold(events: Vec<ContradictionEvent>) -> Vec<Entry> {
    let mut state = State {
        entries: Vec::with_capacity(events.len()),
        indices: HashMap::with_capacity(events.len()),
    };
    for event in events {
        state.apply(event);
    }

    for entry in &mut state.entries {
        if let Some(id) = &entry.superseded_by {
            entry.decision.retired = Some(superseded_by(id));
        }
    }
    state.entries
}

struct State {
    entries: Vec<Entry>,
    /// By the decision's id.
    indices: HashMap<String, usize>,
}

impl State {
    fn apply(&mut self, event: ContradictionEvent) {
        match event {
            DecisionRecordedEvent {
                decision,
                embedding,
                ..
            } => self.record(decision, Vec::from_iter(embedding)),
            DecisionSupersededEvent { id, by, .. } => {
                if let Some(old) = self.entry(&id) {
                    old.superseded_by = Some(by.clone());
                }
                if let Some(new) = self.entry(&by) {
                    new.superseded_by = None;
                }
            }
            DecisionsEmbeddedEvent { model, vectors, .. } => {
                for (id, vector) in vectors {
                    if let Some(entry) = self.entry(&id) {
                        let model = model.clone();
                        entry.embeddings.push(Embedding { model, vector });
                    }
                }
            }
            _ => {}
        }
    }

    /// A new wording drops the old one's vectors, and stays superseded if that was.
    fn record(&mut self, decision: Decision, embeddings: Vec<Embedding>) {
        if let Some(entry) = self.entry(&decision.id) {
            entry.decision = decision;
            entry.embeddings = embeddings;
        } else {
            self.indices.insert(decision.id.clone(), self.entries.len());
            self.entries.push(Entry::new(decision, embeddings));
        }
    }

    fn entry(&mut self, id: &str) -> Option<&mut Entry> {
        self.entries.get_mut(*self.indices.get(id)?)
    }
}
