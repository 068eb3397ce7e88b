//! What a working day costs: the room that a call takes in the store, and a screen left open.

use std::{fs, process::Command};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Bench, Targets, grants, script};
use crate::workspace::output;

const CALLS: usize = 2000;
const SESSION: &str = "0b9d4c1e-7a52-4f0e-9d3b-2f6c8a1e5d77";

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    output(
        Command::new("git")
            .args(["init", "--quiet"])
            .arg(bench.path("shop")),
    )?;
    targets.at_most(
        "KB of store for a granted call",
        kilobytes_of_a_call(bench)?,
        1.5,
    );

    let few = idle_share(bench, 3)?;
    let many = idle_share(bench, 3000)?;
    targets.note("an idle screen with 3 requests, % of a core", few * 100.0);
    targets.note(
        "an idle screen with 3,000 requests, % of a core",
        many * 100.0,
    );
    targets.at_most("3,000 requests against 3", many / few, 1.25);
    Ok(())
}

/// The hook's next call, in the mode where an ungranted command opens a request.
fn write_call(bench: &Bench, command: &str) -> Result<()> {
    let call = json!({
        "session_id": SESSION,
        "cwd": bench.path("shop"),
        "permission_mode": "dontAsk",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    bench.write("call.json", call.to_string())
}

fn kilobytes_of_a_call(bench: &Bench) -> Result<f64> {
    let mut grant = bench.gate("grant create --scope global --tool shell --tier T3");
    output(grant.args(["--command", "cargo test", "--store", "calls.db"]))?;

    let before = store_size(bench)?;
    for nth in 0..CALLS {
        write_call(bench, &format!("cargo test --quiet case_{nth}"))?;
        grants::allowed_call(bench, "calls.db")?;
    }
    Ok((store_size(bench)? - before) as f64 / 1000.0 / CALLS as f64)
}

fn store_size(bench: &Bench) -> Result<u64> {
    let journal = fs::metadata(bench.path("calls.db-wal")).map_or(0, |file| file.len());
    ensure!(journal == 0, "the store's journal was not folded in");
    Ok(fs::metadata(bench.path("calls.db"))?.len())
}

/// The share of a core that `gate tui` takes, with this many requests open.
fn idle_share(bench: &Bench, requests: usize) -> Result<f64> {
    let store = format!("{requests}.db");
    for nth in 0..requests {
        write_call(bench, &format!("make target{nth}"))?;
        grants::hook(bench, &store)?;
    }

    let mut watch = Command::new("python3");
    watch
        .arg(script("idle_screen.py"))
        .arg(&bench.binary)
        .arg(bench.path(&store));
    Ok(output(&mut watch)?.trim().parse()?)
}
