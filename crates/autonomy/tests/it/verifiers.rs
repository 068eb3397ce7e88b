use std::fs;

use gate_autonomy::verification::{
    Case, ChatModel, Conclusion, Definitions, Method, Verifier, Verifiers,
};
use gate_core::{Artifact, GateError, Verdict};

use super::{
    verdicts::{brief, text},
    *,
};

fn definitions(baseline: Value, runtimes: Value) -> Definitions {
    let mut definitions = Definitions::default();
    definitions.baseline = serde_json::from_value(baseline).unwrap();
    definitions.runtimes = serde_json::from_value(runtimes).unwrap();
    definitions
}

fn baseline(definitions: &Definitions) -> Verifier {
    Verifiers::new(definitions)
        .unwrap()
        .iter()
        .next()
        .unwrap()
        .clone()
}

#[test]
fn a_command_cannot_replace_the_verifiers_of_the_settings() {
    let agree = || vec!["agree".to_owned()];
    for mut set in [
        definitions(json!({"run": ["judge"]}), json!({})),
        definitions(json!({"model": "m"}), json!({})),
        definitions(json!({}), json!({"other": {"run": ["judge"]}})),
    ] {
        let refused = set.use_command(agree(), None, ".".into()).unwrap_err();
        assert!(refused.to_string().contains("says who may verify"));
    }

    let mut unset = Definitions::default();
    assert!(Verifiers::new(&unset).is_err());
    unset.use_command(agree(), None, ".".into()).unwrap();
    assert_eq!(baseline(&unset).runtime.name, "baseline");
}

#[test]
fn the_usual_key_goes_only_to_the_usual_server() {
    for (defined, variable) in [
        (json!({}), "USUAL_KEY"),
        (json!({"model": "large"}), "USUAL_KEY"),
        (json!({"url": "https://usual.test"}), "USUAL_KEY"),
        (json!({"url": "https://other.test"}), "VERIFIER_API_KEY"),
        (
            json!({"url": "https://other.test", "api_key_env": "OWN"}),
            "OWN",
        ),
    ] {
        let mut set = definitions(defined, json!({}));
        set.chat = Some(ChatModel {
            url: "https://usual.test".to_owned(),
            model: None,
            api_key_env: "USUAL_KEY".to_owned(),
            temperature: None,
            max_tokens: None,
            constrained: true,
        });
        let Method::Model(model) = baseline(&set).method else {
            panic!("not a model");
        };
        assert_eq!(model.api_key_env, variable);
    }
}

#[test]
fn a_command_gets_the_briefs_files_and_changes_with_its_script() {
    let project = tempfile::tempdir().unwrap();
    let script = project.path().join("judge.py");
    let mut set = definitions(json!({"run": ["python3", "judge.py"]}), json!({}));
    set.folder = project.path().to_owned();

    fs::write(&script, "first").unwrap();
    let before = baseline(&set);
    fs::write(&script, "second").unwrap();
    assert_ne!(baseline(&set).runtime, before.runtime);

    let Method::Command(command) = before.method else {
        panic!("not a command");
    };
    let scratch = tempfile::tempdir().unwrap();
    let prepared = command
        .prepare(&brief(&[text("report.md", "done")]), scratch.path())
        .unwrap();
    assert_eq!(Vec::from_iter(prepared.get_args()), [script.as_os_str()]);
    assert_eq!(prepared.get_current_dir(), Some(scratch.path()));
    let copy = fs::read_to_string(scratch.path().join("artifacts/report.md"));
    assert_eq!(copy.unwrap(), "done");
}

#[tokio::test]
async fn a_runtime_of_another_family_verifies_once_it_is_admitted() {
    let world = World::new();
    let set = definitions(
        json!({"run": ["one"], "family": "claude"}),
        json!({"other": {"run": ["two"], "family": "mistral"}}),
    );
    let verifiers = Verifiers::new(&set).unwrap();
    let verified_by = async || {
        let work = brief(&[text("report.md", "done")]);
        let cx = world.engine.reader();
        let confirm = async |_: &Verifier, _: &Brief| Reply::read(CONFIRMED);
        let response = verifiers.verify(&cx, work, None, confirm).await.unwrap();
        let session = world.id();
        let given = world
            .engine
            .commit(|cx| response.record(cx, &session))
            .await;
        given.unwrap().attestation.runtime.name
    };
    assert_eq!(verified_by().await, "baseline");

    let answer_rightly = async |_: &Verifier, case: &Case| match case.expected {
        Conclusion::Confirmed => Reply::read(CONFIRMED),
        Conclusion::Refuted => Reply::read(REFUTED),
    };
    let test = verifiers.admission_test("other", None).unwrap();
    let change = test.run(|_| {}, answer_rightly).await.unwrap();
    let admission = world.engine.commit(async |_| Ok(change.clone())).await;
    assert_eq!(admission.unwrap().verdict(), Verdict::Pass);
    assert_eq!(verified_by().await, "other");
}

#[test]
fn a_file_in_another_charset_is_not_quoted_and_the_error_names_its_line() {
    let work = brief(&[Artifact::from_bytes(
        "report.md",
        b"Done.\nV\xe9rifi\xe9.".to_vec(),
    )]);
    assert!(work.prompt().contains("Not quoted"));
    let Err(GateError::Input(message)) = work.whole_prompt() else {
        panic!("the file was quoted");
    };
    assert!(
        message.contains("report.md: line 2 is not valid UTF-8"),
        "{message}"
    );
}
