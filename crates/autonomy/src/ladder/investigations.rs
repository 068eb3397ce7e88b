use std::collections::{BTreeMap, BTreeSet};

use gate_core::{Context, GateError, log::Query};
use gate_events::investigations::{InvestigationEvent, STREAM};

/// The open parity investigations, by id, each with the atom that it names.
pub(super) struct Investigations(BTreeMap<String, Option<String>>);

impl Investigations {
    pub(super) async fn read(cx: &Context) -> Result<Self, GateError> {
        let (mut open, mut closed) = (BTreeMap::new(), BTreeSet::new());
        let query = Query::stream(STREAM)
            .key("InvestigationOpenedEvent")
            .key("InvestigationClosedEvent");
        for stored in cx.read(query).await? {
            match stored.event.into_typed()? {
                InvestigationEvent::InvestigationOpenedEvent {
                    investigation_id,
                    atom,
                    ..
                } => {
                    open.insert(investigation_id, atom);
                }
                InvestigationEvent::InvestigationClosedEvent {
                    investigation_id, ..
                } => {
                    closed.insert(investigation_id);
                }
                _ => {}
            }
        }
        open.retain(|id, _| !closed.contains(id));
        Ok(Self(open))
    }

    pub(super) fn of(&self, atom: Option<&str>) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(_, named)| named.as_deref() == atom)
            .map(|(id, _)| id.as_str())
    }
}
