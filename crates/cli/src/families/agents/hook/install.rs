//! `gate hook install` and `gate hook uninstall`.

use std::{
    fs,
    io::Write,
    path::{self, Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use gate_agent_hooks::{Agent, Environment, HookError, Installation, Obstacle};
use gate_client::Client;
use serde_json::json;

use super::last_run;
use crate::{App, draft::Draft, families::agents::own_files};

#[derive(Debug, clap::Args)]
pub struct Target {
    /// claude-code, codex, gemini or cursor
    agent: Agent,
    /// The settings file to edit [default: the agent's, for this user]
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// The hook that checks Claude Code's plans against the project's brief, and not the one for
    /// tool calls
    #[arg(long)]
    plans: bool,
}

impl Target {
    fn installation(&self) -> Result<Installation> {
        if !self.plans {
            return Ok(Installation::of(self.agent));
        }
        ensure!(
            self.agent == Agent::ClaudeCode,
            "`--plans` is for claude-code, the only agent whose plans gate can check"
        );
        Ok(Installation::of_plans())
    }
}

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Have the hook hold an ungranted call this long for a person, such as 5m
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration, conflicts_with = "plans")]
    wait: Option<Duration>,
}

pub fn install(args: &Args, app: &App) -> Result<()> {
    let Target { agent, plans, .. } = args.target;
    let installation = args.target.installation()?;
    let (options, timeout) = installation.options(args.wait);
    let command = command_line(&args.target, options, app)?;
    let (file, is_changed) = edit(&args.target, |settings| {
        installation.add(settings, &command, timeout)
    })?;

    let obstacles = obstacles(installation, &file, app)?;
    let last_run = last_run::of(agent).filter(|_| !plans);
    let report = json!({
        "file": file,
        "command": command,
        "changed": is_changed,
        "willRun": obstacles.as_ref().map(Vec::is_empty),
        "obstacles": obstacles.as_deref().unwrap_or_default(),
        "lastRun": last_run,
    });
    app.output.show(&report, || {
        let mut lines = vec![format!("{} runs: {command}", file.display())];
        lines.extend(outlook(agent, obstacles.as_deref()));
        if let Some(time) = last_run {
            lines.push(format!("It last ran at {time}."));
        }
        if plans {
            let advice = "Name the brief in each project's gate.toml: `[plan]`, then \
                          `brief = \"PATH\"`.";
            lines.push(advice.to_owned());
        } else if app.settings.server.is_some() {
            let advice = "Start the agent with the agents' token in GATE_TOKEN; without it, every \
                          call is denied.";
            lines.push(advice.to_owned());
        }
        lines
    })
}

/// An agent started from a desktop has another PATH, and none of this shell's variables. So the
/// line names this program, and its server or store, in full.
fn command_line(target: &Target, options: Vec<String>, app: &App) -> Result<String> {
    let program = std::env::current_exe()?;
    let program = program
        .to_str()
        .context("a path of the hook is not UTF-8")?;

    let subcommand = target.installation()?.subcommand();
    let mut words = Vec::from([program, "hook", subcommand].map(str::to_owned));
    words.extend(options);
    // Plans are checked on this machine.
    if let Some(url) = &app.settings.server
        && !target.plans
    {
        Client::validate_url(url)?;
        words.extend(["--server".to_owned(), url.trim().to_owned()]);
    } else if app.settings.store.is_some() {
        let store = app.settings.store()?;
        words.extend(["--store".to_owned(), store.absolute()?]);
    }
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}

/// `None` for a file that is neither the user's nor a project's, since the agent may never read it.
fn obstacles(installation: Installation, file: &Path, app: &App) -> Result<Option<Vec<Obstacle>>> {
    let Some(environment) = Environment::current() else {
        return Ok(None);
    };
    let file = path::absolute(file)?;
    let current = &app.project.checkout;
    let Some(folder) = installation.folder_reading(&file, current, &environment) else {
        return Ok(None);
    };

    let text = own_files::agent_text(&file)?.unwrap_or_default();
    let readiness = installation.readiness(&file, &text, folder, &environment)?;
    Ok(readiness.map(|readiness| readiness.obstacles))
}

/// Says whether the agent will run the hook, and what to do if not.
fn outlook(agent: Agent, obstacles: Option<&[Obstacle]>) -> Vec<String> {
    let Some(obstacles) = obstacles else {
        let trust = if agent == Agent::Codex {
            ", and trust the hook in `/hooks`"
        } else {
            ""
        };
        return vec![format!(
            "That file is neither yours nor a project's, so make sure that {agent} reads it{trust}."
        )];
    };
    if obstacles.is_empty() {
        return vec![format!("{agent} will run it in new sessions.")];
    }
    let mut lines = vec![format!("{agent} will NOT run it yet:")];
    for obstacle in obstacles {
        lines.push(format!("  {}", obstacle.problem));
        lines.push(format!("  -> {}", obstacle.mend));
    }
    lines.push("Then check with `gate doctor`.".to_owned());
    lines
}

pub fn uninstall(target: &Target, app: &App) -> Result<()> {
    let installation = target.installation()?;
    let (file, is_changed) = edit(target, |settings| {
        // A hook that stayed behind would block every plan once the program is gone.
        let settings = match target.agent {
            Agent::ClaudeCode => Installation::of_plans().remove(settings)?,
            _ => settings.to_owned(),
        };
        installation.remove(&settings)
    })?;
    let done = if is_changed {
        "Removed the hook from"
    } else {
        "There is no hook of gate in"
    };
    app.output
        .show(&json!({"file": file, "changed": is_changed}), || {
            vec![format!("{done} {}", file.display())]
        })
}

/// Returns the file, and whether it has changed.
fn edit(
    target: &Target,
    change: impl FnOnce(&str) -> Result<String, HookError>,
) -> Result<(PathBuf, bool)> {
    let file = match &target.file {
        Some(file) => file.clone(),
        None => own_files::agent_file(target.agent)?,
    };
    let is_changed =
        rewrite(&file, change).with_context(|| format!("{} is left as it was", file.display()))?;
    Ok((file, is_changed))
}

fn rewrite(file: &Path, change: impl FnOnce(&str) -> Result<String, HookError>) -> Result<bool> {
    let before = own_files::agent_text(file)?.unwrap_or_default();
    let after = change(&before)?;
    if after == before {
        return Ok(false);
    }

    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder)?;
    }
    let draft = Draft::of(file)?;
    draft.file().write_all(after.as_bytes())?;
    draft.publish()?;
    Ok(true)
}
