//! The threads, stores and settings that checks share, and one check's run on them.

use std::{
    cell::Cell,
    io,
    pin::pin,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use gate_core::{Inputs, Report, Verdict};
use tokio::{
    runtime::{Builder, Handle, Runtime},
    time,
};

use super::{
    CANCELLED, IsCancelled, Request,
    cache::{Cache, Loaded},
    calls::Calls,
    lock,
};
use crate::{
    App,
    host::Host,
    interruption::{LAST_MOMENT, NOTICE},
};

/// How often a check looks whether its caller has given up.
pub(super) const TICK: Duration = Duration::from_millis(50);

pub(super) struct Resources {
    // Fields drop in order, and a store may need the runtime to close.
    cache: Mutex<Arc<Cache>>,
    handle: Handle,
    _runtime: ShutDownOnDrop,
}

/// Left to itself, a runtime would wait for ever for a gate that has timed out and does not stop.
struct ShutDownOnDrop(Option<Runtime>);

impl Drop for ShutDownOnDrop {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_timeout(LAST_MOMENT);
        }
    }
}

/// A check to make. It is made again if a pause cuts its wait short.
pub(super) struct Attempt<'a> {
    pub gate: &'a str,
    pub inputs: &'a dyn Fn(&App) -> Result<Inputs>,
    pub request: &'a Request,
    pub started: Instant,
    pub calls: &'a Calls,
    pub is_cancelled: IsCancelled<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Checking,
    /// For a person, whose answer may start the check again.
    Waiting,
    Paused,
    Cancelled,
}

impl Resources {
    /// A check runs on its caller's thread. The one worker serves timers and connections.
    pub fn new() -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("gate")
            .enable_all()
            .build()?;
        Ok(Self {
            cache: Mutex::default(),
            handle: runtime.handle().clone(),
            _runtime: ShutDownOnDrop(Some(runtime)),
        })
    }

    /// `None` if it stopped waiting for a person in order to let a pause begin.
    pub fn check(&self, host: &Arc<Host>, attempt: &Attempt<'_>) -> Result<Option<Report>> {
        let _entered = self.handle.enter();
        host.registry.get(attempt.gate)?;
        let cache = self.cache_for(attempt.request);
        let loaded = cache.load(host, attempt.gate, attempt.request)?;

        let phase = Cell::new(Phase::Checking);
        let mut running = pin!(attempt.run(&loaded, &phase));
        // The caller is asked outside the runtime, so that its signal handlers may make checks.
        loop {
            if let Ok(ended) = self.handle.block_on(time::timeout(TICK, &mut running)) {
                let report = ended?;
                let is_cut_short =
                    phase.get() == Phase::Paused && report.verdict() == Verdict::Pending;
                return Ok((!is_cut_short).then_some(report));
            }
            if (attempt.is_cancelled)() {
                break;
            }
        }

        // A check that waits is given a moment to withdraw its request.
        if phase.replace(Phase::Cancelled) == Phase::Waiting {
            self.handle
                .block_on(time::timeout(NOTICE, &mut running))
                .ok();
        }
        bail!(CANCELLED)
    }

    /// Any variable may bear on the settings or on a store, so nothing outlasts a change of one.
    fn cache_for(&self, request: &Request) -> Arc<Cache> {
        let mut cache = lock(&self.cache);
        if cache.environment != request.environment {
            *cache = Arc::new(Cache::new(request.environment.clone()));
        }
        Arc::clone(&cache)
    }
}

impl Attempt<'_> {
    async fn run(&self, loaded: &Loaded, phase: &Cell<Phase>) -> Result<Report> {
        let app = &loaded.app;
        let scope = app.scope(self.request.session.clone(), self.request.stage.clone());
        let mut check = app.settings.check(self.gate)?;
        for (input, artifact) in (self.inputs)(app)?.iter() {
            check = check.input(input, artifact.clone());
        }

        let stop = pin!(self.wait(phase));
        let report = match &loaded.remote {
            Some(remote) => remote.check_until(check, &scope, stop).await,
            None => {
                let engine = app.checking_engine(self.gate, &scope).await?;
                engine.check_until(check, &scope, stop).await
            }
        };
        app.conclude_check(&report, &scope, phase.get() == Phase::Cancelled)
            .await?;
        Ok(report)
    }

    /// Ready when the check should wait for a person no longer. It is awaited only once the check
    /// needs one.
    async fn wait(&self, phase: &Cell<Phase>) {
        let longest = self.request.wait.unwrap_or_default();
        while phase.get() != Phase::Cancelled && self.started.elapsed() < longest {
            if self.calls.is_paused() {
                phase.set(Phase::Paused);
                return;
            }
            phase.set(Phase::Waiting);
            time::sleep(TICK).await;
        }
    }
}
