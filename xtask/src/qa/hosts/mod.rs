//! The hooks under the real Claude Code, Codex and Gemini CLI, with a script in place of the model.
//!
//! The plan starts this program again in a network namespace. That copy runs the agents, and prints
//! what it observed.

mod agents;
mod checks;
mod home;
mod http;
mod namespace;
mod packages;
mod session;

use std::{
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Qa;

/// One check, as a line of JSON from inside the namespace.
#[derive(Serialize, Deserialize)]
struct Observation {
    action: String,
    expected: String,
    observed: String,
}

/// The plan's scratch folder, as [`namespace::command`] lays it out.
struct Scratch(PathBuf);

impl Scratch {
    /// Holds `gate`, `node` and this program.
    fn bin(&self) -> PathBuf {
        self.0.join("bin")
    }

    fn node_modules(&self) -> PathBuf {
        self.0.join("node_modules")
    }
}

pub(super) fn plan(qa: &Qa) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "the agents are only run in a network namespace, which needs Linux"
    );
    let node_modules = packages::install()?;
    let scratch = Scratch(dunce::canonicalize(qa.home.path())?);

    let mut command = namespace::command(&scratch, &qa.binary, &node_modules)?;
    let mut isolated = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot run unshare")?;
    let output = isolated.stdout.take().context("no output")?;
    for line in BufReader::new(output).lines() {
        let observation: Observation = serde_json::from_str(&line?)?;
        qa.check(&observation.action, &observation.expected, || {
            Ok(observation.observed)
        });
    }

    let status = isolated.wait()?;
    ensure!(
        status.success(),
        "the run in a network namespace ended with {status}"
    );
    Ok(())
}

/// The part of the plan that runs inside the namespace.
pub fn run_isolated(scratch: &Path) -> Result<()> {
    namespace::ensure_only_loopback()?;
    checks::run(&Scratch(scratch.to_owned()))
}
