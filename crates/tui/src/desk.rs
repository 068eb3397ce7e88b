use std::time::Duration;

use gate_card::ApprovalCard;
use gate_core::{
    GateError, Lang, async_trait,
    log::{Query, StoredEvent},
};
use gate_engine::Engine;
use gate_grants::{
    Diffs, Grant, GrantScope, Terms,
    desk::{self, Answered, Desk, OpenRequest},
};

/// The requests and rules in an engine's log.
#[derive(Clone)]
pub struct LocalDesk {
    engine: Engine,
    person: String,
    diffs: Diffs,
}

impl LocalDesk {
    /// Choices are recorded under the person's name.
    pub fn new(engine: Engine, person: impl Into<String>) -> Self {
        Self {
            engine,
            person: person.into(),
            diffs: Diffs::default(),
        }
    }

    /// Shows the diffs of this folder with their requests, and erases those that have closed.
    pub fn with_diffs(self, diffs: Diffs) -> Self {
        Self { diffs, ..self }
    }
}

#[async_trait]
impl Desk for LocalDesk {
    async fn requests(&self) -> Result<Vec<OpenRequest>, GateError> {
        self.diffs.erase_closed(&self.engine.reader()).await;
        self.diffs.open_requests(&self.engine.reader()).await
    }

    async fn card(&self, open: &OpenRequest, lang: Lang) -> Result<ApprovalCard, GateError> {
        let request = &open.request;
        self.engine
            .approval_card(&request.session_id, &request.files(), lang)
            .await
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
        let latest = Query::stream(session).after(last.saturating_sub(most));
        Ok(log.events(&latest).await?)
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

    async fn approve_narrowly(
        &self,
        request: &str,
        scope: GrantScope,
    ) -> Result<Answered, GateError> {
        self.engine
            .commit(|cx| desk::approve_narrowly(cx, request, scope, &self.person))
            .await
    }

    async fn reject(&self, request: &str, reason: &str) -> Result<Answered, GateError> {
        self.engine
            .commit(|cx| desk::reject(cx, request, reason, &self.person))
            .await
    }

    async fn grant(
        &self,
        mut wanted: Vec<Terms>,
        lifetime: Option<Duration>,
    ) -> Result<Vec<Grant>, GateError> {
        for terms in &mut wanted {
            terms.granted_by = Some(self.person.clone());
            if let Some(lifetime) = lifetime {
                *terms = terms.clone().lasting(lifetime, self.engine.now())?;
            }
        }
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
