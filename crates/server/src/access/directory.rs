//! A server's copy of the named tokens. Each look-up brings it up to date, and those that overlap
//! share one read.

use std::time::{Duration, Instant};

use gate_core::{Digest, GateError, log::Query};
use gate_engine::Engine;
use gate_events::tokens::STREAM;
use tokio::sync::{Mutex, MutexGuard};

use super::named::{Registry, Token};

#[derive(Default)]
pub(crate) struct Directory(Mutex<State>);

#[derive(Default)]
struct State {
    registry: Registry,
    /// When the last read that came to an end had begun.
    read_at: Option<Instant>,
    /// Whether it failed. Those who waited for it then fail too, and do not each wait for a
    /// time-out in turn.
    has_failed: bool,
}

impl Directory {
    /// The token with this digest, as the log stood at most `max_age` before the call.
    pub(super) async fn find(
        &self,
        engine: &Engine,
        digest: Digest,
        max_age: Duration,
    ) -> Result<Option<Token>, GateError> {
        let state = self.current(engine, max_age).await?;
        Ok(state.registry.get(digest).cloned())
    }

    /// Succeeds if the store answers.
    pub(crate) async fn reach(&self, engine: &Engine) -> Result<(), GateError> {
        self.current(engine, Duration::ZERO).await.map(drop)
    }

    async fn current(
        &self,
        engine: &Engine,
        max_age: Duration,
    ) -> Result<MutexGuard<'_, State>, GateError> {
        let asked_at = Instant::now();
        let mut state = self.0.lock().await;
        // A read that began before the question may have missed a revocation.
        let is_fresh = |read_at| asked_at < read_at + max_age;
        if !state.read_at.is_some_and(is_fresh) {
            let began_at = Instant::now();
            let read = catch_up(&mut state.registry, engine).await;
            if let Err(error) = &read {
                tracing::error!(%error, "cannot read the store");
            }
            state.has_failed = read.is_err();
            state.read_at = Some(began_at);
        }
        if state.has_failed {
            // The cause may name the database, and the caller is not known yet.
            return Err(GateError::Unavailable(
                "the store cannot be reached".to_owned(),
            ));
        }
        Ok(state)
    }
}

async fn catch_up(registry: &mut Registry, engine: &Engine) -> Result<(), GateError> {
    let query = Query::stream(STREAM).after(registry.seen);
    for stored in engine.log()?.events(&query).await? {
        registry.apply(stored)?;
    }
    Ok(())
}
