use std::sync::Arc;

use gate_agent_hooks::import_claude_code;
use gate_core::{Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{Call, GrantScope, GrantsGate, Tier, desk};
use serde_json::{Map, json};

#[tokio::test]
async fn no_rule_is_carried_over_wider_than_it_was() {
    let settings = json!({
        "permissions": {
        "allow": [
            "Bash(git:*)", "Bash(npm run build)", "Bash(docker *)", "Bash(ls*)", "Bash(a && b)",
            "WebFetch(domain:example.org)", "mcp__fs", "mcp__fs__read", "Edit(src/**)", "Write",
        ],
        "ask": ["Bash(git push:*)"],
        "deny": ["Bash(docker * --privileged)", "Read(.env)"],
    },
    });
    let import = import_claude_code(
        settings.to_string().as_bytes(),
        GrantScope::Global,
        &Scope::default(),
    )
    .unwrap();
    let skipped = Vec::from_iter(import.skipped.iter().map(|skipped| skipped.rule.as_str()));
    assert_eq!(
        skipped,
        [
            "Bash(docker * --privileged)",
            "Bash(docker *)",
            "Bash(ls*)",
            "Bash(a && b)",
            "mcp__fs",
            "Write"
        ]
    );
    assert_eq!(
        import.terms[1].to_string() + " | " + &import.terms[0].to_string(),
        "GLOBAL · shell · ask · git push … | GLOBAL · file_read · deny · **/.env"
    );
    let engine = Engine::new(Registry::new().with(GrantsGate)).with_log(Arc::new(MemoryLog::new()));
    engine
        .commit(|cx| desk::grant(cx, import.terms.clone()))
        .await
        .unwrap();
    for (line, verdict) in [
        ("git status", Verdict::Pass),
        ("npm run build", Verdict::Pass),
        ("git push", Verdict::Pending),
        ("npm run build --x", Verdict::Pending),
        ("docker ps", Verdict::Pending),
    ] {
        let input = Map::from_iter([("command".to_owned(), line.into())]);
        let call = Call::new(Call::SHELL, Tier::T3, input);
        let check = Check::new("grants").input("call", call.to_artifact());
        let report = engine.check(check, &Scope::session("s")).await;
        assert_eq!(report.verdict(), verdict, "{line}");
    }
}

#[test]
fn no_rule_is_kept_under_a_name_that_no_call_has() {
    let settings = json!({"permissions": {
        "allow": ["Bash", "Bash(ls:*)", "PowerShell(dir:*)", "Grep"],
        "deny": ["PowerShell", "PowerShell(git push:*)", "Grep(secrets/**)", "Glob"],
    }});
    let import = import_claude_code(
        settings.to_string().as_bytes(),
        GrantScope::Global,
        &Scope::default(),
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(import.terms.iter().map(|terms| format!(
            "{} {}",
            terms.tool_name,
            terms.subject()
        ))),
        ["shell git push …", "file_read secrets/**", "shell ls …"]
    );
    assert_eq!(import.skipped.len(), 5);
}
