use gate_core::{Scope, Verdict};

use super::*;

/// Lists its files, and fails if one is named `bad`.
struct Lister;

#[derive(Deserialize, JsonSchema)]
struct Files {
    #[serde(default)]
    files: Vec<Artifact>,
}

#[async_trait]
impl Gate for Lister {
    type Config = NoConfig;
    type Input = Files;
    type Event = Event;

    const ABOUT: About = About::new("puppet", 1, "", &[BAD])
        .folders(&["files"])
        .duty();

    async fn check(
        &self,
        input: Files,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        let names = Vec::from_iter(input.files.iter().filter_map(Artifact::file_name));
        let mut findings = cx.findings();
        if names.contains(&"bad") {
            findings.push(Finding::new(&BAD, "bad"));
        }
        Ok(Outcome::from(findings).summary("names", names))
    }
}

fn listing(folder: &std::path::Path) -> Check {
    Check::new("puppet").input("files", Artifact::from_path(folder))
}

#[tokio::test]
async fn a_folder_stands_for_its_visible_files_and_replays_without_them() {
    let engine = engine_with(Lister);
    let folder = tempfile::tempdir().unwrap();
    for name in ["b.json", "a.json", ".DS_Store", "Thumbs.db"] {
        std::fs::write(folder.path().join(name), name).unwrap();
    }
    let report = engine
        .check(listing(folder.path()), &Scope::session("s"))
        .await;
    assert_eq!(report.outcome.summary["names"], json!(["a.json", "b.json"]));
    folder.close().unwrap();
    assert_eq!(engine.replay("s").await.unwrap().verdict(), Verdict::Pass);
}

#[tokio::test]
async fn a_duty_is_performed_by_a_recorded_verdict_and_not_by_an_error() {
    let engine = engine_with(Lister);
    let folder = tempfile::tempdir().unwrap();
    engine
        .check(listing(folder.path()), &Scope::default())
        .await;
    engine
        .check(listing(folder.path()), &Scope::session("s"))
        .await;
    engine
        .check(listing(&folder.path().join("absent")), &Scope::session("s"))
        .await;
    std::fs::write(folder.path().join("bad"), "").unwrap();
    engine
        .check(
            listing(folder.path()).mode(gate_core::Mode::Advisory),
            &Scope::session("s"),
        )
        .await;
    let passed = Vec::from_iter(
        events(&engine, "__duties__")
            .await
            .iter()
            .map(|event| event["passed"].clone()),
    );
    assert_eq!(passed, [true, false]);
}
