//! One whole hook process, on a small store and a large one, beside `opa eval`.

use std::{fs::File, process::Command};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Bench, Measure, Targets, cargo_bench};
use crate::{peers, workspace::output};

const GRANTS: usize = 10_000;
const EVENTS: usize = 100_000;
const ROUNDS: usize = 61;

/// The same rules, and less work: it splits on spaces, and records nothing.
const POLICY: &str = r#"package gate
default allow := false
words := split(input.tool_input.command, " ")
allow if {
    some grant in data.grants
    grant.tool == "shell"
    grant.tier >= 3
    array.slice(words, 0, count(grant.command)) == grant.command
}
"#;

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    for (store, grants, events) in [("small.db", 10, 0), ("large.db", GRANTS, EVENTS)] {
        let mut fill = cargo_bench("grants_store");
        fill.arg(bench.path(store));
        output(fill.args([grants.to_string(), events.to_string()]))?;
    }
    write_call(bench)?;
    let mut opa = opa_eval(bench)?;

    let [small, large, peer] = Measure::in_turn(
        [
            &mut || allowed_call(bench, "small.db"),
            &mut || allowed_call(bench, "large.db"),
            &mut || Measure::of(&mut opa),
        ],
        ROUNDS,
    )?;
    ensure!(peer.printed.trim() == "true", "opa said {}", peer.printed);

    small.show("gate hook, 10 grants");
    large.show("gate hook, 10,000 grants, 100,000 events");
    peer.show("opa eval, 10,000 grants");
    targets.at_most("CPU, against 10 grants", large.cpu / small.cpu, 1.5);
    targets.at_most("CPU, against opa eval", large.cpu / peer.cpu, 0.2);
    Ok(())
}

/// A call that a grant of `make target7` covers.
pub(super) fn write_call(bench: &Bench) -> Result<()> {
    let call = json!({
        "session_id": "bench",
        "cwd": bench.folder(),
        "tool_name": "Bash",
        "tool_input": {"command": "make target7 -j2"},
    });
    bench.write("call.json", call.to_string())
}

/// Sends `call.json` to Claude Code's hook.
pub(super) fn hook(bench: &Bench, store: &str) -> Result<Measure> {
    let mut hook = bench.gate(&format!("hook claude-code --store {store}"));
    let run = Measure::of(hook.stdin(File::open(bench.path("call.json"))?))?;
    ensure!(run.status.success(), "the hook ended with {}", run.status);
    Ok(run)
}

/// Like [`hook`], for a call that must be allowed.
pub(super) fn allowed_call(bench: &Bench, store: &str) -> Result<Measure> {
    let run = hook(bench, store)?;
    ensure!(
        run.printed.contains("\"allow\""),
        "the hook said {}",
        run.printed
    );
    Ok(run)
}

fn opa_eval(bench: &Bench) -> Result<Command> {
    let grants: Vec<Value> = (0..GRANTS)
        .map(|nth| ["make".to_owned(), format!("target{nth}")])
        .map(|command| json!({"tool": "shell", "tier": 3, "command": command}))
        .collect();
    bench.write("grants.json", json!({"grants": grants}).to_string())?;
    bench.write("policy.rego", POLICY)?;

    let line = "eval -d policy.rego -d grants.json -i call.json -f raw data.gate.allow";
    let mut opa = Command::new(peers::conda("opa", "opa")?);
    opa.args(line.split(' ')).current_dir(bench.folder());
    Ok(opa)
}
