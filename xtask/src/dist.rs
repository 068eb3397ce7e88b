//! The archive for people who have no Rust: the binary, its completions and man pages, the manual
//! and the examples.

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::PathBuf,
    process::Command,
};

use anyhow::{Context, Result};

use crate::workspace::{self, output};

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "gate.bash"),
    ("zsh", "_gate"),
    ("fish", "gate.fish"),
    ("powershell", "_gate.ps1"),
];

const TEXTS: [&str; 7] = [
    "README.md",
    "CONTRIBUTING.md",
    "ARCHITECTURE.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "docs",
    "examples",
];

/// Of the archive, and of the one folder in it.
pub fn name() -> String {
    format!("gate-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"))
}

/// Gives the archive's path.
pub fn archive() -> Result<PathBuf> {
    let name = name();
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join(&name);

    let binary = workspace::binary()?;
    let file_name = binary.file_name().context("the binary has no name")?;
    workspace::copy(&binary, &folder.join(file_name))?;

    // Only what git tracks, since running an example may leave files beside it.
    let tracked = workspace::git(&[&["ls-files", "-z"], TEXTS.as_slice()].concat())?;
    for file in tracked.split_terminator('\0') {
        workspace::copy(&workspace::root().join(file), &folder.join(file))?;
    }

    let gate = || workspace::gate(&binary, scratch.path());
    for (shell, file) in COMPLETIONS {
        let script = output(gate().args(["completions", shell]))?;
        workspace::write(&folder.join("completions").join(file), script)?;
    }
    output(gate().arg("man").arg(folder.join("man/man1")))?;

    let destination = workspace::root().join("target/dist");
    fs::create_dir_all(&destination)?;
    let archive = destination.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(&archive);
    output(tar.arg("-C").arg(scratch.path()).arg(&name))?;
    Ok(archive)
}
