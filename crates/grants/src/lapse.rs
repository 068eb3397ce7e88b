//! How long a request waits for a person, and then their approval for its use.

use std::time::Duration;

use gate_core::{GateError, Timestamp};
use gate_events::approvals::APPROVAL_GATE;

use crate::Request;

/// The agent has long moved on by then.
pub(crate) const FOR_CALLS: &str = "24h";
pub(crate) const FOR_ARTIFACTS: &str = gate_events::workflows::APPROVAL_LAPSE;

pub(crate) fn seconds(setting: &str) -> Result<u64, GateError> {
    match gate_values::read_duration(setting) {
        Ok(time) if time.as_secs() > 0 => Ok(time.as_secs()),
        Ok(_) => Err(GateError::Setting(
            "`lapse` must be a second or more".to_owned(),
        )),
        Err(error) => Err(GateError::Setting(format!("`lapse`: {error}"))),
    }
}

impl Request {
    /// When a wait that began at `start` is over: the request's for an answer, or an approval's for
    /// its use.
    pub fn lapses_after(&self, start: Timestamp) -> Timestamp {
        let usual = if self.tool_name == APPROVAL_GATE {
            FOR_ARTIFACTS
        } else {
            FOR_CALLS
        };
        let lifetime = self
            .lapse_seconds
            .or_else(|| seconds(usual).ok())
            .unwrap_or_default();
        start
            .checked_add(Duration::from_secs(lifetime))
            .unwrap_or(Timestamp::MAX)
    }
}
