use serde_json::json;

use crate::check;

const BRIEF: &str = r"Use Node.js 22.1, e.g. for CI/CD and/or https://example.org/a/guide.html. See [the notes](docs/notes.md#top),
**lib/pay.ts:48**, `src/{in,out}/mod.rs`, (tools\new-key.ps1), app/[id]/page.tsx, db/**/*.sql, `fixtures/`, `My Docs/a b.txt`,
{{jira/Task.java:12}}, ({{run}}), the Makefile, the README, .env and pkg/\_\_init\_\_.py.";

fn is_invented(file: &str) -> bool {
    check(BRIEF, json!({"referenced_files": [file]}))
        .counts
        .contains_key("brief-echo/invented-file")
}

#[test]
fn a_named_file_passes_in_any_spelling() {
    let named = [
        "./docs/notes.md",
        "lib\\pay.ts",
        "pay.ts:50-60",
        "`lib/pay.ts` (edit)",
        "src/out/mod.rs",
        "src/{out,in}/mod.rs",
        "tools/new-key.ps1",
        "tools\new-key.ps1",
        "app/[id]/page.tsx",
        "db/v1/a.sql",
        "db/**/*.sql",
        "fixtures/a.json",
        "My Docs/a b.txt",
        "Makefile",
        "README.md",
        ".env",
        "pkg/__init__.py",
        "docs/",
        "jira/Task.java",
        "run",
    ];
    assert_eq!(
        Vec::from_iter(named.into_iter().filter(|file| is_invented(file))),
        [""; 0]
    );
}

#[test]
fn anything_else_is_invented() {
    let others = [
        "Node.js",
        "e.g.",
        "e.g",
        "22.1",
        "CI/CD",
        "and/or",
        "guide.html",
        "lib/pay.tsx",
        "api/pay.ts",
        "ay.ts",
        "lib/tax.ts",
        "src/{in,all}/mod.rs",
        "seeds/a.sql",
        "Dockerfile",
        "docs/README.md",
        "...",
    ];
    assert_eq!(
        Vec::from_iter(others.into_iter().filter(|file| !is_invented(file))),
        [""; 0]
    );
}

#[cfg(feature = "workspace")]
#[test]
fn with_a_project_what_neither_has_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let plan = json!({"brief_echo": {"acceptance_criteria": [1], "referenced_files": ["a.sql", "b.sql"], "symbols": ["Cart::total()", "checkout", "Ghost", "tot"]}}).to_string();
    std::fs::write(folder.path().join("a.sql"), "fn total()").unwrap();
    std::fs::write(folder.path().join("plan.json"), &plan).unwrap();
    let mut scope = gate_core::Scope::default();
    scope.workspace = Some(folder.path().to_owned());
    let outcome = crate::run(
        "- [ ] Mend checkout in *.sql",
        &plan,
        &gate_core::Context::new().with_scope(scope),
    )
    .unwrap();
    let unknown = outcome
        .findings
        .iter()
        .filter(|finding| finding.rule.contains("unknown"))
        .map(|finding| finding.message.rsplit(' ').next().unwrap());
    assert_eq!(
        (outcome.verdict, unknown.collect()),
        (gate_core::Verdict::Flag, vec!["b.sql", "tot", "Ghost"])
    );
}
