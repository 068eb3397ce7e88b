//! An edit's diff is shown while its request is open, and is nowhere afterwards.

use std::{fs, io::Write, path::Path, process::Stdio};

use serde_json::{Value, json};

use crate::Sandbox;

const TAX: &str = "import os\n\n\n\n\nRATE = 0.20\nFLOOR = 5\n";

/// Sends a tool call through an agent's hook, which leaves its request open.
fn ask(sandbox: &Sandbox, agent: &str, tool: &str, input: Value) {
    let event = if agent == "gemini" {
        "BeforeTool"
    } else {
        "PreToolUse"
    };
    let payload = json!({
        "hook_event_name": event, "session_id": "s", "cwd": sandbox.0.path(),
        "permission_mode": "bypassPermissions", "tool_name": tool, "tool_input": input,
    });
    let mut hook = sandbox.command(&format!("hook {agent} --wait 1ms"));
    let mut hook = hook
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    write!(hook.stdin.take().unwrap(), "{payload}").unwrap();
    hook.wait().unwrap();
}

fn listed(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.run("approvals list").stdout).unwrap()
}

fn answer(sandbox: &Sandbox, how: &str) {
    let id = sandbox.json("approvals list")[0]["id"].take();
    let line = format!("approvals {how} {}", id.as_str().unwrap());
    assert!(sandbox.run(&line).status.success());
}

fn holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), text)),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text),
    }
}

#[test]
fn every_edit_tool_shows_its_diff_until_it_is_answered() {
    let sandbox = Sandbox::new();
    sandbox.write("tax.py", TAX);
    let cell = json!({"id": "c1", "source": ["RATE = 0.20\n", "FLOOR = 5"]});
    sandbox.write("tax.ipynb", json!({"cells": [cell]}).to_string());

    let edit = json!({"file_path": "tax.py", "old_string": "0.20", "new_string": "0.02"});
    let edits =
        json!({"file_path": "tax.py", "edits": [{"old_string": "0.20", "new_string": "0.02"}]});
    let write = json!({"file_path": "tax.py", "content": TAX.replace("0.20", "0.02")});
    let cell = json!({
        "notebook_path": "tax.ipynb", "cell_id": "c1", "new_source": "RATE = 0.02\nFLOOR = 5",
    });
    let patch = "*** Begin Patch\n*** Update File: tax.py\n@@\n-RATE = 0.20\n+RATE = 0.02\n \
                 FLOOR = 5\n*** End Patch\n";
    for (agent, tool, input) in [
        ("claude-code", "Edit", edit.clone()),
        ("claude-code", "MultiEdit", edits),
        ("claude-code", "Write", write.clone()),
        ("claude-code", "NotebookEdit", cell),
        ("codex", "apply_patch", json!({"command": patch})),
        ("gemini", "replace", edit),
        ("gemini", "write_file", write),
    ] {
        ask(&sandbox, agent, tool, input.clone());
        let shown = listed(&sandbox);
        let diff = "    - RATE = 0.20\n    + RATE = 0.02\n      FLOOR = 5\n";
        assert!(shown.contains(diff), "{tool}: {shown}");
        assert!(!shown.contains("import os") && !shown.contains("sha256"));

        answer(&sandbox, "approve");
        assert!(!holds(&sandbox.path("data"), "RATE"), "{tool}");
        ask(&sandbox, agent, tool, input);
    }
    assert!(sandbox.run("log verify").status.success());
    assert!(sandbox.run("replay s").status.success());
}

#[test]
fn a_rejected_a_lapsed_and_a_granted_edit_leave_no_contents() {
    let sandbox = Sandbox::new();
    let data = sandbox.path("data");
    let write = |text: &str| {
        let input = json!({"file_path": "src/tax.py", "content": text});
        ask(&sandbox, "claude-code", "Write", input);
    };

    write("RATE = 1");
    assert!(holds(&data, "RATE"));
    answer(&sandbox, "reject --reason no");
    assert!(!holds(&data, "RATE"));

    write("RATE = 2");
    sandbox.write("config/gate/gate.toml", "now = \"2200-01-01T00:00:00Z\"");
    sandbox.run("grant list");
    assert!(!holds(&data, "RATE"));

    sandbox.write("config/gate/gate.toml", "");
    answer(&sandbox, "approve --grant project --narrow");
    assert!(sandbox.json("grant list")[0]["path"].is_string());
    write("RATE = 3");
    assert_eq!(sandbox.json("approvals list"), json!([]));
    assert!(!holds(&data, "RATE"));
}

#[test]
fn a_diff_hides_secrets_obeys_no_character_and_says_when_it_is_cut() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "DB_PASSWORD=Zq81xkPw77\n");
    let edit = json!({"file_path": ".env", "old_string": "Zq81xkPw77", "new_string": "Hv52mtRc90"});
    ask(&sandbox, "claude-code", "Edit", edit);
    let long = format!("\u{1b}[2J\u{202e}\n{}", "line\n".repeat(2004));
    let write = json!({"file_path": "long.txt", "content": long});
    ask(&sandbox, "claude-code", "Write", write);

    let code = "secret = \"a/b+c9Xk2Lm8Qw==\"\ntoken = os.system(\"make\")\n";
    let write = json!({"file_path": "keys.py", "content": code});
    ask(&sandbox, "claude-code", "Write", write);

    let shown = listed(&sandbox);
    for words in [
        "+ secret = \"[***]\"\n    + token = os.system(\"make\")\n",
        "- DB_PASSWORD=[***]\n    + DB_PASSWORD=[***]\n",
        "+ ␛[2J�\n",
        "This diff is cut. Lines that you would approve unseen: 5.",
    ] {
        assert!(shown.contains(words), "{words}");
    }
    for secret in ["Zq81xkPw77", "Hv52mtRc90"] {
        assert!(!holds(&sandbox.path("data"), secret));
    }
}

#[test]
fn an_edit_is_no_way_to_read_a_denied_file() {
    let sandbox = Sandbox::new();
    sandbox.write("salaries.txt", "Ada 90000\n");
    sandbox.run("grant create --scope project --tool file_read --path salaries.txt --deny");
    let write = json!({"file_path": "salaries.txt", "content": "none"});
    ask(&sandbox, "claude-code", "Write", write);

    let shown = listed(&sandbox);
    assert!(
        shown.contains("+ none") && shown.contains("is not shown"),
        "{shown}"
    );
    assert!(!holds(&sandbox.path("data"), "Ada 90000"));
}
