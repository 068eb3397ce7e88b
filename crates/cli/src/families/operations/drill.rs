use std::process::ExitCode;

use anyhow::Result;
use gate_core::{Verdict, did_you_mean};
use gate_engine::Session;
use gate_ops::{
    OverdueConfig,
    duties::{self, Duty},
};
use gate_workflow::Workflow;
use serde_json::json;

use crate::{
    App, Invocation,
    args::Format,
    families::workflows::run::{Args as RunArgs, REPORTED_AS, Source, execute, show},
    output::{self, columns, time},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Run a workflow, and record its result as a drill's
    Run {
        /// Such as `restore` or `game-day`
        name: String,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Show each duty, its last result and when it is due
    List,
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    if let Command::Run { run, .. } = &args.command {
        invocation.report_as(REPORTED_AS);
        run.source.add_settings(&mut invocation);
    }
    invocation.run(async |app| run(args, app).await)
}

async fn run(args: Args, app: &App) -> Result<Verdict> {
    let config: OverdueConfig = app.settings.config("overdue")?;
    match args.command {
        Command::Run { name, mut run } => {
            let name = duties::name(&name, app.registry.iter().map(|gate| gate.about()))?;
            start(&name, &mut run.source, app).await?;
            perform(&name, &run, &config, app).await
        }
        Command::List => list(&config, app).await.map(|()| Verdict::Pass),
    }
}

/// A drill may wait for a person or be killed, so the log knows its session before any check of the sandbox.
async fn start(name: &str, source: &mut Source, app: &App) -> Result<()> {
    // A workflow that does not load leaves no trace.
    Workflow::load(&source.workflow, &app.registry)?;
    let engine = app.writing_engine().await?;
    let session = source.choose_session("drill", &engine);
    Session::validate_id(&session)?;
    Ok(engine
        .commit(|cx| duties::start(cx, name, &session))
        .await?)
}

async fn perform(name: &str, args: &RunArgs, config: &OverdueConfig, app: &App) -> Result<Verdict> {
    if !config.duties.contains_key(name) {
        let hint = did_you_mean(name, config.duties.keys().map(String::as_str));
        output::warn(&format!(
            "`{name}` is not under [gates.overdue.duties], so nothing will watch its result; {hint}"
        ));
    }
    let (engine, run) = execute(args, "drill", app).await?;
    // Resuming a finished run does no work, and must not renew the duty.
    let recorded = match run.stages.iter().any(|stage| stage.attempts > 0) {
        true => {
            engine
                .commit(async |_| {
                    duties::record(name, run.verdict, &run.session, run.reason.as_deref())
                })
                .await?
        }
        false => None,
    };
    let again = format!("drill run {}", shlex::try_quote(name)?);
    show(
        &run,
        &args.source,
        &again,
        [("drill", json!(name)), ("recorded", json!(recorded))],
        app,
    )?;
    if app.output.format == Format::Human {
        let result = match recorded {
            Some(performed) if performed.passed => "recorded as passed",
            Some(_) => "recorded as failed",
            None if run.verdict == Verdict::Pending => "no result yet",
            None => "this run had already finished, so nothing was recorded",
        };
        app.output
            .show(&(), || vec![format!("drill {name}: {result}")])?;
    }
    Ok(run.verdict)
}

async fn list(config: &OverdueConfig, app: &App) -> Result<()> {
    let (duties, lang) = (
        duties::status(&app.reading_engine().await?.reader(), config).await?,
        app.lang(),
    );
    let head = lang.pick(
        ["DUTY", "STATE", "EVERY", "LAST DONE", "DUE", "SESSION"],
        [
            "CONTRÔLE",
            "ÉTAT",
            "PÉRIODE",
            "FAIT LE",
            "ÉCHÉANCE",
            "SESSION",
        ],
    );
    let row = |duty: &Duty| {
        [
            duty.name.clone(),
            duty.state.label(lang).to_owned(),
            duty.every.to_string(),
            duty.last_at.map_or("-".to_owned(), time),
            duty.due_at
                .map_or(lang.pick("now", "maintenant").to_owned(), time),
            duty.session.clone().unwrap_or_default(),
        ]
    };
    app.output.show(&duties, || match duties.as_slice() {
        [] => vec![
            lang.pick(
                "Every duty is switched off.",
                "Tous les contrôles sont désactivés.",
            )
            .to_owned(),
        ],
        duties => columns(
            [head.map(str::to_owned)]
                .into_iter()
                .chain(duties.iter().map(row)),
        ),
    })
}
