use std::time::Duration;

use gate_card::ApprovalCard;
use gate_core::{GateError, Lang, async_trait, log::StoredEvent};
use gate_grants::{
    Effect, Grant, GrantScope, Terms,
    desk::{Answered, Desk, OpenRequest},
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Client,
    body::Body,
    check::with_paths,
    exchange::{Request, encoded},
};

/// The requests and rules of a server. Unlike a local [`Desk`], it makes and revokes several rules
/// one at a time.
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
    /// The client needs an approver's token to answer, and an operator's to grant or revoke.
    /// Choices are recorded under the name of a named token, or else under the person's.
    pub fn new(client: Client, person: impl Into<String>) -> Self {
        Self {
            client,
            person: person.into(),
        }
    }

    async fn answer(&self, request: &str, choice: Value) -> Result<Answered, GateError> {
        let path = format!("/approvals/{}", encoded(request));
        self.client
            .send(Request::post(path, Body::json(&choice)))
            .await
    }

    /// Stops at the first failure, and says how far it came.
    async fn send_each(&self, requests: Vec<Request>) -> Result<Vec<Grant>, GateError> {
        let total = requests.len();
        let mut done = Vec::new();
        for request in requests {
            match self.client.send(request).await {
                Ok(grant) => done.push(grant),
                Err(error) if done.is_empty() => return Err(error),
                Err(error) => {
                    return Err(GateError::Unavailable(format!(
                        "stopped after {} of {total} rules: {error}",
                        done.len()
                    )));
                }
            }
        }
        Ok(done)
    }

    fn creation(&self, terms: &Terms, lifetime: Option<Duration>) -> Result<Request, GateError> {
        if terms.expires_at.is_some() {
            return Err(GateError::Input(
                "a server sets a rule's end by its own clock; give a lifetime".to_owned(),
            ));
        }
        let expires = lifetime.map(|time| format!("{}s {}ns", time.as_secs(), time.subsec_nanos()));
        let rule = json!({
            "scope": terms.scope,
            "tool": terms.tool_name,
            "tier": terms.permitted_tiers.iter().max(),
            "effect": terms.effect,
            "project": with_paths(&terms.project_id)?,
            "session": terms.session_id,
            "stage": terms.stage_id,
            "command": quoted_command(&terms.command),
            "exact": terms.exact,
            "except": terms.except,
            "form": terms.form,
            "folders": terms.folders,
            "unsandboxed": terms.unsandboxed,
            "domain": terms.domain,
            "when": terms.when,
            "path": terms.path,
            "expires": expires,
            "note": terms.note,
            "by": self.person,
        });
        Ok(Request::post("/grants", Body::json(&rule)))
    }
}

/// Every word is quoted, or the server would read one such as `if` or `[[` as the shell's own.
fn quoted_command(words: &[String]) -> Option<String> {
    let quote = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
    let quoted: Vec<String> = words.iter().map(quote).collect();
    (!quoted.is_empty()).then(|| quoted.join(" "))
}

#[async_trait]
impl Desk for RemoteDesk {
    async fn requests(&self) -> Result<Vec<OpenRequest>, GateError> {
        self.client.send(Request::get("/approvals")).await
    }

    async fn card(&self, open: &OpenRequest, lang: Lang) -> Result<ApprovalCard, GateError> {
        if open.request.files().is_empty() {
            return Ok(ApprovalCard::default());
        }
        let path = format!("/approvals/{}/card?lang={}", encoded(&open.id), lang.code());
        self.client.send(Request::get(path)).await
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

    async fn approve_narrowly(
        &self,
        request: &str,
        scope: GrantScope,
    ) -> Result<Answered, GateError> {
        let choice =
            json!({"decision": "approve", "grant": scope, "narrow": true, "by": self.person});
        self.answer(request, choice).await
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
        let mut ordered: Vec<(usize, &Terms)> = wanted.iter().enumerate().collect();
        ordered.sort_by_key(|(_, terms)| terms.effect == Effect::Allow);

        let mut positions = Vec::new();
        let mut requests = Vec::new();
        for (position, terms) in ordered {
            positions.push(position);
            requests.push(self.creation(terms, lifetime)?);
        }
        let grants = self.send_each(requests).await?;

        // The caller gets them in the order in which it gave them.
        let mut made: Vec<(usize, Grant)> = positions.into_iter().zip(grants).collect();
        made.sort_by_key(|(position, _)| *position);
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
        // Grants go first, so that none is left without the rules that narrow it.
        rules.retain(|rule| ids.contains(&rule.id));
        rules.sort_by_key(|rule| rule.terms.effect != Effect::Allow);
        let end = |rule: &Grant| {
            Request::delete(format!(
                "/grants/{}?by={}",
                encoded(&rule.id),
                encoded(&self.person)
            ))
        };
        self.send_each(rules.iter().map(end).collect()).await
    }
}
