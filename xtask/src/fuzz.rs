//! Runs the targets of fuzz/ under libFuzzer, one after another.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};

use crate::workspace::{self, cargo, output};

/// For one input: its seconds, its memory and its bytes.
const LIMITS: [&str; 4] = [
    "-timeout=10",
    "-rss_limit_mb=1024",
    "-max_len=16384",
    "-len_control=0",
];
const LINES_SHOWN: usize = 80;

pub fn run(chosen: &[String], seconds: u32) -> Result<()> {
    let targets = targets(chosen)?;

    // The versions that the product is built with.
    fs::copy(
        workspace::root().join("Cargo.lock"),
        workspace::root().join("fuzz/Cargo.lock"),
    )?;
    if chosen.is_empty() {
        output(&mut cargo_fuzz("build"))?;
    }
    for name in chosen {
        output(cargo_fuzz("build").arg(name))?;
    }

    let mut total = 0;
    let mut failed = Vec::new();
    for target in targets {
        match fuzz(&target, seconds)? {
            Some(count) => {
                println!("{target:14}{count:>10} inputs");
                total += count;
            }
            None => failed.push(target),
        }
    }
    println!("{:14}{total:>10} inputs", "in all");
    ensure!(
        failed.is_empty(),
        "these failed: {}; see fuzz/artifacts",
        failed.join(", ")
    );
    Ok(())
}

/// The chosen targets, or all if none is.
fn targets(chosen: &[String]) -> Result<Vec<String>> {
    let listed =
        output(&mut cargo(&["fuzz", "list"])).context("this needs `cargo install cargo-fuzz`")?;
    let mut known: Vec<String> = listed.lines().map(str::to_owned).collect();
    for name in chosen {
        ensure!(
            known.contains(name),
            "there is no target `{name}`; there are {}",
            known.join(", ")
        );
    }
    if !chosen.is_empty() {
        known.retain(|name| chosen.contains(name));
    }
    Ok(known)
}

/// Returns how many inputs the target ran, or nothing once its failure is shown.
fn fuzz(target: &str, seconds: u32) -> Result<Option<u64>> {
    let mut run = cargo_fuzz("run");
    run.args([target, "--", "-verbosity=0", "-print_final_stats=1"])
        .args(LIMITS)
        .arg(format!("-max_total_time={seconds}"));
    let ran = run
        .output()
        .with_context(|| format!("cannot run {run:?}"))?;
    let log = String::from_utf8_lossy(&ran.stderr);

    if !ran.status.success() {
        println!("{target} failed:");
        let start = log.lines().count().saturating_sub(LINES_SHOWN);
        for line in log.lines().skip(start) {
            println!("    {line}");
        }
        return Ok(None);
    }

    let count = log
        .lines()
        .find_map(|line| line.strip_prefix("stat::number_of_executed_units:"))
        .with_context(|| format!("libFuzzer gave no count for {target}"))?;
    Ok(Some(count.trim().parse()?))
}

/// The profile is in fuzz/Cargo.toml. A sanitizer needs nightly Rust, and the workspace has no
/// unsafe code.
fn cargo_fuzz(verb: &str) -> Command {
    let mut command = cargo(&["fuzz", verb, "--dev", "--sanitizer", "none", "--target-dir"]);
    // A backtrace would push the panic's message out of the lines that are shown.
    command
        .arg(workspace::root().join("target/fuzz"))
        .env("RUST_BACKTRACE", "0");
    command
}
