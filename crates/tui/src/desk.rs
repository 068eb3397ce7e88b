use std::time::Duration;

use gate_core::{
    GateError, async_trait,
    log::{Query, StoredEvent},
};
use gate_engine::Engine;
use gate_grants::{
    Grant, GrantScope, Terms,
    desk::{self, Answered, OpenRequest},
};

/// What a person reads and changes: the requests, and the rules.
#[async_trait]
pub trait Desk {
    /// The open requests, oldest first.
    async fn requests(&self) -> Result<Vec<OpenRequest>, GateError>;
    /// The rules in force.
    async fn grants(&self) -> Result<Vec<Grant>, GateError>;
    /// The sessions' ids, latest first.
    async fn sessions(&self) -> Result<Vec<String>, GateError>;
    /// A session's latest events, oldest first.
    async fn events(&self, session: &str, most: u64) -> Result<Vec<StoredEvent>, GateError>;
    /// Approves a request: once, or with a grant.
    async fn approve(
        &self,
        request: &str,
        grant: Option<GrantScope>,
    ) -> Result<Answered, GateError>;
    /// Rejects a request. The agent is told the reason.
    async fn reject(&self, request: &str, reason: &str) -> Result<Answered, GateError>;
    /// Makes rules, which lapse after `lifetime` by the desk's clock.
    async fn grant(
        &self,
        wanted: Vec<Terms>,
        lifetime: Option<Duration>,
    ) -> Result<Vec<Grant>, GateError>;
    /// Ends rules, or none of them if one is not in force.
    async fn revoke(&self, ids: &[String]) -> Result<Vec<Grant>, GateError>;
}

/// A desk on an engine's log.
#[derive(Clone)]
pub struct LocalDesk {
    engine: Engine,
    person: String,
}

impl LocalDesk {
    /// Choices are recorded under the person's name.
    pub fn new(engine: Engine, person: impl Into<String>) -> Self {
        Self {
            engine,
            person: person.into(),
        }
    }
}

#[async_trait]
impl Desk for LocalDesk {
    async fn requests(&self) -> Result<Vec<OpenRequest>, GateError> {
        desk::open_requests(&self.engine.reader()).await
    }

    async fn grants(&self) -> Result<Vec<Grant>, GateError> {
        desk::in_force(&self.engine.reader()).await
    }

    async fn sessions(&self) -> Result<Vec<String>, GateError> {
        let mut sessions = self.engine.sessions().await?;
        sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_at));
        Ok(sessions.into_iter().map(|session| session.id).collect())
    }

    async fn events(&self, session: &str, most: u64) -> Result<Vec<StoredEvent>, GateError> {
        let log = self.engine.log()?;
        let last = log.head(session).await?;
        Ok(log
            .events(&Query::stream(session).after(last.saturating_sub(most)))
            .await?)
    }

    async fn approve(
        &self,
        request: &str,
        grant: Option<GrantScope>,
    ) -> Result<Answered, GateError> {
        self.engine
            .commit(|cx| desk::approve(cx, request, grant, &self.person))
            .await
    }

    async fn reject(&self, request: &str, reason: &str) -> Result<Answered, GateError> {
        self.engine
            .commit(|cx| desk::reject(cx, request, reason, &self.person))
            .await
    }

    async fn grant(
        &self,
        wanted: Vec<Terms>,
        lifetime: Option<Duration>,
    ) -> Result<Vec<Grant>, GateError> {
        let signed = |mut terms: Terms| {
            terms.granted_by = Some(self.person.clone());
            lifetime.into_iter().try_fold(terms, |terms, lifetime| {
                terms.lasting(lifetime, self.engine.now())
            })
        };
        let wanted = wanted
            .into_iter()
            .map(signed)
            .collect::<Result<Vec<_>, _>>()?;
        self.engine
            .commit(|cx| desk::grant(cx, wanted.clone()))
            .await
    }

    async fn revoke(&self, ids: &[String]) -> Result<Vec<Grant>, GateError> {
        self.engine
            .commit(|cx| desk::revoke(cx, ids, &self.person))
            .await
    }
}
