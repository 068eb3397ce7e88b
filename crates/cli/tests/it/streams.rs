use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use crate::{FAILING, Sandbox};

#[test]
fn a_closed_pipe_keeps_the_verdict_and_says_nothing() {
    let sandbox = Sandbox::new();
    for (line, status) in [(FAILING, 1), ("explain fec", 0), ("completions zsh", 0), ("--help", 0)] {
        let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
        let output = sandbox.command(line).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(status), Vec::new()), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let sandbox = Sandbox::new();
    let output = sandbox.command(FAILING).stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let sandbox = Sandbox::new();
    let is_coloured = |variables: &[(&str, &str)]| {
        sandbox.command(FAILING).envs(variables.iter().copied()).output().unwrap().stdout.contains(&0x1b)
    };
    let forced = ("CLICOLOR_FORCE", "1");
    assert_eq!(
        [is_coloured(&[]), is_coloured(&[forced]), is_coloured(&[forced, ("NO_COLOR", "1")])],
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
        gate.stdin.take().unwrap().write_all(format!("[{}]", " ".repeat(padding)).as_bytes()).unwrap();
        assert!(gate.wait().unwrap().success());
    }
}

#[test]
fn follow_waits_for_the_store_and_prints_each_event_on_a_line() {
    let sandbox = Sandbox::new();
    let mut follower = sandbox.command("events s --follow --format json").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    for (line, kind) in [
        (format!("{FAILING} --session s").as_str(), "GateCheckedEvent"),
        ("session complete s", "SessionCompletedEvent"),
    ] {
        sandbox.run(line);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&lines.next().unwrap().unwrap()).unwrap()["type"], kind);
    }
    follower.kill().unwrap();
    follower.wait().unwrap();
}
