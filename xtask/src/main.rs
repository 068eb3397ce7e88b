//! The workspace's chores: `cargo xtask --help`.
#![expect(clippy::print_stdout, reason = "its output is for a developer's terminal")]

mod bench;
mod dist;
mod docs;
mod fec;
mod graph;
mod invoice;
mod peers;
mod postgres;
mod qa;
mod served;
mod workspace;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

/// The workspace's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Drive the release binary through numbered end-to-end checks
    Qa {
        /// The plans to run [default: all]
        #[arg(value_parser = qa::names())]
        plans: Vec<String>,
    },
    /// Measure speed and memory beside a peer, and fail if a target is missed
    Bench {
        /// The benchmarks to run [default: all]
        #[arg(value_parser = bench::names())]
        names: Vec<String>,
    },
    /// Write the generated pages of docs/
    Docs {
        /// Write nothing, and fail if a page is stale
        #[arg(long)]
        check: bool,
    },
    /// Make an archive of the binary, its completions and its man pages, under target/dist
    Dist,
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

fn main() -> Result<()> {
    match Task::parse() {
        Task::Qa { plans } => qa::run(&plans),
        Task::Bench { names } => bench::run(&names),
        Task::Docs { check } => docs::run(check),
        Task::Dist => dist::archive().map(|path| println!("{}", path.display())),
        Task::Graph => graph::check(),
        Task::Fec { lines, folder, fault } => {
            fec::write(lines, fault, &folder).map(|path| println!("{}", path.display()))
        }
    }
}
