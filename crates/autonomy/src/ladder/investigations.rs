use std::collections::BTreeMap;

use gate_core::{Context, GateError};
use gate_events::investigations;

/// The open parity investigations, by id, each with the atom that it names.
pub(super) struct Investigations(BTreeMap<String, Option<String>>);

impl Investigations {
    pub(super) async fn read(cx: &Context) -> Result<Self, GateError> {
        let events = cx.read(investigations::query()).await?;
        let open = investigations::Investigations::of(events)?.into_open();
        Ok(Self(open.map(|open| (open.id, open.atom)).collect()))
    }

    pub(super) fn of(&self, atom: Option<&str>) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(_, named)| named.as_deref() == atom)
            .map(|(id, _)| id.as_str())
    }
}
