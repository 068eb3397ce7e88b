//! Where grants and approvals are kept: on the server, if one is set, or else in the store.

use std::time::Instant;

use anyhow::Result;
use gate_agent_hooks::{LocalWarden, Warden};
use gate_client::{Client, RemoteDesk, RemoteWarden};
use gate_core::{Gate, Report, Scope};
use gate_engine::{Check, Engine};
use gate_grants::{ApprovalGate, GrantsGate};
use gate_tui::{Desk, LocalDesk};

use crate::{app::App, args, output};

const GRANTS: &str = GrantsGate::ABOUT.name;
pub const SERVED_GATES: [&str; 2] = [GRANTS, ApprovalGate::ABOUT.name];

impl App {
    /// Decides the tool calls of a session. A server must have answered by the deadline.
    pub async fn warden(&self, scope: Scope, deadline: Option<Instant>) -> Result<Box<dyn Warden>> {
        let check = self.settings.check(GRANTS)?;
        Ok(match self.client()? {
            Some(client) => Box::new(RemoteWarden::new(
                deadline.into_iter().fold(client, Client::deadline),
                check,
                scope,
            )),
            None => Box::new(LocalWarden::new(self.writing_engine().await?, check, scope)),
        })
    }

    /// The requests and rules, for this person. A store that does not exist reads as empty.
    pub async fn desk(&self, person: String) -> Result<Box<dyn Desk>> {
        self.desk_or(self.reading_engine(), person).await
    }

    /// Like [`desk`](Self::desk), but the store is created if need be.
    pub async fn writing_desk(&self, person: String) -> Result<Box<dyn Desk>> {
        self.desk_or(self.writing_engine(), person).await
    }

    async fn desk_or(
        &self,
        local: impl Future<Output = Result<Engine>>,
        person: String,
    ) -> Result<Box<dyn Desk>> {
        Ok(match self.client()? {
            Some(client) => {
                if client.named_role().is_some() && !person.is_empty() && person != args::login() {
                    output::warn("`--by` is ignored: the name of the token is recorded");
                }
                Box::new(RemoteDesk::new(client, person))
            }
            None => Box::new(LocalDesk::new(local.await?, person)),
        })
    }

    /// Whether this gate's checks are the server's to make, so that no store may be opened for them.
    pub fn is_on_server(&self, gate: &str) -> bool {
        self.settings.server.is_some() && SERVED_GATES.contains(&gate)
    }

    /// Makes the check on the server if it [belongs there](Self::is_on_server), or else on this engine.
    pub async fn check_until(
        &self,
        engine: &Engine,
        check: Check,
        scope: &Scope,
        stop: impl Future<Output = ()>,
    ) -> Result<Report> {
        Ok(
            match self
                .is_on_server(check.gate())
                .then(|| self.client())
                .transpose()?
                .flatten()
            {
                Some(client) => client.check_until(check, scope, stop).await,
                None => engine.check_until(check, scope, stop).await,
            },
        )
    }

    /// For a command that runs beside the agent, which can read its variables.
    pub async fn warn_of_operator_token(&self, deadline: Option<Instant>) {
        let client = self
            .settings
            .server
            .as_deref()
            .and_then(|url| Client::from_environment(url).ok());
        if let Some(client) = client
            && deadline
                .into_iter()
                .fold(client, Client::deadline)
                .can_approve()
                .await
        {
            output::warn(
                "GATE_TOKEN is an approver's or an operator's token, with which the agent could approve calls; \
                 make one with `gate token create NAME --role agent`",
            );
        }
    }

    fn client(&self) -> Result<Option<Client>> {
        let client = self
            .settings
            .server
            .as_deref()
            .map(Client::from_environment)
            .transpose()?;
        if client.as_ref().is_some_and(Client::is_exposed) {
            output::warn("the token crosses the network in clear; use https");
        }
        Ok(client)
    }
}
