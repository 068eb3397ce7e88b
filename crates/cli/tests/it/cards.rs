//! What `approvals list` shows of the sound and the faulty draft of examples/month_end.

use std::{fs, path::Path};

use serde_json::Value;

use crate::Sandbox;

fn month_end() -> Sandbox {
    let sandbox = Sandbox::new();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/month_end");
    for name in [
        "manifest.json",
        "faulty/manifest.json",
        "books.json",
        "invoice.txt",
    ] {
        sandbox.write(name, fs::read(example.join(name)).unwrap());
    }
    sandbox
}

fn check(sandbox: &Sandbox, words: &str) {
    let output = sandbox.run(&format!("check {words} --session s"));
    assert_ne!(output.status.code(), Some(2), "{output:?}");
}

fn anchor(sandbox: &Sandbox, draft: &str, source: &str) {
    let words = format!("provenance --manifest {draft} --snapshot books.json --source {source}");
    check(sandbox, &words);
}

fn ask(sandbox: &Sandbox, draft: &str) {
    check(
        sandbox,
        &format!("approval --artifact {draft} --artifact invoice.txt"),
    );
}

/// With every run of spaces as one.
fn listed(sandbox: &Sandbox, flags: &str) -> String {
    let output = sandbox.run(&format!("approvals list {flags}"));
    let text = String::from_utf8(output.stdout).unwrap();
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn card(sandbox: &Sandbox, rank: usize) -> Value {
    sandbox.json("approvals list")[rank]["card"].take()
}

#[test]
fn each_draft_has_its_own_checks_in_either_order() {
    let drafts = [("manifest.json", "pass"), ("faulty/manifest.json", "fail")];
    for order in [drafts, [drafts[1], drafts[0]]] {
        let sandbox = month_end();
        for (draft, _) in order {
            anchor(&sandbox, draft, "invoice.txt");
            ask(&sandbox, draft);
        }
        for (rank, (_, verdict)) in order.into_iter().enumerate() {
            let card = card(&sandbox, rank);
            assert_eq!(card["checks"].as_array().unwrap().len(), 1);
            assert_eq!(card["checks"][0]["verdict"], verdict);
            assert_eq!(card["hasFailedCheck"], verdict == "fail");
        }

        let english = listed(&sandbox, "");
        for words in [
            "Not run on manifest.json: Lint, Rehearsal.",
            "supplier (no. 2 in the books · invoice.txt, line 1): Atelier du Chêne",
            "anchored amount before tax (invoice.txt, line 6): €760.00",
            "NOT FOUND amount before tax: €670.00",
            "2/2 Pay €1,200.00",
            "unsourced from the account (no. 1 in the books): Compte courant",
        ] {
            assert!(english.contains(words), "{words}: {english}");
        }
        let french = listed(&sandbox, "--lang fr");
        assert!(french.contains("2/2 Payer 1 200,00 €"), "{french}");
        assert!(english.contains("is not in the source") && !french.contains("the source"));
    }
}

#[test]
fn a_draft_with_no_check_of_its_own_says_so() {
    let sandbox = month_end();
    anchor(&sandbox, "manifest.json", "invoice.txt");
    ask(&sandbox, "faulty/manifest.json");

    let listed = listed(&sandbox, "");
    assert!(listed.contains("manifest.json has no check of its own"));
    assert!(listed.contains("unsourced supplier: no. 2"), "{listed}");
    assert!(!listed.contains("anchored"), "{listed}");
}

#[test]
fn a_later_check_on_other_files_hides_no_failure_and_renames_nobody() {
    let sandbox = month_end();
    let altered = |name: &str, changes: &[(&str, &str)]| {
        let mut text = fs::read_to_string(sandbox.path(name)).unwrap();
        for (from, to) in changes {
            text = text.replace(from, to);
        }
        sandbox.write(&format!("other/{name}"), text);
    };
    altered("books.json", &[("Atelier du Chêne", "Trésor public")]);
    altered(
        "invoice.txt",
        &[
            ("760", "670"),
            ("1 000", "910"),
            ("1 200", "1 092"),
            ("200,", "182,"),
        ],
    );

    let draft = "faulty/manifest.json";
    anchor(&sandbox, draft, "invoice.txt");
    anchor(&sandbox, draft, "other/invoice.txt");
    check(
        &sandbox,
        &format!("manifest --manifest {draft} --snapshot other/books.json"),
    );
    ask(&sandbox, draft);

    assert_eq!(card(&sandbox, 0)["hasFailedCheck"], true);
    let listed = listed(&sandbox, "");
    assert!(
        listed.contains("NOT FOUND amount before tax: 670.00"),
        "{listed}"
    );
    assert!(listed.contains("not among the files to approve"));
    assert!(listed.contains("books or profiles that differ"));
    assert!(!listed.contains("Trésor public"), "{listed}");
}
