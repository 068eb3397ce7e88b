//! Workflows with shell commands for stages.
#![cfg(test)]
#![cfg(unix)]

mod effects;
mod mistakes;
mod model;
mod mutated;
mod pins;

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use gate_brief_echo::BriefEchoGate;
use gate_core::{Artifact, Scope, Verdict, log::MemoryLog};
use gate_engine::{Engine, ExecGate, Registry, SchemaGate};
use gate_grants::{ApprovalGate, EffectGate};
use gate_workflow::{Run, Runner, Workflow, WorkflowError};
use tempfile::TempDir;

struct Folder(TempDir, Engine);

impl Folder {
    fn new(workflow: &str) -> Self {
        let engine = Engine::new(
            Registry::new()
                .with(BriefEchoGate)
                .with(ExecGate)
                .with(SchemaGate)
                .with(ApprovalGate)
                .with(EffectGate),
        )
        .with_log(Arc::new(MemoryLog::new()));
        let folder = Self(tempfile::tempdir().unwrap(), engine);
        folder.write("w.toml", workflow);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn load(&self) -> Result<Workflow, WorkflowError> {
        Workflow::load(&self.0.path().join("w.toml"), self.1.registry())
    }

    async fn run(&self) -> Result<Run, WorkflowError> {
        Runner::new(&self.load()?, &self.1, Scope::session("s"))
            .run()
            .await
    }

    async fn resume(&self) -> Result<Run, WorkflowError> {
        Runner::new(&self.load()?, &self.1, Scope::session("s"))
            .resume()
            .await
    }
}

/// Each stage logs its name. The gate answers with the file `answer`, and `second` waits while
/// `hold` exists.
const THREE: &str = r#"
[[stage]]
name = "first"
produces = "a"
run = ["sh", "-c", "echo $GATE_STAGE >> ran; echo one"]

[[stage]]
name = "second"
produces = "b"
run = ["sh", "-c", "echo $GATE_STAGE >> ran; cat >> received; while [ -e hold ]; do sleep 0.02; done; echo two"]
retries = 1
gates = [{ use = "exec", settings = { command = ["cat", "answer"] } }]

[[stage]]
name = "third"
run = ["sh", "-c", "echo $GATE_STAGE >> ran"]
"#;

fn three(answer: &str) -> Folder {
    let folder = Folder::new(THREE);
    folder.write("answer", answer);
    folder
}

const PASS: &str = r#"{"verdict": "pass"}"#;

#[tokio::test]
async fn resuming_repeats_only_the_work_that_was_refused() {
    for (answer, stopped, before, after) in [
        (
            r#"{"verdict": "pending"}"#,
            Verdict::Pending,
            "first second",
            "third",
        ),
        ("broken", Verdict::Error, "first second", "third"),
        (
            r#"{"verdict": "fail"}"#,
            Verdict::Fail,
            "first second",
            "second third",
        ),
        (
            r#"{"verdict": "fail", "retryable": true}"#,
            Verdict::Fail,
            "first second second",
            "second third",
        ),
    ] {
        let folder = three(answer);
        let ran = || {
            folder
                .read("ran")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            (folder.run().await.unwrap().verdict, ran().as_str()),
            (stopped, before)
        );
        assert!(!folder.1.session("s").await.unwrap().completed);
        folder.write("answer", PASS);
        for _ in 0..2 {
            let run = folder.resume().await.unwrap();
            assert_eq!(
                (run.verdict, run.artifacts["b"].as_str(), ran()),
                (Verdict::Pass, "two\n", format!("{before} {after}"))
            );
        }
        assert!(folder.1.session("s").await.unwrap().completed);
    }
}

#[tokio::test]
async fn a_stage_gets_the_artifacts_its_attempt_and_the_feedback() {
    let folder = three(r#"{"verdict": "fail", "retryable": true, "feedback": "again"}"#);
    folder.run().await.unwrap();
    let sent = |attempt, feedback| {
        format!(r#"{{"artifacts":{{"a":"one\n"}},"attempt":{attempt},"feedback":{feedback}}}"#)
    };
    assert_eq!(
        folder.read("received"),
        sent(1, "null") + &sent(2, "\"again\"")
    );
}

async fn until_held(folder: &Folder) {
    while folder.read("received").is_empty() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

#[tokio::test]
async fn a_run_that_is_cut_off_resumes_at_its_stage_unless_a_finished_one_has_changed() {
    let repeatable = THREE.replace("retries = 1", "repeatable = true");
    let folder = three(PASS);
    folder.write("w.toml", &repeatable);
    folder.write("hold", "");
    tokio::select! { _ = folder.run() => panic!("it did not wait"), () = until_held(&folder) => {} }
    fs::remove_file(folder.0.path().join("hold")).unwrap();
    folder.write("w.toml", &repeatable.replace("echo one", "echo uno"));
    assert!(
        folder
            .resume()
            .await
            .unwrap_err()
            .to_string()
            .contains("`first` has changed")
    );
    folder.write("w.toml", &repeatable);
    assert_eq!(
        (
            folder.resume().await.unwrap().verdict,
            folder.read("ran").as_str()
        ),
        (Verdict::Pass, "first\nsecond\nsecond\nthird\n")
    );
}

#[tokio::test]
async fn of_two_runs_in_a_session_only_the_earlier_goes_on() {
    let folder = three(PASS);
    folder.write("hold", "");
    let later = async {
        until_held(&folder).await;
        let run = folder.resume().await;
        fs::remove_file(folder.0.path().join("hold")).unwrap();
        run
    };
    let (earlier, later) = tokio::join!(folder.run(), later);
    assert!(
        later.unwrap_err().to_string().contains("is busy")
            && earlier.unwrap().verdict == Verdict::Pass
    );
    assert_eq!(folder.read("ran"), "first\nsecond\nthird\n");
}

#[tokio::test]
async fn a_command_that_breaks_or_hangs_is_an_error_and_is_not_tried_again() {
    for (script, words) in [
        ("echo oops >&2; exit 4", "exit status: 4; it said: oops"),
        ("sleep 60", "no answer within 500ms"),
    ] {
        let folder = Folder::new(&format!(
            "[[stage]]\nname = 'a'\nretries = 3\ntimeout = '500ms'\nrun = ['sh', '-c', '{script}']"
        ));
        let run = folder.run().await.unwrap();
        assert!(
            (run.verdict, run.stages[0].attempts) == (Verdict::Error, 1)
                && run.reason.as_ref().unwrap().contains(words),
            "{run:?}"
        );
    }
}

#[tokio::test]
async fn arming_passes_only_if_every_answer_is_parseable() {
    let stage = r#"[[stage]]
        name = "planner"
        produces = "plan"
        run = ["sh", "-c", "grep -q mute || echo '{\"brief_echo\": {\"acceptance_criteria\": [\"Save the cart\"]}}'"]"#;
    let folder = Folder::new(stage);
    let workflow = folder.load().unwrap();
    let brief = |text: &str| Artifact::from_bytes(text, format!("- [ ] {text}"));
    let runner = Runner::new(&workflow, &folder.1, Scope::session("s"));
    let tally = runner
        .arm("planner", &[brief("Save the cart"), brief("Log out")], 10)
        .await
        .unwrap();
    assert_eq!(
        (
            tally.verdict,
            tally.parseable,
            tally.matching,
            (tally.parseable_at_least * 100.0) as u32
        ),
        (Verdict::Pass, 20, 10, 86)
    );
    let tally = runner
        .arm("planner", &[brief("Save the cart"), brief("mute")], 1)
        .await
        .unwrap();
    assert_eq!(
        (tally.verdict, tally.misses[0].case.as_str()),
        (Verdict::Fail, "mute #1")
    );

    assert!(runner.tally_shadow("planner").await.is_err());
    folder.write("b.md", "- [ ] Log out");
    folder.write(
        "w.toml",
        &format!(
            "inputs.brief = 'b.md'\n{stage}\ngates = [{{ use = 'brief-echo', mode = 'shadow' }}]"
        ),
    );
    assert_eq!(folder.run().await.unwrap().verdict, Verdict::Pass);
    let tally = runner.tally_shadow("planner").await.unwrap();
    assert_eq!((tally.runs, tally.parseable, tally.matching), (1, 1, 0));

    for (actor, runs) in [("agent:bot", 1), ("approver:bot", 1), ("operator:ci", 2)] {
        let engine = folder.1.clone().with_actor(actor);
        let shadowed = folder.load().unwrap();
        let scope = Scope::session(actor.replace(':', "-"));
        Runner::new(&shadowed, &engine, scope).run().await.unwrap();
        let tally = runner.tally_shadow("planner").await.unwrap();
        assert_eq!(tally.runs, runs, "{actor}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn saving_writes_neither_over_the_settings_nor_through_a_link() {
    for (name, words) in [("gate.toml", "gate's settings"), ("plan", "is a link")] {
        let folder = Folder::new(&format!(
            "[[stage]]\nname = 'a'\nproduces = '{name}'\nrun = ['echo', 'new']"
        ));
        folder.write("gate.toml", "# mine");
        std::os::unix::fs::symlink("gate.toml", folder.path("plan")).unwrap();

        let workflow = folder.load().unwrap();
        let runner = Runner::new(&workflow, &folder.1, Scope::session("s")).save(folder.path(""));
        let error = runner.run().await.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(folder.read("gate.toml"), "# mine");
    }
}
