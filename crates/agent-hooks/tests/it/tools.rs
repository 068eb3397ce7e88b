use gate_agent_hooks::{Agent, Hook, Tiers};
use gate_grants::Tier;
use serde_json::{Value, json};

fn call(agent: Agent, mut sent: Value, tiers: &Tiers) -> Value {
    sent["workspace_roots"] = json!(["/shop"]);
    json!(
        Hook::read(agent, sent.to_string().as_bytes())
            .unwrap()
            .call(tiers)
            .unwrap()
    )
}

fn tool(name: &str, input: Value) -> Value {
    json!({"tool_name": name, "tool_input": input})
}

#[test]
#[cfg_attr(not(unix), ignore = "its paths are those of Unix")]
fn each_agents_tools_take_our_names() {
    use Agent::*;
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n@@\n+*** Add File: no\n  *** Delete File: /c\r\n";
    let cursor_mcp = json!({
        "hook_event_name": "beforeMCPExecution",
        "tool_name": "log",
        "tool_input": "{\"n\": 1}",
        "command": "uvx mcp-server-git",
    });
    let gemini_mcp = json!({
        "tool_name": "mcp_my_db_query",
        "mcp_context": {"server_name": "my_db", "tool_name": "query"},
    });
    for (agent, sent, name, tier, input) in [
        (
            ClaudeCode,
            tool("Bash", json!({"command": "ls", "description": "List"})),
            "shell",
            "T3",
            json!({"command": "ls"}),
        ),
        (
            ClaudeCode,
            tool("NotebookEdit", json!({"notebook_path": "n"})),
            "file_write",
            "T3",
            json!({"path": "/shop/n"}),
        ),
        (
            ClaudeCode,
            tool("Glob", json!({"pattern": "/etc/*"})),
            "file_read",
            "T1",
            json!({"path": "/etc", "pattern": "/etc/*"}),
        ),
        (
            ClaudeCode,
            tool("Grep", json!({"path": null})),
            "file_read",
            "T1",
            json!({"path": "/shop"}),
        ),
        (
            ClaudeCode,
            tool("Grep", json!({"glob": "**/{.env*,a}"})),
            "file_read",
            "T1",
            json!({"paths": ["/shop", "/shop/.env", "/shop/a"], "glob": "**/{.env*,a}"}),
        ),
        (
            ClaudeCode,
            tool("mcp__git__log", json!({})),
            "mcp:git/log",
            "T3",
            json!({}),
        ),
        (
            ClaudeCode,
            tool("Teleport", json!("far")),
            "Teleport",
            "T3",
            json!({"input": "far"}),
        ),
        (
            Codex,
            tool("update_plan", json!({})),
            "update_plan",
            "T0",
            json!({}),
        ),
        (
            Codex,
            tool("apply_patch", json!({"command": patch})),
            "file_write",
            "T3",
            json!({"paths": ["/shop/a", "/shop/../b", "/c"], "patch": patch}),
        ),
        (
            Gemini,
            tool("list_directory", json!({"dir_path": "src"})),
            "file_read",
            "T1",
            json!({"path": "/shop/src"}),
        ),
        (Gemini, gemini_mcp, "mcp:my_db/query", "T3", json!({})),
        (
            Cursor,
            json!({"command": "ls"}),
            "shell",
            "T3",
            json!({"command": "ls"}),
        ),
        (Cursor, cursor_mcp, "mcp:git/log", "T3", json!({"n": 1})),
    ] {
        let call = call(agent, sent, &Tiers::default());
        assert_eq!(
            [&call["tool"], &call["tier"], &call["input"]],
            [&json!(name), &json!(tier), &input]
        );
    }
}

#[test]
fn the_longest_name_in_the_tier_table_wins() {
    let tiers = Tiers::default()
        .with("mcp:*", Tier::T4)
        .with("mcp:git/*", Tier::T1)
        .with("mcp:git/push", Tier::T2);
    let tier = |name| call(Agent::ClaudeCode, tool(name, json!({})), &tiers)["tier"].take();
    assert_eq!(
        ["mcp__db__drop", "mcp__git__log", "mcp__git__push", "Other"].map(tier),
        ["T4", "T1", "T2", "T3"]
    );
}

#[test]
fn a_tier_holds_under_the_spelling_of_codex() {
    let tiers = Tiers::default()
        .with("mcp:team-wiki/get-*", Tier::T1)
        .with("mcp:team-wiki/drop-page", Tier::T4);
    let tier = |name| call(Agent::Codex, tool(name, json!({})), &tiers)["tier"].take();
    assert_eq!(
        ["mcp__team_wiki__get_page", "mcp__team_wiki__drop_page"].map(tier),
        ["T1", "T4"]
    );
}

#[test]
fn only_what_stays_inside_the_agent_is_bookkeeping() {
    use Agent::*;
    for (agent, name, input, tier) in [
        (ClaudeCode, "ListAgents", json!({}), "T0"),
        (ClaudeCode, "Agent", json!({"isolation": "worktree"}), "T0"),
        (ClaudeCode, "Agent", json!({"isolation": "remote"}), "T3"),
        (
            ClaudeCode,
            "SendMessage",
            json!({"to": "a0123456789abcdef"}),
            "T0",
        ),
        (ClaudeCode, "SendMessage", json!({"to": "shop-f7"}), "T3"),
        (ClaudeCode, "CronCreate", json!({"durable": true}), "T3"),
        (ClaudeCode, "ExitWorktree", json!({}), "T3"),
        (Codex, "collaborationspawn_agent", json!({}), "T0"),
        (Codex, "clockcurr_time", json!({}), "T0"),
        (Codex, "get_goal", json!({}), "T0"),
        (Codex, "collaborationdeploy", json!({}), "T3"),
        (Codex, "mcp__chat__send_message", json!({}), "T3"),
        (Gemini, "update_topic", json!({}), "T0"),
        (Gemini, "invoke_agent", json!({}), "T0"),
        (Gemini, "save_memory", json!({}), "T3"),
    ] {
        assert_eq!(
            call(agent, tool(name, input), &Tiers::default())["tier"],
            tier,
            "{name}"
        );
    }
}

#[test]
fn a_call_says_when_it_would_leave_the_sandbox() {
    use Agent::*;
    let patch = "*** Add File: a";
    for (agent, event, name, input, expected) in [
        (
            ClaudeCode,
            "PreToolUse",
            "Bash",
            json!({"command": "ls", "dangerouslyDisableSandbox": false}),
            false,
        ),
        (
            ClaudeCode,
            "PreToolUse",
            "Bash",
            json!({"command": "ls", "dangerouslyDisableSandbox": true}),
            true,
        ),
        (
            ClaudeCode,
            "PreToolUse",
            "Bash",
            json!({"command": "ls", "dangerouslyDisableSandbox": "true"}),
            true,
        ),
        (
            ClaudeCode,
            "PreToolUse",
            "Bash",
            json!({"command": "ls", "allowed_domains": ["a.example"]}),
            true,
        ),
        (Codex, "PreToolUse", "Bash", json!({"command": "ls"}), false),
        (
            Codex,
            "PermissionRequest",
            "Bash",
            json!({"command": "ls"}),
            true,
        ),
        (Codex, "PermissionRequest", "write_stdin", json!({}), true),
        (
            Codex,
            "PermissionRequest",
            "apply_patch",
            json!({"command": patch}),
            false,
        ),
        (
            Codex,
            "PermissionRequest",
            "mcp__git__log",
            json!({}),
            false,
        ),
        (
            Gemini,
            "BeforeTool",
            "run_shell_command",
            json!({"command": "ls", "additional_permissions": {}}),
            false,
        ),
        (
            Gemini,
            "BeforeTool",
            "run_shell_command",
            json!({"command": "ls", "additional_permissions": {"network": true}}),
            true,
        ),
    ] {
        let sent = json!({"hook_event_name": event, "tool_name": name, "tool_input": input});
        assert_eq!(
            call(agent, sent.clone(), &Tiers::default())["unsandboxed"] == true,
            expected,
            "{sent}"
        );
    }
}

#[test]
fn a_search_is_narrowed_only_by_the_one_filter_that_it_obeys() {
    use Agent::*;
    for (agent, name, input, glob) in [
        (
            ClaudeCode,
            "Grep",
            json!({"glob": "*.{rs,md}"}),
            Some("*.{rs,md}"),
        ),
        (ClaudeCode, "Grep", json!({"glob": "*.rs,*.pem"}), None),
        (ClaudeCode, "Grep", json!({"glob": "*.{rs,md},*.pem"}), None),
        (ClaudeCode, "Grep", json!({"glob": "!*.rs"}), None),
        (
            Gemini,
            "grep_search",
            json!({"include_pattern": "*.rs"}),
            Some("*.rs"),
        ),
        (Gemini, "grep_search", json!({"glob": "*.rs"}), None),
        (
            Gemini,
            "read_many_files",
            json!({"include": ["src/**/*.rs"]}),
            Some("**/*.rs"),
        ),
        (
            Gemini,
            "read_many_files",
            json!({"include": ["*.rs", "keys"]}),
            None,
        ),
    ] {
        let call = call(agent, tool(name, input), &Tiers::default());
        assert_eq!(call["recursive"], true, "{call}");
        assert_eq!(call["input"]["glob"].as_str(), glob, "{call}");
    }
    assert_eq!(
        call(
            ClaudeCode,
            tool("Glob", json!({"pattern": "*"})),
            &Tiers::default()
        )
        .get("recursive"),
        None
    );
}

#[test]
fn the_addresses_in_a_prompt_are_those_of_the_fetch() {
    let fetch =
        |input| call(Agent::Gemini, tool("web_fetch", input), &Tiers::default())["input"].take();
    assert_eq!(
        fetch(json!({"prompt": "Read (https://a.example/x)."}))["url"],
        "https://a.example/x"
    );

    let several = fetch(json!({
        "prompt": "Compare https://a.example and http://b.example",
        "url": "https://c.example",
    }));
    assert_eq!(
        several["urls"],
        json!(["https://c.example", "https://a.example", "http://b.example"])
    );
    assert_eq!(several.get("url"), None);
    assert_eq!(
        fetch(json!({"prompt": "https://a.example/,https://b.example"}))["urls"][1],
        "https://b.example"
    );
    assert_eq!(
        fetch(json!({"prompt": "the news", "urls": ["https://a.example"]})),
        json!({"prompt": "the news"})
    );
}
