//! What a cold `cargo install` costs, beside the baseline's.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Result, ensure};

use super::{Bench, Measure, Targets, baseline};
use crate::{
    install,
    workspace::{self, BASELINE, output},
};

const AGENTS_ALONE: [&str; 3] = ["--no-default-features", "--features", "agents"];

/// A binary that was installed, and what that took.
pub(super) struct Install {
    binary: PathBuf,
    megabytes: f64,
    cost: Measure,
}

pub(super) fn run(targets: &mut Targets) -> Result<()> {
    let baseline = workspace::baseline()?;
    let head = workspace::head()?;
    if !workspace::git(&["status", "--porcelain", "--untracked-files=no"])?.is_empty() {
        println!("  the last commit is measured, without the changes in the working tree");
    }

    // The shortest comes first, so that a fault shows early.
    let agents = install("agents", &head, &AGENTS_ALONE)?;
    let whole = install("head", &head, &[])?;
    let old = install(BASELINE, &baseline, &[])?;

    for (name, new, limit) in [
        ("all features", &whole, 0.7),
        ("`agents` alone", &agents, 0.35),
    ] {
        let what = format!("a cold install of {name}, against {BASELINE}");
        targets.at_most(&what, new.cost.wall / old.cost.wall, limit);
        targets.note("the same, in CPU time", new.cost.cpu / old.cost.cpu);
    }
    targets.at_most("MB of the binary", whole.megabytes, 45.0);
    targets.note("MB of the binary with `agents` alone", agents.megabytes);
    baseline::compare(
        &Bench::new(&whole.binary)?,
        &Bench::new(&old.binary)?,
        targets,
    )
}

/// The binary that [`install()`] keeps under this name.
pub(super) fn kept(name: &str) -> PathBuf {
    install::binary_in(&root(name))
}

fn root(name: &str) -> PathBuf {
    workspace::root().join("target/installs").join(name)
}

/// Installs a commit from cold. The download of its dependencies is not counted.
pub(super) fn install(name: &str, commit: &str, flags: &[&str]) -> Result<Install> {
    download_dependencies(commit)?;
    println!("  installing {name} in {}", root(name).display());

    // Without `--force`, cargo would keep the binary of an earlier run and compile nothing.
    let mut command = install::command(commit, &root(name));
    let cost = Measure::of(command.args(["--force", "--quiet"]).args(flags))?;
    ensure!(
        cost.status.success(),
        "{command:?} ended with {}",
        cost.status
    );

    let binary = kept(name);
    let megabytes = fs::metadata(&binary)?.len() as f64 / 1e6;
    println!(
        "  {name}: {:.0} s wall, {:.0} s CPU, a binary of {megabytes:.1} MB",
        cost.wall, cost.cpu
    );
    Ok(Install {
        binary,
        megabytes,
        cost,
    })
}

fn download_dependencies(commit: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let archive = scratch.path().join("source.tar");
    workspace::git(&["archive", "--output", &archive.to_string_lossy(), commit])?;
    let mut unpack = Command::new("tar");
    output(unpack.args(["-xf", "source.tar"]).current_dir(&scratch))?;

    let mut fetch = workspace::cargo(&["fetch", "--locked", "--quiet", "--target", "host-tuple"]);
    output(fetch.current_dir(&scratch))?;
    Ok(())
}
