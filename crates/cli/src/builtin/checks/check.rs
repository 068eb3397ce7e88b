//! `gate check GATE ...`, where each gate is a subcommand made from its descriptor.

use std::{path::PathBuf, pin::pin, process::ExitCode, sync::atomic::AtomicBool, time::Duration};

use anyhow::Result;
use clap::{
    Arg, ArgAction, ArgMatches, Args as _, FromArgMatches, ValueHint, error::ErrorKind,
    value_parser,
};
use gate_core::{Descriptor, Scope, Verdict};
use gate_engine::Engine;
use serde_json::Value;

use super::catalogue;
use crate::{
    App, InputFinder, Invocation, RemoteChecker, host::Host, inputs::Opener, interruption, output,
    progress::Bar, settings,
};

pub const NAME: &str = "check";

/// Keeps an input's id apart from those of the options.
const INPUT: &str = "input:";
/// The id of the path from which a gate's inputs are found.
const SOURCE: &str = "source";

#[derive(Debug)]
pub struct Args {
    gate: String,
    inputs: Vec<(String, PathBuf)>,
    source: Option<PathBuf>,
    wait: Option<Duration>,
    options: Options,
}

#[derive(Debug, clap::Args)]
struct Options {
    /// Change a setting; the value is read as JSON, else as a string
    #[arg(long, value_name = "KEY=VALUE", value_parser = settings::assignment)]
    set: Vec<(String, Value)>,
    /// Record the check in this session, which begins on first use
    #[arg(long, value_name = "ID", env = "GATE_SESSION", hide_env_values = true)]
    session: Option<String>,
    /// The stage of the session
    #[arg(long, value_name = "NAME", env = "GATE_STAGE", hide_env_values = true)]
    stage: Option<String>,
    /// How much the verdict counts [default: enforce]
    #[arg(long, value_parser = ["enforce", "advisory", "shadow", "off"], ignore_case = true)]
    mode: Option<String>,
    /// Show every finding, not only the first few of each rule
    #[arg(long)]
    all: bool,
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    let gate = &args.gate;
    invocation.report_as(gate);
    for (key, value) in &args.options.set {
        invocation.set("--set", &format!("gates.{gate}.{key}"), value.clone());
    }
    if let Some(mode) = &args.options.mode {
        invocation.set(
            "--mode",
            &format!("gates.{gate}.mode"),
            mode.as_str().into(),
        );
    }
    invocation.run(async |app| run(args, app).await)
}

/// Who makes the check.
enum Checker {
    Local(Engine),
    Remote(Box<dyn RemoteChecker>),
}

async fn run(args: Args, app: &App) -> Result<Verdict> {
    let scope = app.scope(args.options.session, args.options.stage);
    let checker = checker(&args.gate, &scope, app).await?;

    let mut check = app.settings.check(&args.gate)?;
    let mut opener = Opener::default();
    let finder = app.host.input_finder(&args.gate);
    if let (Some(finder), Some(source)) = (finder, &args.source) {
        for slot in app.registry.get(&args.gate)?.descriptor().inputs {
            if slot.required && !args.inputs.iter().any(|(input, _)| *input == slot.name) {
                let artifact = (finder.find)(&slot.name, source)?;
                check = check.input(slot.name, artifact);
            }
        }
    }
    for (input, path) in args.inputs {
        let artifact = match finder {
            Some(finder) if path.is_dir() => (finder.find)(&input, &path)?,
            _ => opener.open(path).await?,
        };
        check = check.input(input, artifact);
    }

    let is_interrupted = AtomicBool::new(false);
    let report = {
        let bar = Bar::new(&args.gate);
        let check = check.progress(bar.listener());
        let stop = pin!(interruption::or_notice(wait(args.wait), &is_interrupted));
        match checker {
            Checker::Local(engine) => engine.check_until(check, &scope, stop).await,
            Checker::Remote(remote) => remote.check_until(check, &scope, stop).await,
        }
    };
    app.conclude_check(&report, &scope, is_interrupted.into_inner())
        .await?;

    let verdict = report.verdict();
    let options = app.report_options(args.options.all);
    app.output.reports(&[report], options)?;
    Ok(verdict)
}

async fn checker(gate: &str, scope: &Scope, app: &App) -> Result<Checker> {
    if let Some(remote) = app.remote_checker(gate)? {
        return Ok(Checker::Remote(remote));
    }
    if app.has_server_flag {
        output::warn_of_unused_server();
    }
    app.checking_engine(gate, scope).await.map(Checker::Local)
}

/// The engine awaits this only once the check needs a person.
async fn wait(duration: Option<Duration>) {
    if let Some(duration) = duration {
        output::note("waiting for a person; see `gate approvals list` or `gate tui`");
        tokio::time::sleep(duration).await;
    }
}

/// A subcommand for each gate. Describing a gate builds its schemas, so only those that are wanted
/// get their flags.
pub fn gate_grammars(host: &Host, is_wanted: &dyn Fn(&str) -> bool) -> Vec<clap::Command> {
    let mut grammars = Vec::new();
    for gate in host.registry.iter() {
        let about = gate.about();
        let mut grammar = clap::Command::new(about.name);
        if is_wanted(about.name) {
            grammar = with_flags(grammar, &gate.descriptor(), host.input_finder(about.name));
        }
        grammars.push(grammar.about(about.summary));
    }
    grammars
}

fn with_flags(
    mut grammar: clap::Command,
    gate: &Descriptor,
    finder: Option<InputFinder>,
) -> clap::Command {
    if let Some(finder) = finder {
        let source = Arg::new(SOURCE)
            .help(finder.help)
            .value_name("PATH")
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::AnyPath);
        grammar = grammar.arg(source);
    }
    for slot in &gate.inputs {
        let mut input = Arg::new(format!("{INPUT}{}", slot.name))
            .help(slot.help.trim_end_matches('.').to_owned())
            .required(slot.required)
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::AnyPath);
        if slot.required && finder.is_some() {
            input = input.required(false).required_unless_present(SOURCE);
        }
        if slot.many {
            input = input.action(ArgAction::Append).num_args(1..);
        }
        input = if gate.about.positional == Some(&slot.name) {
            input.value_name(slot.name.to_uppercase())
        } else {
            input.long(slot.name.clone()).value_name("PATH")
        };
        grammar = grammar.arg(input);
    }
    if gate.about.may_ask_people() {
        let wait = Arg::new("wait")
            .long("wait")
            .value_name("DURATION")
            .value_parser(gate_values::read_duration)
            .help("Wait this long for a person's answer, such as 5m");
        grammar = grammar.arg(wait);
    }

    let mut settings = String::new();
    for setting in catalogue::settings(gate) {
        settings.push_str(&format!("  {}\n      {}\n", setting.key, setting.help));
    }
    let name = gate.about.name;
    Options::augment_args(grammar).after_help(format!(
        "Settings:\n{settings}\n`-` is standard input. `gate explain {name}` lists the rules."
    ))
}

impl clap::Args for Args {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
            .subcommand_required(true)
            .subcommand_value_name("GATE")
            .subcommand_help_heading("Gates")
            .arg_required_else_help(true)
            .disable_help_subcommand(true)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Args {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let Some((gate, matches)) = matches.subcommand() else {
            return Err(clap::Error::new(ErrorKind::MissingSubcommand));
        };
        let mut inputs = Vec::new();
        for id in matches.ids() {
            if let Some(name) = id.as_str().strip_prefix(INPUT)
                && let Some(paths) = matches.get_many::<PathBuf>(id.as_str())
            {
                inputs.extend(paths.map(|path| (name.to_owned(), path.clone())));
            }
        }
        Ok(Self {
            gate: gate.to_owned(),
            inputs,
            // Only a gate with a finder has this argument.
            source: matches.try_get_one(SOURCE).unwrap_or_default().cloned(),
            // Only a gate that asks people has this flag.
            wait: matches.try_get_one("wait").unwrap_or_default().copied(),
            options: Options::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
