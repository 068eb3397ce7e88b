//! The commands that use a server in place of the store.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::{Child, Command, Output, Stdio},
};

use gate_server::Tokens;
use serde_json::{Value, json};

use crate::{
    Sandbox,
    hooks::{OWN_COMMANDS, decision},
    json,
};

const OPERATOR: &str = "operator-0123456789abcdef";

/// A server with a home of its own.
struct Served {
    process: Child,
    url: String,
    _home: Sandbox,
}

impl Served {
    fn start() -> Self {
        let home = Sandbox::new();
        let mut serve = home.command("serve --listen 127.0.0.1:0");
        let mut process = serve
            .env("GATE_TOKEN", OPERATOR)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            process,
            url: line.rsplit(' ').next().unwrap().to_owned(),
            _home: home,
        }
    }

    fn operator(&self, sandbox: &Sandbox, line: &str) -> Command {
        let mut gate = sandbox.command(line);
        gate.envs([("GATE_SERVER", self.url.as_str()), ("GATE_TOKEN", OPERATOR)]);
        gate
    }

    fn agent(&self, sandbox: &Sandbox, line: &str) -> Command {
        let mut gate = self.operator(sandbox, line);
        gate.env("GATE_TOKEN", Tokens::derive_agent(OPERATOR));
        gate
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process
            .kill()
            .and_then(|()| self.process.wait())
            .unwrap();
    }
}

fn feed(mut command: Command, input: &str) -> Child {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    child
}

fn said(Output { stdout, stderr, .. }: Output) -> String {
    String::from_utf8([stdout, stderr].concat()).unwrap()
}

#[test]
fn a_call_waits_for_the_operator_and_no_store_is_made() {
    let server = Served::start();
    let sandbox = Sandbox::new();
    let sent = sandbox.sent("PreToolUse", "Bash", json!({"command": "make all"}));
    let hook = feed(server.agent(&sandbox, "hook claude-code --wait 1m"), &sent);
    let listed = std::iter::repeat_with(|| {
        json(server.operator(&sandbox, "approvals list"))[0]["id"].clone()
    });
    let id = listed.take(500).find(Value::is_string).unwrap();
    let approve = format!("approvals approve {} --grant project", id.as_str().unwrap());
    assert!(
        json(server.agent(&sandbox, &approve))["error"]
            .as_str()
            .unwrap()
            .contains("403")
    );
    let grant = json(server.operator(&sandbox, &approve))["grants"][0]["id"].take();
    assert_eq!(decision(hook), "allow");

    let warning = |hook: Command| {
        said(feed(hook, &sent).wait_with_output().unwrap()).contains("operator's token")
    };
    assert!(
        warning(server.operator(&sandbox, "hook codex"))
            && !warning(server.agent(&sandbox, "hook codex"))
    );
    json(server.operator(
        &sandbox,
        &format!("grant revoke {}", grant.as_str().unwrap()),
    ));
    assert_eq!(
        decision(feed(server.agent(&sandbox, "hook claude-code"), &sent)),
        "ask"
    );
    assert_eq!(
        json(server.operator(&sandbox, "grant starter"))[0]["scope"],
        "GLOBAL"
    );
    json(server.operator(&sandbox, "grant starter --revoke"));
    assert_eq!(json(server.operator(&sandbox, "grant list")), json!([]));
    assert!(
        json(server.operator(&sandbox, "grant suggest"))["error"]
            .as_str()
            .unwrap()
            .contains("no route")
    );
    assert!(!sandbox.path("data").exists());
}

#[cfg(unix)]
#[test]
fn links_worktrees_home_and_own_files_are_judged_as_they_are_locally() {
    let server = Served::start();
    let sandbox = Sandbox::new();
    let at = |name: &str| sandbox.path(name).display().to_string();
    sandbox.write("shop/src/main.rs", "");
    sandbox.write("shop/.git/HEAD", "ref: refs/heads/main");
    sandbox.write("shop/.git/worktrees/fix/commondir", "../..");
    sandbox.write("shop/.git/worktrees/fix/gitdir", at("fix/.git"));
    sandbox.write(
        "fix/.git",
        format!("gitdir: {}", at("shop/.git/worktrees/fix")),
    );
    std::os::unix::fs::symlink(sandbox.path("home/.ssh"), sandbox.path("shop/src/keys")).unwrap();
    for rule in [
        "--scope project --project shop --tier T3 --path src/**".to_owned(),
        "--scope global --deny --path ~/.ssh/**".to_owned(),
        format!("--scope global --tier T3 --path {}/**", at("config")),
    ] {
        let line = format!("grant create --tool file_write {rule}");
        assert!(
            sandbox.run(&line).status.success()
                && server
                    .operator(&sandbox, &line)
                    .output()
                    .unwrap()
                    .status
                    .success()
        );
    }
    for (folder, path, expected) in [
        ("shop", at("shop/src/main.rs"), "allow"),
        ("fix", at("fix/src/main.rs"), "allow"),
        ("shop", at("shop/src/../build.rs"), "ask"),
        ("shop", at("shop/src/keys/id"), "deny"),
        ("shop", "~/.ssh/id".to_owned(), "deny"),
        ("shop", at("config/other.toml"), "allow"),
        ("shop", at("config/gate/trusted/x"), "ask"),
    ] {
        let input = json!({"file_path": path, "content": "x"});
        let sent = json!({"session_id": "s", "cwd": at(folder), "tool_name": "Write", "tool_input": input}).to_string();
        let hooks = [
            sandbox.command("hook claude-code"),
            server.agent(&sandbox, "hook claude-code"),
        ];
        assert_eq!(
            hooks.map(|hook| decision(feed(hook, &sent))),
            [expected; 2],
            "{path}"
        );
    }
}

#[test]
fn a_local_grant_does_not_stand_in_for_a_server_that_cannot_be_asked() {
    let sandbox = Sandbox::new();
    let stalled = TcpListener::bind("127.0.0.1:0").unwrap();
    sandbox.run("grant create --scope global --tool shell --tier T3");
    let sent = sandbox.sent("PreToolUse", "Bash", json!({"command": "make"}));
    let address = stalled.local_addr().unwrap();
    for (user, token, words) in [
        ("", "agent-planted", "time-out"),
        ("", "", "set GATE_TOKEN"),
        ("ada:planted@", "agent-x", "no password"),
    ] {
        let mut hook = sandbox.command(&format!(
            "hook claude-code --host-timeout 2s --server http://{user}{address}"
        ));
        hook.env("GATE_TOKEN", token);
        let reply = said(feed(hook, &sent).wait_with_output().unwrap())
            .replace("did not answer within", "time-out");
        assert!(
            reply.contains(r#""deny""#) && reply.contains(words) && !reply.contains("planted"),
            "{reply}"
        );
    }
}

#[test]
fn the_installed_hook_names_the_server_and_no_secret() {
    let sandbox = Sandbox::new();
    let install = |url: &str| {
        let mut gate = sandbox.command(&format!(
            "hook install codex --file hooks.json --server {url}"
        ));
        gate.env("GATE_TOKEN", "planted")
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(
        install("https://gate.example.org") && !install("https://ada:planted@gate.example.org")
    );
    let installed = fs::read_to_string(sandbox.path("hooks.json")).unwrap();
    assert!(
        installed.contains("--server https://gate.example.org") && !installed.contains("planted"),
        "{installed}"
    );
}

#[test]
fn an_untrusted_project_cannot_choose_the_server() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.toml", "server = 'no URL'");
    let output = sandbox.run("grant list");
    assert!(output.status.success() && said(output).contains("ignored `server`"));
}

#[cfg(unix)]
#[test]
fn the_proxy_asks_the_server_and_keeps_the_token_from_its_own() {
    let server = Served::start();
    let sandbox = Sandbox::new();
    json(server.operator(
        &sandbox,
        "grant create --scope global --tool mcp:echo/granted --tier T3",
    ));
    let mut proxy = server.agent(&sandbox, "mcp --name echo -- /bin/sh -c");
    proxy.arg("echo \"token=[$GATE_TOKEN]\" >&2; exec /bin/cat");
    let call = |name: &str| json!({"jsonrpc": "2.0", "id": name, "method": "tools/call", "params": {"name": name}});
    let output = said(
        feed(proxy, &format!("{}\n{}\n", call("granted"), call("other")))
            .wait_with_output()
            .unwrap(),
    );
    assert!(
        output.contains(&call("granted").to_string())
            && !output.contains(&call("other").to_string()),
        "{output}"
    );
    assert!(
        output.contains("token=[]") && output.contains("needs approval"),
        "{output}"
    );
    assert_eq!(json(server.operator(&sandbox, "approvals list")), json!([]));
    assert!(!sandbox.path("data").exists());
}

#[test]
fn a_server_protects_gate_s_own_commands() {
    let server = Served::start();
    let sandbox = Sandbox::new();
    json(server.operator(
        &sandbox,
        "grant create --scope global --tool shell --tier T3",
    ));
    for (line, asks) in OWN_COMMANDS {
        let sent = sandbox.sent("PreToolUse", "Bash", json!({"command": line}));
        let answer = decision(feed(server.agent(&sandbox, "hook claude-code"), &sent));
        assert_eq!(answer, if asks { "ask" } else { "allow" }, "{line}");
    }
}
