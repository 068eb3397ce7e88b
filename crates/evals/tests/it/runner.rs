//! An atom whose command is `cat`, so that each input is also its output.

use std::{fs, sync::Arc};

use gate_core::{
    Artifact, Change, Context, GateError, Scope, Verdict,
    log::{MemoryLog, Query},
};
use gate_engine::{Check, Engine, Registry};
use gate_evals::{
    GoldenGate, InjectionGate,
    runner::{Answer, Atom, CheckRequest, Correction, Destinations, Evaluation},
};
use gate_events::atoms::{self, Action, Evaluated, GoldenRun, Item};
use tempfile::TempDir;

struct Project {
    folder: TempDir,
    atom: Atom,
    engine: Engine,
}

impl Project {
    /// With one case, which the atom gets right.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(
            folder.path().join("atom.toml"),
            "name = 'echo'\nrun = ['cat']",
        )
        .unwrap();
        let atom = Atom::find(folder.path()).unwrap();
        let case = correction("first.txt", r#"{"total": 1}"#)
            .into_case(&atom)
            .unwrap();
        atom.add(&case).unwrap();

        let gates = Registry::new().with(GoldenGate).with(InjectionGate);
        let engine = Engine::new(gates).with_log(Arc::new(MemoryLog::new()));
        Self {
            folder,
            atom,
            engine,
        }
    }

    async fn evaluate(&self, scope: Scope, destinations: Destinations) -> Evaluation {
        let check = async |requests: Vec<CheckRequest>| {
            let checks = Vec::from_iter(requests.into_iter().map(to_check));
            Ok::<_, GateError>(self.engine.check_all(checks, &scope).await)
        };
        let commit = async |change: Change| self.engine.commit(async |_| Ok(change.clone())).await;
        let cx = Context::new().with_scope(scope.clone());
        self.atom
            .evaluate(&cx, &destinations, check, commit)
            .await
            .unwrap()
    }

    async fn evidence(&self) -> Vec<String> {
        let events = self
            .engine
            .reader()
            .read(Query::stream(atoms::STREAM))
            .await;
        events
            .unwrap()
            .into_iter()
            .map(|stored| stored.event.kind)
            .collect()
    }
}

fn to_check(request: CheckRequest) -> Check {
    let mut check = Check::new(request.gate);
    for (key, value) in request.settings {
        check = check.set(key, value);
    }
    for (name, file) in request.inputs {
        check = check.input(name, file);
    }
    check
}

fn correction(name: &str, json: &str) -> Correction {
    let answer = Answer::Whole(Artifact::from_bytes("answer.json", json.to_owned()));
    let mut correction = Correction::new(answer, "ada");
    correction.input = Some(Artifact::from_bytes(name, json.to_owned()));
    correction
}

#[tokio::test]
async fn only_a_run_with_a_session_is_evidence_and_replaces_the_scores() {
    let project = Project::new();
    let trial = project
        .evaluate(Scope::default(), Destinations::default())
        .await;
    assert_eq!((trial.verdict(), trial.scores_file), (Verdict::Pass, None));
    assert!(project.evidence().await.is_empty());
    assert_eq!(project.atom.standing().unwrap().verdict, Verdict::Fail);

    project
        .evaluate(Scope::session("s"), Destinations::default())
        .await;
    assert_eq!(project.evidence().await, [GoldenRun::TYPE, Evaluated::TYPE]);
    assert_eq!(project.atom.standing().unwrap().verdict, Verdict::Pass);
}

#[tokio::test]
async fn a_wrong_destination_is_refused_first_and_a_late_failure_keeps_the_result() {
    let project = Project::new();
    let report = project.folder.path().join("out/report.md");
    assert!(Destinations::new(None, Some(report.clone())).is_err());

    fs::create_dir(project.folder.path().join("out")).unwrap();
    let destinations = Destinations::new(None, Some(report)).unwrap();
    fs::remove_dir(project.folder.path().join("out")).unwrap();
    let evaluation = project.evaluate(Scope::session("s"), destinations).await;
    assert_eq!(evaluation.gates_verdict(), Verdict::Pass);
    assert_eq!(evaluation.verdict(), Verdict::Error);
    assert!(evaluation.error().unwrap().contains("report.md"));
    assert!(evaluation.scores_file.is_some());
}

#[tokio::test]
async fn a_correction_is_named_after_its_item_and_counts_once() {
    let project = Project::new();
    let mut rejected = correction("scan.pdf", r#"{"total": 2}"#);
    rejected.item = Some("F 207".to_owned());
    rejected.rejected = true;
    let added = project
        .atom
        .add(&rejected.into_case(&project.atom).unwrap())
        .unwrap();
    assert_eq!(added.case, "F-207");
    assert_eq!(added.item.item, "F 207");
    assert_eq!(
        (added.item.action, added.item.manual),
        (Action::Rejected, true)
    );

    for is_new in [true, false] {
        let recorded = project.engine.commit(|cx| added.record(cx)).await;
        assert_eq!(recorded.unwrap(), is_new);
    }
    assert_eq!(project.evidence().await, [Item::TYPE]);
}

#[test]
fn a_correction_that_lacks_something_says_what() {
    let project = Project::new();
    let mut no_input = correction("a.txt", "{}");
    no_input.input = None;
    let mut no_output = correction("a.txt", "{}");
    no_output.answer = Answer::Fixed {
        output: None,
        fixes: Vec::new(),
    };
    let mut blank_reason = correction("a.txt", "{}");
    blank_reason.reason = Some(" ".to_owned());

    for (correction, words) in [
        (no_input, "`--input`"),
        (no_output, "`--actual`"),
        (blank_reason, "reason is empty"),
    ] {
        let error = correction.into_case(&project.atom).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
