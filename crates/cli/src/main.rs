//! The `gate` command. It wires the crates together, and holds no rule of any domain.

mod app;
mod args;
mod authority;
mod commands;
mod draft;
mod inputs;
mod interruption;
mod logging;
mod output;
mod progress;
mod settings;

use std::{ffi::OsString, process::ExitCode};

use gate_autonomy::{AutonomyGate, VerifiedGate};
use gate_brief_echo::BriefEchoGate;
use gate_contradiction::ContradictionGate;
use gate_core::Verdict;
use gate_engine::{ExecGate, Registry, SchemaGate};
use gate_evals::{DisagreementGate, GoldenGate, InjectionGate};
use gate_grants::{ApprovalGate, EffectGate, GrantsGate};
use gate_ledger_fc::{
    FecGate,
    blockedlog::BlockedLogGate,
    fiscal::{FilingGate, ParityGate},
    numbering::NumberingGate,
    reconcile::ReconcileGate,
};
use gate_ops::{DegradedModeGate, HeartbeatGate, OverdueGate};
use gate_provenance::ProvenanceGate;
use gate_write_path::{AppendOnlyGate, DeltaGate, IdempotentGate, ManifestGate};

use crate::{app::App, args::Cli, output::Output};

/// What a shell reports for a process ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

fn registry() -> Registry {
    Registry::new()
        .with(AppendOnlyGate)
        .with(ApprovalGate)
        .with(AutonomyGate)
        .with(BlockedLogGate::default())
        .with(BriefEchoGate)
        .with(ContradictionGate::new())
        .with(DegradedModeGate)
        .with(DeltaGate)
        .with(DisagreementGate)
        .with(EffectGate)
        .with(ExecGate)
        .with(FecGate)
        .with(FilingGate)
        .with(GoldenGate)
        .with(GrantsGate)
        .with(HeartbeatGate)
        .with(IdempotentGate)
        .with(InjectionGate)
        .with(ManifestGate)
        .with(NumberingGate)
        .with(OverdueGate)
        .with(ParityGate)
        .with(ProvenanceGate)
        .with(ReconcileGate)
        .with(SchemaGate)
        .with(VerifiedGate)
}

fn main() -> ExitCode {
    let (registry, arguments) = (registry(), std::env::args_os().collect::<Vec<OsString>>());
    let cli = match Cli::parse(&registry, &arguments) {
        Ok(cli) => cli,
        Err(error) => return output::usage(&error, &arguments),
    };
    if let Some((agent, options)) = cli.command.hook() {
        return commands::hook::answer(agent, &options, cli, registry);
    }
    let (output, gate) = (
        Output::new(cli.global.format),
        cli.command.gate().map(str::to_owned),
    );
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
    let app = match (App::new(&cli, registry, output), &cli.command) {
        (Err(error), commands::Command::Doctor) => {
            return commands::doctor::unreadable_settings(&error, output).map(Some);
        }
        (app, _) => app?,
    };
    match cli.command {
        command @ commands::Command::Serve(_) => {
            interruption::run_service(commands::run(command, &app))?.map(Some)
        }
        command => interruption::run_until(commands::run(command, &app))?.transpose(),
    }
}
