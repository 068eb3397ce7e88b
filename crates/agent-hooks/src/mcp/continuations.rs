use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use gate_core::Digest;
use serde_json::Value;

use super::message;

/// A server that needs more input has the client send the call again. A person's approval covers those rounds too.
#[derive(Debug, Default)]
pub(super) struct Continuations(Mutex<Calls>);

#[derive(Debug, Default)]
struct Calls {
    /// Approved and unanswered, by id.
    running: HashMap<String, Digest>,
    /// Answered with a request for input.
    expected: Vec<Digest>,
}

impl Continuations {
    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn approved(&self, id: &Value, call: Digest) {
        self.calls().running.insert(id.to_string(), call);
    }

    pub(super) fn observe(&self, server_line: &[u8]) {
        let mut calls = self.calls();
        if !calls.running.is_empty()
            && let Some((id, needs_input)) = message::answered(server_line)
            && let Some(call) = calls.running.remove(&id.to_string())
            && needs_input
        {
            calls.expected.push(call);
        }
    }

    /// Whether a further round of this call is expected. It is then expected no more.
    pub(super) fn claim(&self, call: Digest) -> bool {
        let expected = &mut self.calls().expected;
        expected.iter().position(|other| *other == call).map(|at| expected.swap_remove(at)).is_some()
    }
}
