//! What each ruling becomes at each event.

use gate_agent_hooks::{Agent, Hook, Question, Stop, Tiers, Warden};
use gate_core::{GateError, async_trait};
use gate_grants::Authorization;
use gate_testing::block_on;
use serde_json::{Value, json};

struct Always(Authorization);

#[async_trait]
impl Warden for Always {
    async fn authorize(&self, _: Question, _: Stop<'_>) -> Authorization {
        self.0.clone()
    }

    async fn withdraw(&self, _: &str) -> Result<(), GateError> {
        Ok(())
    }
}

fn sent(event: &str, tool: &str) -> Value {
    let input = json!({"command": "make", "file_path": "a"});
    json!({
        "hook_event_name": event,
        "tool_name": tool,
        "tool_input": input,
        "command": "make",
        "file_path": "a",
    })
}

fn decision(agent: Agent, sent: &Value, authorization: Authorization) -> String {
    let hook = Hook::read(agent, sent.to_string().as_bytes()).unwrap();
    let reply = block_on(hook.answer(&Always(authorization), &Tiers::default(), None)).to_string();
    let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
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
fn a_call_that_is_left_to_the_agent_is_never_allowed() {
    use Agent::*;
    for (agent, event, tool, expected) in [
        (ClaudeCode, "PreToolUse", "Bash", "silent"),
        (ClaudeCode, "PermissionRequest", "Bash", "silent"),
        (Codex, "PreToolUse", "Bash", "silent"),
        (Codex, "PermissionRequest", "Bash", "silent"),
        (Gemini, "BeforeTool", "run_shell_command", "silent"),
        (Cursor, "beforeShellExecution", "Shell", "ask"),
        (Cursor, "beforeMCPExecution", "query", "ask"),
        (Cursor, "preToolUse", "Delete", "ask"),
    ] {
        assert_eq!(
            decision(agent, &sent(event, tool), Authorization::LeftToAgent),
            expected,
            "{agent} {event}"
        );
    }
}

#[test]
fn needing_no_grant_skips_no_check_of_the_agent() {
    use Agent::*;
    for (agent, event, tool, by, expected) in [
        (ClaudeCode, "PreToolUse", "Read", "tier:T1", "silent"),
        (ClaudeCode, "PreToolUse", "Read", "grant:g1", "allow"),
        (ClaudeCode, "PreToolUse", "Agent", "tier:T0", "silent"),
        (
            ClaudeCode,
            "PreToolUse",
            "ExitPlanMode",
            "grant:g1",
            "silent",
        ),
        (
            ClaudeCode,
            "PreToolUse",
            "mcp__git__log",
            "tier:T1",
            "allow",
        ),
        (
            Codex,
            "PermissionRequest",
            "mcp__git__log",
            "tier:T1",
            "silent",
        ),
        (Cursor, "preToolUse", "Grep", "tier:T1", "allow"),
        (Cursor, "beforeReadFile", "Read", "tier:T1", "allow"),
    ] {
        assert_eq!(
            decision(agent, &sent(event, tool), Authorization::Allow(by.into())),
            expected,
            "{agent} {tool}"
        );
    }
}

#[test]
fn claude_code_asks_in_the_modes_that_are_known_to_prompt() {
    for (mode, expected) in [
        ("default", "ask"),
        ("auto", "ask"),
        ("dontAsk", "deny"),
        ("bypassPermissions", "deny"),
        ("new", "deny"),
    ] {
        let mut sent = sent("PreToolUse", "Bash");
        sent["permission_mode"] = mode.into();
        let pending = Authorization::Pending {
            request: None,
            reason: "no grant".to_owned(),
        };
        assert_eq!(
            decision(Agent::ClaudeCode, &sent, pending),
            expected,
            "{mode}"
        );
    }
}
