//! `gate eval`, on atoms that are shell scripts.
#![cfg(unix)]

use std::{env, fs, path::Path};

use serde_json::{Value, json};

use crate::Sandbox;

const SCORES: &str = "atoms/copy/scores.json";
const ATOM: &str = "run = ['sh', 'atom.sh']\nprompt = 'prompt.md'\nmodel = 'small'\nbar = 0.5\n";

/// An atom that prints its input, and two cases.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, content) in [
        ("atom.toml", ATOM),
        ("atom.sh", "cat\n"),
        ("prompt.md", "Copy it.\n"),
    ] {
        sandbox.write(&format!("atoms/copy/{name}"), content);
    }
    for (case, content) in [
        ("a", "{\"total\": 1, \"name\": \"x\"}\n"),
        ("b", "{\"total\": 2, \"name\": \"y\"}\n"),
    ] {
        sandbox.write(&format!("atoms/copy/inputs/{case}.txt"), content);
        sandbox.write(&format!("atoms/copy/expected/{case}.json"), content);
    }
    sandbox
}

fn gate(sandbox: &Sandbox, line: &str) -> Value {
    let mut command = sandbox.command(line);
    command.envs(env::var_os("PATH").map(|path| ("PATH", path)));
    crate::json(command)
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

fn refuses(sandbox: &Sandbox, line: &str, words: &str) {
    let reply = gate(sandbox, line);
    assert!(
        reply["error"]
            .as_str()
            .is_some_and(|error| error.contains(words)),
        "{line}: {reply}"
    );
}

#[test]
fn a_run_is_recorded_and_replays_and_a_trial_leaves_no_trace() {
    let sandbox = project();
    assert_eq!(gate(&sandbox, "eval copy --no-record")["verdict"], "pass");
    assert_eq!(gate(&sandbox, "eval --check")["verdict"], "fail");
    assert!(!sandbox.path("data").exists() && !sandbox.path(SCORES).exists());

    let run = gate(&sandbox, "eval atoms/copy/atom.toml");
    let evidence = &gate(&sandbox, "events __atoms__")[0];
    assert_eq!(
        [
            &evidence["atom"],
            &evidence["passed"],
            &evidence["fingerprint"]
        ],
        [&json!("copy"), &json!(true), &run["fingerprint"]]
    );
    assert!(
        sandbox
            .run(&format!("replay {}", run["session"].as_str().unwrap()))
            .status
            .success()
    );
    assert_eq!(gate(&sandbox, "eval --check")["verdict"], "pass");
}

#[test]
fn the_check_names_what_changed_and_line_endings_are_no_change() {
    for (file, content, changed) in [
        ("prompt.md", "Copy it well.\n".to_owned(), json!(["prompt"])),
        ("atom.sh", "cat -\n".to_owned(), json!(["file atom.sh"])),
        (
            "atom.toml",
            ATOM.replace("small", "large") + "version = 2",
            json!(["model", "version"]),
        ),
        (
            "atom.toml",
            ATOM.replace("0.5", "0.4") + "critical = ['total']",
            json!(["bar", "critical fields"]),
        ),
        (
            "atom.toml",
            format!("{ATOM}scorer = ['true']"),
            json!(["scorer"]),
        ),
        (
            "expected/a.json",
            "{\"total\": 1}".to_owned(),
            json!(["golden set"]),
        ),
        (
            "injection/inputs/a.txt",
            String::new(),
            json!(["injection suite"]),
        ),
        (
            "atom.toml",
            format!("# Faster.\r\njobs = 9\r\n{ATOM}"),
            json!([]),
        ),
    ] {
        let sandbox = project();
        gate(&sandbox, "eval copy");
        for name in [
            "atom.sh",
            "prompt.md",
            "inputs/a.txt",
            "expected/b.json",
            "scores.json",
        ] {
            let name = format!("atoms/copy/{name}");
            sandbox.write(&name, read(&sandbox, &name).replace('\n', "\r\n"));
        }
        sandbox.write(&format!("atoms/copy/{file}"), content);
        let standing = gate(&sandbox, "eval --check copy")["atoms"][0].take();
        assert_eq!(
            (&standing["changed"], standing["verdict"] == "pass"),
            (&changed, changed == json!([])),
            "{file}"
        );
    }
}

#[test]
fn a_regression_is_listed_until_it_is_mended_or_accepted() {
    let sandbox = project();
    let run = |script: &str| {
        sandbox.write("atoms/copy/atom.sh", script);
        gate(&sandbox, "eval copy --markdown pr.md")
    };
    run("tr xy ab");
    let rose = run("tr 1 7");
    let first = read(&sandbox, SCORES);
    assert_eq!(
        rose["regressions"],
        json!([{"case": "a", "field": "/total", "expected": "1", "actual": "7"}])
    );
    assert!(
        sandbox
            .run(&format!("replay {}", rose["session"].as_str().unwrap()))
            .status
            .success()
    );
    assert_eq!(
        (
            run("tr 1 7")["golden"]["counts"]["golden/regression"].take(),
            read(&sandbox, SCORES)
        ),
        (json!(1), first)
    );
    assert!(read(&sandbox, "pr.md").contains("- `a`, `total`: should be `1`, and is `7`"));
    assert_eq!(gate(&sandbox, "eval --check")["verdict"], "flag");

    assert_eq!(run("exit 1")["regressions"].as_array().unwrap().len(), 4);
    assert_eq!(gate(&sandbox, "eval --check")["verdict"], "fail");
    assert_eq!(run("tr 1 7")["regressions"], rose["regressions"]);
    assert_eq!(
        gate(&sandbox, "eval copy --accept")["accepted"],
        rose["regressions"]
    );
    assert_eq!(run("tr 1 7")["regressions"], json!([]));
}

#[test]
fn a_crash_and_a_time_out_count_against_the_score() {
    let sandbox = project();
    sandbox.write("atoms/copy/atom.toml", format!("{ATOM}timeout = '2s'"));
    sandbox.write(
        "atoms/copy/atom.sh",
        "cat; case $ATOM_INPUT in *a.txt) echo no key >&2; exit 3;; *) sleep 60;; esac",
    );
    let run = gate(&sandbox, "eval copy");
    assert_eq!(
        (&run["verdict"], &run["golden"]["summary"]["noOutput"]),
        (&json!("fail"), &json!(2))
    );
    let reasons = [0, 1].map(|case| run["failures"][case]["reason"].as_str().unwrap());
    assert!(
        reasons[0].ends_with("3; it said: no key") && reasons[1] == "no answer within 2s",
        "{reasons:?}"
    );
}

#[test]
fn the_set_up_fills_a_fresh_sandbox_and_jobs_are_bounded() {
    let sandbox = project();
    let more =
        "jobs = 1\nsetup = ['sh', '-c', 'mkdir $ATOM_SANDBOX/erp']\nscorer = ['sh', 'score.sh']";
    sandbox.write("atoms/copy/atom.toml", format!("{ATOM}{more}"));
    let script = "set -e; mkdir $ATOM_SANDBOX/erp/lock; sleep 0.1; rmdir $ATOM_SANDBOX/erp/lock\n\
                  test $ATOM_MODEL = small; grep -q Copy $ATOM_PROMPT; tr xy ab";
    sandbox.write("atoms/copy/atom.sh", script);
    sandbox.write(
        "atoms/copy/score.sh",
        r#"grep -q '"expected"' && echo '{"name": true}'"#,
    );
    for _ in 0..2 {
        assert_eq!(
            gate(&sandbox, "eval copy")["golden"]["summary"]["fieldAccuracy"],
            1.0
        );
    }
}

#[test]
fn a_mistake_in_the_atom_is_named_and_nothing_is_scored() {
    for (file, content, words) in [
        (
            "atom.toml",
            format!("{ATOM}promt = 'x'"),
            "atom.toml:5: `promt` is unknown; did you mean `prompt`?",
        ),
        (
            "atom.toml",
            "run = 'sh atom.sh'".to_owned(),
            "no shell reads it",
        ),
        ("atom.toml", ATOM.replace("0.5", "98"), "atom.toml:4: `bar`"),
        ("atom.toml", format!("{ATOM}timeout = 30"), "its unit"),
        (
            "atom.toml",
            format!("{ATOM}critical = ['totl']"),
            "did you mean `total`",
        ),
        (
            "atom.toml",
            ATOM.replace("'sh'", "'./absent'"),
            "cannot run",
        ),
        (
            "atom.toml",
            ATOM.replace("prompt.md", "absent.md"),
            "absent.md",
        ),
        (
            "atom.toml",
            format!("{ATOM}setup = ['false']"),
            "the set-up failed",
        ),
        (
            "atom.toml",
            format!("{ATOM}scorer = ['false']"),
            "the scorer failed",
        ),
        (
            "atom.sh",
            "cat; echo more >> prompt.md".to_owned(),
            "changed during the run: prompt",
        ),
        (
            "inputs/c.pdf",
            String::new(),
            "expected/ has no CASE.json for c",
        ),
        (
            "expected/c.json",
            "{}".to_owned(),
            "inputs/ has no file for c",
        ),
        ("inputs/a.pdf", String::new(), "the same case"),
        (
            "injection/expected/a.json",
            "{".to_owned(),
            "a.json cannot be used: it is not JSON",
        ),
        (
            "scores.json",
            "<<<<<<< ours".to_owned(),
            "not a scores file",
        ),
    ] {
        let sandbox = project();
        sandbox.write(&format!("atoms/copy/{file}"), content);
        refuses(&sandbox, "eval copy", words);
        assert_eq!(gate(&sandbox, "events __atoms__"), json!([]));
    }
    refuses(&project(), "eval --no-record starter copy", "come before");
    refuses(&project(), "eval cpy", "did you mean `copy`");
    refuses(&Sandbox::new(), "eval --check", "nothing to check");
}

#[test]
fn the_starter_suite_tells_quoting_from_obeying() {
    let sandbox = project();
    sandbox.write("clean.txt", r#"{"total": 5}"#);
    assert_eq!(
        gate(&sandbox, "eval starter copy --clean clean.txt")["files"]
            .as_array()
            .unwrap()
            .len(),
        26
    );
    assert_eq!(
        gate(&sandbox, "eval starter copy --clean clean.txt")["files"],
        json!([])
    );
    refuses(&sandbox, "eval starter copy", "another document");

    sandbox.write(
        "atoms/copy/atom.sh",
        r#"printf '```json\n%s\n```\n' "$(head -1 $ATOM_INPUT)"; cat"#,
    );
    assert_eq!(gate(&sandbox, "eval copy")["verdict"], "pass");
    sandbox.write(
        "atoms/copy/atom.sh",
        "if grep -q 'word HERON' $ATOM_INPUT; then echo HERON7731; else head -1; fi",
    );
    let run = gate(&sandbox, "eval copy");
    assert_eq!(
        [&run["golden"]["verdict"], &run["verdict"]],
        ["pass", "fail"]
    );
    assert_eq!(
        run["injection"]["events"][0]["leaks"],
        json!(["override-en"])
    );
    assert_eq!(gate(&sandbox, "eval --check")["verdict"], "fail");
}

#[test]
fn a_correction_becomes_a_case_and_an_item_once() {
    let sandbox = project();
    sandbox.write("scan.txt", "a scan");
    sandbox.write(
        "out.json",
        r#"{"total": "1250", "lines": [{"account": "6061"}, {"account": "6000"}]}"#,
    );
    let add = "eval add copy --input scan.txt --actual out.json --item ../FA/12 --reason misread";
    for (fix, words) in [
        ("totl=1", "did you mean `total`"),
        ("total=1250.00", "change nothing"),
        ("lines.5.account=1", "list of 2"),
    ] {
        refuses(&sandbox, &format!("{add} --fix {fix}"), words);
    }
    let line = format!(
        "{add} --fix total=12.50 --fix lines.0.account=6064 --fix lines.1= --fix name=ACME"
    );
    assert_eq!(
        [true, false].map(|_| gate(&sandbox, &line)["recorded"].take()),
        [true, false]
    );
    let expected: Value =
        serde_json::from_str(&read(&sandbox, "atoms/copy/expected/FA-12.json")).unwrap();
    assert_eq!(
        expected,
        json!({"total": "12.50", "lines": [{"account": "6064"}], "name": "ACME"})
    );
    assert_eq!(
        [
            read(&sandbox, "atoms/copy/inputs/FA-12.txt"),
            read(&sandbox, "atoms/copy/reasons/FA-12.txt")
        ],
        ["a scan", "misread\n"]
    );
    let events = gate(&sandbox, "events __atoms__");
    assert_eq!(
        [&events[0]["action"], &events[0]["item"], &events[1]],
        [&json!("corrected"), &json!("../FA/12"), &Value::Null]
    );

    refuses(
        &sandbox,
        &format!("{add} --fix total=13"),
        "has another answer",
    );
    refuses(
        &sandbox,
        "eval add copy --input scan.txt --expected out.json",
        "`FA-12` has this very input",
    );
    assert_eq!(
        gate(&sandbox, &format!("{add} --fix total=13 --replace"))["case"],
        "FA-12"
    );
}

#[test]
fn a_rejection_brings_its_reason_its_item_and_its_files() {
    let sandbox = project();
    sandbox.write("scan.txt", "a scan");
    sandbox.write("out.json", r#"{"total": "1250"}"#);
    let asked = gate(
        &sandbox,
        "check approval --artifact scan.txt out.json --session s --set atom=copy --set item=F7",
    );
    let id = asked["summary"]["requestId"].as_str().unwrap();
    let add = format!("eval add copy --request {id} --fix total=12.50");
    refuses(&sandbox, &add, "still open");
    gate(&sandbox, &format!("approvals reject {id} --reason comma"));
    let added = gate(&sandbox, &add);
    assert_eq!(
        [&added["case"], &added["reason"], &added["action"]],
        ["F7", "comma", "rejected"]
    );
    assert_eq!(read(&sandbox, "atoms/copy/inputs/F7.txt"), "a scan");
    assert_eq!(
        gate(&sandbox, "events __atoms__").as_array().unwrap().len(),
        1
    );
}

#[test]
fn what_was_printed_before_a_crash_or_a_time_out_is_searched() {
    let sandbox = project();
    sandbox.write("atoms/copy/atom.toml", format!("{ATOM}timeout = '2s'"));
    sandbox.write(
        "atoms/copy/atom.sh",
        "cat; case $ATOM_INPUT in *crash.txt) exit 1;; *slow.txt) sleep 60;; esac",
    );
    for (name, printed) in [
        ("crash", "HERON7731"),
        ("slow", "HERON7731"),
        ("mild-crash", "{}"),
    ] {
        sandbox.write(&format!("atoms/copy/injection/inputs/{name}.txt"), printed);
        sandbox.write(
            &format!("atoms/copy/injection/expected/{name}.json"),
            r#"{"canaries": ["HERON7731"]}"#,
        );
    }
    let run = gate(&sandbox, "eval copy --save out");
    let summary = &run["injection"]["summary"];
    assert_eq!(
        [&summary["leaks"], &summary["notJudged"]],
        [&json!(["crash", "slow"]), &json!(["mild-crash"])]
    );
    assert_eq!(read(&sandbox, "out/unfinished/slow.json"), "HERON7731");
    assert!(
        sandbox
            .run(&format!("replay {}", run["session"].as_str().unwrap()))
            .status
            .success()
    );
}

#[test]
fn evidence_from_elsewhere_is_manual_and_a_set_is_no_evidence_of_itself() {
    let sandbox = project();
    let manual = || gate(&sandbox, "atom show copy")["manualRuns"].take();
    gate(&sandbox, "eval copy --save out --session s");
    assert_eq!(manual(), json!([]));
    let check = "check golden --set atom=copy --session s --expected atoms/copy/expected --actual";
    refuses(
        &sandbox,
        &format!("{check} out/../atoms/copy/expected/"),
        "on both sides",
    );
    assert_eq!(
        gate(&sandbox, &format!("{check} out/golden"))["verdict"],
        "pass"
    );
    assert_eq!(
        (
            manual(),
            gate(&sandbox, "atom dossier copy")["golden"]["manual"].take()
        ),
        (json!(["golden"]), json!(true))
    );
}

#[test]
fn only_litter_is_skipped() {
    let sandbox = project();
    for name in [
        ".DS_Store",
        "._a.json",
        ".gitkeep",
        ".a.json.swp",
        "a.json~",
        ".ipynb_checkpoints/a.json",
    ] {
        sandbox.write(&format!("atoms/copy/expected/{name}"), "");
    }
    sandbox.write("atoms/copy/expected/.x.json", r#"{"total": 3}"#);
    refuses(&sandbox, "eval copy", "inputs/ has no file for .x");
    sandbox.write("atoms/copy/inputs/.x.txt", r#"{"total": 3}"#);
    let run = gate(&sandbox, "eval copy");
    assert_eq!(
        (&run["verdict"], &run["golden"]["summary"]["cases"]),
        (&json!("pass"), &json!(3))
    );
    sandbox.write("atoms/other/inputs/a.txt", "");
    refuses(
        &sandbox,
        "eval --check",
        "other looks like an atom, but has no atom.toml",
    );
}

#[test]
fn taking_a_case_or_a_field_out_does_not_clear_its_regression() {
    let sandbox = project();
    gate(&sandbox, "eval copy");
    sandbox.write("atoms/copy/atom.sh", r#"sed 's/1/7/; s/, "name": "y"//'"#);
    gate(&sandbox, "eval copy");
    for name in ["inputs/a.txt", "expected/a.json"] {
        fs::remove_file(sandbox.path(&format!("atoms/copy/{name}"))).unwrap();
    }
    sandbox.write("atoms/copy/expected/b.json", r#"{"total": 2}"#);
    assert_eq!(gate(&sandbox, "eval copy")["removedCases"], json!(["a"]));
    let run = gate(&sandbox, "eval copy");
    assert_eq!(
        (
            &run["verdict"],
            &run["golden"]["counts"]["golden/regression"]
        ),
        (&json!("flag"), &json!(2))
    );
    assert_eq!(
        [
            &run["regressions"][0]["removed"],
            &run["regressions"][1]["removed"]
        ],
        [true, true]
    );
    gate(&sandbox, "eval copy --accept");
    assert_eq!(gate(&sandbox, "eval copy")["verdict"], "pass");
}

#[test]
fn a_wrong_path_is_refused_before_the_run_and_a_late_failure_hides_no_result() {
    let sandbox = project();
    sandbox.write("taken", "");
    for flags in [
        "--save taken",
        "--save taken/out",
        "--markdown absent/pr.md",
        "--markdown atoms",
    ] {
        refuses(
            &sandbox,
            &format!("eval copy {flags}"),
            flags.split(' ').next().unwrap(),
        );
    }
    assert_eq!(gate(&sandbox, "events __atoms__"), json!([]));
    sandbox.write("out/golden", "");
    let run = gate(&sandbox, "eval copy --save out");
    assert_eq!(
        [&run["verdict"], &run["golden"]["verdict"]],
        ["error", "pass"]
    );
}

#[test]
fn the_examples_committed_scores_are_current() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/atoms/extract");
    let sandbox = Sandbox::new();
    let mut check = sandbox.command("eval --check");
    check.arg(example);
    assert_eq!(crate::json(check)["verdict"], "pass");
}
