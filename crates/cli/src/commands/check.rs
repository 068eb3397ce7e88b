use std::{path::PathBuf, sync::atomic::AtomicBool, time::Duration};

use anyhow::{Result, bail};
use clap::{
    Arg, ArgAction, ArgMatches, Args as _, FromArgMatches, ValueHint, error::ErrorKind,
    value_parser,
};
use gate_core::{Descriptor, Verdict};
use gate_engine::Engine;
use serde_json::Value;

use crate::{app::App, inputs::Opener, interruption, output, progress::Bar, settings};

/// Keeps an input's id apart from those of the options.
const INPUT: &str = "input:";

/// `gate check GATE ...`, where each gate is a subcommand made from its descriptor.
#[derive(Debug)]
pub struct Args {
    pub gate: String,
    inputs: Vec<(String, PathBuf)>,
    wait: Option<Duration>,
    pub options: Options,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Change a setting; the value is read as JSON, else as a string
    #[arg(long, value_name = "KEY=VALUE", value_parser = settings::assignment)]
    pub set: Vec<(String, Value)>,
    /// Record the check in this session, which begins on first use
    #[arg(long, value_name = "ID", env = "GATE_SESSION", hide_env_values = true)]
    session: Option<String>,
    /// The stage of the session
    #[arg(long, value_name = "NAME", env = "GATE_STAGE", hide_env_values = true)]
    stage: Option<String>,
    /// How much the verdict counts [default: enforce]
    #[arg(long, value_parser = ["enforce", "advisory", "shadow", "off"], ignore_case = true)]
    pub mode: Option<String>,
    /// Show every finding, not only the first few of each rule
    #[arg(long)]
    all: bool,
}

pub fn grammar(gate: &Descriptor) -> clap::Command {
    let inputs = gate.inputs.iter().map(|slot| {
        let input = Arg::new(format!("{INPUT}{}", slot.name))
            .help(slot.help.trim_end_matches('.').to_owned())
            .required(slot.required)
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::AnyPath);
        let input = if slot.many {
            input.action(ArgAction::Append).num_args(1..)
        } else {
            input
        };
        match gate.about.positional == Some(&slot.name) {
            true => input.value_name(slot.name.to_uppercase()),
            false => input.long(slot.name.clone()).value_name("PATH"),
        }
    });
    let settings: String = super::catalogue::settings(gate)
        .iter()
        .map(|[key, help]| format!("  {key}\n      {help}\n"))
        .collect();
    let wait = Arg::new("wait")
        .long("wait")
        .value_name("DURATION")
        .value_parser(gate_values::read_duration)
        .help("Wait this long for a person's answer, such as 5m");
    let name = gate.about.name;
    Options::augment_args(
        clap::Command::new(name)
            .args(inputs)
            .args(gate.about.asks_people.then_some(wait)),
    )
    .about(gate.about.summary)
    .after_help(format!(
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
        let (gate, matches) = matches
            .subcommand()
            .ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))?;
        let mut inputs = Vec::new();
        for (id, name) in matches
            .ids()
            .filter_map(|id| Some((id, id.as_str().strip_prefix(INPUT)?)))
        {
            inputs.extend(
                matches
                    .get_many::<PathBuf>(id.as_str())
                    .into_iter()
                    .flatten()
                    .map(|path| (name.to_owned(), path.clone())),
            );
        }
        let wait = matches.try_get_one("wait").ok().flatten().copied();
        Ok(Self {
            gate: gate.to_owned(),
            inputs,
            wait,
            options: Options::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let about = app.registry.get(&args.gate)?.about();
    let scope = app.scope(args.options.session, args.options.stage);
    let engine = if app.is_on_server(&args.gate) {
        app.engine()
    } else if scope.session.is_some() || about.stateful {
        app.writing_engine().await.or_else(|error| {
            // With no log the check ends in an error, which such a gate only shows.
            about
                .display_only
                .then(|| output::warn(&format!("{error:#}")))
                .map(|()| app.engine())
                .ok_or(error)
        })?
    } else {
        for_acknowledgements(app).await
    };

    let (mut check, mut opener) = (app.settings.check(&args.gate)?, Opener::default());
    for (input, path) in args.inputs {
        check = check.input(input, opener.open(path).await?);
    }
    let bar = Bar::new(&args.gate);
    let patience = async {
        if let Some(wait) = args.wait {
            output::note("waiting for a person; see `gate approvals list` or `gate tui`");
            tokio::time::sleep(wait).await;
        }
    };
    let is_interrupted = AtomicBool::new(false);
    let stop = interruption::or_notice(patience, &is_interrupted);
    let report = app
        .check_until(&engine, check.progress(bar.listener()), &scope, stop)
        .await?;
    drop(bar);
    if is_interrupted.into_inner()
        && let Some(request) = report
            .outcome
            .summary
            .get("requestId")
            .and_then(Value::as_str)
    {
        app.warden(scope, None).await?.withdraw(request).await?;
        bail!("the wait was interrupted, and request {request} is withdrawn");
    }

    if report.mode == gate_core::Mode::Shadow && report.session.is_none() {
        output::warn(
            "this verdict is neither shown nor recorded; shadow mode needs a `--session` and a working store",
        );
    }
    let verdict = report.verdict();
    app.output
        .reports(&[report], app.report_options(args.options.all))
        .map(|()| verdict)
}

/// Without its acknowledgements a check is only stricter, so an unusable store does not stop it.
async fn for_acknowledgements(app: &App) -> Engine {
    let existing = app.existing_engine().await;
    let existing = existing
        .inspect_err(|error| output::warn(&format!("acknowledgements do not apply: {error:#}")));
    existing.ok().flatten().unwrap_or_else(|| app.engine())
}
