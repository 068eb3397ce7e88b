//! The plug-in's gate, command and route, used as a user would.
#![cfg(test)]

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};

const TOKEN: &str = "a-token-that-is-long-enough-for-a-test";

fn gate(home: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_own_binary"));
    command.args(arguments.split(' ')).current_dir(home);
    command.env_clear().env("HOME", home);
    command
}

fn run(home: &Path, arguments: &str) -> Output {
    gate(home, arguments).output().unwrap()
}

fn get(address: &str, path: &str, token: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    let headers = format!("Host: {address}\r\nAuthorization: Bearer {token}\r\nConnection: close");
    write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn the_gate_is_checked_recorded_and_replayed() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("pay.py"), "def pay():\n    pass  # TODO\n").unwrap();

    let checked = run(
        home.path(),
        "check done --code pay.py --session demo --format json",
    );
    let report: Value = serde_json::from_slice(&checked.stdout).unwrap();
    assert_eq!(checked.status.code(), Some(1));
    assert_eq!(report["findings"][0]["rule"], "done/todo");
    assert_eq!(report["findings"][0]["location"]["line"], 2);

    assert!(run(home.path(), "replay demo").status.success());
    assert_eq!(run(home.path(), "unfinished").stdout, b"demo\n");
}

#[test]
fn the_help_lists_the_family_beside_the_standard_ones() {
    let home = tempfile::tempdir().unwrap();
    let help = String::from_utf8(run(home.path(), "--help").stdout).unwrap();
    assert!(help.contains("\nHousekeeping:\n  unfinished "), "{help}");
    assert!(help.contains("\nAgents:\n"), "{help}");
}

#[test]
fn the_route_is_served_behind_the_token() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("pay.py"), "pass\n").unwrap();
    run(home.path(), "check done --code pay.py --session demo");

    let mut server = gate(home.path(), "serve --listen 127.0.0.1:0")
        .env("GATE_TOKEN", TOKEN)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut announcement = String::new();
    let mut printed = BufReader::new(server.stdout.take().unwrap());
    printed.read_line(&mut announcement).unwrap();
    let (_, address) = announcement.trim().split_once("http://").unwrap();

    let served = get(address, "/unfinished", TOKEN);
    let refused = get(address, "/unfinished", "wrong");
    let document = get(address, "/openapi.json", TOKEN);
    server.kill().unwrap();
    server.wait().unwrap();

    assert!(served.ends_with(&json!(["demo"]).to_string()), "{served}");
    assert!(refused.starts_with("HTTP/1.1 401"), "{refused}");
    assert!(document.contains("list_unfinished") && document.contains("/gates/done/check"));
}
