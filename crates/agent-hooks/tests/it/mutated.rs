//! Damaged hook payloads, MCP lines, settings and Claude Code rules, all in memory.

use std::time::Duration;

use gate_agent_hooks::{
    Agent, Hook, Installation, Proxy, Question, Stop, Tiers, Warden, import_claude_code,
};
use gate_core::{GateError, Scope, async_trait};
use gate_grants::{Authorization, Effect, GrantScope};
use gate_testing::{accepted, block_on};
use serde_json::{Value, json};
use tokio::io::{duplex, sink};

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        r#"{"session_id": "s", "cwd": "/shop", "tool_name": "Bash", "tool_input": {"command": "ls é"}}"#,
        r#"{"session_id": "s", "cwd": "/shop", "tool_name": "apply_patch",
            "tool_input": {"command": "*** Begin Patch\n*** Update File: a.rs\n*** Move to: b.rs\n*** End Patch"}}"#,
        r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "pay", "arguments": {"a": 1}}}
{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}
"#,
        r#"{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [{"type": "command", "command": "lint"}]}]}}"#,
        "Bash(npm run test:*)",
        "Edit(src/**/*.{rs,md})",
        "mcp__files__read",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let mut is_read = false;
    for &agent in Agent::ALL {
        is_read |= accepted(Hook::read(agent, bytes).and_then(|hook| hook.call(&Tiers::default())))
            .is_some();
    }
    let installation = Installation::of(Agent::ClaudeCode);
    let command = "gate hook claude-code";
    let add = |settings: &str| installation.add(settings, command, Duration::from_secs(60));
    is_read |= accepted(
        add(&String::from_utf8_lossy(bytes)).and_then(|added| installation.remove(&added)),
    )
    .is_some();
    is_read |= rule(&String::from_utf8_lossy(bytes));
    is_read | block_on(relay(bytes))
}

fn rule(rule: &str) -> bool {
    let settings = json!({"permissions": {"deny": [rule]}});
    let Some(import) = accepted(import_claude_code(
        settings.to_string().as_bytes(),
        GrantScope::Global,
        &Scope::default(),
    )) else {
        return false;
    };
    assert!(
        import
            .terms
            .iter()
            .all(|terms| terms.effect == Effect::Deny)
    );
    assert!(
        !import.terms.is_empty() || !import.skipped.is_empty(),
        "the rule is dropped without a word"
    );
    true
}

struct Denying;

#[async_trait]
impl Warden for Denying {
    async fn authorize(&self, _: Question, _: Stop<'_>) -> Authorization {
        Authorization::Deny("no".to_owned())
    }

    async fn withdraw(&self, _: &str) -> Result<(), GateError> {
        Ok(())
    }
}

async fn relay(lines: &[u8]) -> bool {
    let (to_server, mut input) = duplex(1 << 16);
    let (output, from_server) = duplex(1);
    let mut received = Vec::new();
    let serve = async {
        tokio::io::copy(&mut input, &mut received).await.unwrap();
        drop(output);
    };
    let proxy = Proxy::new("shop", Tiers::default(), Duration::ZERO);
    let never = Box::pin(std::future::pending());
    let (relayed, ()) = tokio::join!(
        proxy.run(&Denying, (lines, sink()), (from_server, to_server), never),
        serve
    );
    for message in received
        .split(|byte| b"\r\n".contains(byte))
        .flat_map(serde_json::from_slice::<Value>)
    {
        assert_ne!(message["method"], "tools/call");
    }
    accepted(relayed).is_some()
}

#[test]
fn no_denied_call_reaches_the_server_and_no_deny_rule_vanishes() {
    gate_testing::mutate(&seeds(), 1300, read);
}
