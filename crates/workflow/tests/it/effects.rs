//! One approval covers one run of the stages behind it.

use gate_core::{Change, Digest, Scope, Verdict, log::Query};
use gate_grants::desk;
use gate_workflow::Runner;
use serde_json::{Value, json};

use crate::{Folder, PASS, until_held};

const APPROVAL: &str = r#"
[[stage]]
name = "approval"
gates = [{ use = "approval", inputs = { artifact = "order.txt" } }]
"#;

/// It waits while `hold` exists, and its gate answers with the file `answer`.
const PAY: &str = r#"
[[stage]]
name = "pay"
run = ["sh", "-c", "cat order.txt >>paid; cat >received; while [ -e hold ]; do sleep 0.02; done; echo receipt; test ! -e break"]
gates = [{ use = "exec", settings = { command = ["cat", "answer"] } }]
"#;

const FAIL: &str = r#"{"verdict": "fail", "retryable": true}"#;

impl Folder {
    /// A workflow that is approved, and has not yet been resumed. `keys` are added to `pay`.
    async fn approved(keys: &str) -> Self {
        let folder = Self::new(&format!("{APPROVAL}{PAY}{keys}"));
        folder.write("order.txt", "310.00\n");
        folder.write("answer", PASS);
        assert_eq!(folder.run().await.unwrap().verdict, Verdict::Pending);
        folder.approve().await;
        folder
    }

    async fn cut_off(&self) {
        self.write("hold", "");
        tokio::select! { _ = self.resume() => panic!("it did not wait"), () = until_held(self) => {} }
        self.remove("hold");
    }

    async fn request(&self) -> desk::OpenRequest {
        let mut open = desk::open_requests(&self.1.reader()).await.unwrap();
        assert_eq!(open.len(), 1, "{open:?}");
        open.remove(0)
    }

    async fn question(&self) -> String {
        self.request().await.request.describe().remove(0).1
    }

    pub async fn approve(&self) {
        let id = self.request().await.id;
        self.1
            .commit(|cx| desk::approve(cx, &id, None, "ana"))
            .await
            .unwrap();
    }

    async fn reject(&self) {
        let id = self.request().await.id;
        self.1
            .commit(|cx| desk::reject(cx, &id, "it is not there", "ana"))
            .await
            .unwrap();
    }

    async fn resumed(&self) -> (Verdict, usize) {
        (self.resume().await.unwrap().verdict, self.payments())
    }

    fn payments(&self) -> usize {
        self.read("paid").lines().count()
    }

    /// What the digest is told.
    async fn status(&self) -> Value {
        let mut events = self
            .1
            .log()
            .unwrap()
            .events(&Query::stream("__effects__"))
            .await
            .unwrap();
        events
            .pop()
            .map_or(Value::Null, |stored| stored.event.fields["status"].clone())
    }

    async fn append(&self, event: Value) {
        let change = async |_| Ok(Change::new(()).event("s", &event, ["workflow".to_owned()])?);
        self.1.commit(change).await.unwrap();
    }
}

#[tokio::test]
async fn a_second_run_in_the_session_asks_again() {
    let folder = Folder::approved("").await;
    assert_eq!(
        (folder.resumed().await, folder.status().await),
        ((Verdict::Pass, 1), json!("settled"))
    );
    assert_eq!(
        (folder.run().await.unwrap().verdict, folder.payments()),
        (Verdict::Pending, 1)
    );
    folder.approve().await;
    assert_eq!(folder.resumed().await, (Verdict::Pass, 2));
}

#[tokio::test]
async fn an_approval_that_no_run_has_used_serves_a_new_run() {
    let folder = Folder::approved("").await;
    assert_eq!(
        (folder.run().await.unwrap().verdict, folder.payments()),
        (Verdict::Pass, 1)
    );
}

#[tokio::test]
async fn a_write_that_did_not_end_well_waits_for_a_person() {
    for (file, text, keys, verdict, cause) in [
        (
            "answer",
            FAIL,
            "retries = 3",
            Verdict::Fail,
            "did not pass its checks",
        ),
        ("break", "", "", Verdict::Error, "ended with an error"),
        ("hold", "", "timeout = '2s'", Verdict::Error, "was cut off"),
    ] {
        let folder = Folder::approved(keys).await;
        folder.write(file, text);
        assert_eq!(folder.resumed().await, (verdict, 1));
        assert!(folder.question().await.contains(cause));
        folder.remove(file);
        folder.write("answer", PASS);
        assert_eq!(folder.resumed().await, (Verdict::Pending, 1));
        assert_eq!(
            (folder.run().await.unwrap().verdict, folder.status().await),
            (Verdict::Pending, json!("unknown"))
        );
        folder.approve().await;
        assert_eq!(
            (folder.resumed().await, folder.status().await),
            ((Verdict::Pass, 1), json!("settled"))
        );
    }
}

#[tokio::test]
async fn a_write_that_took_effect_is_judged_again_and_never_repeated() {
    let folder = Folder::approved("retries = 3").await;
    folder.write("answer", FAIL);
    folder.resumed().await;
    folder.approve().await;
    for _ in 0..2 {
        assert_eq!(
            (folder.resumed().await, folder.status().await),
            ((Verdict::Fail, 1), json!("failed"))
        );
    }
}

#[tokio::test]
async fn a_write_that_took_no_effect_needs_its_own_approval_for_each_new_attempt() {
    let folder = Folder::approved("").await;
    folder.write("break", "");
    folder.resumed().await;
    for attempts in 1..=2 {
        folder.reject().await;
        assert_eq!(folder.resumed().await, (Verdict::Pending, attempts));
        assert!(
            folder
                .question()
                .await
                .starts_with("Run the stage `pay` once more?")
        );
        folder.approve().await;
        assert_eq!(folder.resumed().await, (Verdict::Error, attempts + 1));
    }
    folder.reject().await;
    folder.resumed().await;
    folder.reject().await;
    assert_eq!(
        (folder.resumed().await, folder.status().await),
        ((Verdict::Fail, 3), json!("settled"))
    );
}

#[tokio::test]
async fn a_lost_output_is_given_by_a_person() {
    let folder = Folder::approved("produces = 'receipt'").await;
    folder.cut_off().await;
    assert_eq!(folder.status().await, "unknown");
    assert_eq!(folder.resumed().await, (Verdict::Pending, 1));
    folder.approve().await;
    assert!(
        folder
            .resume()
            .await
            .unwrap()
            .reason
            .unwrap()
            .contains("--input receipt=FILE")
    );
    folder.write("found.txt", "no. 12");
    let workflow = folder.load().unwrap();
    let runner = Runner::new(&workflow, &folder.1, Scope::session("s"))
        .input("receipt", folder.path("found.txt"));
    let run = runner.resume().await.unwrap();
    assert_eq!(
        (
            run.verdict,
            run.artifacts["receipt"].as_str(),
            folder.payments()
        ),
        (Verdict::Pass, "no. 12", 1)
    );
    assert_eq!(runner.resume().await.unwrap().verdict, Verdict::Pass);
}

#[tokio::test]
async fn only_a_repeatable_write_runs_again_by_itself() {
    let folder = Folder::approved("repeatable = true").await;
    folder.cut_off().await;
    assert_eq!(folder.resumed().await, (Verdict::Pass, 2));

    // Saying so afterwards, or under another name, settles nothing.
    let folder = Folder::approved("").await;
    folder.cut_off().await;
    folder.write("w.toml", &format!("{APPROVAL}{PAY}repeatable = true"));
    assert_eq!(folder.resumed().await, (Verdict::Pending, 1));
    folder.write(
        "w.toml",
        &format!("{APPROVAL}{}", PAY.replace("\"pay\"", "\"settle\"")),
    );
    assert!(
        folder
            .resume()
            .await
            .unwrap_err()
            .to_string()
            .contains("`pay` has started")
    );
}

#[tokio::test]
async fn with_no_approval_before_it_a_command_that_was_cut_off_is_in_doubt_too() {
    for rest in ["", "retries = 2", APPROVAL] {
        let folder = Folder::new(&format!("{PAY}{rest}"));
        folder.write("order.txt", "310.00\n");
        folder.write("hold", "");
        tokio::select! { _ = folder.run() => panic!("it did not wait"), () = until_held(&folder) => {} }
        assert_eq!(
            (folder.resumed().await, folder.status().await),
            ((Verdict::Pending, 1), json!("unknown"))
        );
    }
}

#[tokio::test]
async fn a_later_stage_that_fails_is_told_even_after_starting_over() {
    let audit = "[[stage]]\nname = 'audit'\ngates = [{ use = 'exec', settings = { command = ['cat', 'audit'] } }]";
    let folder = Folder::approved(audit).await;
    folder.write("audit", FAIL);
    assert_eq!(
        (folder.resumed().await, folder.status().await),
        ((Verdict::Fail, 1), json!("failed"))
    );
    assert_eq!(
        (folder.run().await.unwrap().verdict, folder.status().await),
        (Verdict::Pending, json!("failed"))
    );
}

#[tokio::test]
async fn a_stage_that_another_machine_began_holds_the_session() {
    let folder = Folder::approved("").await;
    folder.cut_off().await;
    let resumed = Query::stream("s").key("WorkflowResumedEvent");
    let last = folder
        .1
        .log()
        .unwrap()
        .events(&resumed)
        .await
        .unwrap()
        .pop()
        .unwrap();
    std::fs::remove_dir_all(last.event.fields["hold"].as_str().unwrap()).unwrap();
    assert!(
        folder
            .resume()
            .await
            .unwrap_err()
            .to_string()
            .contains("another machine")
    );
    let workflow = folder.load().unwrap();
    let run = Runner::new(&workflow, &folder.1, Scope::session("s"))
        .take_over()
        .resume()
        .await
        .unwrap();
    assert_eq!((run.verdict, folder.payments()), (Verdict::Pending, 1));
}

#[tokio::test]
async fn a_session_of_format_1_is_not_taken_to_have_stopped_short_of_its_write() {
    let entry = json!({"name": "approval", "gates": [{"use": "approval", "inputs": {"artifact": "order.txt"}}]});
    let folder = Folder::new(&format!("{APPROVAL}{PAY}"));
    folder.write("order.txt", "310.00\n");
    let started = json!({"type": "WorkflowStartedEvent", "run": "r", "workflow": folder.path("w.toml"), "inputs": {}});
    folder.append(started).await;
    let definition = Digest::of(entry.to_string());
    let passed = json!({"type": "StageCompletedEvent", "stage": "approval", "definition": definition, "verdict": "pass"});
    folder.append(passed).await;
    for _ in 0..2 {
        assert_eq!(folder.resumed().await, (Verdict::Pending, 0));
    }
    assert!(
        folder
            .question()
            .await
            .starts_with("Did the stage `pay` take effect?")
    );
}

#[tokio::test]
async fn arming_does_not_run_a_stage_that_needs_an_approval() {
    let folder = Folder::approved("produces = 'receipt'").await;
    let workflow = folder.load().unwrap();
    let refused = Runner::new(&workflow, &folder.1, Scope::session("s"))
        .arm("pay", &[], 5)
        .await
        .unwrap_err();
    assert!(refused.to_string().contains("once for each approval"));
}

#[tokio::test]
async fn another_project_does_not_resume_the_run() {
    let folder = Folder::new(&format!("{APPROVAL}{PAY}"));
    folder.write("order.txt", "310.00\n");
    folder.write("answer", PASS);
    let workflow = folder.load().unwrap();
    let runner_in = |project: &str| {
        let mut scope = Scope::session("s");
        scope.project = Some(folder.path(project));
        Runner::new(&workflow, &folder.1, scope)
    };
    runner_in("a").run().await.unwrap();
    folder.approve().await;
    assert!(
        runner_in("b")
            .resume()
            .await
            .unwrap_err()
            .to_string()
            .contains("belongs to the project")
    );
    assert_eq!(
        runner_in("b").run().await.unwrap().verdict,
        Verdict::Pending
    );
    assert_eq!(folder.payments(), 0);
}

#[tokio::test]
async fn a_completed_run_gains_no_stage() {
    let folder = Folder::approved("").await;
    assert_eq!(folder.resumed().await, (Verdict::Pass, 1));
    folder.write(
        "w.toml",
        &(folder.read("w.toml") + &PAY.replace("\"pay\"", "\"again\"")),
    );
    assert!(
        folder
            .resume()
            .await
            .unwrap_err()
            .to_string()
            .contains("has completed")
    );
    assert_eq!(folder.payments(), 1);
}

#[tokio::test]
async fn an_approval_lapses_until_its_first_write() {
    let ready = "[[stage]]\nname = 'ready'\nrun = ['test', '-e', 'ready']\nrepeatable = true\n";
    let second = "[[stage]]\nname = 'sign'\ngates = [{ use = 'exec', settings = { command = ['cat', 'signed'] } }]\n";
    for between in [ready, second] {
        let mut folder = Folder::new(&format!("{APPROVAL}{between}{PAY}"));
        folder.write("order.txt", "310.00\n");
        folder.run().await.unwrap();
        folder.approve().await;
        assert_eq!(folder.resumed().await, (Verdict::Error, 0));
        let later = folder
            .1
            .now()
            .checked_add(std::time::Duration::from_secs(8 * 24 * 3600))
            .unwrap();
        folder.1 = folder.1.clone().with_clock(move || later);
        assert!(
            folder
                .resume()
                .await
                .unwrap_err()
                .to_string()
                .contains("has lapsed unused")
        );
    }
}
