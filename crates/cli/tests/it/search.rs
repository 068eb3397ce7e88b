//! `gate search`.

use serde_json::{Value, json};

use crate::Sandbox;

/// Checks a call in the session `s`.
pub fn call(sandbox: &Sandbox, tool: &str, input: Value) -> Value {
    let call = json!({"tool": tool, "tier": "T3", "input": input});
    sandbox.write("call.json", call.to_string());
    sandbox.json("check grants --call call.json --session s")
}

fn found(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let entries = sandbox.json(&format!("search {flags}"));
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |entry: &Value| format!("{} {}", text(&entry["outcome"]), text(&entry["subject"]));
    entries.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_call_is_found_by_its_command_path_person_and_project() {
    let sandbox = Sandbox::new();
    sandbox.run("grant create --scope project --tool shell --tier T3 --command make --by Zoé");
    call(&sandbox, "shell", json!({"command": "make docs/site"}));
    let pending = call(&sandbox, "file_write", json!({"path": "docs/été.md"}));
    let request = pending["summary"]["requestId"].as_str().unwrap();
    sandbox.run(&format!("approvals reject {request} --reason no --by bob"));

    let made = "AUTO_APPROVED make docs/site";
    let rejected = "REJECTED docs/été.md";
    let asked = "ASKED docs/été.md";
    let root = dunce::canonicalize(sandbox.path("")).unwrap();
    let whole_path = format!("--path {}", root.join("docs/site").display());
    for (flags, expected) in [
        ("", vec![rejected, asked, made]),
        ("--limit 1", vec![rejected]),
        ("--command MAKE", vec![made]),
        ("--path ./docs/ete", vec![rejected, asked]),
        (whole_path.as_str(), vec![made]),
        ("--person zoe", vec![made]),
        ("--person bob --path docs", vec![rejected]),
        ("--person bob --command make", vec![]),
        ("--project . --command make", vec![made]),
        ("--project /srv/elsewhere", vec![]),
        ("--session other", vec![]),
    ] {
        assert_eq!(found(&sandbox, flags), expected, "{flags}");
    }
}

#[test]
fn a_revoked_grant_still_names_who_made_it() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "grant create --scope session --session s --tool shell --tier T3 --command make --by ada",
    );
    call(&sandbox, "shell", json!({"command": "make all"}));
    let grants = sandbox.json("grant list");
    let id = grants[0]["id"].as_str().unwrap();
    sandbox.run(&format!("grant revoke {id} --by bob"));

    let printed = String::from_utf8(sandbox.run(&format!("search --grant {id}")).stdout).unwrap();
    assert!(printed.contains("shell  make all"), "{printed}");
    let rule = format!("rule {id}, made by ada, revoked by bob");
    assert!(printed.contains(&rule), "{printed}");
}

#[test]
fn a_secret_cannot_be_found() {
    let sandbox = Sandbox::new();
    let command = "deploy --password hunter2hunter2";
    call(&sandbox, "shell", json!({"command": command}));
    assert_eq!(found(&sandbox, "--command deploy").len(), 1);
    assert!(found(&sandbox, "--command hunter2").is_empty());
}
