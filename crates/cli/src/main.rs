//! The `gate` command. It wires the crates together, and holds no rule of any domain.

mod app;
mod args;
mod commands;
mod inputs;
mod output;
mod progress;
mod settings;

use std::{ffi::OsString, process::ExitCode, time::Duration};

use gate_brief_echo::BriefEchoGate;
use gate_core::Verdict;
use gate_engine::{ExecGate, Registry, SchemaGate};
use gate_ledger_fc::FecGate;

use crate::{app::App, args::Cli, output::Output};

/// What a shell reports for a process ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

fn registry() -> Registry {
    Registry::new().with(BriefEchoGate).with(ExecGate).with(FecGate).with(SchemaGate)
}

fn main() -> ExitCode {
    let (registry, arguments) = (registry(), std::env::args_os().collect::<Vec<OsString>>());
    let cli = match Cli::parse(&registry, &arguments) {
        Ok(cli) => cli,
        Err(error) => return output::usage(&error, &arguments),
    };
    let (output, gate) = (Output::new(cli.global.format), cli.command.gate().map(str::to_owned));
    match run(cli, registry, output) {
        Ok(Some(verdict)) => verdict.exit_code().into(),
        Ok(None) => INTERRUPTED.into(),
        Err(error) => {
            output.failure(gate.as_deref(), &format!("{error:#}"));
            Verdict::Error.exit_code().into()
        }
    }
}

/// `None` if the user interrupted it.
fn run(cli: Cli, registry: Registry, output: Output) -> anyhow::Result<Option<Verdict>> {
    let app = App::new(&cli, registry, output)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let verdict = runtime.block_on(async {
        tokio::select! {
            biased;
            Ok(()) = interruption() => Ok(None),
            verdict = commands::run(cli.command, &app) => verdict.map(Some),
        }
    });
    // A gate that was stopped gets a moment to end its children, and is not waited for beyond that.
    runtime.shutdown_timeout(Duration::from_millis(300));
    verdict
}

#[cfg(unix)]
async fn interruption() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn interruption() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
