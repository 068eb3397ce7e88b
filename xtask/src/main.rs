//! The workspace's chores: `cargo xtask --help`.
#![expect(
    clippy::print_stdout,
    reason = "its output is for a developer's terminal"
)]

mod api;
mod bench;
mod dist;
mod docs;
mod embed;
mod fec;
mod format;
mod fuzz;
mod graph;
mod install;
mod invoice;
mod json;
mod peers;
mod postgres;
mod python;
mod qa;
mod served;
mod workspace;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use clap::Parser;

/// The workspace's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Drive the release binary through numbered end-to-end checks
    Qa {
        /// The plans to run [default: all but hosts]
        #[arg(value_parser = qa::names())]
        plans: Vec<String>,
        /// Run `dolibarr` on this new, disposable instance on loopback, and not on its recording
        #[arg(long)]
        url: Option<String>,
        /// Replace the recording with that instance's replies
        #[arg(long, requires = "url")]
        record: bool,
    },
    /// The part of `qa hosts` that runs inside its network namespace
    #[command(hide = true)]
    QaHostsIsolated { scratch: PathBuf },
    /// Measure speed and memory beside a peer, and fail if a target is missed
    Bench {
        /// The benchmarks to run [default: all but build and baseline]
        #[arg(value_parser = bench::names())]
        names: Vec<String>,
    },
    /// Fuzz the parsers, and fail on a panic, a hang or too much memory
    Fuzz {
        /// The targets to run [default: all]
        targets: Vec<String>,
        /// How long each one runs
        #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
        seconds: u32,
    },
    /// Format the code, with the modules that `cargo fmt` does not find
    Fmt {
        /// Write nothing, and fail on any difference
        #[arg(long)]
        check: bool,
    },
    /// Write the generated pages of docs/
    Docs {
        /// Write nothing, and fail if a page is stale
        #[arg(long)]
        check: bool,
    },
    /// Make an archive of the binary, its completions and its man pages, under target/dist
    Dist,
    /// Install the last commit by git URL and run the main job, then build each crate's package
    Install {
        /// Leave out the packages
        #[arg(long)]
        no_package: bool,
    },
    /// Build the Python package's wheel under target/wheels, install it outside the checkout, and
    /// test, lint and type-check it
    Python {
        /// Test this wheel, and build none
        #[arg(long)]
        wheel: Option<PathBuf>,
    },
    /// Build each gate crate of the last commit from outside the workspace, and test examples/embed
    Embed,
    /// Compile the documented examples of commit 3911cc2 against the last commit
    OldExamples,
    /// Record the documented items of the libraries, the commands, the gates and the routes under
    /// api/
    Api {
        /// Write nothing, and fail on any difference
        #[arg(long)]
        check: bool,
    },
    /// Check that the crates depend on each other only as ARCHITECTURE.md says
    Graph,
    /// Write an invented FEC of any size
    Fec {
        /// How many data lines
        lines: u64,
        /// The folder to write it in
        folder: PathBuf,
        /// A fault to put on every line
        #[arg(long)]
        fault: Option<fec::Fault>,
    },
}

fn main() -> Result<ExitCode> {
    if let Some(ended) = api::stand_in_for_rustdoc() {
        return ended;
    }
    run(Task::parse())?;
    Ok(ExitCode::SUCCESS)
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Qa { plans, url, record } => match url {
            Some(url) => qa::on_dolibarr(&plans, &url, record),
            None => qa::run(&plans),
        },
        Task::QaHostsIsolated { scratch } => qa::hosts::run_isolated(&scratch),
        Task::Bench { names } => bench::run(&names),
        Task::Fuzz { targets, seconds } => fuzz::run(&targets, seconds),
        Task::Fmt { check } => format::run(check),
        Task::Docs { check } => docs::run(check),
        Task::Dist => print_path(&dist::archive()?),
        Task::Install { no_package } => install::check(no_package),
        Task::Python { wheel } => python::check(wheel),
        Task::Embed => embed::check(),
        Task::OldExamples => embed::old_examples::check(),
        Task::Api { check } => api::run(check),
        Task::Graph => graph::check(),
        Task::Fec {
            lines,
            folder,
            fault,
        } => print_path(&fec::write(lines, fault, &folder)?),
    }
}

fn print_path(path: &Path) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", path.display())?)
}

/// The names that were chosen, in their own order. If none was, all but the slow ones.
fn choose<'a>(mut names: Vec<&'a str>, slow: &[&str], chosen: &[String]) -> Vec<&'a str> {
    if chosen.is_empty() {
        names.retain(|name| !slow.contains(name));
    } else {
        names.retain(|name| chosen.iter().any(|one| one == name));
    }
    names
}
