use gate_contradiction::{Record, decisions};
use gate_core::Artifact;
use serde_json::json;

use crate::{World, scope};

const NYGARD: &str = "# 4. Use Postgres\n\nDate: 2024-03-05\n\n## Status\n\nAccepted\n\nSupersedes [2](2.md)\n\n\
    ## Context\n\nOrders.\n\n## Decision\n\nWe will use\n**Postgres**.\n\n## Consequences\n\nBackups.\n";
const MADR: &str = "---\nstatus: \"accepted\"\ndate: 2024-03-05\n---\n# Use Postgres\n\n## Decision Drivers\n\n* Cost\n\n\
    ## Decision Outcome\n\n<!-- why -->\nWe will use Postgres.\n\n### Positive Consequences\n\n* Backups\n";
const BULLETS: &str = "ADR-004: Use Postgres\n===\n\n* **Status:** accepted\n* Date: 5 March 2024\n\n\
    ## 2. DECISION\n\nWe will use `Postgres`.\n\n```sql\n# Status\n```\n";

const BOLD: &str = "# Use Postgres\n\n| Status | Date |\n|---|---|\n| Accepted | 2024-03-05 |\n\n**Decision**\n\nWe will\nuse Postgres.\n\n\
    **Consequences**\n\nBackups.\n";

pub(crate) async fn import(world: &World, files: &[(&str, &str)]) -> decisions::Imported {
    let read = |(name, text): &(&str, &str)| {
        Record::read(&Artifact::from_bytes(*name, text.to_string())).unwrap()
    };
    let records = Vec::from_iter(files.iter().filter_map(read));
    world
        .engine
        .commit(|cx| decisions::import(cx.with_scope(scope("")), &records))
        .await
        .unwrap()
}

#[tokio::test]
async fn every_layout_gives_the_same_decision() {
    for layout in [NYGARD, MADR, BULLETS, BOLD] {
        for text in [
            layout.to_owned(),
            layout.replace('\n', "\r"),
            layout.replace("# ", "#\u{a0}"),
            format!("\u{feff}{}", layout.replace('\n', "\r\n")),
        ] {
            let decision = import(&World::new(), &[("4.md", &text)])
                .await
                .added
                .remove(0);
            assert_eq!(
                (
                    decision.title.as_str(),
                    decision.text.as_str(),
                    decision.decided_at.to_string().as_str(),
                    decision.retired
                ),
                (
                    "Use Postgres",
                    "We will use Postgres.",
                    "2024-03-05T00:00:00Z",
                    None
                ),
                "{text}"
            );
        }
    }
}

#[tokio::test]
async fn importing_again_adds_nothing_and_an_edit_replaces() {
    let world = World::new();
    assert_eq!(
        import(
            &world,
            &[
                ("4.md", NYGARD),
                ("README.md", "# Decision records\n\n- [4](4.md)")
            ]
        )
        .await
        .added
        .len(),
        1
    );
    assert_eq!(import(&world, &[("4.md", NYGARD)]).await.unchanged, 1);
    assert_eq!(
        import(&world, &[("moved/4.md", NYGARD)])
            .await
            .updated
            .len(),
        1
    );
    assert_eq!(
        world.flagged("a", "Drop Postgres").await,
        ["We will use Postgres."]
    );
    assert_eq!(
        import(
            &world,
            &[(
                "moved/4.md",
                &NYGARD
                    .replace("Accepted", "Superseded by 9")
                    .replace("will", "shall")
            )]
        )
        .await
        .updated
        .len(),
        1
    );
    assert_eq!(world.flagged("a", "Drop Postgres").await, [""; 0]);
}

#[tokio::test]
async fn a_design_reads_the_same_in_every_wrapping() {
    for design in [
        r#"{"title": "Storage", "approach": "Use SQLite"}"#,
        r#"{"Title": "Storage", "Approach": ["Use SQLite"]}"#,
        "Here it is:\n```json\n{\"title\": \"Storage\", \"approach\": \"Use SQLite\"}\n```",
        "# Storage\n\nUse *SQLite*",
        "# Storage\n## Decisions needed\nWho?\n## Design\nUse SQLite\n## Config\n```json\n{\"approach\": \"wal\"}\n```",
        "# Storage\n## Approach\n### Use\nSQLite\n### Consequences\nNone",
        "# Storage\n## Context\nOrders\n## Approach\nUse SQLite",
    ] {
        let events = json!(World::new().report("a", design).await)["events"].clone();
        let decision = &events.as_array().unwrap().last().unwrap()["decision"];
        assert_eq!(
            [&decision["title"], &decision["text"]],
            ["Storage", "Use SQLite"],
            "{design}"
        );
    }
}

#[tokio::test]
async fn only_a_status_that_says_so_puts_a_record_out_of_force() {
    for (status, is_retired) in [
        ("Superseded by [9. Drop third-party login](9.md)", true),
        ("Accepted 2020-01-01\n\nDeprecated 2022-05-01", true),
        ("Rejected by the data department", true),
        ("Partly superseded by 9", false),
        ("Superseded in part by 9", false),
        ("Accepted, supersedes 2", false),
    ] {
        let imported = import(
            &World::new(),
            &[("4.md", &NYGARD.replace("Accepted", status))],
        )
        .await;
        assert_eq!(imported.added[0].retired.is_some(), is_retired, "{status}");
    }
}

#[tokio::test]
async fn a_corrected_date_is_a_change() {
    let world = World::new();
    import(&world, &[("4.md", NYGARD)]).await;
    let corrected = import(
        &world,
        &[("4.md", &NYGARD.replace("2024-03-05", "2024-05-03"))],
    )
    .await;
    assert_eq!(
        corrected.updated[0].decided_at.to_string(),
        "2024-05-03T00:00:00Z"
    );
    let undated = import(&world, &[("4.md", &NYGARD.replace("Date: 2024-03-05", ""))]).await;
    assert_eq!(undated.unchanged, 1);
}

#[tokio::test]
async fn a_byte_that_is_not_utf8_is_named_by_its_line() {
    let file = Artifact::from_bytes("adr.md", b"## Decision\n\nUn caf\xe9".to_vec());
    let expected = "line 3 is not valid UTF-8";
    assert!(
        Record::read(&file)
            .unwrap_err()
            .to_string()
            .contains(expected)
    );

    let world = World::new();
    let check = world.check.clone().input("design", file);
    let report = world.engine.check(check, &scope("s")).await;
    assert!(json!(report.error).to_string().contains(expected));
}

#[tokio::test]
async fn a_design_that_is_cut_short_is_refused_even_under_a_heading() {
    let design = "## Decision\n\n{\"approach\": \"Use Post";
    let report = World::new().report("s", design).await;
    assert!(json!(report.error).to_string().contains("is not a design"));
}

#[tokio::test]
async fn a_looser_heading_holds_the_decision() {
    for (section, text) in [
        ("## Decision Outcomes\nIndex nightly.", "Index nightly."),
        (
            "## Decision Outcome - Solr\nIndex nightly.",
            "Solr Index nightly.",
        ),
        ("## 3 - Decision – Solr", "Solr"),
        (
            "## Proposed Decision {#what}\nIndex nightly.",
            "Index nightly.",
        ),
        (
            "## II. Summary of the decision\nIndex nightly.",
            "Index nightly.",
        ),
        (
            "## Status\nAccepted\n## Outcome\nIndex nightly.",
            "Index nightly.",
        ),
        (
            "## Decision\n<%= note %>Index nightly.{% endif %}",
            "Index nightly.",
        ),
    ] {
        let record = format!("# Search\n## Decision Drivers\nSpeed\n{section}");
        let imported = import(&World::new(), &[("2.md", &record)]).await;
        assert_eq!(imported.added[0].text, text, "{section}");
    }

    for other in ["## Decision Drivers", "## Decisions needed", "## Outcome"] {
        let notes = format!("# Design decisions\n{other}\nSpeed");
        let record = Record::read(&Artifact::from_bytes("2.md", notes));
        assert_eq!(record.unwrap(), None, "{other}");
    }
}

#[tokio::test]
async fn a_date_is_found_wherever_a_record_has_it() {
    for (file, top) in [
        ("2.md", "# Search\n\n2024-03-05"),
        ("2.md", "# Search\n\n*Tuesday, 5th of March 2024*"),
        ("2.md", "# Search\n## Status\nAccepted (March 5, 2024)."),
        ("2.md", "# Search\nStatus: accepted on 2024-03-05"),
        ("2.md", "# Search\nDate: 2024-03-05, updated 2025-01-01"),
        ("2.md", "# Search\nUpdated: 2025-01-01\nCreated: 2024-03-05"),
        ("2.md", "# Search\n## Changelog\n- 2024-03-05: first draft"),
        ("2.md", "+++\ndate = 2024-03-05T10:00:00Z\n+++\n# Search"),
        ("20240305-search.md", "# Search\nDate: 05/03/2024"),
        ("2024-03-05-search/index.md", "# Search"),
        (
            "002_2024_03_05.html.md.erb",
            "# Search\nStatus: amended 2025-01-01",
        ),
    ] {
        let record = format!("{top}\n## Decision\nIndex nightly.");
        let imported = import(&World::new(), &[(file, &record)]).await;
        let date = imported.added[0].decided_at.to_string();
        assert_eq!(date, "2024-03-05T00:00:00Z", "{file}: {top}");
    }
}

#[test]
fn what_is_not_surely_its_date_leaves_a_record_undated() {
    for (file, top, why) in [
        ("0001-02-03-search.md", "Version 1.2.25", "no date"),
        ("2.md", "## Context\n2024-03-05", "no date"),
        ("2.md", "Review by: 2027-01-01", "no date"),
        ("2.md", "Date: 05/03/2024", "either way"),
    ] {
        let text = format!("# Search\n{top}\n## Decision\nIndex nightly.");
        let record = Record::read(&Artifact::from_bytes(file, text)).unwrap();
        assert!(
            record.unwrap().why_undated().unwrap().contains(why),
            "{top}"
        );
    }
}
