//! `gate dolibarr apply`: sends a manifest, and says what became of each write.

use std::{collections::HashMap, fs, io, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use gate_core::{Artifact, Verdict};
use gate_dolibarr_writer::{Outcome, Remark, State, WriteReport, Writer};
use gate_process::Lock;
use serde::Deserialize;
use serde_json::json;

use super::dolibarr::Server;
use crate::{
    App,
    args::Format,
    inputs::Opener,
    output::{self, columns},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The writes: a JSON array of {op, ref, input} or of {method, path, body}
    #[arg(long, value_name = "FILE", required_unless_present = "artifact")]
    manifest: Option<PathBuf>,
    /// As a workflow's stage, send this artifact of the run in place of a file
    #[arg(long, value_name = "NAME", conflicts_with = "manifest")]
    artifact: Option<String>,
    #[command(flatten)]
    server: Server,
    /// Lint, and print the requests, but send none
    #[arg(long)]
    dry_run: bool,
    /// How long to watch the books for a write that got no reply [default: 2m]
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration)]
    settle: Option<Duration>,
    /// Record the lint in this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

/// What a workflow gives to a stage's command.
#[derive(Deserialize)]
struct StageRequest {
    artifacts: HashMap<String, String>,
    #[serde(default)]
    files: HashMap<String, PathBuf>,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let mut writer = Writer::new(args.server.client()?)
        .dry_run(args.dry_run)
        .settling_time(args.settle.unwrap_or(Writer::SETTLING_TIME));
    if app.output.format == Format::Human {
        writer = writer.on_write(|write| output::note(&row(write).join(" ")));
    }
    let manifest = match args.manifest {
        Some(path) => Opener::default().open(path).await?,
        None => stage_artifact(&args.artifact.unwrap_or_default())?,
    };

    let _turn = if args.dry_run {
        None
    } else {
        Some(wait_for_turn()?)
    };
    let engine = if args.dry_run && args.session.is_none() {
        app.reading_engine().await?
    } else {
        app.writing_engine().await?
    };
    let lint = app.settings.check("manifest")?;
    let scope = app.scope(args.session, None);
    let outcome = writer.apply(&manifest, lint, &engine, &scope).await?;

    for warning in &outcome.warnings {
        output::warn(warning);
    }
    if app.output.format == Format::Human && outcome.lint.verdict() != Verdict::Pass {
        let lint = std::slice::from_ref(&outcome.lint);
        app.output.reports(lint, app.report_options(true))?;
    }
    app.output.show(&outcome, || lines(&outcome))?;
    Ok(outcome.verdict)
}

/// `gate dolibarr lost`.
pub async fn declare_lost(number: u64, server: &Server, app: &App) -> Result<()> {
    let writer = Writer::new(server.client()?);
    let _turn = wait_for_turn()?;
    let engine = app.writing_engine().await?;
    let is_lost = writer.declare_lost(number, &engine).await?;

    let said = if is_lost {
        format!("Write {number} is recorded as lost. Applying its manifest sends it again.")
    } else {
        format!("Write {number} is in the books after all. Applying its manifest goes on from it.")
    };
    let answer = json!({"write": number, "lost": is_lost});
    app.output.show(&answer, || vec![said])
}

fn stage_artifact(name: &str) -> Result<Artifact> {
    let mut request: StageRequest = serde_json::from_reader(io::stdin().lock())
        .context("`--artifact` is for a workflow's stage; elsewhere, give `--manifest`")?;
    if let Some(text) = request.artifacts.remove(name) {
        return Ok(Artifact::from_bytes(name, text));
    }
    let path = request.files.remove(name);
    let path = path.with_context(|| format!("the run has no artifact `{name}`"))?;
    Ok(Artifact::from_path(path).named(name))
}

/// The log keeps two processes from both writing, by stopping one. With this lock, the second
/// waits instead.
fn wait_for_turn() -> Result<Lock> {
    let folders = etcetera::choose_base_strategy().context("cannot find the home folder")?;
    let state = folders.state_dir().unwrap_or_else(|| folders.cache_dir());
    let folder = state.join("gate");
    let path = folder.join("apply.lock");

    if Lock::is_held(&path).unwrap_or(false) {
        output::note("waiting for another `gate dolibarr apply` to end");
    }
    fs::create_dir_all(&folder)
        .and_then(|()| Lock::take(&path))
        .with_context(|| format!("cannot lock {}", path.display()))
}

fn lines(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    for refusal in &outcome.refusals {
        lines.push(remark("refused", refusal));
    }
    if !outcome.verdict.proceeds() {
        lines.push("Nothing was sent.".to_owned());
        return lines;
    }

    let in_state = |state| {
        outcome
            .writes
            .iter()
            .filter(move |write| write.state == state)
    };
    lines.extend(columns(in_state(State::Planned).map(|write| {
        let [operation, method, path] = row(write);
        [operation, method, path, write.body.to_string()]
    })));
    for note in &outcome.notes {
        lines.push(remark("note", note));
    }

    let found = in_state(State::Found).count();
    lines.push(match in_state(State::Planned).count() {
        0 => format!(
            "Sent: {}. In the books already: {found}.",
            in_state(State::Sent).count()
        ),
        planned => format!("To send: {planned}. In the books already: {found}. Nothing was sent."),
    });
    lines
}

fn row(write: &WriteReport) -> [String; 3] {
    let path = match &write.id {
        Some(id) => format!("{} gave {id}", write.path),
        None => write.path.clone(),
    };
    [
        format!("operation {}:", write.operation),
        write.method.to_owned(),
        path,
    ]
}

fn remark(level: &str, remark: &Remark) -> String {
    let Remark {
        operation,
        title,
        message,
        ..
    } = remark;
    format!("{level}: operation {operation} ({title}): {message}")
}
