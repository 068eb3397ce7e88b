//! `--help`, and the formats that each command offers.

use crate::Sandbox;

fn help(sandbox: &Sandbox, command: &str) -> String {
    let output = sandbox.run(format!("{command} --help").trim());
    assert!(output.status.success(), "{command}");
    String::from_utf8(output.stdout).unwrap()
}

/// The commands under a heading of `gate --help`.
fn family<'a>(help: &'a str, title: &str) -> Vec<&'a str> {
    let (_, below) = help.split_once(&format!("\n{title}:\n")).unwrap();
    let lines = below.lines().take_while(|line| !line.is_empty());
    lines
        .filter_map(|line| line.split_whitespace().next())
        .collect()
}

fn formats(help: &str) -> String {
    let words = help.split_whitespace().collect::<Vec<_>>().join(" ");
    let (_, flag) = words.split_once("--format <FORMAT>").unwrap();
    let (_, values) = flag.split_once("[possible values: ").unwrap();
    values.split(']').next().unwrap().to_owned()
}

#[test]
fn commands_are_listed_by_family() {
    let help = help(&Sandbox::new(), "");
    assert_eq!(family(&help, "Checks"), ["check", "list", "explain", "ack"]);
    assert_eq!(
        family(&help, "Agents"),
        ["hook", "mcp", "grant", "approvals", "search", "tui"]
    );
    assert_eq!(family(&help, "Server"), ["serve", "token"]);
    assert!(!help.contains("Commands:"), "{help}");
}

#[test]
fn each_command_offers_only_its_own_formats() {
    let sandbox = Sandbox::new();
    let all = "human, json, sarif, junit, github, csv, html";
    for (command, expected) in [
        ("list", "human, json"),
        ("grant list", "human, json"),
        ("drill list", "human, json"),
        ("review", "human, json, html"),
        ("check fec", all),
        ("run", all),
        ("drill run", all),
    ] {
        assert_eq!(formats(&help(&sandbox, command)), expected, "{command}");
    }
}

#[test]
fn a_format_that_a_command_lacks_is_refused_wherever_it_stands() {
    let sandbox = Sandbox::new();
    for line in [
        "list --format sarif",
        "--format sarif list",
        "drill list --format sarif",
        "--format sarif drill list",
        "--format sarif review",
    ] {
        let output = sandbox.run(line);
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(
            complaint.contains("sarif") && complaint.contains("json"),
            "{line}: {complaint}"
        );
        assert!(output.stdout.is_empty(), "{line}");
    }
}

#[test]
fn a_format_holds_wherever_it_stands() {
    let sandbox = Sandbox::new();
    for line in [
        "--format JSON session list",
        "session --format json list",
        "session list --format=json",
    ] {
        assert_eq!(sandbox.run(line).stdout, b"[]\n", "{line}");
    }
    for line in [
        "--format sarif drill run restore absent.toml",
        "drill run restore absent.toml --format sarif",
    ] {
        let printed = String::from_utf8(sandbox.run(line).stdout).unwrap();
        assert!(printed.contains("\"runs\""), "{line}: {printed}");
    }
}
