//! Threads take chunks in turn, work on them side by side, and hand in their results in order.
//!
//! The thread that parsed a chunk also posts it, so its data never leaves that core's cache.

use std::{
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

use gate_core::GateError;

use crate::fec::stream::Chunks;

struct Queue<S> {
    state: S,
    next: u64,
    failure: Option<GateError>,
}

struct Source {
    chunks: Chunks,
    /// The rank of the chunk that is read next.
    next: u64,
}

struct Shared<S> {
    source: Mutex<Source>,
    queue: Mutex<Queue<S>>,
    moved: Condvar,
}

/// The right to change the state, once every earlier chunk has.
pub(super) struct Turn<'a, S> {
    shared: &'a Shared<S>,
    rank: u64,
}

/// Proof that a turn was taken, and whether to go on.
pub(super) struct Taken {
    goes_on: bool,
}

impl<S> Turn<'_, S> {
    pub(super) fn take(self, change: impl FnOnce(&mut S) -> Result<(), GateError>) -> Taken {
        let waiting = self
            .shared
            .moved
            .wait_while(lock(&self.shared.queue), |queue| {
                queue.next != self.rank && queue.failure.is_none()
            });
        let queue = &mut *waiting.unwrap_or_else(PoisonError::into_inner);
        if queue.failure.is_none() {
            queue.failure = change(&mut queue.state).err();
            queue.next += 1;
        }
        Taken {
            goes_on: queue.failure.is_none(),
        }
    }
}

/// Wakes the others even after a panic, which would otherwise leave them waiting for this turn.
impl<S> Drop for Turn<'_, S> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(&self.shared.queue)
                .failure
                .get_or_insert(GateError::Cancelled);
        }
        self.shared.moved.notify_all();
    }
}

/// Calls `work` with each chunk's offset and text, the thread's own scratch space, and the chunk's
/// turn.
pub(super) fn run<S: Send, Scratch: Default>(
    chunks: Chunks,
    threads: usize,
    state: S,
    work: impl Fn(u64, &[u8], &mut Scratch, Turn<'_, S>) -> Taken + Sync,
) -> Result<S, GateError> {
    let queue = Mutex::new(Queue {
        state,
        next: 0,
        failure: None,
    });
    let shared = Shared {
        source: Mutex::new(Source { chunks, next: 0 }),
        queue,
        moved: Condvar::new(),
    };

    let serve = || {
        let mut buffer = Vec::new();
        let mut scratch = Scratch::default();
        loop {
            let mut source = lock(&shared.source);
            let turn = Turn {
                shared: &shared,
                rank: source.next,
            };
            let chunk = source.chunks.next(&mut buffer);
            source.next += 1;
            drop(source);

            let taken = match chunk {
                Ok(Some((offset, text))) => work(offset, text, &mut scratch, turn),
                Ok(None) => return,
                Err(error) => turn.take(|_| Err(error)),
            };
            if !taken.goes_on {
                return;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // Fewer threads only make it slower.
            thread::Builder::new().spawn_scoped(scope, serve).ok();
        }
        serve();
    });

    let Queue { state, failure, .. } = shared
        .queue
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    failure.map_or(Ok(state), Err)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
