use std::process::ExitCode;

use anyhow::Result;
use clap::ArgMatches;
use gate_core::Verdict;

use crate::{App, Invocation, args::Format};

type Main = dyn Fn(&ArgMatches, Invocation) -> Result<ExitCode, clap::Error> + Send + Sync;

/// One command of a [`Plugin`](crate::Plugin), such as `gate grant`.
///
/// It is taken to change state unless it says otherwise, so that a gated agent must ask before it
/// runs a command whose author has not thought about that.
#[must_use]
pub struct Command {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    /// Adds the flags and subcommands. Only the command that is named pays for building them.
    pub(crate) arguments: fn(clap::Command) -> clap::Command,
    pub(crate) main: Box<Main>,
    pub(crate) access: Access,
    pub(crate) formats: Formats,
    pub(crate) uses_server: bool,
}

/// Whether a command changes grants, approvals, evidence or anything else that gate keeps.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    ReadOnly,
    /// It does, but for these subcommands.
    Changes {
        except: &'static [&'static str],
    },
}

/// The formats of a command, or of the one subcommand that has more than the usual two.
pub(crate) struct Formats {
    pub subcommand: Option<&'static str>,
    pub offered: &'static [Format],
}

impl Command {
    /// A command that parses its flags as `A`, and runs with the settings loaded.
    pub fn new<A, E>(
        name: &'static str,
        summary: &'static str,
        run: impl AsyncFn(A, &App) -> Result<E> + Copy + Send + Sync + 'static,
    ) -> Self
    where
        A: clap::Args + 'static,
        E: Ending,
    {
        Self::with_main(name, summary, move |args: A, invocation| {
            invocation.run(async move |app| run(args, app).await)
        })
    }

    /// A command that has a say in how its settings are loaded, or in how it ends.
    pub fn with_main<A: clap::Args>(
        name: &'static str,
        summary: &'static str,
        main: impl Fn(A, Invocation) -> ExitCode + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            summary,
            arguments: A::augment_args,
            main: Box::new(move |matches, invocation| {
                let args = A::from_arg_matches(matches)?;
                Ok(main(args, invocation))
            }),
            access: Access::Changes { except: &[] },
            formats: Formats {
                subcommand: None,
                offered: Format::GENERAL,
            },
            uses_server: false,
        }
    }

    /// Declares that it changes nothing that gate keeps, beyond recording its own checks.
    pub fn read_only(mut self) -> Self {
        self.access = Access::ReadOnly;
        self
    }

    /// Declares that these subcommands are [read-only](Self::read_only).
    pub fn read_only_in(mut self, subcommands: &'static [&'static str]) -> Self {
        self.access = Access::Changes {
            except: subcommands,
        };
        self
    }

    /// Offers these formats, in place of `human` and `json` alone.
    pub fn formats(mut self, offered: &'static [Format]) -> Self {
        self.formats.offered = offered;
        self
    }

    /// Offers these formats for one subcommand only.
    pub fn formats_in(mut self, subcommand: &'static str, offered: &'static [Format]) -> Self {
        self.formats = Formats {
            subcommand: Some(subcommand),
            offered,
        };
        self
    }

    /// Declares that it heeds `--server`. Any other command warns that it works on the store.
    pub fn uses_server(mut self) -> Self {
        self.uses_server = true;
        self
    }
}

impl Formats {
    pub fn of(&self, subcommand: Option<&str>) -> &'static [Format] {
        if self.subcommand.is_none() || self.subcommand == subcommand {
            self.offered
        } else {
            Format::GENERAL
        }
    }
}

/// What a command returns: a [`Verdict`], which gives the exit status, or `()` for a pass.
pub trait Ending: 'static {
    /// The verdict that it stands for.
    fn verdict(self) -> Verdict;
}

impl Ending for Verdict {
    fn verdict(self) -> Verdict {
        self
    }
}

impl Ending for () {
    fn verdict(self) -> Verdict {
        Verdict::Pass
    }
}
