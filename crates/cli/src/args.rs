//! Flags that several commands share.

use std::{fmt, path::PathBuf};

use clap::{
    Arg, Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};

const GLOBAL_HEADING: &str = "Global options";
/// After any command's own flags.
const GLOBAL_ORDER: usize = 900;

#[derive(Debug, Args)]
#[command(next_help_heading = GLOBAL_HEADING, next_display_order = GLOBAL_ORDER)]
pub(crate) struct Global {
    /// How to print the result; those after `json` are for checks
    #[arg(long, global = true, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// The log: a SQLite file, created on first use, or a postgres:// URL [default: gate.db in the
    /// user's data folder]
    #[arg(long, global = true, value_name = "PATH|URL")]
    pub store: Option<String>,
    /// A gate server that holds the grants and approvals, in place of the store; its token is in
    /// GATE_TOKEN
    #[arg(long, global = true, value_name = "URL")]
    pub server: Option<String>,
    /// The project, whose gate.toml applies [default: the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    #[arg(env = "GATE_PROJECT", hide_env_values = true)]
    pub project: Option<PathBuf>,
    /// The language of messages, where a gate has several [default: the locale's]
    #[arg(long, global = true, value_parser = ["en", "fr"], ignore_case = true)]
    pub lang: Option<String>,
}

/// The value of `--format`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
#[expect(missing_docs, reason = "clap would print each comment in `--help`")]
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

impl Format {
    /// Those that every command has.
    pub const GENERAL: &[Self] = &[Self::Human, Self::Json];
    /// Those of a command that prints reports.
    pub const REPORTS: &[Self] = &[
        Self::Human,
        Self::Json,
        Self::Sarif,
        Self::Junit,
        Self::Github,
        Self::Csv,
        Self::Html,
    ];

    /// A command's own `--format`, which takes the place of the global one.
    pub(crate) fn flag(offered: &[Self]) -> Arg {
        let values = PossibleValuesParser::new(offered.iter().filter_map(Self::to_possible_value));
        Arg::new("format")
            .long("format")
            .value_name("FORMAT")
            .value_parser(values.try_map(|name| Self::from_str(&name, true)))
            .default_value("human")
            .ignore_case(true)
            .global(true)
            .help("How to print the result")
            .help_heading(GLOBAL_HEADING)
            .display_order(GLOBAL_ORDER)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_possible_value() {
            Some(value) => f.write_str(value.get_name()),
            None => Ok(()),
        }
    }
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

/// The flags of a command that has none.
#[derive(Debug, Args)]
pub struct NoArgs {}

/// The flags of a command that only has subcommands.
#[derive(Debug, Args)]
pub struct Subcommands<S: clap::Subcommand> {
    /// The one that was named.
    #[command(subcommand)]
    pub command: S,
}

/// `--by`: who makes or answers something, for the record.
#[derive(Debug, Args)]
pub struct Person {
    /// The name to record [default: the user's login]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

impl Person {
    /// The name that was given, or else the user's login.
    pub fn name(&self) -> String {
        match &self.by {
            Some(name) if !name.trim().is_empty() => name.clone(),
            _ => login(),
        }
    }
}

/// The local user's name.
pub fn login() -> String {
    ["USER", "USERNAME", "LOGNAME"]
        .into_iter()
        .filter_map(|variable| std::env::var(variable).ok())
        .find(|name| !name.trim().is_empty())
        .unwrap_or_else(|| "user".to_owned())
}

/// `--session` and `--stage`: what a command is about.
#[derive(Debug, Clone, Args)]
pub struct Within {
    /// The session
    #[arg(long, value_name = "ID", env = "GATE_SESSION", hide_env_values = true)]
    pub session: Option<String>,
    /// The stage of the session
    #[arg(long, value_name = "NAME", env = "GATE_STAGE", hide_env_values = true)]
    pub stage: Option<String>,
}
