use gate_core::{
    GateError, async_trait,
    log::{Query, StoredEvent},
};
use gate_engine::Engine;
use gate_grants::{
    Grant, GrantScope,
    desk::{self, OpenRequest},
};

/// How many of a session's latest events are shown.
const MOST_EVENTS: u64 = 500;

/// What the screen reads and changes.
#[async_trait]
pub trait Desk {
    /// The open requests, oldest first.
    async fn requests(&self) -> Result<Vec<OpenRequest>, GateError>;
    /// The rules in force.
    async fn grants(&self) -> Result<Vec<Grant>, GateError>;
    /// The sessions' ids, latest first.
    async fn sessions(&self) -> Result<Vec<String>, GateError>;
    /// A session's latest events, oldest first.
    async fn events(&self, session: &str) -> Result<Vec<StoredEvent>, GateError>;
    /// Does what the person chose, and returns the rules that it made or ended.
    async fn act(&self, action: &Action) -> Result<Vec<Grant>, GateError>;
}

/// A person's choice.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Approve this request: once, or with a grant.
    Approve(String, Option<GrantScope>),
    /// Reject this request, for this reason.
    Reject(String, String),
    /// Revoke this rule.
    Revoke(String),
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
        Self { engine, person: person.into() }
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

    async fn events(&self, session: &str) -> Result<Vec<StoredEvent>, GateError> {
        let log = self.engine.log()?;
        let last = log.head(session).await?;
        Ok(log.events(&Query::stream(session).after(last.saturating_sub(MOST_EVENTS))).await?)
    }

    async fn act(&self, action: &Action) -> Result<Vec<Grant>, GateError> {
        let (engine, by) = (&self.engine, self.person.as_str());
        Ok(match action {
            Action::Approve(id, scope) => engine.commit(|cx| desk::approve(cx, id, *scope, by)).await?.grants,
            Action::Reject(id, reason) => engine.commit(|cx| desk::reject(cx, id, reason, by)).await?.grants,
            Action::Revoke(id) => engine.commit(|cx| desk::revoke(cx, std::slice::from_ref(id), by)).await?,
        })
    }
}
