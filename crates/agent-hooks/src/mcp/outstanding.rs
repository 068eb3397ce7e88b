//! The requests that have gone to the server, and that it has yet to answer.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use gate_core::Digest;

use super::{envelope::Id, message, progress::Progress};

#[derive(Debug, Default)]
pub(super) struct Outstanding(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    requests: BTreeMap<String, Request>,
    /// A server that needs more input has the client send the call again. A person's approval
    /// covers those rounds.
    continuations: Vec<Digest>,
}

#[derive(Debug)]
pub(super) struct Request {
    pub id: Id,
    /// The call, if a person approved it.
    pub approved: Option<Digest>,
    /// Set if the client was sent progress while the call was held.
    pub progress: Option<Progress>,
}

impl Outstanding {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, request: Request) {
        self.state()
            .requests
            .insert(request.id.key.clone(), request);
    }

    /// Says whether the request was outstanding.
    pub(super) fn remove(&self, id: &Id) -> bool {
        self.state().requests.remove(&id.key).is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.state().requests.is_empty()
    }

    pub(super) fn take_all(&self) -> Vec<Id> {
        let requests = std::mem::take(&mut self.state().requests);
        requests.into_values().map(|request| request.id).collect()
    }

    pub(super) fn answered(&self, id: &Id, response: &[u8]) {
        let mut state = self.state();
        if let Some(request) = state.requests.remove(&id.key)
            && let Some(call) = request.approved
            && message::parse(response)
                .pointer("/result/resultType")
                .is_some_and(|kind| kind == "input_required")
        {
            state.continuations.push(call);
        }
    }

    /// Whether a further round of this call is expected. It is then expected no more.
    pub(super) fn claim_continuation(&self, call: Digest) -> bool {
        let expected = &mut self.state().continuations;
        let Some(at) = expected.iter().position(|other| *other == call) else {
            return false;
        };
        expected.swap_remove(at);
        true
    }

    /// The server's notification, with its progress above ours.
    pub(super) fn keep_progress_rising(&self, line: Vec<u8>) -> Vec<u8> {
        let mut state = self.state();
        let mut begun = state
            .requests
            .values_mut()
            .filter_map(|request| request.progress.as_mut())
            .peekable();
        if begun.peek().is_none() {
            return line;
        }
        let mut notification = message::parse(&line);
        let is_raised = begun.any(|progress| progress.raise(&mut notification));
        if is_raised {
            notification.to_string().into_bytes()
        } else {
            line
        }
    }
}
