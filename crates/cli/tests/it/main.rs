//! The binary, from outside. `cargo xtask qa` follows whole stories; these are the edges.
#![cfg(test)]

mod atoms;
mod cards;
mod diffs;
mod erase;
mod evals;
mod field_names;
mod first_run;
mod format_1;
mod format_2;
mod help;
mod hooks;
mod languages;
mod log;
mod manifests;
#[cfg(unix)]
mod notify;
mod ops;
mod pack;
mod plans;
mod remote;
#[cfg(unix)]
mod resumed;
mod search;
#[cfg(unix)]
mod secrets;
mod settings;
mod streams;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

const FAILING: &str = "check schema --schema schema.json --artifact plan.json";

/// A project with a plan that fails its schema, and an empty home.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("schema.json", r#"{"type": "array"}"#);
        sandbox.write("plan.json", "{}");
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut gate = Command::new(env!("CARGO_BIN_EXE_gate"));
        gate.args(line.split_whitespace())
            .current_dir(self.0.path())
            .env_clear();
        gate.envs([
            ("XDG_CONFIG_HOME", self.path("config")),
            ("XDG_DATA_HOME", self.path("data")),
        ]);
        gate.env("HOME", self.path("home"));
        gate
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn json(&self, line: &str) -> Value {
        json(self.command(line))
    }
}

fn json(mut command: Command) -> Value {
    serde_json::from_slice(&command.args(["--format", "json"]).output().unwrap().stdout).unwrap()
}

#[test]
fn every_mistake_is_one_json_value_and_status_2() {
    let sandbox = Sandbox::new();
    for (line, words) in [
        ("check fek x", "fec"),
        ("check schema --schema schema.json", "--artifact"),
        ("check fec absent.txt", "cannot read absent.txt"),
        ("check fec .", "a folder"),
        ("check fec - -", "given twice"),
        (
            "check fec plan.json --set regim=BIC",
            "did you mean `regime`",
        ),
        ("check fec plan.json --set regime=SARL", "`BNCT`"),
        ("check fec plan.json --set timeout=5", "its unit"),
        (
            "check fec plan.json --project absent",
            "project folder absent",
        ),
        (
            "check fec plan.json --session s --store plan.json",
            "not a gate store",
        ),
        ("explain fec/number-gaps", "did you mean `fec/number-gap`"),
        ("replay nobody", "no session `nobody`"),
        ("log verify", "no store"),
        ("trust", "no gate.toml"),
    ] {
        let output = sandbox.run(&format!("{line} --format json"));
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), reply["verdict"].as_str()),
            (Some(2), Some("error")),
            "{line}"
        );
        assert!(
            reply["error"].as_str().unwrap().contains(words),
            "{line}: {reply}"
        );
    }
    assert!(!sandbox.path("data").exists());
}

#[test]
fn the_exit_status_is_the_same_in_every_format() {
    let sandbox = Sandbox::new();
    for format in ["human", "json", "sarif", "junit", "github", "csv", "html"] {
        assert_eq!(
            sandbox
                .run(&format!("--format {format} {FAILING}"))
                .status
                .code(),
            Some(1),
            "{format}"
        );
        assert_eq!(
            sandbox
                .run(&format!("check fec absent --format {format}"))
                .status
                .code(),
            Some(2),
            "{format}"
        );
    }
}

#[test]
fn help_and_completions_come_from_the_descriptors() {
    let sandbox = Sandbox::new();
    for (line, words) in [
        ("check fec --help", "provisional"),
        ("check --help", "JSON Schema"),
        ("completions bash", "--artifact"),
    ] {
        assert!(
            String::from_utf8(sandbox.run(line).stdout)
                .unwrap()
                .contains(words),
            "{line}"
        );
    }
}

#[test]
fn the_locale_chooses_the_language_unless_told_otherwise() {
    let sandbox = Sandbox::new();
    let lang = |flags: &str| {
        let mut gate = sandbox.command(&format!("{FAILING} {flags}"));
        gate.env("LANG", "fr_BE.UTF-8");
        json(gate)["lang"].take()
    };
    assert_eq!([lang(""), lang("--lang EN")], ["fr", "en"]);
}
