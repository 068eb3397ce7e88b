//! `gate drill`: runs a workflow as a drill, and lists the duties.

use std::process::ExitCode;

use anyhow::Result;
use gate_core::{Lang, Text, Verdict, say};
use gate_engine::Session;
use gate_ops::{
    OverdueConfig,
    drill::{self, Outcome},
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
            let name = drill::name(&name, app.registry.iter().map(|gate| gate.about()))?;
            start(&name, &mut run.source, app).await?;
            perform(&name, &run, &config, app).await
        }
        Command::List => {
            let engine = app.reading_engine().await?;
            let duties = duties::status(&engine.reader(), &config).await?;
            app.output.show(&duties, || table(&duties, app.lang()))?;
            Ok(Verdict::Pass)
        }
    }
}

async fn start(name: &str, source: &mut Source, app: &App) -> Result<()> {
    // A workflow that does not load leaves no trace.
    Workflow::load(&source.workflow, &app.registry)?;
    let engine = app.writing_engine().await?;
    let session = source.choose_session("drill", &engine);
    Session::validate_id(&session)?;
    engine.commit(|cx| drill::start(cx, name, &session)).await?;
    Ok(())
}

async fn perform(name: &str, args: &RunArgs, config: &OverdueConfig, app: &App) -> Result<Verdict> {
    if let Some(warning) = config.unwatched_warning(name) {
        output::warn(&warning);
    }
    let (engine, run) = execute(args, "drill", app).await?;
    let ended = drill::Run {
        session: &run.session,
        verdict: run.verdict,
        reason: run.reason.as_deref(),
        did_work: run
            .stages
            .iter()
            .any(|stage| stage.attempts > 0 && !stage.is_earlier),
    };
    let outcome = engine.commit(async |_| drill::record(name, ended)).await?;

    let (recorded, result) = match outcome {
        Outcome::Recorded(performed) if performed.passed => (Some(performed), "recorded as passed"),
        Outcome::Recorded(performed) => (Some(performed), "recorded as failed"),
        Outcome::Pending => (None, "no result yet"),
        Outcome::AlreadyFinished => (
            None,
            "this run had already finished, so nothing was recorded",
        ),
    };
    let again = format!("drill run {}", shlex::try_quote(name)?);
    let extra_fields = [("drill", json!(name)), ("recorded", json!(recorded))];
    show(&run, &args.source, &again, extra_fields, app)?;
    if app.output.format == Format::Human {
        app.output
            .show(&(), || vec![format!("drill {name}: {result}")])?;
    }
    Ok(run.verdict)
}

fn table(duties: &[Duty], lang: Lang) -> Vec<String> {
    if duties.is_empty() {
        return vec![say!(
            lang,
            "Every duty is switched off.",
            "Tous les contrôles sont désactivés."
        )];
    }

    let header = [
        Text::new("DUTY", "CONTRÔLE"),
        Text::new("STATE", "ÉTAT"),
        Text::new("EVERY", "PÉRIODE"),
        Text::new("LAST DONE", "FAIT LE"),
        Text::new("DUE", "ÉCHÉANCE"),
        Text::new("SESSION", "SESSION"),
    ];
    let mut rows = vec![header.map(|title| title.get(lang).to_owned())];
    for duty in duties {
        rows.push([
            duty.name.clone(),
            duty.state.label(lang).to_owned(),
            duty.every.to_string(),
            duty.last_at.map_or_else(|| "-".to_owned(), time),
            duty.due_at
                .map_or_else(|| say!(lang, "now", "maintenant"), time),
            duty.session.clone().unwrap_or_default(),
        ]);
    }
    columns(rows)
}
