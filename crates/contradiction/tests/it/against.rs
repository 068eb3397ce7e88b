//! A record against others: in a folder, with no log, or imported.

use std::{fs, path::Path, sync::Arc};

use gate_contradiction::{ContradictionGate, RecordFiles};
use gate_core::{Artifact, Report, Scope, Verdict};
use gate_engine::{Check, Engine, Registry};
use serde_json::json;
use tempfile::TempDir;

use crate::{Words, World, records::import, scope};

const POSTGRES: &str =
    "# 2. Postgres for orders\n\nStatus: accepted\n\n## Decision\n\nPostgres stores orders.\n";
const MAIL: &str = "# 3. Mail\n\n## Decision\n\nSend invoices by courier.\n";
const RELATED: &str = "contradiction/related";
const STILL_ACCEPTED: &str = "contradiction/still-accepted";
const NONE: [&str; 0] = [];

/// It reverses `POSTGRES`. The statement begins on line 3.
fn sqlite(statement: &str) -> String {
    format!(
        "# 9. SQLite for orders\n\n{statement}\n\n## Decision\n\nSQLite stores orders; drop Postgres.\n"
    )
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn records() -> TempDir {
    folder(&[
        ("0002-postgres.md", POSTGRES.as_bytes()),
        ("0003-mail/README.md", MAIL.as_bytes()),
        ("README.md", b"# Decisions\n\nAll of them."),
    ])
}

fn request(name: &str, design: &str, records: &Path) -> Check {
    Check::new("contradiction")
        .input("design", Artifact::from_bytes(name, design))
        .input("against", Artifact::from_path(records).named("adr"))
}

/// With no log and no project.
async fn check(name: &str, design: &str, records: &TempDir) -> Report {
    let gate = ContradictionGate::with_embedder(Arc::new(Words::default()));
    let engine = Engine::new(Registry::new().with(gate));
    let request = request(name, design, records.path());
    engine.check(request, &Scope::default()).await
}

fn rules(report: &Report) -> Vec<&str> {
    assert_eq!(report.error, None);
    let findings = report.outcome.findings.iter();
    findings.map(|finding| finding.rule.as_str()).collect()
}

#[tokio::test]
async fn a_reversal_is_flagged_at_its_line_and_alike_in_every_checkout() {
    let report = check("new.md", &sqlite("Proposed"), &records()).await;
    assert_eq!(rules(&report), [RELATED]);
    let finding = &json!(report)["findings"][0];
    assert_eq!(
        finding["location"],
        json!({"artifact": "new.md", "line": 5})
    );
    let message = finding["message"].as_str().unwrap();
    assert!(
        message.contains("undated, adr/0002-postgres.md"),
        "{message}"
    );

    let again = check("new.md", &sqlite("Proposed"), &records()).await;
    assert_eq!(json!(again), json!(report));
}

#[tokio::test]
async fn a_record_is_not_flagged_against_itself() {
    let edited = POSTGRES.replace("stores", "stores all");
    let retitled = edited.replace("for orders", "holds orders");
    let world = World::new();
    import(&world, &[("adr/0002-postgres.md", POSTGRES)]).await;

    for (name, text, expected) in [
        ("-", POSTGRES, NONE.as_slice()),
        ("./adr/0002-postgres.md", &retitled, &NONE),
        ("/srv/shop/adr/0002-postgres.md", &retitled, &NONE),
        ("0002-postgres.md", &retitled, &NONE),
        ("adr/0002-renamed.md", &edited, &NONE),
        ("adr/0002-rival.md", &retitled, &[RELATED]),
        ("adr/0008-postgres.md", &edited, &[RELATED]),
    ] {
        let report = check(name, text, &records()).await;
        assert_eq!(rules(&report), expected, "{name}");

        let design = Artifact::from_bytes(name, text);
        let request = world.check.clone().input("design", design);
        let report = world.engine.check(request, &scope("s")).await;
        assert_eq!(rules(&report), expected, "imported: {name}");
    }
}

#[tokio::test]
async fn a_superseded_record_is_named_until_it_is_marked() {
    let marked = POSTGRES.replace("accepted", "superseded by 9");
    let marked = folder(&[("0002-postgres.md", marked.as_bytes())]);
    let accepted = records();

    for statement in [
        "Supersedes [2. Postgres for orders](0002-postgres.md)",
        "Accepted, supercedes [the old one](./0002-old-name.html#top).",
        "* **Supersedes:** ADR-0002",
        "Supersedes: 2\nDate: 2024-03-05",
        "Supersedes: Postgres for orders",
        "Supersedes `0002-postgres.md`",
        "This record also replaces ADR 7 (Kafka) and\nADR 2, but builds on ADR 3.",
        "### Supersedes\n\n- ADR-7: Kafka\n- ADR-2: Postgres\n\nSee also the mail of ADR-3.",
    ] {
        let report = check("new.md", &sqlite(statement), &accepted).await;
        assert_eq!(rules(&report), [STILL_ACCEPTED], "{statement}");
        assert_eq!(json!(report)["findings"][0]["location"]["line"], 3);

        let report = check("new.md", &sqlite(statement), &marked).await;
        assert_eq!(rules(&report), NONE, "{statement}");
    }

    for field in ["supersedes: [\"0002\"]", "supersedes:\n  - 2\nweight: 3"] {
        let design = format!("---\n{field}\n---\n{}", sqlite("")).replace('\n', "\r\n");
        let report = check("new.md", &design, &accepted).await;
        assert_eq!(rules(&report), [STILL_ACCEPTED], "{field}");
    }
}

#[tokio::test]
async fn only_a_plain_statement_silences_the_flag() {
    let records = records();
    for (statement, expected) in [
        ("Partly supersedes ADR-2", NONE.as_slice()),
        ("Supersedes parts of ADR-2", &NONE),
        ("Superseded by ADR-2", &NONE),
        ("This does not\nsupersede ADR-2.", &[RELATED]),
        ("ADR-5 supersedes ADR-2.", &[RELATED]),
        ("It replaces 2 servers.", &[RELATED]),
        ("Supersedes: none. See ADR-2.", &[RELATED]),
        ("Supersedes:\n\n### 2. Context", &[RELATED]),
        ("Supersedes ADR-20", &[RELATED]),
        (
            "Supersedes [theirs](https://example.org/0002-x.md)",
            &[RELATED],
        ),
        ("<!-- Supersedes ADR-2 -->", &[RELATED]),
        ("~~Supersedes ADR-2~~", &[RELATED]),
    ] {
        let report = check("new.md", &sqlite(statement), &records).await;
        assert_eq!(rules(&report), expected, "{statement}");
    }
}

#[tokio::test]
async fn in_a_session_it_replays_without_the_folder() {
    let world = World::new();
    let records = records();
    let request = request("new.md", &sqlite(""), records.path());
    let report = world.engine.check(request, &scope("pr")).await;
    assert_eq!(rules(&report), [RELATED]);

    drop(records);
    let offline = world.restarted(ContradictionGate::new());
    let replay = offline.engine.replay("pr").await.unwrap();
    assert_eq!(json!(replay)["checks"][0]["status"], "same");
}

#[tokio::test]
async fn a_folder_with_nothing_to_compare_does_not_pass() {
    let empty = check("new.md", MAIL, &folder(&[])).await;
    assert_eq!(empty.verdict(), Verdict::Flag);
    assert!(empty.error.unwrap().contains("adr is empty"));

    let others = folder(&[("1.adoc", b"== Decision"), ("2.md", b"caf\xe9")]);
    let report = check("new.md", MAIL, &others).await;
    let mut rules = rules(&report);
    rules.sort_unstable();
    let expected = ["cannot-fire", "incomplete", "skipped"];
    assert_eq!(rules, expected.map(|rule| format!("contradiction/{rule}")));
}

#[test]
fn every_file_of_a_folder_is_read_or_listed() {
    let names = [
        "1.html.md.erb",
        "2.MDX",
        "3.md.j2",
        "4.md.orig",
        "5.rst",
        "index.html.md.erb",
        "template.md.erb",
    ];
    let folder = folder(&names.map(|name| (name, MAIL.as_bytes())));
    let root = dunce::canonicalize(folder.path()).unwrap();
    let files = RecordFiles::read(std::slice::from_ref(&root), &root).unwrap();

    let read = Vec::from_iter(files.records.iter().map(|record| record.file()));
    assert_eq!(read, names[..3]);
    assert_eq!(
        json!(files.skipped),
        json!([
            {"file": "4.md.orig", "reason": "it is not a Markdown file"},
            {"file": "5.rst", "reason": "it is not a Markdown file"},
            {"file": "index.html.md.erb", "reason": "it is an index"},
            {"file": "template.md.erb", "reason": "it is a template"},
        ])
    );
}
