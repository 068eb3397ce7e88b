//! The checks of `gate check`, made inside a program that goes on running, such as Python.
//!
//! Nothing here is generic or `async`, so all of it is compiled in this crate, and none again in
//! the caller's.

mod cache;
mod calls;
mod request;
mod resources;
mod stores;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU32, Ordering},
    },
    time::Instant,
};

use anyhow::{Result, bail, ensure};
use gate_core::{GateError, Inputs, Report};

use crate::{App, background, host::Host};
use calls::Calls;
pub use request::Request;
use resources::{Attempt, Resources};
pub(crate) use stores::Stores;

/// Says whether the caller has given up. It is asked on the caller's thread, a few times a second.
pub type IsCancelled<'a> = &'a dyn Fn() -> bool;

const CANCELLED: &str = "the check was cancelled";
/// No process has this id.
const NOBODY: u32 = 0;

/// Makes checks as the command would, from any number of threads.
///
/// It keeps the store open between checks, and the settings for as long as their sources do not
/// change. It handles no signal.
pub struct Embedded {
    host: Arc<Host>,
    calls: Calls,
    resources: Mutex<Option<Arc<Resources>>>,
    /// The process that opened the resources, if they are open.
    owner: AtomicU32,
}

impl Embedded {
    pub(crate) fn new(host: Host) -> Self {
        Self {
            host: Arc::new(host),
            calls: Calls::default(),
            resources: Mutex::new(None),
            owner: AtomicU32::new(NOBODY),
        }
    }

    /// Runs a gate on this thread. Every failure comes back as a report.
    pub fn check(
        &self,
        gate: &str,
        inputs: &Inputs,
        request: &Request,
        is_cancelled: IsCancelled<'_>,
    ) -> Report {
        self.check_with(gate, &|_| Ok(inputs.clone()), request, is_cancelled)
    }

    /// Like [`check`](Self::check), for inputs that depend on the settings.
    pub(crate) fn check_with(
        &self,
        gate: &str,
        inputs: &dyn Fn(&App) -> Result<Inputs>,
        request: &Request,
        is_cancelled: IsCancelled<'_>,
    ) -> Report {
        let attempt = Attempt {
            gate,
            inputs,
            request,
            started: Instant::now(),
            calls: &self.calls,
            is_cancelled,
        };
        match catch_unwind(AssertUnwindSafe(|| self.check_across_pauses(&attempt))) {
            Ok(Ok(report)) => report,
            Ok(Err(error)) => Report::error(gate, format!("{error:#}")),
            Err(panic) => Report::error(gate, GateError::from_panic(&*panic)),
        }
    }

    fn check_across_pauses(&self, attempt: &Attempt<'_>) -> Result<Report> {
        ensure!(
            !self.is_inherited(),
            "this process was forked while gate had its store open, and cannot use it; start it \
             with `os.fork` or `multiprocessing`, or make no check before the fork"
        );
        loop {
            let Some(_call) = self.calls.enter(attempt.is_cancelled) else {
                bail!(CANCELLED);
            };
            let resources = self.open()?;
            if let Some(report) = resources.check(&self.host, attempt)? {
                return Ok(report);
            }
        }
    }

    /// Readies the process for a `fork`, which neither threads nor SQLite's locks survive.
    ///
    /// It holds back new checks, waits for those under way, and closes everything. A check that
    /// waits for a person steps aside. The parent then calls [`resume`](Self::resume), and the
    /// child makes a new `Embedded`.
    pub fn pause(&self) {
        if !self.is_inherited() && self.calls.pause() {
            self.close();
        }
    }

    /// Undoes one [`pause`](Self::pause).
    pub fn resume(&self) {
        if !self.is_inherited() {
            self.calls.resume();
        }
    }

    /// Closes the store, once the checks under way have ended. A later check opens it again.
    pub fn close(&self) {
        if self.is_inherited() {
            return;
        }
        // Held to the end, so that no fork comes while another thread is still closing.
        let mut resources = lock(&self.resources);
        background::finish();
        *resources = None;
        self.owner.store(NOBODY, Ordering::SeqCst);
    }

    /// Whether a parent process left it open. It then refuses every check.
    pub fn is_inherited(&self) -> bool {
        let owner = self.owner.load(Ordering::SeqCst);
        owner != NOBODY && owner != process::id()
    }

    fn open(&self) -> Result<Arc<Resources>> {
        let mut resources = lock(&self.resources);
        if let Some(open) = &*resources {
            return Ok(Arc::clone(open));
        }
        let opened = Arc::new(Resources::new()?);
        self.owner.store(process::id(), Ordering::SeqCst);
        *resources = Some(Arc::clone(&opened));
        Ok(opened)
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        // Closing would wait for the parent's threads, which this process does not have.
        if self.is_inherited() {
            let resources = self.resources.get_mut();
            std::mem::forget(resources.unwrap_or_else(PoisonError::into_inner).take());
        }
    }
}

/// No lock here guards a change of several steps, so a panic leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
