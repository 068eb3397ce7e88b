use std::time::Duration;

use gate_core::{GateError, async_trait, log::StoredEvent};
use gate_grants::{
    Effect, Grant, GrantScope, Terms,
    desk::{Answered, OpenRequest},
};
use gate_tui::Desk;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Client,
    body::Body,
    check::with_paths,
    exchange::{Request, encoded},
};

/// A desk on a server. Unlike a local one, it makes and revokes several rules one at a time.
#[derive(Debug, Clone)]
pub struct RemoteDesk {
    client: Client,
    person: String,
}

#[derive(Deserialize)]
struct Session {
    id: String,
}

impl RemoteDesk {
    /// The client needs an approver's token to answer, and an operator's to grant or revoke. Choices are recorded
    /// under the name of a named token, or else under the person's.
    pub fn new(client: Client, person: impl Into<String>) -> Self {
        Self {
            client,
            person: person.into(),
        }
    }

    async fn answer(&self, request: &str, choice: Value) -> Result<Answered, GateError> {
        self.client
            .send(Request::post(
                format!("/approvals/{}", encoded(request)),
                Body::json(&choice),
            ))
            .await
    }

    /// Stops at the first failure, and says how far it came.
    async fn each(&self, requests: Vec<Request>) -> Result<Vec<Grant>, GateError> {
        let (total, mut done) = (requests.len(), Vec::new());
        for request in requests {
            done.push(
                self.client
                    .send(request)
                    .await
                    .map_err(|error| match done.len() {
                        0 => error,
                        count => GateError::Unavailable(format!(
                            "stopped after {count} of {total} rules: {error}"
                        )),
                    })?,
            );
        }
        Ok(done)
    }

    fn creation(&self, terms: &Terms, lifetime: Option<Duration>) -> Result<Request, GateError> {
        if terms.expires_at.is_some() {
            return Err(GateError::Input(
                "a server sets a rule's end by its own clock; give a lifetime".to_owned(),
            ));
        }
        // Every word is quoted, or the server would read one such as `if` or `[[` as the shell's own.
        let command = Vec::from_iter(
            terms
                .command
                .iter()
                .map(|word| format!("'{}'", word.replace('\'', r"'\''"))),
        )
        .join(" ");
        let rule = json!({
            "scope": terms.scope,
            "tool": terms.tool_name,
            "tier": terms.permitted_tiers.iter().max(),
            "effect": terms.effect,
            "project": with_paths(&terms.project_id)?,
            "session": terms.session_id,
            "stage": terms.stage_id,
            "command": Some(command).filter(|command| !command.is_empty()),
            "exact": terms.exact,
            "except": terms.except,
            "form": terms.form,
            "folders": terms.folders,
            "unsandboxed": terms.unsandboxed,
            "domain": terms.domain,
            "when": terms.when,
            "path": terms.path,
            "expires": lifetime.map(|time| format!("{}s {}ns", time.as_secs(), time.subsec_nanos())),
            "note": terms.note,
            "by": self.person,
        });
        Ok(Request::post("/grants", Body::json(&rule)))
    }
}

#[async_trait]
impl Desk for RemoteDesk {
    async fn requests(&self) -> Result<Vec<OpenRequest>, GateError> {
        self.client.send(Request::get("/approvals")).await
    }

    async fn grants(&self) -> Result<Vec<Grant>, GateError> {
        self.client.send(Request::get("/grants")).await
    }

    async fn sessions(&self) -> Result<Vec<String>, GateError> {
        let sessions: Vec<Session> = self
            .client
            .send(Request::get("/sessions?limit=1000"))
            .await?;
        Ok(sessions.into_iter().map(|session| session.id).collect())
    }

    async fn events(&self, session: &str, most: u64) -> Result<Vec<StoredEvent>, GateError> {
        self.client
            .send(Request::get(format!(
                "/sessions/{}/events?last={most}",
                encoded(session)
            )))
            .await
    }

    async fn approve(
        &self,
        request: &str,
        grant: Option<GrantScope>,
    ) -> Result<Answered, GateError> {
        self.answer(
            request,
            json!({"decision": "approve", "grant": grant, "by": self.person}),
        )
        .await
    }

    async fn reject(&self, request: &str, reason: &str) -> Result<Answered, GateError> {
        self.answer(
            request,
            json!({"decision": "reject", "reason": reason, "by": self.person}),
        )
        .await
    }

    async fn grant(
        &self,
        wanted: Vec<Terms>,
        lifetime: Option<Duration>,
    ) -> Result<Vec<Grant>, GateError> {
        // A failure halfway must not leave a grant in force without the rules that narrow it.
        let mut ranked = Vec::from_iter(wanted.iter().enumerate());
        ranked.sort_by_key(|(_, terms)| terms.effect == Effect::Allow);
        let requests = ranked
            .iter()
            .map(|(_, terms)| self.creation(terms, lifetime))
            .collect::<Result<_, _>>()?;
        let mut made = Vec::from_iter(
            ranked
                .iter()
                .map(|(rank, _)| rank)
                .zip(self.each(requests).await?),
        );
        made.sort_by_key(|(rank, _)| **rank);
        Ok(made.into_iter().map(|(_, grant)| grant).collect())
    }

    async fn revoke(&self, ids: &[String]) -> Result<Vec<Grant>, GateError> {
        // One mistyped id revokes nothing.
        let mut rules = self.grants().await?;
        if let Some(id) = ids
            .iter()
            .find(|id| rules.iter().all(|rule| rule.id != **id))
        {
            return Err(GateError::NotFound(format!("no grant `{id}` is in force")));
        }
        rules.retain(|rule| ids.contains(&rule.id));
        rules.sort_by_key(|rule| rule.terms.effect != Effect::Allow);
        let end = |rule: &Grant| {
            Request::delete(format!(
                "/grants/{}?by={}",
                encoded(&rule.id),
                encoded(&self.person)
            ))
        };
        self.each(rules.iter().map(end).collect()).await
    }
}
