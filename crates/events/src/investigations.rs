//! Divergences between a prepared declaration and the filed one, and what became of each.

use std::collections::HashMap;

use gate_core::{
    EventError, Timestamp,
    log::{Query, StoredEvent},
};
use serde::Serialize;

use crate::fiscal::{Cause, Divergence, FiscalEvent};

/// The stream of every investigation. Its lookup keys are [`key`] and
/// [an atom's](crate::atoms::key).
pub const STREAM: &str = "__investigations__";

/// The type of [`FiscalEvent::InvestigationOpenedEvent`].
pub const OPENED: &str = "InvestigationOpenedEvent";
/// The type of [`FiscalEvent::InvestigationClosedEvent`].
pub const CLOSED: &str = "InvestigationClosedEvent";

/// The lookup key of one investigation.
pub fn key(id: &str) -> String {
    format!("investigation:{id}")
}

/// Finds the events of every investigation.
pub fn query() -> Query {
    Query::stream(STREAM).key(OPENED).key(CLOSED)
}

/// A divergence, and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Investigation {
    /// The id by which it is closed.
    pub id: String,
    /// When it was opened.
    pub opened_at: Timestamp,
    /// The atom that prepared the declaration.
    pub atom: Option<String>,
    /// The declaration's type.
    pub declaration: Option<String>,
    /// The period declared.
    pub period: Option<String>,
    /// The name of the prepared file.
    pub prepared: String,
    /// The name of the filed one.
    pub filed: String,
    /// The boxes that differ.
    pub divergences: Vec<Divergence>,
    /// How it ended, unless it is open.
    pub closed: Option<Closure>,
}

/// How an investigation ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Closure {
    /// Which side was wrong.
    pub cause: Cause,
    /// What was found.
    pub note: String,
    /// Who closed it.
    pub by: String,
    /// When.
    pub at: Timestamp,
}

/// The investigations that a series of events describes. One that was closed stays closed.
#[derive(Debug, Clone, Default)]
pub struct Investigations {
    oldest_first: Vec<Investigation>,
    index_by_id: HashMap<String, usize>,
}

impl Investigations {
    /// Folds events of [`STREAM`].
    pub fn of(events: impl IntoIterator<Item = StoredEvent>) -> Result<Self, EventError> {
        let mut investigations = Self::default();
        for stored in events {
            investigations.apply(stored.event.into_typed()?, stored.at);
        }
        Ok(investigations)
    }

    /// Takes the next event, which was recorded at this time.
    pub fn apply(&mut self, event: FiscalEvent, at: Timestamp) {
        match event {
            FiscalEvent::InvestigationOpenedEvent {
                investigation_id: id,
                atom,
                declaration,
                period,
                prepared,
                filed,
                divergences,
            } => {
                // Two checks that were committed together may both have opened it.
                if self.index_by_id.contains_key(&id) {
                    return;
                }
                self.index_by_id.insert(id.clone(), self.oldest_first.len());
                self.oldest_first.push(Investigation {
                    id,
                    opened_at: at,
                    atom,
                    declaration,
                    period,
                    prepared,
                    filed,
                    divergences,
                    closed: None,
                });
            }
            FiscalEvent::InvestigationClosedEvent {
                investigation_id,
                cause,
                note,
                by,
                ..
            } => {
                if let Some(index) = self.index_by_id.get(&investigation_id)
                    && let Some(investigation) = self.oldest_first.get_mut(*index)
                {
                    investigation.closed = Some(Closure {
                        cause,
                        note,
                        by,
                        at,
                    });
                }
            }
            _ => {}
        }
    }

    /// All of them, oldest first.
    pub fn into_all(self) -> Vec<Investigation> {
        self.oldest_first
    }

    /// Those that are still open, oldest first.
    pub fn into_open(self) -> impl Iterator<Item = Investigation> {
        self.oldest_first
            .into_iter()
            .filter(|investigation| investigation.closed.is_none())
    }
}
