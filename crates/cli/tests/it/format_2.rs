//! A store of format 2, which every later version must open. If one of these fails, mend the code,
//! never the fixture.

use gate_core::Digest;
use serde_json::json;

use super::*;

/// A copy of the fixture, with its export imported into `imported.db`.
fn copied() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["gate.db", "log.jsonl", "checkpoints.txt"] {
        let fixture = format!(
            "{}/tests/fixtures/format-2/{name}",
            env!("CARGO_MANIFEST_DIR")
        );
        sandbox.write(name, fs::read(fixture).unwrap());
    }
    assert_eq!(
        gate(&sandbox, "imported.db", "log import log.jsonl")["verdict"],
        "pass"
    );
    sandbox
}

fn gate(sandbox: &Sandbox, store: &str, line: &str) -> Value {
    let mut gate = sandbox.command(line);
    gate.envs([("GATE_STORE", store), ("GATE_NOW", "2026-03-01T09:00:00Z")]);
    crate::json(gate)
}

#[test]
fn the_store_and_its_export_verify_against_checkpoints_from_before_and_after_their_erasures() {
    let sandbox = copied();
    let checkpoints = fs::read_to_string(sandbox.path("checkpoints.txt")).unwrap();
    assert_eq!(checkpoints.lines().count(), 2);
    for store in ["gate.db", "imported.db"] {
        for head in checkpoints.lines() {
            let verified = gate(&sandbox, store, &format!("log verify --head {head}"));
            assert!(
                verified["verdict"] == "pass" && verified["erased"].as_u64() > Some(0),
                "{verified}"
            );
        }
        assert_eq!(
            gate(&sandbox, store, "log head").as_str(),
            checkpoints.lines().last()
        );
    }
}

#[test]
fn checks_replay_unless_they_were_erased() {
    let sandbox = copied();
    for store in ["gate.db", "imported.db"] {
        for (session, verdict) in [
            ("large", "pass"),
            ("february", "pass"),
            ("private", "error"),
            ("note", "error"),
        ] {
            let replay = gate(&sandbox, store, &format!("replay {session}"));
            assert_eq!(replay["verdict"], verdict, "{replay}");
        }
    }
}

#[test]
fn its_events_mean_what_they_meant() {
    let sandbox = copied();
    let gate = |line: &str| gate(&sandbox, "gate.db", line);
    assert_eq!(gate("approvals list"), json!([]));
    for (command, verdict) in [("cargo test", "pass"), ("make", "pending")] {
        sandbox.write(
            "call.json",
            json!({"tool": "shell", "tier": "T3", "input": {"command": command}}).to_string(),
        );
        assert_eq!(
            gate("check grants --call call.json --session private")["verdict"],
            verdict
        );
    }
    let erasure = gate("events __erasures__")[0].take();
    assert_eq!(
        [&erasure["actor"], &erasure["target"]],
        ["user:alice", "session private"]
    );

    let large = Digest::of(format!("[{}0]\n", "0,".repeat(600_000)));
    assert_eq!(
        gate(&format!("log erase --artifact {large} --reason test"))["artifacts"],
        1
    );
    assert_eq!(gate("log verify")["verdict"], "pass");
}
