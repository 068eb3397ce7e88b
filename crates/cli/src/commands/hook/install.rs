use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use gate_agent_hooks::{Agent, HookError, Installation};
use gate_client::Client;
use serde_json::json;

use crate::{app::App, draft::Draft, settings};

const SHORTEST_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, clap::Args)]
pub struct Target {
    /// claude-code, codex, gemini or cursor
    agent: Agent,
    /// The settings file to edit [default: the agent's, for this user]
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Have the hook hold an ungranted call this long for a person, such as 5m
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration)]
    wait: Option<Duration>,
}

pub fn install(args: &Args, app: &App) -> Result<()> {
    let agent = args.target.agent;
    let timeout = SHORTEST_TIMEOUT.max(args.wait.unwrap_or_default().saturating_mul(3) / 2);
    let text = |path: PathBuf| path.into_os_string().into_string().ok().context("a path of the hook is not UTF-8");
    // An agent started from a desktop has another PATH, and none of this shell's variables.
    let mut words = vec![text(std::env::current_exe()?)?, "hook".to_owned(), agent.to_string()];
    if let Some(wait) = args.wait {
        let seconds = |time: Duration| format!("{}s", time.as_secs());
        words.extend(["--wait".to_owned(), seconds(wait), "--host-timeout".to_owned(), seconds(timeout)]);
    }
    if let Some(url) = &app.settings.server {
        Client::validate_url(url)?;
        words.extend(["--server".to_owned(), url.trim().to_owned()]);
    } else if app.settings.store.is_some() {
        words.extend(["--store".to_owned(), app.settings.store()?.absolute()?]);
    }
    let command = shlex::try_join(words.iter().map(String::as_str))?;
    let (file, is_changed) = edit(&args.target, |settings| Installation::of(agent).add(settings, &command, timeout))?;
    app.output.show(&json!({"file": file, "command": command, "changed": is_changed}), || {
        let next = match agent {
            Agent::Codex => "Codex runs it once you have trusted it, with `/hooks`.",
            _ => "It applies to the agent's new sessions.",
        };
        let token = "Start the agent with the agents' token in GATE_TOKEN; without it, every call is denied.";
        let token = app.settings.server.as_ref().map(|_| token.to_owned());
        [format!("{} runs: {command}", file.display()), next.to_owned()].into_iter().chain(token).collect()
    })
}

pub fn uninstall(target: &Target, app: &App) -> Result<()> {
    let (file, is_changed) = edit(target, |settings| match settings.trim() {
        "" => Ok(settings.to_owned()),
        _ => Installation::of(target.agent).remove(settings),
    })?;
    let done = if is_changed { "Removed the hook from" } else { "There is no hook of gate in" };
    app.output.show(&json!({"file": file, "changed": is_changed}), || vec![format!("{done} {}", file.display())])
}

fn edit(target: &Target, change: impl FnOnce(&str) -> Result<String, HookError>) -> Result<(PathBuf, bool)> {
    let file = target.file.clone().map_or_else(|| settings::agent_file(target.agent), Ok)?;
    let attempt = || {
        let before = settings::agent_text(&file)?.unwrap_or_default();
        let after = change(&before)?;
        (after != before).then(|| replace(&file, &after)).transpose()
    };
    let is_changed = attempt().with_context(|| format!("{} is left as it was", file.display()))?.is_some();
    Ok((file, is_changed))
}

fn replace(file: &Path, text: &str) -> Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = Draft::of(file)?;
    draft.file().write_all(text.as_bytes())?;
    Ok(draft.publish()?)
}
