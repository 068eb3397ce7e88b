//! The command line's grammar, built from the plug-ins' commands and the gates' descriptors.

use std::{ffi::OsString, fmt::Write, process::ExitCode, sync::Arc};

use clap::{
    Args, FromArgMatches,
    builder::StyledStr,
    error::{Error, ErrorKind},
};

use crate::{
    Command, Invocation,
    args::{Format, Global},
    builtin,
    host::Host,
};

const SUMMARY: &str = "Checks an AI agent's work before it takes effect";
const EXIT_STATUS: &str =
    "Exit status: 0 pass or flag, 1 fail, 2 could not check or wrong usage, 3 needs a person.";

/// Parses the arguments, and runs the command that they name.
pub(crate) fn dispatch(host: &Arc<Host>, arguments: &[OsString]) -> Result<ExitCode, Error> {
    // A hook starts a process for each tool call, and must not pay for other commands: clap copies
    // the global flags into each one that it is given.
    let first = arguments.get(1);
    let leading = host
        .commands()
        .find(|command| first.is_some_and(|first| first == command.name));
    let is_named = |name: &str| arguments.iter().any(|argument| argument == name);
    let matches = build(host, leading, &is_named).try_get_matches_from(arguments)?;
    let global = Global::from_arg_matches(&matches)?;

    let missing = || Error::new(ErrorKind::MissingSubcommand);
    let (name, own_matches) = matches.subcommand().ok_or_else(missing)?;
    let command = host
        .commands()
        .find(|command| command.name == name)
        .ok_or_else(missing)?;

    // Before the command's name, clap cannot yet know which formats there are.
    let offered = command.formats.of(own_matches.subcommand_name());
    if !offered.contains(&global.format) {
        return Err(no_such_format(name, global.format, offered));
    }

    let invocation = Invocation::new(Arc::clone(host), global, command.uses_server);
    (command.main)(own_matches, invocation)
}

/// The whole grammar, for man pages and completions.
pub(crate) fn whole(host: &Host) -> clap::Command {
    build(host, None, &|_| true)
}

/// Has `only` that command, or else all. Only the commands and gates that are wanted get their
/// flags.
fn build(host: &Host, only: Option<&Command>, is_wanted: &dyn Fn(&str) -> bool) -> clap::Command {
    let mut root = Global::augment_args(clap::Command::new("gate"))
        .about(SUMMARY)
        .version(env!("CARGO_PKG_VERSION"))
        .max_term_width(110)
        .after_help(EXIT_STATUS)
        .subcommand_required(true)
        .arg_required_else_help(true);
    for command in host.commands() {
        if only.is_some_and(|only| only.name != command.name) {
            continue;
        }
        let mut grammar = clap::Command::new(command.name);
        if is_wanted(command.name) {
            grammar = with_arguments(grammar, command);
            if command.name == builtin::CHECK {
                grammar = grammar.subcommands(builtin::gate_grammars(host, is_wanted));
            }
        }
        root = root.subcommand(grammar.about(command.summary));
    }
    if only.is_some() {
        return root;
    }
    let template = help_template(host, root.get_styles());
    root.help_template(template)
}

fn with_arguments(grammar: clap::Command, command: &Command) -> clap::Command {
    let mut grammar = (command.arguments)(grammar).arg(Format::flag(command.formats.of(None)));
    if let Some(subcommand) = command.formats.subcommand
        && let Some(below) = grammar.find_subcommand_mut(subcommand)
    {
        *below = std::mem::take(below).arg(Format::flag(command.formats.offered));
    }
    grammar
}

/// clap lists all commands under one heading, so the families are laid out here.
fn help_template(host: &Host, styles: &clap::builder::Styles) -> StyledStr {
    let header = styles.get_header();
    let literal = styles.get_literal();
    let names = host.commands().map(|command| command.name.len());
    let width = names.max().unwrap_or_default();

    let mut template = StyledStr::new();
    template.push_str("{about-with-newline}\n{usage-heading} {usage}\n");
    for family in &host.families {
        if family.commands.is_empty() {
            continue;
        }
        writeln!(template, "\n{header}{}:{header:#}", family.plugin.title()).ok();
        for Command { name, summary, .. } in &family.commands {
            writeln!(template, "  {literal}{name:width$}{literal:#}  {summary}").ok();
        }
    }
    writeln!(template, "\n{header}Global options:{header:#}").ok();
    template.push_str("{options}{after-help}");
    template
}

fn no_such_format(command: &str, asked: Format, offered: &[Format]) -> Error {
    let offered: Vec<String> = offered.iter().map(|format| format!("`{format}`")).collect();
    let message = format!(
        "`gate {command}` has no format `{asked}` here; use {}\n",
        offered.join(" or ")
    );
    Error::raw(ErrorKind::InvalidValue, message)
}
