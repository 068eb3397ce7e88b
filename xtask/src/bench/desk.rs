//! What a working day costs: the room that a call takes in the store, and a screen left open.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Bench;
use crate::workspace;

const CALLS: usize = 2000;
const SESSION: &str = "0b9d4c1e-7a52-4f0e-9d3b-2f6c8a1e5d77";

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let project = bench.folder().join("shop");
    workspace::output(Command::new("git").args(["init", "--quiet"]).arg(&project))?;
    room_of_a_call(bench, &project)?;
    idle_screen(bench, &project)
}

/// Sends a command to Claude Code's hook, in the mode where an ungranted one opens a request.
fn hook(bench: &Bench, project: &Path, store: &str, command: &str) -> Result<String> {
    let call = json!({
        "session_id": SESSION,
        "cwd": project,
        "permission_mode": "dontAsk",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    let file = bench.folder().join("call.json");
    fs::write(&file, call.to_string())?;
    workspace::output(
        bench
            .gate()
            .args(["hook", "claude-code", "--store", store])
            .stdin(fs::File::open(file)?),
    )
}

fn room_of_a_call(bench: &mut Bench, project: &Path) -> Result<()> {
    let grant = [
        "grant",
        "create",
        "--scope",
        "global",
        "--tool",
        "shell",
        "--tier",
        "T3",
        "--command",
        "cargo test",
    ];
    workspace::output(bench.gate().args(grant).args(["--store", "calls.db"]))?;
    let size = || -> Result<u64> {
        let journal =
            fs::metadata(bench.folder().join("calls.db-wal")).map_or(0, |file| file.len());
        ensure!(journal == 0, "the store's journal was not folded in");
        Ok(fs::metadata(bench.folder().join("calls.db"))?.len())
    };
    let before = size()?;
    for nth in 0..CALLS {
        let reply = hook(
            bench,
            project,
            "calls.db",
            &format!("cargo test --quiet case_{nth}"),
        )?;
        ensure!(reply.contains("\"allow\""), "the hook said {reply}");
    }
    let kilobytes = (size()? - before) as f64 / 1000.0 / CALLS as f64;
    bench.target("KB of store for a granted call", kilobytes, 1.5);
    Ok(())
}

fn idle_screen(bench: &mut Bench, project: &Path) -> Result<()> {
    let share_with = |requests: usize| -> Result<f64> {
        let store = format!("{requests}.db");
        for nth in 0..requests {
            hook(bench, project, &store, &format!("make target{nth}"))?;
        }
        let mut script = Command::new("python3");
        script.arg(workspace::root().join("xtask/src/bench/idle_screen.py"));
        script.arg(&bench.binary).arg(bench.folder().join(store));
        Ok(workspace::output(&mut script)?.trim().parse()?)
    };
    let few = share_with(3)?;
    let many = share_with(3000)?;
    bench.figure("an idle screen with 3 requests, % of a core", few * 100.0);
    bench.figure(
        "an idle screen with 3,000 requests, % of a core",
        many * 100.0,
    );
    bench.target("3,000 requests against 3", many / few, 1.25);
    Ok(())
}
