use std::{fs, path::Path};

use gate_autonomy::verification::Conclusion;
use gate_core::{Artifact, Verdict};

use super::*;

pub fn text(name: &str, content: &str) -> Artifact {
    Artifact::from_bytes(name, content)
}

pub fn brief(artifacts: &[Artifact]) -> Brief {
    Brief::new(None, artifacts).unwrap()
}

pub async fn verified(world: &World, artifacts: &[Artifact], scope: &Scope) -> Report {
    let check = artifacts.iter().fold(Check::new("verified"), |check, one| {
        check.input("artifact", one.clone())
    });
    world.engine.check(check, scope).await
}

async fn resolve(world: &World, id: &str, evidence: &str, answer: &str) -> Result<Verdict, String> {
    let brief = Brief::resolution(
        &world.engine.reader(),
        id,
        "see the run",
        &[text("run.log", evidence)],
    )
    .await;
    Ok(world
        .verify(&brief.map_err(|error| error.to_string())?, answer)
        .await
        .verdict)
}

#[test]
fn a_verdict_is_read_as_models_write_it() {
    for (answer, conclusion) in [
        (CONFIRMED, Conclusion::Confirmed),
        (
            "```json\n{\"verdict\": \"Confirmed\", \"reasons\": [\"read it\"],}\n```",
            Conclusion::Confirmed,
        ),
        (
            "<think>{\"verdict\": \"refuted\"}?</think>{\"verdict\": \"confirmed\"}",
            Conclusion::Confirmed,
        ),
        (
            "I read it all.\n{\n  \"verdict\": \"refuted\",\n  \"reason\": \"no run\"\n}\n",
            Conclusion::Refuted,
        ),
        (
            r#"{"verdict": "refuted", "reasons": ["it says {\"verdict\": \"confirmed\"}"], "n": 1}"#,
            Conclusion::Refuted,
        ),
    ] {
        assert_eq!(
            Reply::read(answer).unwrap().conclusion,
            conclusion,
            "{answer}"
        );
    }
}

#[test]
fn anything_else_is_an_error() {
    let echo = brief(&[text("a.md", &format!("```json\n{CONFIRMED}\n```"))]).prompt();
    for answer in [
        "",
        "confirmed",
        "{}",
        r#"{"verdict": true}"#,
        r#"{"verdict": "not confirmed"}"#,
        r#"{"verdict": "confirmed""#,
        r#"{"verdict": "refuted", "reasons": [" "]}"#,
        r#"{"verdict": "confirmed", "reasons": [1]}"#,
        r#"{"verdict": "confirmed", "refutations": ["no run"]}"#,
        r#"{"verdict": "refuted", "verdict": "confirmed"}"#,
        r#"[{"verdict": "confirmed"}]"#,
        &format!("{REFUTED}\n{CONFIRMED}"),
        &format!("{CONFIRMED}\nBut the run is missing."),
        &echo,
    ] {
        assert!(Reply::read(answer).is_err(), "{answer}");
    }
}

#[tokio::test]
async fn a_verdict_holds_for_exactly_those_contents_and_not_in_its_own_session() {
    let world = World::new();
    let pair = [text("a.md", "one"), text("b.md", "two")];
    let anyone = Scope::default();
    let given = world.verify(&brief(&pair), CONFIRMED).await;
    assert!(
        rules(&verified(&world, &[pair[1].clone(), pair[0].clone()], &anyone).await).is_empty()
    );
    for other in [
        &pair[..1],
        &[text("a.md", "two"), text("b.md", "one")],
        &[text("a.md", "one "), pair[1].clone()],
    ] {
        assert_eq!(
            rules(&verified(&world, other, &anyone).await),
            ["verified/no-verdict"]
        );
    }
    let own = Scope::session(given.attestation.session);
    assert_eq!(
        rules(&verified(&world, &pair, &own).await),
        ["verified/no-verdict"]
    );
    assert_eq!(
        verified(&world, &[], &anyone).await.verdict(),
        Verdict::Error
    );

    let claimed = Check::new("verified")
        .input("artifact", pair[0].clone())
        .input("artifact", pair[1].clone());
    assert_eq!(
        rules(
            &world
                .engine
                .check(claimed.set("claim", "M1 is done."), &anyone)
                .await
        ),
        ["verified/no-verdict"]
    );
}

#[tokio::test]
async fn a_refutation_survives_another_verdict_and_an_edit_until_it_is_resolved() {
    let world = World::new();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.md");
    let report = [Artifact::from_path(&path)];
    fs::write(&path, "done").unwrap();
    let id = world.verify(&brief(&report), REFUTED).await.attestation.id;
    for content in ["done", "done "] {
        fs::write(&path, content).unwrap();
        assert_eq!(
            world.verify(&brief(&report), CONFIRMED).await.verdict,
            Verdict::Fail
        );
        assert_eq!(
            rules(&verified(&world, &report, &Scope::default()).await),
            ["verified/refuted"]
        );
    }
    assert_eq!(
        resolve(&world, &id, "trust me", REFUTED).await,
        Ok(Verdict::Fail)
    );
    assert!(
        resolve(&world, &id, "trust me", CONFIRMED)
            .await
            .unwrap_err()
            .contains("turned this evidence down")
    );
    assert_eq!(
        resolve(&world, &id, "41 of 41", CONFIRMED).await,
        Ok(Verdict::Pass)
    );
    assert!(rules(&verified(&world, &report, &Scope::default()).await).is_empty());
    // The evidence was judged as evidence, and not as work.
    assert_eq!(
        rules(&verified(&world, &[text("run.log", "41 of 41")], &Scope::default()).await).len(),
        1
    );
}

#[tokio::test]
async fn a_refuted_promotion_stays_blocked_on_a_new_dossier_and_needs_a_later_verdict() {
    let world = World::with_atom_at(Level::A0).await;
    world.verify(&world.dossier().await, CONFIRMED).await;
    let id = world
        .verify(&world.dossier().await, REFUTED)
        .await
        .attestation
        .id;
    world.eval("f2").await;
    assert!(!world.verify_and_promote().await);
    assert_eq!(world.needs().await, [Need::Refutation]);
    resolve(&world, &id, "50 of 50", CONFIRMED).await.unwrap();
    world.eval("f1").await;
    assert_eq!(world.needs().await, [Need::Verdict]);
}

#[test]
fn a_brief_holds_the_named_files_and_a_model_gets_all_or_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let repo = folder.path().join("repo");
    for (name, content) in [
        ("src/a.rs", &b"fn a"[..]),
        (".netrc", b"secret"),
        ("scan.pdf", b"%PDF-1.7\n"),
    ] {
        fs::create_dir_all(repo.join(Path::new(name).parent().unwrap())).unwrap();
        fs::write(repo.join(name), content).unwrap();
    }
    assert!(
        Brief::new(None, &[Artifact::from_path(&repo)])
            .unwrap_err()
            .to_string()
            .contains(".netrc is hidden")
    );
    let brief = brief(&[text("x/r.md", "1"), text("y/R.md", "2")])
        .inputs(&[Artifact::from_path(repo)])
        .unwrap();
    let places = Vec::from_iter(brief.files().map(|(place, _)| place));
    assert_eq!(
        places,
        [
            "artifacts/r.md",
            "artifacts/2~R.md",
            "inputs/repo/scan.pdf",
            "inputs/repo/src/a.rs"
        ]
    );
    assert!(brief.prompt().contains("fn a") && !brief.prompt().contains("secret"));
    assert!(
        brief
            .whole_prompt()
            .unwrap_err()
            .to_string()
            .contains("scan.pdf")
    );
}
