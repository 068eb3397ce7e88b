use std::{path::Path, pin::Pin, sync::Arc};

use anyhow::Result;
use gate_core::{Artifact, Report, Scope, async_trait, log::Log};
use gate_engine::Check;

use crate::{
    App, Command, Diagnosis, Gates,
    settings::{Schema, Settings},
};

/// One family of gates, with all that the command line offers around them.
///
/// Only the title is required. An implementation that has an `async` method needs
/// `#[gate_core::async_trait(?Send)]`.
#[async_trait(?Send)]
pub trait Plugin: Send + Sync + 'static {
    /// The heading of its commands in `--help`.
    fn title(&self) -> &'static str;

    /// Adds its gates. Each gets `gate check NAME`, `gate explain NAME`, a `[gates.NAME]` table
    /// and a route on the server.
    fn gates(&self, _gates: &mut Gates) {}

    /// Its commands. This runs at every start, a hook's included, so it must do no work.
    fn commands(&self) -> Vec<Command> {
        Vec::new()
    }

    /// Declares its own tables of `gate.toml`. A key that no plug-in declares is refused.
    fn settings(&self, _schema: &mut Schema) {}

    /// Completes the settings once every layer is read, and before any command runs.
    fn complete_settings(&self, _settings: &mut Settings) {}

    /// What `gate doctor` says of the things that it relies on.
    async fn probes(&self, _app: &App) -> Vec<Diagnosis> {
        Vec::new()
    }

    /// Its routes, which `gate serve` offers behind the server's tokens and limits.
    #[cfg(feature = "server")]
    fn routes(&self) -> Vec<gate_server::Route> {
        Vec::new()
    }

    /// Sets up the server that `gate serve` is about to start.
    #[cfg(feature = "server")]
    fn prepare_server(&self, _app: &App, server: gate_server::Server) -> gate_server::Server {
        server
    }

    /// Wraps the log of a command that writes, to act on what is appended. This runs for every
    /// hook, so it must do no I/O.
    fn wrap_log(&self, log: Arc<dyn Log>, _app: &App) -> Result<Arc<dyn Log>> {
        Ok(log)
    }

    /// Adds its part to the audit pack that `gate pack` is about to write.
    #[cfg(feature = "pack")]
    async fn prepare_pack(&self, _app: &App, _request: &mut gate_pack::Request) -> Result<()> {
        Ok(())
    }

    /// How this gate's inputs are found from one path, as in `gate check GATE FOLDER`.
    fn input_finder(&self, _gate: &str) -> Option<InputFinder> {
        None
    }

    /// What it has to say of a plan that a coding agent is about to show its user.
    async fn review_plan(&self, _plan: &str, _scope: &Scope, _app: &App) -> Result<PlanReview> {
        Ok(PlanReview::default())
    }

    /// Who makes this gate's checks, if the settings send them elsewhere. `gate check` then opens
    /// no store.
    fn remote_checker(&self, _gate: &str, _app: &App) -> Result<Option<Box<dyn RemoteChecker>>> {
        Ok(None)
    }

    /// Tidies up after any command. It must be quick when there is nothing to do.
    async fn tidy(&self, _app: &App) {}

    /// Tidies up after a `gate check --wait` that a signal has cut short. An error is shown in
    /// place of the report.
    async fn abandon_check(&self, _report: &Report, _scope: &Scope, _app: &App) -> Result<()> {
        Ok(())
    }
}

/// Finds the inputs of a gate that no flag names, and those for which a flag names a folder.
#[derive(Debug, Clone, Copy)]
pub struct InputFinder {
    /// What `--help` says of the path.
    pub help: &'static str,
    /// Takes an input's name, and the path.
    pub find: fn(&str, &Path) -> Result<Artifact>,
}

/// What is said of an agent's plan. Nothing here approves it: that is left to the agent's user.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PlanReview {
    /// Whether the plan goes back to the agent.
    pub is_sent_back: bool,
    /// Paragraphs for the agent.
    pub for_agent: Vec<String>,
    /// Lines for its user.
    pub for_user: Vec<String>,
}

/// Makes checks somewhere else than in this process.
#[async_trait(?Send)]
pub trait RemoteChecker: Send + Sync {
    /// Makes the check. If it needs a person, this waits for one until `stop` is ready.
    async fn check_until(
        &self,
        check: Check,
        scope: &Scope,
        stop: Pin<&mut dyn Future<Output = ()>>,
    ) -> Report;
}
