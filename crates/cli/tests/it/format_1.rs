//! What version 0.1.0 wrote, every later version must open. If one of these fails, mend the code,
//! never the fixture.

use std::path::Path;

use serde_json::json;

use super::*;

const HEAD: &str = "62-83f0915f02d3f49c4813d56e7c5d12ee46fba32233da73f3c87aa8cfab227ea4";
const PACK_DIGEST: &str = "1ab8343fc952ea05d7c7ffe37dfe53512a74ad0400f004e2e6786697f7604eb9";

fn copied() -> Sandbox {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            match entry.path().is_dir() {
                true => copy(&entry.path(), &to.join(entry.file_name())),
                false => {
                    fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap()
                }
            }
        }
    }
    let sandbox = Sandbox::new();
    copy(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"),
        &sandbox.path(""),
    );
    sandbox
}

fn gate(sandbox: &Sandbox, line: &str) -> Value {
    let mut gate = sandbox.command(line);
    gate.envs([
        ("GATE_STORE", "gate.db"),
        ("GATE_NOW", "2026-04-02T09:00:00Z"),
    ]);
    crate::json(gate)
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap_or_else(|| panic!("{list}"))
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

#[test]
fn the_store_verifies_and_its_events_mean_what_they_meant() {
    let sandbox = copied();
    let gate = |line: &str| gate(&sandbox, line);
    let verified = gate("log verify");
    assert_eq!([&verified["verdict"], &verified["head"]], ["pass", HEAD]);
    let sessions = gate("session list");
    assert_eq!(
        column(&sessions, "id"),
        json!(["calls", "eval", "books", "february"])
    );
    assert_eq!(
        column(&sessions, "completed"),
        json!([false, false, false, true])
    );
    assert_eq!(
        column(&gate("grant list"), "command"),
        json!([["git", "status"], ["git", "push"]])
    );
    assert_eq!(gate("approvals list"), json!([]));
    assert_eq!(
        column(&gate("ack --list"), "reason"),
        json!(["A draft entry was deleted"])
    );
    let atom = gate("atom show extract");
    assert_eq!(
        json!([atom["level"], atom["reversible"], atom["streak"]]),
        json!(["A0", true, 1])
    );
    sandbox.write(
        "config/gate/gate.toml",
        "[gates.heartbeat.loops]\nmailbox = '1h'",
    );
    assert_eq!(
        column(&gate("digest --dry-run")["problems"], "kind")[0],
        "loop-silent"
    );
}

#[test]
fn every_check_replays_unless_its_gate_now_needs_another_answer() {
    let sandbox = copied();
    for (session, count) in [("calls", 3), ("eval", 2), ("books", 2), ("february", 11)] {
        let replay = gate(&sandbox, &format!("replay {session}"));
        assert_eq!(
            replay["checks"].as_array().map(Vec::len),
            Some(count),
            "{replay}"
        );
        for check in replay["checks"].as_array().unwrap() {
            let lacks_an_answer = check["detail"]
                .as_str()
                .is_some_and(|detail| detail.contains("holds no answer"));
            assert!(
                check["status"] == "same" || lacks_an_answer,
                "{session}: {check}"
            );
        }
    }
}

#[test]
fn the_store_takes_more_events_and_its_grants_still_decide() {
    let sandbox = copied();
    for (command, verdict) in [
        ("git status", "pass"),
        ("git push", "fail"),
        ("make", "pending"),
    ] {
        sandbox.write(
            "call.json",
            json!({"tool": "shell", "tier": "T3", "input": {"command": command}}).to_string(),
        );
        assert_eq!(
            gate(&sandbox, "check grants --call call.json --session calls")["verdict"],
            verdict
        );
    }
    let verified = gate(&sandbox, &format!("log verify --head {HEAD}"));
    assert!(
        verified["verdict"] == "pass" && verified["events"].as_u64() > Some(62),
        "{verified}"
    );
}

#[test]
fn the_export_fills_a_new_store_with_the_same_log() {
    let sandbox = copied();
    let imported = gate(&sandbox, "log import log.jsonl --store new.db");
    assert_eq!(
        json!([imported["head"], imported["artifacts"]]),
        json!([HEAD, 50])
    );
    assert_eq!(
        gate(
            &sandbox,
            &format!("log verify --head {HEAD} --store new.db")
        )["verdict"],
        "pass"
    );
    assert_eq!(
        gate(&sandbox, "events february --store new.db"),
        gate(&sandbox, "events february")
    );
}

#[test]
fn the_pack_verifies_and_the_store_gives_its_month_again() {
    let sandbox = copied();
    for (flags, anchor) in [
        (String::new(), "store"),
        (format!("--store none.db --digest {PACK_DIGEST}"), "digest"),
    ] {
        let verified = gate(&sandbox, &format!("pack verify pack {flags}"));
        assert_eq!(
            [&verified["verdict"], &verified["anchor"]],
            ["pass", anchor]
        );
    }
    let again = gate(
        &sandbox,
        "pack 2026-02 --out again --recorded-in /srv/example",
    );
    assert_eq!([&again["records"], &again["invoices"]], [61, 2]);
    sandbox.write("pack/summary.md", "All is well.");
    assert_eq!(
        column(&gate(&sandbox, "pack verify pack")["problems"], "kind"),
        json!(["changed"])
    );
}

#[test]
fn a_store_that_lost_a_whole_session_is_not_exported() {
    let sandbox = copied();
    // Every chain that is left is whole, and an import would number the events anew.
    let db = rusqlite::Connection::open(sandbox.path("gate.db")).unwrap();
    db.execute("DELETE FROM keys WHERE stream = 'books'", [])
        .unwrap();
    let lost = db
        .execute("DELETE FROM events WHERE stream = 'books'", [])
        .unwrap();
    drop(db);

    let refusal = gate(&sandbox, "log export again.jsonl");
    let problem = format!("events that are missing from the commit order: {lost}");
    assert_eq!(refusal, json!({"verdict": "fail", "problems": [problem]}));
    assert!(!sandbox.path("again.jsonl").exists());
}
