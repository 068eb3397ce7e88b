//! The message that tells of a new request.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::{Sandbox, search::call};

const USER_FILE: &str = "config/gate/gate.toml";

fn ask(sandbox: &Sandbox, command: &str) -> Value {
    call(sandbox, "shell", json!({"command": command}))
}

fn events(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    let line = format!("events __notifications__ --type Notification{kind}Event");
    serde_json::from_value(sandbox.json(&line)).unwrap()
}

/// Waits for the first delivery to end.
fn ended(sandbox: &Sandbox) -> Value {
    for _ in 0..600 {
        if let Some(event) = events(sandbox, "Ended").pop() {
            return event;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("no delivery has ended");
}

fn problem(sandbox: &Sandbox, now: Option<&str>) -> Option<String> {
    let mut digest = sandbox.command("digest --dry-run");
    digest.envs(now.map(|now| ("GATE_NOW", now)));
    let digest = crate::json(digest);
    let mut problems = digest["problems"].as_array().unwrap().iter();
    let found = problems.find(|problem| problem["kind"] == "notification-failed")?;
    Some(found["message"].to_string())
}

#[test]
fn a_command_is_told_once_of_a_request_and_never_of_a_granted_call() {
    let sandbox = Sandbox::new();
    sandbox.write(
        USER_FILE,
        "[notify]\npage = 'https://gate.example/'\n\
         command = ['/bin/sh', '-c', 'echo \"$NOTIFY_SUBJECT $NOTIFY_LINK\" >> told']",
    );
    sandbox.run("grant create --scope global --tool shell --tier T3 --command make");
    assert_eq!(ask(&sandbox, "make all")["verdict"], "pass");
    let report = ask(&sandbox, "deploy s3cret");
    ask(&sandbox, "deploy s3cret");

    assert_eq!(ended(&sandbox)["error"], Value::Null);
    assert_eq!(events(&sandbox, "Due").len(), 1);
    let told = fs::read_to_string(sandbox.path("config/gate/told")).unwrap();
    let request = report["summary"]["requestId"].as_str().unwrap();
    assert!(told.contains("`shell`, session `s`"), "{told}");
    let link = format!(" https://gate.example/#request={request}\n");
    assert!(told.ends_with(&link) && !told.contains("s3cret"), "{told}");
}

#[test]
fn a_webhook_that_hangs_then_fails_delays_nothing_and_shows_in_the_digest() {
    let sandbox = Sandbox::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    sandbox.write(
        USER_FILE,
        format!("[notify]\nwebhook = 'http://{address}/hook/s3cret'\ntimeout = '60s'"),
    );

    // The check ends before the receiver has so much as accepted the connection.
    assert_eq!(ask(&sandbox, "deploy")["verdict"], "pending");
    assert_eq!(problem(&sandbox, None), None);
    let later = problem(&sandbox, Some("2100-01-01T00:00:00Z")).unwrap();
    assert!(later.contains("never sent"), "{later}");

    let mut connection = BufReader::new(listener.accept().unwrap().0);
    let mut length = 0;
    for line in connection.by_ref().lines() {
        let line = line.unwrap().to_lowercase();
        if line.is_empty() {
            break;
        }
        if let Some(given) = line.strip_prefix("content-length: ") {
            length = given.parse().unwrap();
        }
    }
    let body: Value = serde_json::from_reader(connection.by_ref().take(length)).unwrap();
    let link = body["link"].as_str().unwrap();
    assert!(body["text"].as_str().unwrap().ends_with(link), "{body}");
    let refusal = b"HTTP/1.1 500 No\r\nContent-Length: 0\r\n\r\n";
    connection.get_mut().write_all(refusal).unwrap();

    ended(&sandbox);
    let said = problem(&sandbox, None).unwrap();
    assert!(said.contains("answered 500"), "{said}");
    assert!(!said.contains("s3cret"), "{said}");
    assert_eq!(sandbox.json("approvals list")[0]["id"], body["request"]);

    sandbox.write(USER_FILE, "[notify]\ncommand = ['/bin/sh', '-c', ':']");
    assert!(sandbox.run("notify").status.success());
    assert_eq!(problem(&sandbox, None), None);
}

#[test]
fn an_untrusted_file_names_no_receiver() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.toml", "[notify]\ncommand = ['/bin/sh', '-c', ':']");
    assert_eq!(ask(&sandbox, "deploy")["verdict"], "pending");
    assert!(events(&sandbox, "Due").is_empty());
    assert_eq!(sandbox.run("notify").status.code(), Some(2));
    sandbox.run("trust");
    assert!(sandbox.run("notify").status.success());
}

#[test]
fn a_link_cannot_hold_a_token() {
    let sandbox = Sandbox::new();
    sandbox.write(USER_FILE, "[notify]\npage = 'http://a/#token=s3cret'");
    let said = String::from_utf8(sandbox.run("notify").stderr).unwrap();
    assert!(said.contains("may hold no password"), "{said}");
    assert!(!said.contains("s3cret"), "{said}");
}
