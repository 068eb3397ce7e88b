//! Beats, drills, the digest and the review, as a scheduler runs them.

use std::{path::Path, process::Command};

use serde_json::{Value, json};

use crate::{Sandbox, json};

const USER_FILE: &str = "config/gate/gate.toml";
const QUIET: &str = "[gates.heartbeat.loops]\nmailbox = '1h'\n\
                     [gates.overdue.duties]\nfec = 'off'\nreconcile = 'off'\nrestore = 'off'\ngame-day = 'off'\n";

fn gate(sandbox: &Sandbox, line: &str) -> Command {
    let mut gate = sandbox.command(line);
    gate.env("GATE_NOW", "2026-03-02T08:00:00Z")
        .envs(["PATH"].map(|name| (name, std::env::var_os(name).unwrap())));
    gate
}

fn status(sandbox: &Sandbox, line: &str) -> i32 {
    gate(sandbox, line).output().unwrap().status.code().unwrap()
}

fn reply(sandbox: &Sandbox, line: &str) -> Value {
    json(gate(sandbox, line))
}

/// The example drills are in Python.
#[cfg(unix)]
fn has_python() -> bool {
    gate_testing::outside::has(
        "python3",
        &[
            "-c",
            "import sqlite3, sys; sys.exit(sys.version_info < (3, 9))",
        ],
    )
}

#[test]
fn an_untrusted_file_never_gives_all_green() {
    let sandbox = Sandbox::new();
    sandbox.write(USER_FILE, QUIET);
    assert_eq!(
        ["digest", "beat mailbox", "digest"].map(|line| status(&sandbox, line)),
        [1, 0, 0]
    );
    sandbox.write("gate.toml", "[gates.heartbeat.loops]\nbank = '1d'\n");
    assert_eq!(
        reply(&sandbox, "digest")["problems"][0]["kind"],
        "settings-withheld"
    );
    assert_eq!(status(&sandbox, "trust"), 0);
    assert_eq!(
        reply(&sandbox, "digest")["problems"][0]["kind"],
        "loop-never"
    );
}

#[cfg(unix)]
#[test]
fn the_digest_beats_only_once_its_command_has_delivered_it() {
    let sandbox = Sandbox::new();
    let deliver = |script: &str, timeout: &str| {
        sandbox.write(
            USER_FILE,
            format!("{QUIET}[digest]\ncommand = ['sh', '-c', '{script}']\ntimeout = '{timeout}'"),
        );
    };
    let beats = || {
        reply(&sandbox, "events __heartbeats__")
            .as_array()
            .unwrap()
            .len()
    };
    for (script, timeout, words) in [
        ("echo no route >&2; exit 7", "1m", "no route"),
        ("sleep 60", "50ms", "did not end"),
    ] {
        deliver(script, timeout);
        let failed = reply(&sandbox, "digest");
        assert!(
            failed["error"].as_str().unwrap().contains(words),
            "{failed}"
        );
        assert_eq!((status(&sandbox, "digest"), beats()), (2, 0));
    }
    deliver("(echo $DIGEST_GREEN; cat) >sent.txt", "1m");
    assert_eq!(
        (
            status(&sandbox, "digest --dry-run"),
            beats(),
            sandbox.path("sent.txt").exists()
        ),
        (1, 0, false)
    );
    let sent = reply(&sandbox, "digest");
    let received = std::fs::read_to_string(sandbox.path("sent.txt")).unwrap();
    assert_eq!(
        (received, beats()),
        (format!("false\n{}", sent["text"].as_str().unwrap()), 1)
    );
    assert_eq!(
        reply(&sandbox, "review --week this --record accurate")["spotCheck"]["drawn"]["id"],
        sent["id"]
    );
}

#[test]
fn a_drill_that_waits_has_no_result_and_resuming_twice_records_once() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "w.toml",
        "[[stage]]\nname = 'read'\ngates = [{ use = 'approval', inputs = { artifact = 'plan.json' } }]",
    );
    assert_eq!(status(&sandbox, "drill run restore w.toml --session s"), 3);
    assert_eq!(reply(&sandbox, "drill list")[3]["state"], "never");
    let request = reply(&sandbox, "approvals list")[0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(status(&sandbox, &format!("approvals approve {request}")), 0);
    let resume =
        || reply(&sandbox, "drill run restore w.toml --session s --resume")["recorded"].take();
    assert_eq!(
        resume(),
        json!({"duty": "restore", "passed": true, "session": "s", "drill": true})
    );
    assert_eq!(resume(), Value::Null);
}

#[test]
fn a_drill_cannot_stand_for_the_reconciliation() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "w.toml",
        "[[stage]]\nname = 'idle'\nrun = ['true']\nproduces = 'out'",
    );
    let refused = reply(&sandbox, "drill run Reconcile w.toml");
    assert!(
        refused["error"]
            .as_str()
            .unwrap()
            .contains("gate check reconcile"),
        "{refused}"
    );
    assert_eq!(reply(&sandbox, "drill list")[2]["state"], "never");
}

#[cfg(unix)]
#[test]
fn the_example_drills_pass_and_their_faulty_inputs_fail() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/drills");
    for (name, input, rank) in [
        ("restore", "backup=faulty/backup.sql", 3),
        ("game-day", "routes=faulty/routes.json", 1),
    ] {
        for (flags, code, state) in [
            (String::new(), 0, "ok"),
            (format!("--input {input}"), 1, "failed"),
        ] {
            let ran = gate(&sandbox, &format!("drill run {name} {name}.toml {flags}"))
                .current_dir(&examples)
                .output();
            assert_eq!(ran.unwrap().status.code(), Some(code), "{name} {flags}");
            assert_eq!(reply(&sandbox, "drill list")[rank]["state"], state);
        }
    }
}

#[test]
fn the_review_is_also_a_page_and_creates_no_store() {
    let sandbox = Sandbox::new();
    let page = String::from_utf8(
        gate(&sandbox, "review --format html")
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    assert!(page.starts_with("<!doctype html>") && page.contains("Review of 2026-W09"));
    assert_eq!(
        ["review --format csv", "drill list --format html"].map(|line| status(&sandbox, line)),
        [2, 2]
    );
    assert!(!sandbox.path("data").exists());
}

#[cfg(unix)]
#[test]
fn the_digest_lists_a_failed_check_of_the_books_and_a_refutation() {
    if !has_python() {
        return;
    }
    let sandbox = Sandbox::new();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/drills");
    sandbox.write(USER_FILE, QUIET);
    sandbox.write(
        "no.sh",
        r#"echo '{"verdict": "refuted", "reasons": ["no run"]}'"#,
    );
    status(&sandbox, "beat mailbox");
    for (command, digest) in [("drill run restore", 0), ("run", 1)] {
        let line = format!("{command} restore.toml --input backup=faulty/backup.sql");
        assert_eq!(
            gate(&sandbox, &line)
                .current_dir(&examples)
                .output()
                .unwrap()
                .status
                .code(),
            Some(1)
        );
        assert_eq!(status(&sandbox, "digest"), digest, "{command}");
    }
    assert_eq!(
        status(&sandbox, "verify --artifact plan.json -- sh no.sh"),
        1
    );
    let problems = reply(&sandbox, "digest")["problems"].take();
    assert_eq!(
        [&problems[0]["kind"], &problems[1]["kind"]],
        ["check-failed", "refutation"]
    );
}
