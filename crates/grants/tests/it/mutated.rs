//! Damaged shell lines. Nothing is run.

use std::sync::Arc;

use gate_core::{Artifact, Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{GrantScope, GrantsGate, Terms, Tier, desk};
use gate_testing::{accepted, block_on};
use serde_json::json;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "git status && X=1 env -i cargo test 'a é' \"$HOME\" 2>&1 | tee out.txt",
        "for f in *.rs; do sh -c \"cat ${f:-a} $(ls `pwd`)\"; done <<EOF\n$((1 + 2))\nEOF",
        "git log -n 3 -- {a,b}/c $'\\x41' # why",
        "cat <<'' | case ${a[1]} in a) [[ -f $[1] ]];; esac\nx\n\n",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    block_on(line(&text))
}

async fn line(line: &str) -> bool {
    let engine = Engine::new(Registry::new().with(GrantsGate)).with_log(Arc::new(MemoryLog::new()));
    let terms = Terms::new(GrantScope::Global, &Scope::default(), "shell", Tier::T3)
        .unwrap()
        .command("git")
        .unwrap();
    engine
        .commit(|cx| desk::grant(cx, vec![terms.clone()]))
        .await
        .unwrap();
    let call =
        json!({"tool": "shell", "tier": "T3", "input": {"command": format!("make\n{line}")}});
    let check = Check::new("grants").input("call", Artifact::from_bytes("call", call.to_string()));
    let report = engine.check(check, &Scope::session("s")).await;
    assert_ne!(report.verdict(), Verdict::Pass);
    // The time limit is a last resort, which leaves a thread running.
    assert!(line.contains("took") || !format!("{report:?}").contains("took too long"));
    accepted(report.error.map_or(Ok(()), Err)).is_some()
}

#[test]
fn no_line_hides_an_uncovered_command() {
    gate_testing::mutate(&seeds(), 300, read);
}
