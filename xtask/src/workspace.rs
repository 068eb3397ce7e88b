use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn root() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(own)
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(arguments).current_dir(root());
    // What `cargo run` sets for this package would make build scripts look stale to a nested cargo.
    for (name, _) in env::vars_os().filter(|(name, _)| {
        name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        })
    }) {
        cargo.env_remove(name);
    }
    cargo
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

pub fn git(arguments: &[&str]) -> Result<String> {
    output(Command::new("git").args(arguments).current_dir(root()))
}

/// This repository's URL, and its last commit.
pub fn head() -> Result<(String, String)> {
    let path = root().to_string_lossy().replace('\\', "/");
    Ok((
        format!("file:///{}", path.trim_start_matches('/')),
        git(&["rev-parse", "HEAD"])?.trim().to_owned(),
    ))
}

/// The items of the array at a JSON pointer, if there is one.
pub fn items<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value
        .pointer(pointer)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
}

/// The binary that `XTASK_BINARY` names, or else the release binary, built if need be.
pub fn binary() -> Result<PathBuf> {
    if let Some(given) = env::var_os("XTASK_BINARY") {
        return Ok(std::path::absolute(given)?);
    }
    let messages = output(&mut cargo(&[
        "build",
        "--release",
        "--locked",
        "--message-format",
        "json-render-diagnostics",
    ]))?;
    let executable = |line| {
        Some(
            serde_json::from_str::<Value>(line)
                .ok()?
                .get("executable")?
                .as_str()?
                .into(),
        )
    };
    messages
        .lines()
        .rev()
        .find_map(executable)
        .context("cargo built no binary")
}

/// `gate`, in English, with no setting or store of the developer's.
pub fn gate(binary: &Path, home: &Path) -> Command {
    let mut gate = Command::new(binary);
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GATE_"))
    {
        gate.env_remove(name);
    }
    for folder in ["XDG_CONFIG_HOME", "APPDATA"] {
        gate.env(folder, home.join("config"));
    }
    gate.current_dir(home)
        .env("GATE_STORE", home.join("gate.db"))
        .env("GATE_LANG", "en");
    gate
}
