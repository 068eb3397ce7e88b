//! The operations that an interrupted run has already sent.

use std::collections::BTreeMap;

use gate_core::GateError;
use serde_json::Value;

use super::ids::created_by;
use crate::{
    cell::{code, scalar},
    file::File,
    manifest::Step,
    snapshot::Snapshot,
};

/// By the index of each, the id of what it created, or an empty one.
#[derive(Debug, Default)]
pub(crate) struct Applied(BTreeMap<usize, String>);

impl Applied {
    /// Reads `{"0": "12", "1": null}`. What an operation created must be in the snapshot.
    pub fn read<'p>(
        file: &File,
        steps: &[Step<'p>],
        snapshot: Option<&Snapshot<'p>>,
    ) -> Result<Self, GateError> {
        let snapshot = snapshot.ok_or_else(|| file.refused("it goes with a snapshot"))?;
        let listed: BTreeMap<usize, Value> = serde_json::from_str(&file.text).map_err(|error| {
            file.refused(format!(
                r#"it must be like {{"0": "12", "1": null}}: {error}"#
            ))
        })?;

        let mut ids = BTreeMap::new();
        for (index, id) in listed {
            let step = steps
                .get(index)
                .ok_or_else(|| file.refused(format!("no operation has the index {index}")))?;
            let id = code(&scalar(&id).unwrap_or_default()).to_owned();
            if let Ok(action) = &step.action
                && let Some((series, _)) = created_by(action)
                && !series.holds(&id, snapshot)
            {
                let number = step.number();
                let why = format!("what operation {number} created is not in the snapshot");
                return Err(file.refused(why));
            }
            ids.insert(index, id);
        }
        Ok(Self(ids))
    }

    pub fn has(&self, step: &Step<'_>) -> bool {
        self.0.contains_key(&step.index)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn id(&self, step: &Step<'_>) -> Option<&str> {
        self.0.get(&step.index).map(String::as_str)
    }
}
