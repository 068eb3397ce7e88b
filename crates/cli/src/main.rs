//! The `gate` command, with every family that the features select.

use std::process::ExitCode;

fn main() -> ExitCode {
    gate_cli::Cli::standard().main()
}
