//! `gate log`: verifying, erasing and moving the log.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use gate_core::{
    Digest, GateError, Timestamp, Verdict,
    log::{Checkpoint, LogError, Verification},
};
use gate_engine::{Engine, EraseTarget};
use serde_json::json;

use super::transfer;
use crate::{App, args::Subcommands, output::Output};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Check every hash chain, the indexes and the stored artifacts
    Verify {
        /// Also check that the log still begins with what this checkpoint saw
        #[arg(long, value_name = "CHECKPOINT")]
        head: Option<Checkpoint>,
    },
    /// Print a checkpoint to keep elsewhere, since whoever can write the store can rewrite all of
    /// it
    Head,
    /// Remove an artifact, a session's contents or all before a date, for good
    Erase {
        #[command(flatten)]
        target: Target,
        /// Why, for the record
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Write the whole log as text, to back it up or to move it to another store
    Export {
        /// The file to write, or - for standard output
        #[arg(default_value = "-")]
        file: PathBuf,
    },
    /// Fill a new store from an export, wholly or not at all
    Import {
        /// The export, or - for standard input
        file: PathBuf,
    },
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub struct Target {
    /// An artifact, with the findings and events that quote it
    #[arg(long, value_name = "SHA256")]
    artifact: Option<Digest>,
    /// A session's contents, and the artifacts that no other session uses
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// All before this day in UTC, such as 2026-01-01, or before a time such as
    /// 2026-01-01T12:00:00+01:00
    #[arg(long, value_name = "DATE", value_parser = day_or_time)]
    before: Option<Timestamp>,
}

fn day_or_time(text: &str) -> Result<Timestamp, &'static str> {
    text.parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse())
        .map_err(|_| "write a day as 2026-01-31")
}

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<Verdict> {
    let done = match &command {
        Command::Verify { head } => verify(*head, app).await,
        Command::Head => head(app).await,
        Command::Erase { target, reason } => erase(target, reason, app).await,
        Command::Export { file } => transfer::export(file, app).await,
        Command::Import { file } => transfer::import(file, app).await,
    };
    let Err(error) = done else {
        return Ok(Verdict::Pass);
    };
    show_damage(&problems(error)?, &command, app)?;
    Ok(Verdict::Fail)
}

/// All that a verification has found wrong.
#[derive(Debug, thiserror::Error)]
#[error("the log is damaged")]
struct Damage(Vec<String>);

/// Damage is a result, with exit status 1. Any other error stays one.
fn problems(error: anyhow::Error) -> Result<Vec<String>> {
    if let Some(Damage(problems)) = error.downcast_ref() {
        return Ok(problems.clone());
    }
    if let Some(LogError::Damaged(problem)) = error.downcast_ref() {
        return Ok(vec![problem.clone()]);
    }
    if let Some(GateError::Log(LogError::Damaged(problem))) = error.downcast_ref() {
        return Ok(vec![problem.clone()]);
    }
    Err(error)
}

fn show_damage(problems: &[String], command: &Command, app: &App) -> Result<()> {
    let conclusion = match command {
        Command::Verify { .. } | Command::Head => "the log is damaged",
        Command::Erase { .. } => "the log is damaged; the erasure stopped",
        Command::Export { .. } => "the log is damaged; not exported",
        Command::Import { .. } => "the export is damaged; not imported",
    };
    let mut lines: Vec<String> = problems
        .iter()
        .map(|problem| format!("- {problem}"))
        .collect();
    lines.push(conclusion.to_owned());

    // Standard output carries the export itself.
    if let Command::Export { file } = command
        && transfer::is_standard_stream(file)
    {
        Output::human().failure(None, &lines.join("\n"));
        return Ok(());
    }
    let shown = json!({"verdict": Verdict::Fail, "problems": problems});
    app.output.show(&shown, || lines)
}

async fn verify(since: Option<Checkpoint>, app: &App) -> Result<()> {
    let engine = match since {
        // Against a checkpoint, a store that is gone has been cut short.
        Some(_) => app.reading_engine().await?,
        None => existing(app).await?,
    };
    let found = engine.verify(since).await?;
    if !found.problems.is_empty() {
        bail!(Damage(found.problems));
    }
    show_sound(&found, app)
}

fn show_sound(found: &Verification, app: &App) -> Result<()> {
    let shown = json!({
        "verdict": Verdict::Pass,
        "events": found.events,
        "streams": found.streams,
        "erased": found.erased,
        "head": found.head.to_string(),
        "problems": [],
    });
    let mut counts = format!("events: {}, streams: {}", found.events, found.streams);
    if found.erased > 0 {
        counts.push_str(&format!(", erased: {}", found.erased));
    }
    app.output
        .show(&shown, || vec![format!("the log is sound ({counts})")])
}

async fn head(app: &App) -> Result<()> {
    let engine = existing(app).await?;
    let head = engine.log()?.checkpoint().await?.to_string();
    app.output.show(&head, || vec![head.clone()])
}

async fn erase(target: &Target, reason: &str, app: &App) -> Result<()> {
    let target = match (target.artifact, &target.session, target.before) {
        (Some(digest), _, _) => EraseTarget::Artifact(digest),
        (_, Some(id), _) => EraseTarget::Session(id.clone()),
        (_, _, Some(date)) => EraseTarget::Before(date),
        _ => bail!("give --artifact, --session or --before"),
    };
    let done = existing(app).await?.erase(target, reason).await?;

    let shown = json!({
        "verdict": Verdict::Pass,
        "events": done.events,
        "artifacts": done.artifacts,
        "artifactsInUse": done.artifacts_in_use,
    });
    let mut lines = vec![format!(
        "erased (events: {}, artifacts: {})",
        done.events, done.artifacts
    )];
    if done.artifacts_in_use > 0 {
        lines.push(format!(
            "artifacts kept because other events use them: {}; `--artifact` removes one",
            done.artifacts_in_use
        ));
    }
    app.output.show(&shown, || lines)
}

async fn existing(app: &App) -> Result<Engine> {
    let location = app.settings.store()?;
    let engine = app.existing_engine().await?;
    engine.with_context(|| format!("there is no store at {location}"))
}
