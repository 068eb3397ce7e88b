//! The fields that mean the same in every event, whichever gate wrote it.
//!
//! An event of your own that uses them is filed under the right project in an audit pack, and is
//! erased with its session.

use gate_core::Event;
use serde_json::{Map, Value};

use crate::decisions;

/// The fields in which an event of a shared stream names the session that it comes from.
pub const SESSION_FIELDS: [&str; 2] = ["session", "sessionId"];

/// The fields in which a person writes freely, and may paste a secret.
pub const REMARK_FIELDS: [&str; 2] = ["note", "reason"];

/// The session that an event names, in one of [`SESSION_FIELDS`].
pub fn session(event: &Event) -> Option<&str> {
    SESSION_FIELDS
        .into_iter()
        .find_map(|name| text(&event.fields, name))
}

/// The root of the project that an event names, in `projectId`, or as a
/// [key](decisions::project_key) in `project`.
pub fn project(event: &Event) -> Option<&str> {
    if let Some(root) = text(&event.fields, "projectId") {
        return Some(root);
    }
    let key = text(&event.fields, "project")?;
    decisions::project_root(key).filter(|root| !root.is_empty())
}

/// The atom that an event names, in `atom`.
pub fn atom(event: &Event) -> Option<&str> {
    text(&event.fields, "atom")
}

/// A field's text, unless it is absent, empty or of another type.
pub(crate) fn text<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a str> {
    fields.get(name)?.as_str().filter(|text| !text.is_empty())
}
