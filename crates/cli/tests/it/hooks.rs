use std::{
    fs,
    io::Write,
    process::{Child, Stdio},
};

use serde_json::{Value, json};

use crate::Sandbox;

const MAKE: &str = "grant create --scope global --tool shell --tier T3 --command make";

impl Sandbox {
    pub fn start_hook(&self, line: &str, sent: &str) -> Child {
        let mut hook = self
            .command(&format!("hook {line}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        hook.stdin
            .take()
            .unwrap()
            .write_all(sent.as_bytes())
            .unwrap();
        hook
    }

    pub fn sent(&self, event: &str, tool: &str, input: Value) -> String {
        json!({"session_id": "s", "cwd": self.path(""), "hook_event_name": event, "tool_name": tool, "tool_input": input})
            .to_string()
    }

    fn shell(&self, line: &str, event: &str, command: &str) -> String {
        decision(self.start_hook(line, &self.sent(event, "Bash", json!({"command": command}))))
    }

    fn first_id(&self, list: &str) -> String {
        let listed = std::iter::repeat_with(|| self.json(list)[0]["id"].clone())
            .take(500)
            .find(Value::is_string);
        listed.unwrap().as_str().unwrap().to_owned()
    }
}

pub fn decision(hook: Child) -> String {
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success());
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let places = [
        "/hookSpecificOutput/permissionDecision",
        "/hookSpecificOutput/decision/behavior",
        "/decision",
        "/permission",
    ];
    places
        .iter()
        .find_map(|place| reply.pointer(place)?.as_str())
        .unwrap_or("silent")
        .to_owned()
}

#[test]
fn sixteen_hooks_of_one_session_all_get_their_answer() {
    let sandbox = Sandbox::new();
    sandbox.run(MAKE);
    let command = |nth: usize| {
        if nth.is_multiple_of(2) {
            format!("make t{nth}")
        } else {
            format!("rm f{nth}")
        }
    };
    let sent = |nth| sandbox.sent("PreToolUse", "Bash", json!({"command": command(nth)}));
    let hooks = Vec::from_iter((0..16).map(|nth| sandbox.start_hook("claude-code", &sent(nth))));
    assert_eq!(
        Vec::from_iter(hooks.into_iter().map(decision)),
        ["allow", "ask"].repeat(8)
    );
    assert_eq!(
        sandbox
            .json("events s --type GateCheckedEvent")
            .as_array()
            .unwrap()
            .len(),
        16
    );
    assert_eq!(sandbox.json("approvals list"), json!([]));
    assert!(sandbox.run("replay s").status.success());
}

#[test]
fn one_approval_lets_one_of_sixteen_through() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell("codex", "PreToolUse", "make"), "deny");
    sandbox.run(&format!(
        "approvals approve {}",
        sandbox.first_id("approvals list")
    ));
    let sent = sandbox.sent("PreToolUse", "Bash", json!({"command": "make"}));
    let hooks = Vec::from_iter((0..16).map(|_| sandbox.start_hook("codex", &sent)));
    assert_eq!(
        hooks
            .into_iter()
            .map(decision)
            .filter(|decision| decision != "deny")
            .count(),
        1
    );
}

#[test]
fn the_two_hooks_of_codex_use_up_one_approval() {
    let sandbox = Sandbox::new();
    let answer = |event| {
        decision(sandbox.start_hook("codex", &sandbox.sent(event, "mcp__db__drop", json!({}))))
    };
    answer("PreToolUse");
    sandbox.run(&format!(
        "approvals approve {}",
        sandbox.first_id("approvals list")
    ));
    let events = [
        "PreToolUse",
        "PermissionRequest",
        "PermissionRequest",
        "PreToolUse",
    ];
    assert_eq!(events.map(answer), ["silent", "allow", "silent", "deny"]);
}

#[test]
#[cfg(unix)]
fn a_command_of_codex_does_not_leave_its_project_s_rules_by_running_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/.git/HEAD", "");
    sandbox.write("other/.git/HEAD", "");
    sandbox.run("--project shop grant create --scope project --tool shell --command make --deny");
    let installed = sandbox.json("hook install codex")["command"].take();
    let (_, arguments) = installed.as_str().unwrap().split_once(" hook ").unwrap();

    let sent = json!({"session_id": "s", "cwd": sandbox.path("other"), "tool_name": "Bash", "tool_input": {"command": "make"}});
    sandbox.write("sent.json", sent.to_string());
    let mut hook = sandbox.command(&format!("hook {arguments}"));
    hook.current_dir(sandbox.path("shop"))
        .stdin(fs::File::open(sandbox.path("sent.json")).unwrap());
    let reply = String::from_utf8(hook.output().unwrap().stdout).unwrap();
    assert!(reply.contains("denied by the rule"), "{reply}");
}

#[test]
fn gemini_without_a_terminal_gets_a_request() {
    let sandbox = Sandbox::new();
    let sent = sandbox.sent(
        "BeforeTool",
        "run_shell_command",
        json!({"command": "make"}),
    );
    assert_eq!(decision(sandbox.start_hook("gemini", &sent)), "deny");
    sandbox.run(&format!(
        "approvals approve {}",
        sandbox.first_id("approvals list")
    ));
    assert_eq!(decision(sandbox.start_hook("gemini", &sent)), "allow");
}

#[test]
fn install_and_doctor_say_whether_the_hook_runs_and_when_it_did() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("hook install codex")["willRun"], false);
    assert!(!sandbox.path("home/.codex/config.toml").exists());
    assert_eq!(
        sandbox.json("hook install cursor --file .cursor/hooks.json")["willRun"],
        true
    );
    assert_eq!(
        sandbox.json("hook install cursor --file elsewhere.json")["willRun"],
        Value::Null
    );

    let doctor = || {
        let mut checks = sandbox.json("doctor")["checks"].as_array().unwrap().clone();
        checks.retain(|check| check["check"] == "hooks");
        let ran = |check: &Value| check["found"].as_str().unwrap().contains("last ran at");
        checks
            .iter()
            .map(|check| json!([check["status"], ran(check)]))
            .collect::<Value>()
    };
    assert_eq!(doctor(), json!([["broken", false], ["ok", false]]));
    // With a server there is no store to look in.
    assert_eq!(
        sandbox.shell("codex --server nowhere", "PreToolUse", "make"),
        "deny"
    );
    assert_eq!(doctor(), json!([["broken", true], ["ok", false]]));
}

#[test]
fn cursor_s_file_is_judged_by_the_root_that_holds_it() {
    let sandbox = Sandbox::new();
    sandbox.write("api/.git/HEAD", "");
    sandbox.write("web/.git/HEAD", "");
    sandbox.run(
        "--project web grant create --scope project --tool file_write --tier T3 --path src/**",
    );
    sandbox.run("--project web grant create --scope project --tool file_read --path .env --deny");
    let answer = |roots: &[&str], event: &str, file: &str| {
        let roots: Vec<_> = roots.iter().map(|root| sandbox.path(root)).collect();
        let file = sandbox.path(file);
        let sent = json!({"hook_event_name": event, "conversation_id": "c", "workspace_roots": roots,
            "tool_name": "Write", "tool_input": {"file_path": file}, "file_path": file});
        decision(sandbox.start_hook("cursor", &sent.to_string()))
    };
    for (roots, event, file, expected) in [
        (&["api", "web"][..], "preToolUse", "web/src/a.ts", "allow"),
        (&["web", "api"], "preToolUse", "api/src/a.ts", "deny"),
        (&["web", "api"], "preToolUse", "web/../api/src/a.ts", "deny"),
        (&["api"], "preToolUse", "web/src/a.ts", "deny"),
        (&[], "preToolUse", "web/src/a.ts", "allow"),
        (&["api", "web"], "beforeReadFile", "web/.env", "deny"),
        (&[], "beforeReadFile", "web/.env", "deny"),
        (&[], "beforeReadFile", "plan.json", "allow"),
    ] {
        assert_eq!(answer(roots, event, file), expected, "{roots:?} {file}");
    }
}

#[test]
fn cursor_s_server_has_the_name_of_its_settings_and_no_key() {
    let sandbox = Sandbox::new();
    let wiki = json!({"url": "https://wiki.example/mcp?key=${env:KEY}"});
    sandbox.write(
        "home/.cursor/mcp.json",
        json!({"mcpServers": {"wiki": wiki}}).to_string(),
    );
    let notes = json!({"command": "npx", "args": ["-y", "@acme/mcp"]});
    sandbox.write(
        ".cursor/mcp.json",
        json!({"mcpServers": {"notes": notes}}).to_string(),
    );
    sandbox.run("grant create --scope global --tool mcp:wiki/find --tier T3");
    sandbox.run("grant create --scope global --tool mcp:notes/find --tier T3");
    for (key, value, expected) in [
        ("url", "https://wiki.example/mcp?key=planted", "allow"),
        ("command", "npx -y @acme/mcp", "allow"),
        (
            "url",
            "https://ada:planted@other.example/planted/mcp?key=planted",
            "ask",
        ),
        (
            "mcp_server_name",
            "https://other.example/mcp?key=planted",
            "ask",
        ),
        ("command", "npx -y @other/mcp --token planted", "ask"),
    ] {
        let sent = json!({"hook_event_name": "beforeMCPExecution", "conversation_id": "c",
            "workspace_roots": [sandbox.path("")], "tool_name": "find", "tool_input": "{}", key: value});
        assert_eq!(
            decision(sandbox.start_hook("cursor", &sent.to_string())),
            expected,
            "{value}"
        );
    }
    let log = String::from_utf8(sandbox.run("log export -").stdout).unwrap();
    assert!(
        log.contains("other.example") && !log.contains("planted"),
        "{log}"
    );
}

#[test]
fn a_held_call_takes_the_answer_or_is_denied_before_the_agent_gives_up() {
    let sandbox = Sandbox::new();
    let held = sandbox.start_hook(
        "claude-code --wait 1m",
        &sandbox.sent("PreToolUse", "Bash", json!({"command": "make"})),
    );
    sandbox.run(&format!(
        "approvals approve {}",
        sandbox.first_id("approvals list")
    ));
    assert_eq!(decision(held), "allow");
    assert_eq!(
        sandbox.shell(
            "claude-code --wait 1h --host-timeout 1s",
            "PreToolUse",
            "make"
        ),
        "deny"
    );
}

#[test]
fn whatever_goes_wrong_is_a_denial() {
    let sandbox = Sandbox::new();
    let granted = sandbox.sent("PreToolUse", "TodoWrite", json!({}));
    for agent in ["claude-code", "codex", "gemini", "cursor"] {
        for sent in [
            "",
            "[]",
            "{\"tool_name\": 1}",
            "{\"hook_event_name\": \"Stop\"}",
            &"[".repeat(50_000),
        ] {
            assert_eq!(decision(sandbox.start_hook(agent, sent)), "deny", "{agent}");
        }
    }
    assert_eq!(
        decision(sandbox.start_hook("claude-code", &granted)),
        "silent"
    );
    assert_eq!(
        decision(sandbox.start_hook("claude-code --store plan.json", &granted)),
        "deny"
    );
    sandbox.write("gate.toml", "not toml");
    assert_eq!(
        decision(sandbox.start_hook("claude-code", &granted)),
        "deny"
    );
}

#[test]
fn a_project_can_raise_a_tier_but_not_lower_one() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.toml", "[tiers]\nshell = \"T0\"\nTodoWrite = \"T4\"");
    assert_eq!(sandbox.shell("claude-code", "PreToolUse", "make"), "ask");
    assert_eq!(
        decision(sandbox.start_hook(
            "claude-code",
            &sandbox.sent("PreToolUse", "TodoWrite", json!({}))
        )),
        "ask"
    );
}

#[test]
fn changing_gate_itself_asks_whatever_is_granted() {
    let sandbox = Sandbox::new();
    sandbox.run("grant create --scope global --tool shell --tier T4");
    sandbox.run("grant create --scope global --tool file_write --tier T4");
    let write = |path: &str| {
        decision(sandbox.start_hook(
            "claude-code",
            &sandbox.sent("PreToolUse", "Write", json!({"file_path": path})),
        ))
    };
    assert_eq!(write("notes.md"), "allow");
    for path in [
        "data/gate/gate.db",
        "data/gate/gate.db-wal",
        "config/gate/gate.toml",
        "gate.toml",
        "~/.claude/settings.json",
    ] {
        assert_eq!(write(path), "ask", "{path}");
    }
    for command in [
        "gate approvals approve r1",
        "gate hook uninstall codex",
        "rm -r data",
    ] {
        assert_eq!(
            sandbox.shell("claude-code", "PreToolUse", command),
            "ask",
            "{command}"
        );
    }
}

#[test]
fn installing_twice_and_uninstalling_leaves_the_file_as_it_was() {
    let sandbox = Sandbox::new();
    let before = "\u{feff}{\r\n  // mine\r\n  \"model\": \"large\"\r\n}\r\n";
    sandbox.write("home/.claude/settings.json", before);
    let now = || fs::read_to_string(sandbox.path("home/.claude/settings.json")).unwrap();
    sandbox.run("hook install claude-code");
    sandbox.run("hook install claude-code --wait 20m");
    assert_eq!(
        now()
            .matches("hook claude-code --wait 1200s --host-timeout 1800s")
            .count(),
        now().matches("hook claude").count()
    );
    assert!(
        now().contains("// mine") && now().contains("\"timeout\": 1800"),
        "{}",
        now()
    );
    sandbox.run("hook uninstall claude-code");
    assert_eq!(now(), before);

    sandbox.write("home/.claude/settings.json", "{\"hooks\": 3}");
    assert_eq!(
        sandbox.run("hook install claude-code").status.code(),
        Some(2)
    );
    assert_eq!(now(), "{\"hooks\": 3}");
}

#[test]
fn a_search_of_a_folder_is_never_allowed_outright() {
    let sandbox = Sandbox::new();
    sandbox.run("grant create --scope global --tool file_read --path .env --deny");
    let grep = |input| {
        decision(sandbox.start_hook("claude-code", &sandbox.sent("PreToolUse", "Grep", input)))
    };
    let inputs = [
        json!({"glob": ".env"}),
        json!({"glob": "*.rs"}),
        json!({}),
        json!({"path": "plan.json"}),
    ];
    assert_eq!(inputs.map(grep), ["deny", "silent", "silent", "silent"]);
}

#[test]
fn cursor_keeps_its_tool_names_in_the_hook_of_claude_code() {
    let sandbox = Sandbox::new();
    sandbox.run("grant create --scope global --tool file_write --tier T3");
    let answer = |tool: &str| {
        let sent = sandbox.sent("preToolUse", tool, json!({"path": "a"}));
        decision(sandbox.start_hook(
            "claude-code --wait 1m",
            &sent.replacen('{', "{\"cursor_version\": \"2\",", 1),
        ))
    };
    assert_eq!(["Delete", "MCP:query"].map(answer), ["allow", "silent"]);
    assert_eq!(sandbox.json("approvals list"), json!([]));
}

#[test]
fn a_folder_that_is_gone_is_no_project() {
    let sandbox = Sandbox::new();
    let sent = json!({"cwd": sandbox.path("gone"), "tool_name": "Bash", "tool_input": {"command": "make"}});
    assert_eq!(
        decision(sandbox.start_hook("claude-code", &sent.to_string())),
        "deny"
    );
    assert_eq!(sandbox.json("approvals list"), json!([]));
}

#[test]
fn a_rule_under_an_agent_s_name_for_a_tool_gets_a_warning() {
    let sandbox = Sandbox::new();
    let warning = |tool| {
        sandbox
            .run(&format!("grant create --scope global --tool {tool} --deny"))
            .stderr
    };
    assert!(String::from_utf8_lossy(&warning("Bash")).contains("--tool shell"));
    assert!(
        ["shell", "web_fetch", "deploy"]
            .map(warning)
            .iter()
            .all(Vec::is_empty)
    );
}

#[cfg(unix)]
#[test]
fn a_proxy_that_is_told_to_stop_withdraws_its_requests() {
    let sandbox = Sandbox::new();
    let mut proxy = sandbox
        .command("mcp -- cat")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = proxy.stdin.take().unwrap();
    writeln!(
        input,
        "{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a"}})
    )
    .unwrap();
    sandbox.first_id("approvals list");
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", proxy.id())])
        .status()
        .unwrap();
    proxy.wait().unwrap();
    assert_eq!(sandbox.json("approvals list"), json!([]));
}

#[cfg(unix)]
#[test]
fn a_held_call_that_is_cancelled_leaves_no_request() {
    let sandbox = Sandbox::new();
    let sent = sandbox.sent("PreToolUse", "Bash", json!({"command": "make"}));
    let hook = sandbox.start_hook("claude-code --wait 1m", &sent);
    while sandbox.json("approvals list") == json!([]) {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(
        std::process::Command::new("kill")
            .arg(hook.id().to_string())
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(decision(hook), "deny");
    assert_eq!(sandbox.json("approvals list"), json!([]));
}

/// Lines that run gate, and whether each must ask though the whole shell is granted.
pub const OWN_COMMANDS: [(&str, bool); 18] = [
    ("gate beat nightly", true),
    ("gate decisions supersede 1 2", true),
    ("gate eval add case", true),
    ("gate session complete s", true),
    ("gate grant starter", true),
    ("gate unheard-of", true),
    ("python3 -c \"os.system('gate beat x')\"", true),
    // Only the plug-ins say that this one changes state.
    ("python3 -c \"os.system('gate digest')\"", true),
    ("gate grant list", false),
    ("gate session list", false),
    ("gate check fec books.txt", false),
    ("gate run workflow.toml", false),
    ("gate beat --help", false),
    ("gate --version", false),
    ("echo the gate is open", false),
    ("git commit -m \"gate fix\"", false),
    ("cargo test -p gate", false),
    ("ls gate docs", false),
];

#[test]
fn self_protection_knows_the_plug_ins_commands() {
    let sandbox = Sandbox::new();
    sandbox.run("grant create --scope global --tool shell --tier T3");
    for (line, asks) in OWN_COMMANDS {
        let answer = sandbox.shell("claude-code", "PreToolUse", line);
        assert_eq!(answer, if asks { "ask" } else { "allow" }, "{line}");

        let call = json!({"tool": "shell", "tier": "T3", "input": {"command": line}});
        sandbox.write("call.json", call.to_string());
        let report = sandbox.json("check grants --call call.json --session s");
        assert_eq!(
            report["verdict"],
            if asks { "pending" } else { "pass" },
            "{line}"
        );
    }
    assert!(sandbox.run("replay s").status.success());
}

#[test]
fn a_write_to_the_books_is_held_for_a_true_reason() {
    let sandbox = Sandbox::new();
    sandbox.run("grant create --scope global --tool shell --tier T3");
    let line = "gate dolibarr apply --manifest march.json";
    let call = json!({"tool": "shell", "tier": "T3", "input": {"command": line}});
    sandbox.write("call.json", call.to_string());

    let report = sandbox.json("check grants --call call.json --session s");
    assert_eq!(report["verdict"], "pending");
    let reason = "a command of gate that is not known to be read-only";
    assert!(report.to_string().contains(reason), "{report}");
}

#[test]
fn a_condition_with_a_secret_makes_no_grant() {
    let sandbox = Sandbox::new();
    let reply = sandbox
        .json("grant create --scope global --tool pay --tier T3 --when input.token=='planted'");
    let error = reply["error"].as_str().unwrap();
    assert!(
        error.contains("holds a token") && !error.contains("planted"),
        "{error}"
    );
    assert_eq!(sandbox.json("grant list"), json!([]));
}
