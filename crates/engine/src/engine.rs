use std::sync::Arc;

use gate_core::{Context, GateError, Timestamp, log::Log};

use crate::{Admission, Registry, session_locks::SessionLocks};

/// Runs the gates of a registry, and keeps their record. Clones are cheap and share the log.
#[derive(Clone)]
pub struct Engine {
    registry: Arc<Registry>,
    pub(crate) log: Option<Arc<dyn Log>>,
    pub(crate) session_locks: Arc<SessionLocks>,
    actor: Option<String>,
    pub(crate) admission: Option<Arc<dyn Admission>>,
    clock: Arc<dyn Fn() -> Timestamp + Send + Sync>,
}

impl Engine {
    /// An engine with no log, on the system's clock.
    pub fn new(registry: Registry) -> Self {
        Self {
            registry: Arc::new(registry),
            log: None,
            session_locks: Arc::default(),
            actor: None,
            admission: None,
            clock: Arc::new(Timestamp::now),
        }
    }

    /// Sets the log that sessions, acknowledgements and stateful gates need.
    pub fn with_log(self, log: Arc<dyn Log>) -> Self {
        Self {
            log: Some(log),
            ..self
        }
    }

    /// Replaces the clock.
    pub fn with_clock(self, clock: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self {
            clock: Arc::new(clock),
            ..self
        }
    }

    /// Names who causes the events that this engine records, such as `user:alice`.
    pub fn with_actor(self, actor: impl Into<String>) -> Self {
        Self {
            actor: Some(actor.into()),
            ..self
        }
    }

    /// Submits every check and change to this before it is recorded.
    pub fn with_admission(self, admission: Arc<dyn Admission>) -> Self {
        Self {
            admission: Some(admission),
            ..self
        }
    }

    /// Who causes the events that this engine records.
    pub fn actor(&self) -> Option<&str> {
        self.actor.as_deref()
    }

    /// The gates.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The log, if one was set.
    pub fn log(&self) -> Result<&Arc<dyn Log>, GateError> {
        self.log.as_ref().ok_or_else(|| {
            GateError::Unavailable("this needs a log, and the engine has none".to_owned())
        })
    }

    /// The time on the engine's clock.
    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// A context for reading the log as it stands now.
    pub fn reader(&self) -> Context {
        self.context(self.now())
    }

    pub(crate) fn context(&self, now: Timestamp) -> Context {
        let cx = Context::new().at(now);
        match &self.log {
            Some(log) => cx.with_log(Arc::clone(log)),
            None => cx,
        }
    }
}
