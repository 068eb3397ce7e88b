//! Tool calls of coding agents and MCP clients: grants, approvals, and the hooks that ask for them.

mod approvals;
mod authority;
mod diffs;
mod grant;
mod guard;
mod hook;
mod mcp;
mod own_files;
mod search;
mod tui;

use anyhow::{Result, bail};
use gate_agent_hooks::Tiers;
use gate_core::{Report, Scope, async_trait};
use gate_events::summaries::Requested;
use gate_grants::{ApprovalGate, EffectGate, GrantsGate, OwnCommands, Tier};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    App, Command, Diagnosis, Gates, Plugin, RemoteChecker,
    settings::{Schema, Settings, Table},
};

const TIERS: &str = "tiers";

pub(super) struct Agents;

#[async_trait(?Send)]
impl Plugin for Agents {
    fn title(&self) -> &'static str {
        "Agents"
    }

    fn gates(&self, gates: &mut Gates) {
        let commands = OwnCommands::new(gates.read_only_commands(), gates.changing_commands());
        gates.add(ApprovalGate);
        gates.add(EffectGate);
        gates.add(GrantsGate.with_commands(commands));
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::with_main(
                "hook",
                "Check a coding agent's tool calls, or install the hook that does",
                hook::main,
            )
            .uses_server(),
            Command::with_main(
                "mcp",
                "Check the tool calls made to an MCP server, as a proxy on standard input and \
                 output",
                mcp::main,
            )
            .uses_server(),
            Command::new(
                "grant",
                "Make, list and revoke the rules for tool calls",
                grant::run,
            )
            .read_only_in(&["list", "suggest"])
            .uses_server(),
            Command::new(
                "approvals",
                "List and answer the requests that wait for a person",
                approvals::run,
            )
            .read_only_in(&["list"])
            .uses_server(),
            Command::with_main(
                "search",
                "Find calls by command, path, person or project, with who let them pass",
                search::main,
            )
            .read_only()
            .uses_server(),
            Command::new(
                "tui",
                "Answer requests and manage grants, live in the terminal",
                tui::run,
            )
            .uses_server(),
        ]
    }

    fn settings(&self, schema: &mut Schema) {
        schema.table(Table::of::<Tiers>(TIERS).tightened_when(raises_tier));
    }

    fn complete_settings(&self, settings: &mut Settings) {
        own_files::protect(settings);
        diffs::place(settings);
    }

    async fn tidy(&self, app: &App) {
        diffs::erase_closed(app).await;
    }

    async fn probes(&self, app: &App) -> Vec<Diagnosis> {
        let mut found = Vec::from_iter(authority::probe_server(app).await);
        found.extend(hook::probe(app));
        found
    }

    #[cfg(feature = "server")]
    fn routes(&self) -> Vec<gate_server::Route> {
        gate_server::routes::grants_and_approvals()
    }

    fn remote_checker(&self, gate: &str, app: &App) -> Result<Option<Box<dyn RemoteChecker>>> {
        authority::remote_checker(gate, app)
    }

    /// Nobody waits for the request any more, so nobody should be asked.
    async fn abandon_check(&self, report: &Report, scope: &Scope, app: &App) -> Result<()> {
        let Some(request) = Requested::id_in(&report.outcome) else {
            return Ok(());
        };
        let warden = authority::warden(app, scope.clone(), None).await?;
        warden.withdraw(&request).await?;
        bail!("the wait was interrupted, and request {request} is withdrawn")
    }

    #[cfg(feature = "pack")]
    async fn prepare_pack(&self, _: &App, request: &mut gate_pack::Request) -> Result<()> {
        request.topics.insert(gate_pack::Topic::Approvals);
        Ok(())
    }
}

fn tiers(settings: &Settings) -> Result<Tiers> {
    settings.table(TIERS)
}

/// A pattern may override any other, so only the highest tier in use is sure to loosen nothing.
fn raises_tier(key: &[&str], value: &Value, below: &Settings) -> bool {
    match (key, Tier::deserialize(value), tiers(below)) {
        ([_pattern], Ok(tier), Ok(current)) => tier >= current.highest(),
        _ => false,
    }
}
