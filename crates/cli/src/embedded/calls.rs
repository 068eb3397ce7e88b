//! The checks under way, so that a `fork` can wait until there is none.

use std::{
    sync::{Condvar, Mutex, PoisonError},
    thread::{self, ThreadId},
};

use super::{IsCancelled, lock, resources::TICK};

#[derive(Default)]
pub(super) struct Calls {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// A thread is here twice if a signal handler makes a check in the middle of another.
    running: Vec<ThreadId>,
    pauses: usize,
}

/// Counts as a check under way until it is dropped.
pub(super) struct Call<'a>(&'a Calls);

impl Calls {
    /// Waits for any pause to end. `None` if the caller gives up first.
    pub fn enter(&self, is_cancelled: IsCancelled<'_>) -> Option<Call<'_>> {
        let own = thread::current().id();
        loop {
            // A pause that waits for this very thread must not hold it back.
            let is_held = |state: &mut State| state.pauses > 0 && !state.running.contains(&own);
            let (mut state, waited) = self
                .changed
                .wait_timeout_while(lock(&self.state), TICK, is_held)
                .unwrap_or_else(PoisonError::into_inner);
            if !waited.timed_out() {
                state.running.push(own);
                return Some(Call(self));
            }

            drop(state);
            if is_cancelled() {
                return None;
            }
        }
    }

    /// Waits for the checks of other threads. Returns whether this thread has none either.
    pub fn pause(&self) -> bool {
        let own = thread::current().id();
        let mut state = lock(&self.state);
        state.pauses += 1;
        let has_others = |state: &mut State| state.running.iter().any(|thread| *thread != own);
        let state = self.changed.wait_while(state, has_others);
        let state = state.unwrap_or_else(PoisonError::into_inner);
        state.running.is_empty()
    }

    pub fn resume(&self) {
        let mut state = lock(&self.state);
        state.pauses = state.pauses.saturating_sub(1);
        self.changed.notify_all();
    }

    pub fn is_paused(&self) -> bool {
        lock(&self.state).pauses > 0
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let own = thread::current().id();
        let mut state = lock(&self.0.state);
        if let Some(at) = state.running.iter().position(|thread| *thread == own) {
            state.running.swap_remove(at);
        }
        if state.pauses > 0 {
            self.0.changed.notify_all();
        }
    }
}
