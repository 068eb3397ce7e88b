//! `gate run`, and what the commands that are built on it share.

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
        let scope = app.scope(Some(session.to_owned()), None);
        let mut runner = Runner::new(workflow, engine, scope).defaults(|gate| {
            let check = app.settings.check(gate);
            check.map_err(|error| GateError::Setting(error.to_string()))
        });
        for (name, value) in app.settings.store()?.variables()? {
            runner = runner.env(name, value);
        }
        let chat = super::chat(app)?;
        if !chat.url.is_empty() {
            runner = runner.chat(chat);
        }
        for (name, path) in &self.input {
            runner = runner.input(name, path);
        }
        Ok(runner)
    }
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    invocation.report_as(REPORTED_AS);
    args.source.add_settings(&mut invocation);
    invocation.run(async |app| run(args, app).await)
}

async fn run(args: Args, app: &App) -> Result<Verdict> {
    let (_, run) = execute(&args, "run", app).await?;
    show(&run, &args.source, "run", [], app)?;
    Ok(run.verdict)
}

/// `prefix` begins the id of a new session.
pub async fn execute(args: &Args, prefix: &str, app: &App) -> Result<(Engine, Run)> {
    let workflow = Workflow::load(&args.source.workflow, &app.registry)?;
    let engine = app.writing_engine().await?;
    let spinner = Spinner::new();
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
            let mut doing = format!("{stage} ({producer})");
            if number > 1 {
                doing += &format!(", attempt {number} of {of}");
            }
            spinner.doing(&doing);
        }
        Step::Feedback(feedback) => {
            for line in feedback.lines() {
                spinner.say(&format!("  | {line}"));
            }
        }
        Step::Question(question) => {
            for line in question.lines() {
                spinner.say(line);
            }
        }
        Step::Finished(stage) if stage.is_earlier => {
            spinner.say(&format!("{} (earlier run): {}", stage.name, stage.verdict));
        }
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
    match app.output.format {
        Format::Json => app.output.show(&to_json(run, more), Vec::new),
        Format::Human => {
            let mut reports = run.gate_reports();
            reports.retain(has_something_to_say);
            app.output.reports(&reports, app.report_options(false))?;
            let lines = closing_lines(run, source, command, app)?;
            app.output.show(&(), || lines)
        }
        _ => {
            let mut whole = run.to_report(REPORTED_AS);
            whole.lang = app.lang();
            let mut reports = vec![whole];
            reports.extend(run.gate_reports());
            app.output.reports(&reports, app.report_options(false))
        }
    }
}

fn to_json<const N: usize>(run: &Run, more: [(&str, Value); N]) -> Value {
    let mut shown = json!(run);
    if let Some(fields) = shown.as_object_mut() {
        for (key, value) in more {
            fields.insert(key.to_owned(), value);
        }
        if run.verdict == Verdict::Error {
            let reason = run.reason.as_deref().unwrap_or_default();
            fields.insert("error".to_owned(), reason.into());
        }
    }
    shown
}

fn has_something_to_say(report: &Report) -> bool {
    !report.outcome.findings.is_empty() || report.verdict() != Verdict::Pass
}

/// Why the run stopped if no report has said so, then its verdict and how to go on.
fn closing_lines(run: &Run, source: &Source, command: &str, app: &App) -> Result<Vec<String>> {
    let Run {
        verdict, session, ..
    } = run;
    let stage = run.last_stage().unwrap_or_default();

    let mut lines = Vec::new();
    if let Some(reason) = run.unreported_reason() {
        let explanation = format!("stage `{stage}`: {reason}");
        // A question is gate's own text. Any other reason may quote a program, whose lines must
        // not pass for ours.
        match verdict {
            Verdict::Pending => lines.extend(explanation.lines().map(str::to_owned)),
            _ => lines.push(explanation),
        }
    }

    if verdict.proceeds() {
        lines.push(format!("workflow: {verdict} (session {session})"));
    } else {
        let arguments = resume_arguments(source, session, app)?;
        lines.push(format!(
            "workflow: {verdict} at `{stage}`; go on with `gate {command} {arguments}`"
        ));
    }
    Ok(lines)
}

/// The arguments that resume a run, ready to copy.
fn resume_arguments(source: &Source, session: &str, app: &App) -> Result<String> {
    let file = source.workflow.display().to_string();
    let store = app.settings.store()?.to_string();
    let mut words = vec![&file, "--session", session, "--resume"];
    if app.has_store_flag {
        words.extend(["--store", &store]);
    }
    Ok(shlex::try_join(words)?)
}
