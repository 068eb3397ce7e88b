//! Where grants and approvals are kept: on the server, if one is set, or else in the store.

use std::{pin::Pin, time::Instant};

use anyhow::Result;
use gate_agent_hooks::{LocalWarden, Warden};
use gate_client::{Client, RemoteDesk, RemoteWarden};
use gate_core::{Gate, Report, Scope, async_trait};
use gate_engine::{Check, Engine};
use gate_grants::{ApprovalGate, GrantsGate, desk::Desk};
use gate_tui::LocalDesk;

use super::diffs;
use crate::{App, Diagnosis, RemoteChecker, args, output};

const GRANTS: &str = GrantsGate::ABOUT.name;
const SERVED_GATES: [&str; 2] = [GRANTS, ApprovalGate::ABOUT.name];

/// Decides the tool calls of a session. A server must have answered by the deadline.
pub async fn warden(app: &App, scope: Scope, deadline: Option<Instant>) -> Result<Box<dyn Warden>> {
    let check = app.settings.check(GRANTS)?;
    if let Some(client) = client(app)? {
        let client = with_deadline(client, deadline);
        return Ok(Box::new(RemoteWarden::new(client, check, scope)));
    }
    let engine = app.writing_engine().await?;
    Ok(Box::new(LocalWarden::new(engine, check, scope)))
}

/// The requests and rules, for this person. A store that does not exist reads as empty.
pub async fn desk(app: &App, person: String) -> Result<Box<dyn Desk>> {
    match client(app)? {
        Some(client) => Ok(remote_desk(client, person)),
        None => local_desk(app, app.reading_engine().await?, person),
    }
}

/// Like [`desk`], but the store is created if need be.
pub async fn writing_desk(app: &App, person: String) -> Result<Box<dyn Desk>> {
    match client(app)? {
        Some(client) => Ok(remote_desk(client, person)),
        None => local_desk(app, app.writing_engine().await?, person),
    }
}

fn local_desk(app: &App, engine: Engine, person: String) -> Result<Box<dyn Desk>> {
    let desk = LocalDesk::new(engine, person).with_diffs(diffs::of(app)?);
    Ok(Box::new(desk))
}

fn remote_desk(client: Client, person: String) -> Box<dyn Desk> {
    let is_named_by_flag = !person.is_empty() && person != args::login();
    if is_named_by_flag && client.named_role().is_some() {
        output::warn("`--by` is ignored: the name of the token is recorded");
    }
    Box::new(RemoteDesk::new(client, person))
}

/// The server, if it is the one to make this gate's checks.
pub fn remote_checker(gate: &str, app: &App) -> Result<Option<Box<dyn RemoteChecker>>> {
    if !SERVED_GATES.contains(&gate) {
        return Ok(None);
    }
    match client(app)? {
        Some(client) => Ok(Some(Box::new(client))),
        None => Ok(None),
    }
}

#[async_trait(?Send)]
impl RemoteChecker for Client {
    async fn check_until(
        &self,
        check: Check,
        scope: &Scope,
        stop: Pin<&mut dyn Future<Output = ()>>,
    ) -> Report {
        Client::check_until(self, check, scope, stop).await
    }
}

/// For a command that runs beside the agent, which can read its variables.
pub async fn warn_of_operator_token(app: &App, deadline: Option<Instant>) {
    if let Some(url) = &app.settings.server
        && let Ok(client) = Client::from_environment(url)
        && with_deadline(client, deadline).can_approve().await
    {
        output::warn(
            "GATE_TOKEN is an approver's or an operator's token, with which the agent could \
             approve calls; make one with `gate token create NAME --role agent`",
        );
    }
}

/// Whether the server accepts the token, if a server is set.
pub async fn probe_server(app: &App) -> Option<Diagnosis> {
    let url = app.settings.server.as_deref()?;
    let deadline = Instant::now() + Diagnosis::TIMEOUT;
    let reached = match Client::from_environment(url) {
        Ok(client) => client.deadline(deadline).reach().await,
        Err(error) => Err(error),
    };
    Some(match reached {
        Ok(()) => Diagnosis::ok("server", format!("{url} accepts the token")),
        Err(error) => {
            let mend = "start `gate serve`, and put its token in GATE_TOKEN";
            Diagnosis::broken("server", error.to_string(), mend)
        }
    })
}

pub fn client(app: &App) -> Result<Option<Client>> {
    let Some(url) = &app.settings.server else {
        return Ok(None);
    };
    let client = Client::from_environment(url)?;
    if client.is_exposed() {
        output::warn("the token crosses the network in clear; use https");
    }
    Ok(Some(client))
}

fn with_deadline(client: Client, deadline: Option<Instant>) -> Client {
    match deadline {
        Some(deadline) => client.deadline(deadline),
        None => client,
    }
}
