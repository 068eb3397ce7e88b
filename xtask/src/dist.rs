//! The archive for people who have no Rust: the binary, its completions, its man pages, the manual and the examples.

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

const TEXTS: [&str; 6] = [
    "README.md",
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
    let (binary, name) = (workspace::binary()?, name());
    let (scratch, out) = (tempfile::tempdir()?, workspace::root().join("target/dist"));
    let (folder, gate) = (scratch.path().join(&name), || {
        workspace::gate(&binary, scratch.path())
    });
    fs::create_dir_all(folder.join("completions"))?;
    fs::copy(
        &binary,
        folder.join(binary.file_name().context("the binary has no name")?),
    )?;
    // Only what git tracks, since running an example may leave files beside it.
    for file in
        workspace::git(&[&["ls-files", "-z"], TEXTS.as_slice()].concat())?.split_terminator('\0')
    {
        folder
            .join(file)
            .parent()
            .map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(workspace::root().join(file), folder.join(file))
            .with_context(|| format!("cannot copy {file}"))?;
    }
    for (shell, file) in COMPLETIONS {
        fs::write(
            folder.join("completions").join(file),
            output(gate().args(["completions", shell]))?,
        )?;
    }
    output(gate().arg("man").arg(folder.join("man/man1")))?;

    fs::create_dir_all(&out)?;
    let archive = out.join(format!("{name}.tar.gz"));
    output(
        Command::new("tar")
            .arg("-czf")
            .arg(&archive)
            .arg("-C")
            .arg(scratch.path())
            .arg(&name),
    )?;
    Ok(archive)
}
