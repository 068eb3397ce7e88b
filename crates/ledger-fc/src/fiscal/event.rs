//! How the fiscal events, which `gate-events` declares, are named and written.

use gate_core::{Change, GateError};
pub use gate_events::fiscal::{Cause, Divergence, FiscalEvent};

/// The change that appends an event to a stream, and returns `value`.
pub(super) fn append<T>(
    stream: &str,
    event: &FiscalEvent,
    value: T,
) -> Result<Change<T>, GateError> {
    Ok(Change::new(value).event(stream, event, event.keys())?)
}

/// One spelling for a type of declaration, so that `ca3` and `3310-CA3-SD` share a sign-off.
pub(super) fn declaration_type(text: &str) -> Result<String, GateError> {
    let name = String::from_iter(
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_uppercase),
    );
    match name.as_str() {
        "3310CA3" | "3310CA3SD" => Ok("CA3".to_owned()),
        _ if (1..=100).contains(&name.len()) => Ok(name),
        _ => Err(GateError::Setting(format!(
            "`{text}` is not a type of declaration, such as CA3"
        ))),
    }
}

pub(super) fn person(name: &str) -> Result<String, GateError> {
    match name.trim() {
        "" => Err(GateError::Input("a person's name is needed".to_owned())),
        name => Ok(name.to_owned()),
    }
}
