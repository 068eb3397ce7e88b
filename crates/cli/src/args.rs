use std::{ffi::OsString, path::PathBuf};

use clap::{Args, CommandFactory, FromArgMatches, Parser, ValueEnum};
use gate_engine::Registry;

use crate::commands::{Command, check};

/// Checks an AI agent's work before it takes effect.
#[derive(Debug, Parser)]
#[command(name = "gate", version, max_term_width = 110)]
#[command(
    after_help = "Exit status: 0 pass or flag, 1 fail, 2 could not check or wrong usage, 3 needs a person."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Global options", next_display_order = 900)]
pub struct Global {
    /// How to print the result; those after `json` are for checks
    #[arg(long, global = true, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// The log: a SQLite file, created on first use, or a postgres:// URL [default: gate.db in the user's data folder]
    #[arg(long, global = true, value_name = "PATH|URL")]
    pub store: Option<String>,
    /// A gate server that holds the grants and approvals, in place of the store; its token is in GATE_TOKEN
    #[arg(long, global = true, value_name = "URL")]
    pub server: Option<String>,
    /// The project, whose gate.toml applies [default: the current folder]
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        env = "GATE_PROJECT",
        hide_env_values = true
    )]
    pub project: Option<PathBuf>,
    /// The language of messages, where a gate has several [default: the locale's]
    #[arg(long, global = true, value_parser = ["en", "fr"], ignore_case = true)]
    pub lang: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Sarif,
    Junit,
    Github,
    Csv,
    Html,
}

impl From<Format> for gate_report::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Human => Self::Human,
            Format::Json => Self::Json,
            Format::Sarif => Self::Sarif,
            Format::Junit => Self::Junit,
            Format::Github => Self::Github,
            Format::Csv => Self::Csv,
            Format::Html => Self::Html,
        }
    }
}

impl Cli {
    pub fn parse(registry: &Registry, arguments: &[OsString]) -> Result<Self, clap::Error> {
        // Describing a gate builds its schemas, which only a command that names it should pay for.
        let grammar = Self::grammar(registry, |gate| {
            arguments.iter().any(|argument| argument == gate)
        });
        Self::from_arg_matches(&grammar.try_get_matches_from(arguments)?)
    }

    /// The whole command line, with the flags of the gates that are `wanted`.
    pub fn grammar(registry: &Registry, wanted: impl Fn(&str) -> bool) -> clap::Command {
        let gates = registry.iter().map(|gate| match gate.about() {
            about if wanted(about.name) => check::grammar(&gate.descriptor()),
            about => clap::Command::new(about.name).about(about.summary),
        });
        Self::command().mut_subcommand("check", |check| check.subcommands(gates))
    }
}

// Who makes or answers something, for the record.
#[derive(Debug, Args)]
pub struct Person {
    /// The name to record [default: the user's login]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

impl Person {
    pub fn name(&self) -> String {
        self.by
            .clone()
            .filter(|name| !name.trim().is_empty())
            .unwrap_or_else(login)
    }
}

/// The local user's name.
pub fn login() -> String {
    let mut names = ["USER", "USERNAME", "LOGNAME"]
        .into_iter()
        .filter_map(|variable| std::env::var(variable).ok());
    names
        .find(|name| !name.trim().is_empty())
        .unwrap_or_else(|| "user".to_owned())
}

// The session and stage that a command is about.
#[derive(Debug, Clone, Args)]
pub struct Within {
    /// The session
    #[arg(long, value_name = "ID", env = "GATE_SESSION", hide_env_values = true)]
    pub session: Option<String>,
    /// The stage of the session
    #[arg(long, value_name = "NAME", env = "GATE_STAGE", hide_env_values = true)]
    pub stage: Option<String>,
}
