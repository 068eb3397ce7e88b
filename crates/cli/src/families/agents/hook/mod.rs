mod answer;
mod install;
mod last_run;
mod plan;
mod probe;

use std::{process::ExitCode, time::Duration};

use gate_agent_hooks::Agent;

use crate::{Invocation, args::Subcommands};
use answer::answer;
pub use probe::probe;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Answer Claude Code's PreToolUse or PermissionRequest
    ClaudeCode(Options),
    /// Check the plan that Claude Code is about to show its user
    ClaudeCodePlan,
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
    /// Hold an ungranted call this long for a person, such as 5m, instead of leaving it to the
    /// agent's prompt
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration)]
    wait: Option<Duration>,
    /// How long the agent waits for this hook [default: 10m; 1m for gemini and cursor]
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration)]
    host_timeout: Option<Duration>,
    /// The stage of the agent's session
    #[arg(long, value_name = "NAME", env = "GATE_STAGE", hide_env_values = true)]
    stage: Option<String>,
}

pub fn main(Subcommands { command }: Subcommands<Command>, invocation: Invocation) -> ExitCode {
    match command {
        Command::ClaudeCode(options) => answer(Agent::ClaudeCode, &options, invocation),
        Command::ClaudeCodePlan => plan::answer(invocation),
        Command::Codex(options) => answer(Agent::Codex, &options, invocation),
        Command::Gemini(options) => answer(Agent::Gemini, &options, invocation),
        Command::Cursor(options) => answer(Agent::Cursor, &options, invocation),
        Command::Install(args) => invocation.run(async move |app| install::install(&args, app)),
        Command::Uninstall(target) => {
            invocation.run(async move |app| install::uninstall(&target, app))
        }
    }
}
