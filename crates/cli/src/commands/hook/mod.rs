mod answer;
mod install;
pub mod last_run;

use std::time::Duration;

use anyhow::{Result, bail};
use gate_agent_hooks::Agent;

use crate::app::App;
pub use answer::answer;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Answer Claude Code's PreToolUse or PermissionRequest
    ClaudeCode(Options),
    /// Answer Codex's PreToolUse or PermissionRequest
    Codex(Options),
    /// Answer Gemini CLI's BeforeTool
    Gemini(Options),
    /// Answer Cursor's beforeShellExecution, beforeMCPExecution, beforeReadFile or preToolUse
    Cursor(Options),
    /// Add the hook to an agent's settings, and keep what else is there
    Install(install::Args),
    /// Take the hook out of an agent's settings
    Uninstall(install::Target),
}

#[derive(Debug, Clone, clap::Args)]
pub struct Options {
    /// Hold an ungranted call this long for a person, such as 5m, instead of leaving it to the agent's prompt
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration)]
    wait: Option<Duration>,
    /// How long the agent waits for this hook [default: 10m; 1m for gemini and cursor]
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration)]
    host_timeout: Option<Duration>,
    /// The stage of the agent's session
    #[arg(long, value_name = "NAME", env = "GATE_STAGE", hide_env_values = true)]
    stage: Option<String>,
}

impl Command {
    pub fn answering(&self) -> Option<(Agent, Options)> {
        match self {
            Self::ClaudeCode(options) => Some((Agent::ClaudeCode, options.clone())),
            Self::Codex(options) => Some((Agent::Codex, options.clone())),
            Self::Gemini(options) => Some((Agent::Gemini, options.clone())),
            Self::Cursor(options) => Some((Agent::Cursor, options.clone())),
            Self::Install(_) | Self::Uninstall(_) => None,
        }
    }
}

pub fn run(command: Command, app: &App) -> Result<()> {
    match command {
        Command::Install(args) => install::install(&args, app),
        Command::Uninstall(target) => install::uninstall(&target, app),
        _ => bail!("a hook is answered before the settings are read"),
    }
}
