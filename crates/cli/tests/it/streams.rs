use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use crate::{FAILING, Sandbox};

#[test]
fn a_closed_pipe_keeps_the_verdict_and_says_nothing() {
    let sandbox = Sandbox::new();
    for (line, status) in [
        (FAILING, 1),
        ("explain fec", 0),
        ("completions zsh", 0),
        ("--help", 0),
    ] {
        let (_, closed) = std::io::pipe()
            .map(|(reader, writer)| (drop(reader), writer))
            .unwrap();
        let output = sandbox.command(line).stdout(closed).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(status), Vec::new()),
            "{line}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let sandbox = Sandbox::new();
    let output = sandbox
        .command(FAILING)
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let sandbox = Sandbox::new();
    let is_coloured = |variables: &[(&str, &str)]| {
        sandbox
            .command(FAILING)
            .envs(variables.iter().copied())
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    let forced = ("CLICOLOR_FORCE", "1");
    assert_eq!(
        [
            is_coloured(&[]),
            is_coloured(&[forced]),
            is_coloured(&[forced, ("NO_COLOR", "1")])
        ],
        [false, true, false]
    );
}

#[test]
fn standard_input_of_any_size_is_an_artifact() {
    let sandbox = Sandbox::new();
    for padding in [0, 3 << 20] {
        let mut gate = sandbox
            .command("check schema --schema schema.json --artifact -")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        gate.stdin
            .take()
            .unwrap()
            .write_all(format!("[{}]", " ".repeat(padding)).as_bytes())
            .unwrap();
        assert!(gate.wait().unwrap().success());
    }
}

#[test]
fn follow_waits_for_the_store_and_prints_each_event_on_a_line() {
    let sandbox = Sandbox::new();
    let mut follower = sandbox
        .command("events s --follow --format json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    for (line, kind) in [
        (
            format!("{FAILING} --session s").as_str(),
            "GateCheckedEvent",
        ),
        ("session complete s", "SessionCompletedEvent"),
    ] {
        sandbox.run(line);
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&lines.next().unwrap().unwrap()).unwrap()["type"],
            kind
        );
    }
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
fn a_log_moves_through_a_file_or_a_pipe_and_keeps_its_head() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{FAILING} --session s --store first.db"));
    let head = sandbox.json("log head --store first.db");
    assert_eq!(
        sandbox
            .run("log export first.db --store first.db")
            .status
            .code(),
        Some(2)
    );
    assert_eq!(
        sandbox.json("log export backup.jsonl --store first.db")["head"],
        head
    );
    assert_eq!(
        sandbox.json("log import backup.jsonl --store second.db")["head"],
        head
    );

    let mut export = sandbox
        .command("log export --store second.db")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let import = sandbox
        .command("log import - --store third.db")
        .stdin(export.stdout.take().unwrap())
        .output()
        .unwrap();
    assert!(export.wait().unwrap().success() && import.status.success());
    assert_eq!(sandbox.json("log head --store third.db"), head);
    assert_eq!(
        sandbox.run("replay s --store third.db").status.code(),
        Some(0)
    );

    sandbox.write(
        "cut.jsonl",
        &std::fs::read(sandbox.path("backup.jsonl")).unwrap()[..99],
    );
    assert_eq!(
        sandbox.json("log import cut.jsonl --store fourth.db")["problems"][0],
        "line 2: the line was cut short"
    );
}

#[test]
fn an_address_that_cannot_be_used_is_neither_quoted_nor_taken_for_a_file() {
    let sandbox = Sandbox::new();
    for store in [
        "mysql://me:hunter2@db.example",
        "postgres:/me:hunter2@db.example",
        "user=me password=hunter2",
    ] {
        let output = sandbox
            .command("grant starter")
            .env("GATE_STORE", store)
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            said.contains("postgres://USER@HOST") && !said.contains("hunter2"),
            "{said}"
        );
    }
}
