//! An authenticated request: whose it is, the permit that it holds, and the engine that writes for
//! it.

use std::{
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use gate_core::{GateError, async_trait, log::Batch};
use gate_engine::{Admission, Engine};
use gate_events::tokens::Role;
use tokio::sync::OwnedSemaphorePermit;

use super::{Identity, unauthorized};
use crate::{
    answer::Problem,
    connections::Lease,
    quota::{Activity, Quota},
    server::Shared,
};

/// How often a request that sleeps looks whether its token was revoked.
const POLL: Duration = Duration::from_millis(100);
/// A request that has lasted longer, such as an upload, shows its token again before it writes.
const BRIEF: Duration = Duration::from_secs(1);

/// Whose request it is. A handler takes it as
/// [`extract::Authenticated`](crate::extract::Authenticated).
pub struct Caller {
    pub(crate) identity: Identity,
    pub(super) state: Shared,
    quota: Arc<Quota>,
    permit: Mutex<Option<OwnedSemaphorePermit>>,
    arrived_at: Instant,
    has_written: AtomicBool,
    refusal: OnceLock<Problem>,
    _connection: Option<Lease>,
}

impl Caller {
    pub(crate) fn new(state: Shared, identity: Identity, connection: Option<Lease>) -> Arc<Self> {
        Arc::new(Self {
            quota: state.quotas.of(&identity.actor, &state.limits),
            identity,
            state,
            permit: Mutex::default(),
            arrived_at: Instant::now(),
            has_written: AtomicBool::new(false),
            refusal: OnceLock::new(),
            _connection: connection,
        })
    }

    /// Whether the token is an operator's.
    pub fn is_operator(&self) -> bool {
        self.identity.role == Role::Operator
    }

    /// The name under which a choice is recorded. Only the holder of a shared token gives their
    /// own.
    pub fn person<'a>(&'a self, given: Option<&'a str>) -> &'a str {
        let given = given.map(str::trim).filter(|name| !name.is_empty());
        self.identity
            .name
            .as_deref()
            .or(given)
            .unwrap_or("operator")
    }

    /// Takes a permit for this activity, and gives up the one that it held.
    pub(crate) fn begin(&self, activity: Activity) -> Result<(), Problem> {
        let permit = self.quota.acquire(activity)?;
        *self.permit.lock().unwrap_or_else(PoisonError::into_inner) = Some(permit);
        Ok(())
    }

    /// The engine whose events name this caller, and which writes nothing once their token is
    /// revoked.
    pub fn engine(self: &Arc<Self>) -> Engine {
        self.state
            .engine
            .clone()
            .with_actor(&self.identity.actor)
            .with_admission(Arc::<Self>::clone(self))
    }

    /// Fails if the token has been revoked.
    pub(crate) async fn confirm(&self) -> Result<(), GateError> {
        self.confirm_within(Duration::ZERO).await
    }

    /// Sleeps, and says whether to go on. It wakes early if the server stops or the token is
    /// revoked.
    pub(crate) async fn pause(&self, duration: Duration) -> bool {
        let revoked = async {
            loop {
                tokio::time::sleep(POLL).await;
                // All the requests that sleep share one read in each period.
                if self.confirm_within(POLL).await.is_err() {
                    return;
                }
            }
        };
        tokio::select! {
            is_running = self.state.pause(duration) => {
                is_running && self.confirm_within(POLL).await.is_ok()
            }
            () = revoked => false,
        }
    }

    /// Makes this the answer to the request, whatever the engine makes of the error.
    pub(super) fn refuse(&self, problem: Problem) -> GateError {
        GateError::Unavailable(self.refusal.get_or_init(|| problem).to_string())
    }

    /// Why the request was stopped after it had begun.
    pub(crate) fn refusal(&self) -> Option<Problem> {
        self.refusal.get().cloned()
    }

    async fn confirm_within(&self, max_age: Duration) -> Result<(), GateError> {
        let Some(digest) = self.identity.revocable else {
            return Ok(());
        };
        match self
            .state
            .directory
            .find(&self.state.engine, digest, max_age)
            .await
        {
            Ok(Some(_)) => Ok(()),
            Ok(None) => Err(self.refuse(unauthorized())),
            Err(error) => Err(self.refuse(error.into())),
        }
    }
}

#[async_trait]
impl Admission for Caller {
    async fn admit(&self, batch: Batch) -> Result<Batch, GateError> {
        // A held check writes again when it is answered.
        if self.has_written.swap(true, Ordering::Relaxed) || self.arrived_at.elapsed() > BRIEF {
            self.confirm().await?;
        }
        Ok(batch)
    }
}
