use super::*;

#[tokio::test]
async fn no_rule_is_carried_over_wider_than_it_was() {
    let world = World::new();
    let settings = json!({"permissions": {
        "allow": ["Bash(git:*)", "Bash(npm run build)", "Bash(docker *)", "Bash(ls*)", "Bash(a && b)", "WebFetch(domain:example.org)", "mcp__fs", "mcp__fs__read", "Edit(src/**)", "Write"],
        "ask": ["Bash(git push:*)"],
        "deny": ["Bash(docker * --privileged)", "Read(.env)"],
    }});
    let import =
        gate_grants::import_claude_code(&settings, GrantScope::Global, &world.scope).unwrap();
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
    for terms in import.terms {
        world.make(terms).await;
    }
    assert_eq!(
        world
            .others(&["git status", "npm run build"], Verdict::Pass)
            .await,
        [""; 0]
    );
    assert_eq!(
        world
            .others(
                &["git push", "npm run build --x", "docker ps"],
                Verdict::Pending
            )
            .await,
        [""; 0]
    );
}

#[test]
fn no_rule_is_kept_under_a_name_that_no_call_has() {
    let settings = json!({"permissions": {
        "allow": ["Bash", "Bash(ls:*)", "PowerShell(dir:*)", "Grep"],
        "deny": ["PowerShell", "PowerShell(git push:*)", "Grep(secrets/**)", "Glob"],
    }});
    let import =
        gate_grants::import_claude_code(&settings, GrantScope::Global, &Scope::default()).unwrap();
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
