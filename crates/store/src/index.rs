//! Which keys of an event have a row in the key index.
//!
//! Most events belong to sessions, and most of those have no key but their type. A session is short
//! enough to be searched for a type, which begins each event's text, so those rows are saved.

use std::collections::BTreeSet;

use gate_core::Event;

/// The keys that must have a row. Format 1 also gave one to every type, and those rows stay.
pub(crate) fn keys(stream: &str, event: &Event) -> BTreeSet<String> {
    let mut keys: BTreeSet<String> = event.keys.iter().cloned().collect();
    if !is_searched_for(stream, &event.kind) {
        keys.insert(event.kind.clone());
    }
    keys
}

/// How the events of this type begin, if the index may lack them: `{"type":"NoteEvent",`.
pub(crate) fn unindexed_start(stream: &str, key: &str) -> Option<String> {
    if !is_searched_for(stream, key) {
        return None;
    }
    let quoted = serde_json::Value::from(key);
    Some(format!(r#"{{"type":{quoted},"#))
}

/// A query does not say whether a key is a type. Going by its ending spares every other key the
/// search.
fn is_searched_for(stream: &str, key: &str) -> bool {
    !stream.starts_with("__") && key.ends_with("Event")
}
