//! This repository, and the programs that the tasks run in it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::json::{items, text};

/// The commit that the build's cost and the documented examples are compared with.
pub const BASELINE: &str = "3911cc2";

/// A crate of the workspace that others may depend on.
pub struct Library {
    /// As a manifest spells it: `gate-core`.
    pub package: String,
    pub features: Vec<String>,
}

impl Library {
    /// As code spells it: `gate_core`.
    pub fn name(&self) -> String {
        self.package.replace('-', "_")
    }
}

pub fn root() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(own)
}

/// This repository's git URL.
pub fn url() -> String {
    let path = root().to_string_lossy().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// The full id of the last commit.
pub fn head() -> Result<String> {
    Ok(git(&["rev-parse", "HEAD"])?.trim().to_owned())
}

/// The full id of [`BASELINE`].
pub fn baseline() -> Result<String> {
    let commit = format!("{BASELINE}^{{commit}}");
    let id = git(&["rev-parse", "--verify", "--quiet", &commit]).with_context(|| {
        format!("this clone lacks commit {BASELINE}; if it is shallow, run `git fetch --unshallow`")
    })?;
    Ok(id.trim().to_owned())
}

pub fn git(arguments: &[&str]) -> Result<String> {
    output(Command::new("git").args(arguments).current_dir(root()))
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(arguments).current_dir(root());
    // `cargo run` sets these for this package, and a nested cargo would rerun its build scripts.
    remove_variables(&mut cargo, &["CARGO_PKG_", "CARGO_MANIFEST_"]);
    cargo
}

/// What `cargo metadata` says of the workspace's own packages.
pub fn metadata() -> Result<Value> {
    let mut metadata = cargo(&["metadata", "--no-deps", "--format-version", "1"]);
    json_output(&mut metadata)
}

pub fn libraries() -> Result<Vec<Library>> {
    let mut libraries = Vec::new();
    for package in items(&metadata()?, "/packages") {
        let is_published = package.get("publish").is_none_or(Value::is_null);
        let is_library = items(package, "/targets").any(|target| text(target, "/kind/0") == "lib");
        if is_published && is_library {
            let features = package.get("features").and_then(Value::as_object);
            let features = features.context("cargo lists no features")?;
            libraries.push(Library {
                package: text(package, "/name"),
                features: features.keys().cloned().collect(),
            });
        }
    }
    Ok(libraries)
}

/// The binary that `XTASK_BINARY` names, or else the release binary, built if need be.
pub fn binary() -> Result<PathBuf> {
    if let Some(given) = env::var_os("XTASK_BINARY") {
        return Ok(std::path::absolute(given)?);
    }

    let mut build = cargo(&["build", "--release", "--locked"]);
    build.args(["--message-format", "json-render-diagnostics"]);
    let messages = output(&mut build)?;
    let executable = messages.lines().rev().find_map(executable_in);
    executable.context("cargo built no binary")
}

fn executable_in(message: &str) -> Option<PathBuf> {
    let message: Value = serde_json::from_str(message).ok()?;
    message.get("executable")?.as_str().map(PathBuf::from)
}

/// `gate`, in English, with no setting, store or state of the developer's.
pub fn gate(binary: &Path, home: &Path) -> Command {
    let mut gate = Command::new(binary);
    remove_variables(&mut gate, &["GATE_"]);
    gate.current_dir(home)
        .env("XDG_CONFIG_HOME", home.join("config"))
        .env("APPDATA", home.join("config"))
        .env("XDG_STATE_HOME", home.join("state"))
        .env("GATE_STORE", home.join("gate.db"))
        .env("GATE_LANG", "en");
    gate
}

/// Keeps from a command the variables whose names start with one of the prefixes.
pub fn remove_variables(command: &mut Command, prefixes: &[&str]) {
    for (name, _) in env::vars_os() {
        let spelling = name.to_string_lossy();
        if prefixes.iter().any(|prefix| spelling.starts_with(prefix)) {
            command.env_remove(&name);
        }
    }
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} ended with {}",
        output.status
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Like [`output`], for a command that prints JSON.
pub fn json_output(command: &mut Command) -> Result<Value> {
    let printed = output(command)?;
    serde_json::from_str(&printed).with_context(|| format!("{command:?} printed no JSON"))
}

pub fn is_root() -> bool {
    output(Command::new("id").arg("-u")).is_ok_and(|id| id.trim() == "0")
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a file or a whole folder.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            copy(&entry.path(), &to.join(entry.file_name()))?;
        }
        return Ok(());
    }

    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}
