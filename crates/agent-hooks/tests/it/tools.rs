use gate_agent_hooks::{Agent, Hook, Tiers};
use gate_grants::Tier;
use serde_json::{Value, json};

fn call(agent: Agent, mut sent: Value, tiers: &Tiers) -> Value {
    sent["workspace_roots"] = json!(["/shop"]);
    json!(Hook::read(agent, sent.to_string().as_bytes()).unwrap().call(tiers).unwrap())
}

fn tool(name: &str, input: Value) -> Value {
    json!({"tool_name": name, "tool_input": input})
}

#[test]
#[cfg_attr(not(unix), ignore = "its paths are those of Unix")]
fn each_agents_tools_take_our_names() {
    use Agent::*;
    let patch =
        "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n@@\n+*** Add File: no\n  *** Delete File: /c\r\n";
    let cursor_mcp = json!({"hook_event_name": "beforeMCPExecution", "tool_name": "log", "tool_input": "{\"n\": 1}",
        "command": "uvx mcp-server-git"});
    let gemini_mcp =
        json!({"tool_name": "mcp_my_db_query", "mcp_context": {"server_name": "my_db", "tool_name": "query"}});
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
        (ClaudeCode, tool("Grep", json!({"path": null})), "file_read", "T1", json!({"path": "/shop"})),
        (
            ClaudeCode,
            tool("Grep", json!({"glob": "**/{.env*,a}"})),
            "file_read",
            "T1",
            json!({"paths": ["/shop", "/shop/.env", "/shop/a"], "glob": "**/{.env*,a}"}),
        ),
        (ClaudeCode, tool("mcp__git__log", json!({})), "mcp:git/log", "T3", json!({})),
        (ClaudeCode, tool("Teleport", json!("far")), "Teleport", "T3", json!({"input": "far"})),
        (Codex, tool("update_plan", json!({})), "update_plan", "T0", json!({})),
        (
            Codex,
            tool("apply_patch", json!({"command": patch})),
            "file_write",
            "T3",
            json!({"paths": ["/shop/a", "/shop/../b", "/c"], "patch": patch}),
        ),
        (Gemini, tool("list_directory", json!({"dir_path": "src"})), "file_read", "T1", json!({"path": "/shop/src"})),
        (Gemini, gemini_mcp, "mcp:my_db/query", "T3", json!({})),
        (Cursor, json!({"command": "ls"}), "shell", "T3", json!({"command": "ls"})),
        (Cursor, cursor_mcp, "mcp:git/log", "T3", json!({"n": 1})),
    ] {
        let call = call(agent, sent, &Tiers::default());
        assert_eq!([&call["tool"], &call["tier"], &call["input"]], [&json!(name), &json!(tier), &input]);
    }
}

#[test]
fn the_longest_name_in_the_tier_table_wins() {
    let tiers = Tiers::default().with("mcp:*", Tier::T4).with("mcp:git/*", Tier::T1).with("mcp:git/push", Tier::T2);
    let tier = |name| call(Agent::ClaudeCode, tool(name, json!({})), &tiers)["tier"].take();
    assert_eq!(["mcp__db__drop", "mcp__git__log", "mcp__git__push", "Other"].map(tier), ["T4", "T1", "T2", "T3"]);
}
