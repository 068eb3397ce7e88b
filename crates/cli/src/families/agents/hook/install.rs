use std::{
    fs,
    io::Write,
    path::{self, Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use gate_agent_hooks::{Agent, Environment, HookError, Installation, Obstacle};
use gate_client::Client;
use serde_json::json;

use super::last_run;
use crate::{App, draft::Draft, families::agents::own_files};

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
    let text = |path: PathBuf| {
        path.into_os_string()
            .into_string()
            .ok()
            .context("a path of the hook is not UTF-8")
    };
    // An agent started from a desktop has another PATH, and none of this shell's variables.
    let mut words = vec![
        text(std::env::current_exe()?)?,
        "hook".to_owned(),
        agent.to_string(),
    ];
    if agent == Agent::Codex {
        // Codex starts a hook in the session's folder. The `cwd` that it sends is one that the model chose for the call.
        words.extend(["--project".to_owned(), ".".to_owned()]);
    }
    if let Some(wait) = args.wait {
        let seconds = |time: Duration| format!("{}s", time.as_secs());
        words.extend([
            "--wait".to_owned(),
            seconds(wait),
            "--host-timeout".to_owned(),
            seconds(timeout),
        ]);
    }
    if let Some(url) = &app.settings.server {
        Client::validate_url(url)?;
        words.extend(["--server".to_owned(), url.trim().to_owned()]);
    } else if app.settings.store.is_some() {
        words.extend(["--store".to_owned(), app.settings.store()?.absolute()?]);
    }
    let command = shlex::try_join(words.iter().map(String::as_str))?;
    let (file, is_changed) = edit(&args.target, |settings| {
        Installation::of(agent).add(settings, &command, timeout)
    })?;
    let obstacles = obstacles(agent, &file, app)?;
    let last_run = last_run::of(agent);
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
        if app.settings.server.is_some() {
            lines
                .push("Start the agent with the agents' token in GATE_TOKEN; without it, every call is denied.".into());
        }
        lines
    })
}

/// `None` for a file that is neither the user's nor a project's, since the agent may never read it.
fn obstacles(agent: Agent, file: &Path, app: &App) -> Result<Option<Vec<Obstacle>>> {
    let installation = Installation::of(agent);
    let Some(environment) = Environment::current() else {
        return Ok(None);
    };
    let file = path::absolute(file)?;
    let is_project = |folder: &&Path| installation.project_files(folder).contains(&file);
    let folder = if file == installation.file(&environment) {
        Some(app.project.checkout.as_path())
    } else {
        file.ancestors().find(is_project)
    };
    let Some(folder) = folder else {
        return Ok(None);
    };
    let text = own_files::agent_text(&file)?.unwrap_or_default();
    Ok(installation
        .readiness(&file, &text, folder, &environment)?
        .map(|readiness| readiness.obstacles))
}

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
    let (file, is_changed) = edit(target, |settings| match settings.trim() {
        "" => Ok(settings.to_owned()),
        _ => Installation::of(target.agent).remove(settings),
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

fn edit(
    target: &Target,
    change: impl FnOnce(&str) -> Result<String, HookError>,
) -> Result<(PathBuf, bool)> {
    let file = target
        .file
        .clone()
        .map_or_else(|| own_files::agent_file(target.agent), Ok)?;
    let attempt = || {
        let before = own_files::agent_text(&file)?.unwrap_or_default();
        let after = change(&before)?;
        (after != before)
            .then(|| replace(&file, &after))
            .transpose()
    };
    let is_changed = attempt()
        .with_context(|| format!("{} is left as it was", file.display()))?
        .is_some();
    Ok((file, is_changed))
}

fn replace(file: &Path, text: &str) -> Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = Draft::of(file)?;
    draft.file().write_all(text.as_bytes())?;
    Ok(draft.publish()?)
}
