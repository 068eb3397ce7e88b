use std::fs;

use gate_autonomy::verification::{Case, Conclusion, Runtimes, Trial};
use gate_core::Verdict;

use super::{
    verdicts::{brief, text, verified},
    *,
};

async fn admit(
    world: &World,
    baseline: fn(&Case) -> Conclusion,
    other: fn(&Case) -> Conclusion,
) -> Result<bool, String> {
    let trials = Vec::from_iter(
        Case::canonical()
            .unwrap()
            .iter()
            .map(|c| Trial::new(c, baseline(c), other(c))),
    );
    let candidate = runtime("other", "Mistral");
    let baseline = runtime("baseline", "claude");
    let tested = world
        .engine
        .commit(|_| async { verification::admit(&candidate, &baseline, &trials) })
        .await;
    tested
        .map(|tested| tested.admitted)
        .map_err(|error| error.to_string())
}

async fn chosen(world: &World, other: Runtime, asked: Option<&str>) -> String {
    let runtimes = Runtimes::new(runtime("baseline", "claude"), vec![other]);
    let chosen = runtimes
        .choose(&world.engine.reader(), asked, Some("claude"))
        .await;
    chosen.map_or_else(|error| error.to_string(), |runtime| runtime.name.clone())
}

#[tokio::test]
async fn parity_with_a_baseline_that_says_one_thing_proves_nothing() {
    let world = World::new();
    for same in [
        (|_| Conclusion::Confirmed) as fn(&Case) -> Conclusion,
        |_| Conclusion::Refuted,
    ] {
        assert!(
            admit(&world, same, same)
                .await
                .unwrap_err()
                .contains("proves nothing")
        );
        assert_eq!(admit(&world, |case| case.expected, same).await, Ok(false));
    }
}

#[tokio::test]
async fn an_admission_holds_for_one_definition_until_a_test_fails() {
    let world = World::new();
    let other = runtime("other", "mistral");
    assert!(
        chosen(&world, other.clone(), Some("other"))
            .await
            .contains("has not been admitted")
    );
    assert_eq!(
        admit(&world, |case| case.expected, |case| case.expected).await,
        Ok(true)
    );
    assert_eq!(chosen(&world, other.clone(), None).await, "other");

    let edited = Runtime::new("other", Some("mistral"), Digest::of("edited"));
    assert_eq!(chosen(&world, edited.clone(), None).await, "baseline");
    assert!(
        chosen(&world, edited, Some("other"))
            .await
            .contains("has changed")
    );

    admit(&world, |case| case.expected, |_| Conclusion::Confirmed)
        .await
        .unwrap();
    assert!(
        chosen(&world, other, Some("other"))
            .await
            .contains("failed its admission")
    );
}

#[tokio::test]
async fn the_same_family_is_flagged_once_another_is_admitted() {
    let world = World::new();
    let report = [text("report.md", "done")];
    let brief = brief(&report).built_by(Some("Claude"));
    assert_eq!(world.verify(&brief, CONFIRMED).await.verdict, Verdict::Pass);
    admit(&world, |case| case.expected, |case| case.expected)
        .await
        .unwrap();
    assert_eq!(
        rules(&verified(&world, &report, &Scope::default()).await),
        ["verified/same-family"]
    );

    assert_eq!(
        world
            .verify_with(&runtime("other", "mistral"), &brief, CONFIRMED)
            .await
            .verdict,
        Verdict::Pass
    );
    assert_eq!(world.verify(&brief, CONFIRMED).await.verdict, Verdict::Flag);
    assert!(rules(&verified(&world, &report, &Scope::default()).await).is_empty());
}

#[test]
fn a_users_cases_need_both_verdicts_and_keep_the_answer_from_the_verifier() {
    let folder = tempfile::tempdir().unwrap();
    let add = |name: &str, case: &str| {
        fs::create_dir_all(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("case.toml"), case).unwrap();
        fs::write(folder.path().join(name).join("a.md"), "text").unwrap();
        Case::read_all(folder.path()).map_err(|error| error.to_string())
    };
    assert!(
        add("good", "claim = 'x'\nexpected = 'Confirmed'")
            .unwrap_err()
            .contains("no case that must be refuted")
    );
    assert!(
        add("bad", "claim = 'x'\nexpected = 'no'")
            .unwrap_err()
            .contains("case.toml: `expected`")
    );
    let cases = add("bad", "\u{feff}claim = 'x'\r\nexpected = 'refuted'\r\n").unwrap();
    assert_eq!(
        (cases[0].expected, cases[1].expected),
        (Conclusion::Refuted, Conclusion::Confirmed)
    );
    assert_eq!(cases[0].brief.prompt(), cases[1].brief.prompt());
}
