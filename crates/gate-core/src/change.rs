use serde::Serialize;

use crate::{Event, EventError};

/// A write that is not a check: the events to append, and what to tell the caller once they are
/// committed.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[must_use = "nothing is written until an engine commits it"]
pub struct Change<T = ()> {
    /// The answer.
    pub value: T,
    /// The events, each with its stream.
    pub events: Vec<(String, Event)>,
}

impl<T> Change<T> {
    /// An answer that writes nothing yet.
    pub fn new(value: T) -> Self {
        Self {
            value,
            events: Vec::new(),
        }
    }

    /// The same events, with another answer.
    pub fn map<U>(self, map: impl FnOnce(T) -> U) -> Change<U> {
        Change {
            value: map(self.value),
            events: self.events,
        }
    }

    /// Adds an event, with its lookup keys.
    pub fn event(
        mut self,
        stream: impl Into<String>,
        event: &impl Serialize,
        keys: impl IntoIterator<Item = String>,
    ) -> Result<Self, EventError> {
        let event = Event::from_typed(event)?.keyed(keys);
        self.events.push((stream.into(), event));
        Ok(self)
    }
}
