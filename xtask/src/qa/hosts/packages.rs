//! The agents' packages from npm, at the versions that the plan is written for.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use serde_json::Value;

use crate::workspace;

const PINNED: [(&str, &str); 3] = [
    ("@anthropic-ai/claude-code", "2.1.358"),
    ("@openai/codex", "0.177.4"),
    ("@google/gemini-cli", "0.72.0"),
];

/// Installs them in the folder that `XTASK_AGENTS` names, or else under `target/`. Returns its
/// `node_modules`.
pub fn install() -> Result<PathBuf> {
    let prefix = match env::var_os("XTASK_AGENTS") {
        Some(given) => std::path::absolute(given)?,
        None => workspace::root().join("target/peers-agents"),
    };
    let node_modules = prefix.join("node_modules");

    let is_installed = |(name, version): &(&str, &str)| {
        version_in(&node_modules.join(name)).as_deref() == Some(version)
    };
    if !PINNED.iter().all(is_installed) {
        let mut npm = Command::new("npm");
        // An install script would run outside the namespace, and none is needed.
        npm.args([
            "install",
            "--silent",
            "--ignore-scripts",
            "--save-exact",
            "--prefix",
        ])
        .arg(&prefix);
        for (name, version) in PINNED {
            npm.arg(format!("{name}@{version}"));
        }
        workspace::output(&mut npm)?;
    }
    Ok(node_modules)
}

/// npm's name for this processor, with which the packages of native programs end.
pub fn architecture() -> &'static str {
    if cfg!(target_arch = "aarch64") {
        "arm64"
    } else {
        "x64"
    }
}

fn version_in(package: &Path) -> Option<String> {
    let manifest = fs::read(package.join("package.json")).ok()?;
    let manifest: Value = serde_json::from_slice(&manifest).ok()?;
    Some(manifest.get("version")?.as_str()?.to_owned())
}
