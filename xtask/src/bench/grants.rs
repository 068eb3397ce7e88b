use std::{fs, process::Command};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Bench, Measure};
use crate::{peers, workspace};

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

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let at = |name: &str| bench.folder().join(name);
    for (store, grants, events) in [("small.db", 10, 0), ("large.db", GRANTS, EVENTS)] {
        let mut fill = workspace::cargo(&["bench", "--quiet", "--bench", "grants_store", "--"]);
        workspace::output(
            fill.arg(at(store))
                .args([grants.to_string(), events.to_string()]),
        )?;
    }
    let rule =
        |nth| json!({"tool": "shell", "tier": 3, "command": ["make", format!("target{nth}")]});
    fs::write(
        at("grants.json"),
        json!({"grants": Vec::from_iter((0..GRANTS).map(rule))}).to_string(),
    )?;
    fs::write(at("policy.rego"), POLICY)?;
    let input = json!({"command": "make target7 -j2"});
    let call = json!({"session_id": "bench", "cwd": bench.folder(), "tool_name": "Bash", "tool_input": input});
    fs::write(at("call.json"), call.to_string())?;

    let opa = peers::conda("opa", "opa")?;
    let hook = |store: &str| -> Result<Measure> {
        let mut gate = bench.gate();
        Measure::of(
            gate.args(["hook", "claude-code", "--store", store])
                .stdin(fs::File::open(at("call.json"))?),
        )
    };
    let peer = || {
        let mut eval = Command::new(&opa);
        eval.args([
            "eval",
            "-d",
            "policy.rego",
            "-d",
            "grants.json",
            "-i",
            "call.json",
            "-f",
            "raw",
            "data.gate.allow",
        ]);
        Measure::of(eval.current_dir(bench.folder()))
    };
    let [small, large, peer] = Measure::in_turn(
        [
            &mut || hook("small.db"),
            &mut || hook("large.db"),
            &mut || peer(),
        ],
        ROUNDS,
    )?;
    ensure!(
        small.printed.contains("\"allow\"") && large.printed.contains("\"allow\""),
        "the hook said {}",
        large.printed
    );
    ensure!(peer.printed.trim() == "true", "opa said {}", peer.printed);
    small.show("gate hook, 10 grants");
    large.show("gate hook, 10,000 grants, 100,000 events");
    peer.show("opa eval, 10,000 grants");
    bench.target("CPU, against 10 grants", large.cpu / small.cpu, 1.5);
    bench.target("CPU, against opa eval", large.cpu / peer.cpu, 0.2);
    Ok(())
}
