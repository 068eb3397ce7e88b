//! A feature's folder, `gate criteria`, and the hook for plans.

use std::fs;

use serde_json::{Value, json};

use crate::Sandbox;

const REQUIREMENTS: &str = "## Requirements\n### Requirement 1\n#### Acceptance Criteria\n\
                            1. THE gate SHALL open at dawn\n2. THE gate SHALL shut at dusk\n";
const BOTH: &str = "- [ ] 1. Add a clock\n  - _Requirements: 1.1, 1.2_\n";
const ONE: &str = "- [ ] 1. Add a clock\n  - _Requirements: 1.1_\n";

impl Sandbox {
    fn review(&self, plan: &str) -> Value {
        let sent = self.sent("PreToolUse", "ExitPlanMode", json!({"plan": plan}));
        let output = self
            .start_hook("claude-code-plan", &sent)
            .wait_with_output();
        serde_json::from_slice(&output.unwrap().stdout).unwrap()
    }
}

fn denial(reply: &Value) -> &str {
    let output = &reply["hookSpecificOutput"];
    assert_eq!(output["permissionDecision"], "deny", "{reply}");
    output["permissionDecisionReason"].as_str().unwrap()
}

#[test]
fn a_folder_gives_its_brief_and_its_plan() {
    let sandbox = Sandbox::new();
    let report = |line: &str| sandbox.json(&format!("check brief-echo {line}"));

    sandbox.write("coop/requirements.md", REQUIREMENTS);
    assert!(report("coop")["error"].to_string().contains("no plan"));

    sandbox.write("coop/tasks.md", BOTH);
    sandbox.write("other.md", ONE);
    for line in ["coop", "coop/tasks.md", "coop/requirements.md"] {
        assert_eq!(report(line)["verdict"], "pass", "{line}");
    }
    for line in ["coop --plan other.md", "--brief coop --plan other.md"] {
        assert_eq!(report(line)["verdict"], "fail", "{line}");
    }

    sandbox.write("coop/spec.md", "");
    assert!(report("coop")["error"].to_string().contains("both"));
}

#[test]
fn a_story_is_its_own_plan() {
    let sandbox = Sandbox::new();
    for (cited, verdict) in [("1, 2", "pass"), ("1", "fail")] {
        let story = format!(
            "## Acceptance Criteria\n1. Eggs are counted\n2. Hens are named\n\
             ## Tasks / Subtasks\n- [ ] Add the form (AC: {cited})\n"
        );
        sandbox.write("stories/1.1.md", story);
        for path in ["stories", "stories/1.1.md"] {
            let report = sandbox.json(&format!("check brief-echo {path}"));
            assert_eq!(report["verdict"], verdict, "{report}");
        }
    }
}

#[test]
fn criteria_lists_every_spec_of_a_change_and_fails_on_none() {
    let sandbox = Sandbox::new();
    sandbox.write("change/proposal.md", "## Why\nFoxes.");
    for name in ["door", "yard/fence"] {
        let spec = format!("## ADDED Requirements\n### Requirement: {name}\nIt SHALL hold.");
        sandbox.write(&format!("change/specs/{name}/spec.md"), spec);
    }
    let listed = sandbox.json("criteria change");
    assert_eq!([&listed[0]["id"], &listed[1]["id"]], ["door", "yard/fence"]);
    assert_eq!(listed[0]["line"], 2);

    let output = sandbox.run("criteria change/proposal.md");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no criterion"));
}

#[test]
fn the_hook_sends_a_plan_back_and_never_approves_one() {
    let sandbox = Sandbox::new();
    let unnamed = sandbox.review(ONE);
    assert!(unnamed["systemMessage"].to_string().contains("not checked"));
    assert!(unnamed["hookSpecificOutput"].is_null());

    sandbox.write("coop/requirements.md", REQUIREMENTS);
    sandbox.write("gate.toml", "[plan]\nbrief = \"coop\"");
    assert!(denial(&sandbox.review(ONE)).contains("shut at dusk"));
    assert!(denial(&sandbox.review("")).contains("open at dawn"));

    let passed = sandbox.review(BOTH);
    assert!(passed["systemMessage"].to_string().contains("covers"));
    assert!(passed["hookSpecificOutput"].is_null());

    sandbox.write("coop/requirements.md", "Make it nice.");
    assert!(denial(&sandbox.review(BOTH)).contains("Tell your user"));
}

#[cfg(unix)]
#[test]
fn the_hook_reads_no_brief_outside_the_project() {
    let elsewhere = Sandbox::new();
    elsewhere.write("private.md", REQUIREMENTS);
    let private = elsewhere.path("private.md");

    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("coop")).unwrap();
    std::os::unix::fs::symlink(&private, sandbox.path("coop/spec.md")).unwrap();
    for brief in ["coop", private.to_str().unwrap()] {
        sandbox.write("gate.toml", format!("[plan]\nbrief = '{brief}'"));
        let reply = sandbox.review(ONE);
        assert!(denial(&reply).contains("outside the project"));
        assert!(!reply.to_string().contains("dusk"));
    }
}

#[test]
fn the_two_hooks_are_installed_apart() {
    let sandbox = Sandbox::new();
    let matchers = |line: &str| {
        let output = sandbox.run(&format!("hook {line} --file settings.json"));
        assert!(output.status.success(), "{line}");
        let settings = fs::read(sandbox.path("settings.json")).unwrap();
        let settings: Value = serde_json::from_slice(&settings).unwrap();
        let groups = settings["hooks"]["PreToolUse"].as_array().into_iter();
        Vec::from_iter(groups.flatten().map(|group| group["matcher"].clone()))
    };
    assert_eq!(matchers("install claude-code --plans"), ["ExitPlanMode"]);
    assert_eq!(matchers("install claude-code"), ["ExitPlanMode", "*"]);
    assert_eq!(matchers("uninstall claude-code --plans"), ["*"]);
    assert_eq!(
        matchers("install claude-code --plans"),
        ["*", "ExitPlanMode"]
    );
    assert!(matchers("uninstall claude-code").is_empty());
    assert!(!sandbox.run("hook install codex --plans").status.success());
}
