use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use gate_core::{GateError, Report, Verdict};
use gate_engine::{Engine, Session};
use gate_workflow::{Run, Runner, Step, Workflow};
use serde_json::{Value, json};

use crate::{App, Invocation, args::Format, progress::Spinner, settings};

/// The name under which a run as a whole stands among the reports of its gates.
pub const REPORTED_AS: &str = "workflow";

// What `run` and `arm` share.
#[derive(Debug, clap::Args)]
pub struct Source {
    /// The workflow file
    #[arg(value_name = "WORKFLOW.toml")]
    pub workflow: PathBuf,
    /// The session to record in [default: a new one]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Give a file as an artifact
    #[arg(long, value_name = "NAME=PATH", value_parser = input)]
    input: Vec<(String, PathBuf)>,
    /// Change a setting, such as chat.url=http://127.0.0.1:8080
    #[arg(long, value_name = "KEY=VALUE", value_parser = settings::assignment)]
    set: Vec<(String, Value)>,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub source: Source,
    /// Go on with the session's last run, without repeating what is done
    #[arg(long, requires = "session")]
    resume: bool,
    /// Resume a run that has stopped on another machine, or whose project has moved here
    #[arg(long, requires = "session")]
    take_over: bool,
    /// Write the finished artifacts in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

fn input(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=')
        .map(|(name, path)| (name.to_owned(), path.into()))
        .ok_or("write it as NAME=PATH")
}

impl Source {
    /// Adds the settings of the workflow's file, and those of `--set`.
    pub fn add_settings(&self, invocation: &mut Invocation) {
        invocation.read_settings_of(&self.workflow, &Workflow::KEYS);
        for (key, value) in &self.set {
            invocation.set("--set", key, value.clone());
        }
    }

    pub fn session(&self, prefix: &str, engine: &Engine) -> String {
        self.session
            .clone()
            .unwrap_or_else(|| Session::new_id(prefix, engine.now()))
    }

    /// Settles on the session before the run begins.
    pub fn choose_session(&mut self, prefix: &str, engine: &Engine) -> String {
        let session = self.session(prefix, engine);
        self.session = Some(session.clone());
        session
    }

    pub fn runner<'a>(
        &self,
        workflow: &'a Workflow,
        engine: &'a Engine,
        session: &str,
        app: &'a App,
    ) -> Result<Runner<'a>> {
        let runner = Runner::new(workflow, engine, app.scope(Some(session.to_owned()), None))
            .defaults(|gate| {
                app.settings
                    .check(gate)
                    .map_err(|error| GateError::Setting(error.to_string()))
            });
        let runner = app
            .settings
            .store()?
            .variables()?
            .into_iter()
            .fold(runner, |runner, (name, value)| runner.env(name, value));
        let runner = Some(super::chat(app)?)
            .filter(|chat| !chat.url.is_empty())
            .into_iter()
            .fold(runner, Runner::chat);
        Ok(self
            .input
            .iter()
            .fold(runner, |runner, (name, path)| runner.input(name, path)))
    }
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    invocation.report_as(REPORTED_AS);
    args.source.add_settings(&mut invocation);
    invocation.run(async |app| run(args, app).await)
}

async fn run(args: Args, app: &App) -> Result<Verdict> {
    let (_, run) = execute(&args, "run", app).await?;
    show(&run, &args.source, "run", [], app).map(|()| run.verdict)
}

/// `prefix` begins the id of a new session.
pub async fn execute(args: &Args, prefix: &str, app: &App) -> Result<(Engine, Run)> {
    let workflow = Workflow::load(&args.source.workflow, &app.registry)?;
    let (engine, spinner) = (app.writing_engine().await?, Spinner::new());
    let session = args.source.session(prefix, &engine);
    let mut runner = args
        .source
        .runner(&workflow, &engine, &session, app)?
        .observe(|step| narrate(step, &session, &spinner));
    if args.take_over {
        runner = runner.take_over();
    }
    if let Some(folder) = &args.save {
        runner = runner.save(folder);
    }
    let run = if args.resume {
        runner.resume().await?
    } else {
        runner.run().await?
    };
    spinner.clear();
    drop(runner);
    Ok((engine, run))
}

fn narrate(step: Step<'_>, session: &str, spinner: &Spinner) {
    match step {
        Step::Attempt {
            stage,
            producer,
            number,
            of,
            ..
        } => {
            spinner.introduce(&format!("session {session}"));
            spinner.doing(&if number > 1 {
                format!("{stage} ({producer}), attempt {number} of {of}")
            } else {
                format!("{stage} ({producer})")
            });
        }
        Step::Feedback(feedback) => feedback
            .lines()
            .for_each(|line| spinner.say(&format!("  | {line}"))),
        Step::Question(question) => question.lines().for_each(|line| spinner.say(line)),
        Step::Finished(stage) => spinner.say(&format!(
            "{} ({}): {}",
            stage.name, stage.producer, stage.verdict
        )),
        _ => {}
    }
}

/// `command` is the one that resumes the run, and `more` is added to the JSON.
pub fn show<const N: usize>(
    run: &Run,
    source: &Source,
    command: &str,
    more: [(&str, Value); N],
    app: &App,
) -> Result<()> {
    let (last, reason) = (run.stages.last(), run.reason.as_deref().unwrap_or_default());
    let stage = last.map_or("", |stage| &stage.name);
    if app.output.format == Format::Json {
        let mut shown = json!(run);
        let error = (run.verdict == Verdict::Error).then(|| ("error", reason.into()));
        if let Some(fields) = shown.as_object_mut() {
            fields.extend(
                more.into_iter()
                    .chain(error)
                    .map(|(key, value)| (key.to_owned(), value)),
            );
        }
        return app.output.show(&shown, Vec::new);
    }
    let mut reports: Vec<Report> = run
        .stages
        .iter()
        .flat_map(|stage| stage.reports.clone())
        .collect();
    reports.iter_mut().for_each(|report| report.session = None);
    let is_unexplained = run.reason.is_some() && last.is_some_and(|stage| stage.reports.is_empty());
    if app.output.format != Format::Human {
        let mut own = Report::new(REPORTED_AS, gate_core::Outcome::bare(run.verdict));
        own.session = Some(run.session.clone());
        own.lang = app.lang();
        if is_unexplained && run.verdict == Verdict::Pending {
            own.outcome.feedback = Some(format!("{stage}: {reason}"));
        } else if is_unexplained {
            own.error = Some(format!("{stage}: {reason}"));
        }
        return app
            .output
            .reports(&[vec![own], reports].concat(), app.report_options(false));
    }
    reports
        .retain(|report| !report.outcome.findings.is_empty() || report.verdict() != Verdict::Pass);
    app.output.reports(&reports, app.report_options(false))?;
    let session = &run.session;
    let conclusion = match run.verdict {
        Verdict::Pass | Verdict::Flag => format!("workflow: {} (session {session})", run.verdict),
        verdict => {
            format!(
                "workflow: {verdict} at `{stage}`; go on with `gate {command} {}`",
                resuming(source, session, app)?
            )
        }
    };
    let mut lines = Vec::new();
    if is_unexplained {
        let explanation = format!("stage `{stage}`: {reason}");
        // A question is gate's own text. Any other reason may quote a program, whose lines must not pass for ours.
        match run.verdict {
            Verdict::Pending => lines.extend(explanation.lines().map(str::to_owned)),
            _ => lines.push(explanation),
        }
    }
    lines.push(conclusion);
    app.output.show(&(), || lines)
}

/// The arguments that resume a run, ready to copy.
fn resuming(source: &Source, session: &str, app: &App) -> Result<String> {
    let (file, store) = (
        source.workflow.display().to_string(),
        app.settings.store()?.to_string(),
    );
    let store = app
        .has_store_flag
        .then_some(["--store", &store])
        .into_iter()
        .flatten();
    Ok(shlex::try_join(
        [&file, "--session", session, "--resume"]
            .into_iter()
            .chain(store),
    )?)
}
