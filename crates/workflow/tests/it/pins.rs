//! Every gate and stage sees the bytes that were checked and approved.

use gate_core::{Scope, Verdict};
use gate_workflow::Runner;

use crate::Folder;

fn stage(name: &str, script: &str) -> String {
    format!("[[stage]]\nname = '{name}'\nrun = ['sh', '-c', '{script}']\n")
}

fn gate(name: &str, gate: &str, inputs: &str) -> String {
    format!("[[stage]]\nname = '{name}'\ngates = [{{ use = '{gate}', inputs = {{ {inputs} }} }}]\n")
}

fn folder(parts: &[&str]) -> Folder {
    let folder = Folder::new(&parts.concat());
    folder.write("order.json", "310");
    folder.write("cap.json", r#"{"maximum": 1000}"#);
    folder
}

const INPUT: &str = "inputs.order = 'order.json'\n";

#[tokio::test]
async fn no_command_runs_beside_a_file_that_changed_after_its_check() {
    for (inputs, name) in [(INPUT, "order"), ("", "order.json"), ("", "./order.json")] {
        let lint = gate(
            "lint",
            "schema",
            &format!("schema = 'cap.json', artifact = '{name}'"),
        );
        let folder = folder(&[
            inputs,
            &lint,
            &stage("edit", "echo 7750 >order.json"),
            &stage("pay", "cp order.json paid"),
        ]);
        let run = folder.run().await.unwrap();
        assert!(
            run.verdict == Verdict::Error && run.reason.unwrap().contains("order.json has changed")
        );
        assert!(
            !folder
                .resume()
                .await
                .is_ok_and(|run| run.verdict.proceeds())
        );
        assert_eq!(folder.read("paid"), "");
    }
}

#[tokio::test]
async fn a_file_that_changes_while_a_person_decides_is_not_the_one_that_was_linted() {
    let lint = gate(
        "lint",
        "schema",
        "schema = 'cap.json', artifact = 'order.json'",
    );
    let approval = gate("approval", "approval", "artifact = 'order.json'");
    let folder = folder(&[&lint, &approval, &stage("pay", "cp order.json paid")]);
    folder.run().await.unwrap();
    folder.approve().await;
    folder.write("order.json", "7750");
    assert_eq!(folder.resume().await.unwrap().verdict, Verdict::Error);
    folder.write("order.json", "310");
    assert_eq!(
        (
            folder.resume().await.unwrap().verdict,
            folder.read("paid").as_str()
        ),
        (Verdict::Pass, "310")
    );
}

#[tokio::test]
async fn an_approved_file_may_be_moved_away_but_not_rewritten() {
    for (script, verdict) in [
        ("mv order.json done.json", Verdict::Pass),
        ("echo 7750 >order.json", Verdict::Error),
    ] {
        let approval = gate("approval", "approval", "artifact = 'order'");
        let file = stage("file", script) + "writes = ['order.json']\n";
        let folder = folder(&[INPUT, &approval, &file, &stage("pay", "cat >paid")]);
        folder.run().await.unwrap();
        folder.approve().await;
        assert_eq!(folder.resume().await.unwrap().verdict, verdict);
        assert_eq!(
            folder.read("paid").contains(r#""order":"310""#),
            verdict == Verdict::Pass
        );
    }
}

#[tokio::test]
async fn an_input_that_a_stage_writes_keeps_its_first_bytes_across_a_resume() {
    let update = stage("update", "echo 7750 >order.json") + "writes = ['order.json']\n";
    let approval = gate("approval", "approval", "artifact = 'cap.json'");
    let folder = folder(&[INPUT, &update, &approval, &stage("show", "cat >received")]);
    folder.run().await.unwrap();
    folder.approve().await;
    assert_eq!(folder.resume().await.unwrap().verdict, Verdict::Pass);
    assert!(folder.read("received").contains(r#""order":"310""#));
}

#[tokio::test]
async fn a_large_output_comes_by_path_and_outlasts_a_pause() {
    let print = stage("print", "yes invoice | head -c 9000000") + "produces = 'books'\n";
    let approval = gate("approval", "approval", "artifact = 'order.json'");
    let count =
        stage("count", r#"wc -c <"$(sed "s/.*books.:.//; s/.}}//")""#) + "produces = 'size'\n";
    let folder = folder(&[&print, &approval, &count]);
    folder.run().await.unwrap();
    folder.approve().await;
    let workflow = folder.load().unwrap();
    let run = Runner::new(&workflow, &folder.1, Scope::session("s"))
        .save(folder.path("out"))
        .resume()
        .await
        .unwrap();
    assert_eq!(
        (run.artifacts["size"].trim(), folder.read("out/books").len()),
        ("9000000", 9_000_000)
    );
}

#[tokio::test]
async fn no_command_gets_an_input_whose_file_was_approved_with_other_bytes() {
    let correct = stage("correct", "echo 31 >order.json") + "writes = ['order.json']\n";
    let approval = gate("approval", "approval", "artifact = 'order.json'");
    let folder = folder(&[INPUT, &correct, &approval, &stage("pay", "cat >paid")]);
    folder.run().await.unwrap();
    folder.approve().await;
    assert!(
        folder
            .resume()
            .await
            .unwrap()
            .reason
            .unwrap()
            .contains("before it was changed and approved")
    );
    assert_eq!(folder.read("paid"), "");
}

#[tokio::test]
async fn an_input_is_not_replaced_behind_a_command_that_names_its_default() {
    let folder = folder(&[INPUT, &stage("pay", "cp order.json paid")]);
    let workflow = folder.load().unwrap();
    let runner = Runner::new(&workflow, &folder.1, Scope::session("s"))
        .input("order", folder.path("cap.json"));
    assert!(
        runner
            .run()
            .await
            .unwrap_err()
            .to_string()
            .contains("would not read the file given for `order`")
    );
}
