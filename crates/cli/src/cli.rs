use std::{ffi::OsString, process::ExitCode, sync::Arc};

use gate_core::Verdict;

use crate::{
    Plugin, builtin,
    embedded::Embedded,
    families, grammar,
    host::Host,
    output::{self, Output},
};

/// A `gate` command line, put together from plug-ins.
#[must_use]
pub struct Cli {
    plugins: Vec<Box<dyn Plugin>>,
}

impl Cli {
    /// No family: only the commands that serve any gate, such as `check`, `log` and `doctor`.
    pub fn bare() -> Self {
        Self {
            plugins: Vec::new(),
        }
    }

    /// Every family that this crate's features select.
    pub fn standard() -> Self {
        Self {
            plugins: families::all(),
        }
    }

    /// Adds a family. `--help` lists the families in the order in which they were added.
    pub fn plugin(mut self, plugin: impl Plugin) -> Self {
        self.plugins.push(Box::new(plugin));
        self
    }

    /// The same gates and settings, for checks that this program makes itself.
    pub fn embed(self) -> anyhow::Result<Embedded> {
        Host::new(builtin::around(self.plugins)).map(Embedded::new)
    }

    /// Runs the command that this process's arguments name.
    pub fn main(self) -> ExitCode {
        let host = match Host::new(builtin::around(self.plugins)) {
            Ok(host) => Arc::new(host),
            Err(error) => {
                Output::human().failure(None, &format!("{error:#}"));
                return Verdict::Error.exit_code().into();
            }
        };
        let arguments: Vec<OsString> = std::env::args_os().collect();
        grammar::dispatch(&host, &arguments)
            .unwrap_or_else(|error| output::usage(&error, &arguments))
    }
}
