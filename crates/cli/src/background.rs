//! Tasks that outlive the check that began them, in a process that goes on running.

use std::{
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

const LONGEST_WAIT: Duration = Duration::from_secs(12);

static RUNNING: Mutex<usize> = Mutex::new(0);
static ENDED: Condvar = Condvar::new();

/// Counts as running until it is dropped, which a runtime that stops also does.
struct Running;

impl Drop for Running {
    fn drop(&mut self) {
        *count() -= 1;
        ENDED.notify_all();
    }
}

#[cfg_attr(
    not(feature = "operations"),
    expect(dead_code, reason = "only notifications use it")
)]
pub(crate) fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    *count() += 1;
    let running = Running;
    tokio::spawn(async move {
        task.await;
        drop(running);
    });
}

/// Gives the tasks some seconds to end, before their runtime stops.
pub(crate) fn finish() {
    drop(ENDED.wait_timeout_while(count(), LONGEST_WAIT, |running| *running > 0));
}

fn count() -> MutexGuard<'static, usize> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}
