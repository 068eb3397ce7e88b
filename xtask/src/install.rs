//! The two ways in for people who have Rust: `cargo install` from git, and a registry's packages.

use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    qa,
    workspace::{self, cargo, output},
};

pub fn check(no_package: bool) -> Result<()> {
    let root = tempfile::tempdir()?;
    output(&mut command(&workspace::head()?, root.path()))?;
    qa::installed(binary_in(root.path()))?;
    if no_package {
        return Ok(());
    }

    // A packaged crate is known by its version alone, so a kept build folder could hold an old one.
    let built = tempfile::tempdir_in(workspace::root().join("target"))?;
    let mut package = cargo(&["package", "--workspace", "--exclude", "xtask", "--locked"]);
    package.args(["--exclude", "own_binary", "--exclude", "gate-python"]);
    package.arg("--target-dir").arg(built.path());
    output(package.env("CARGO_PROFILE_DEV_DEBUG", "false"))?;
    println!("every crate builds from its package");
    Ok(())
}

/// Installs a commit of this repository under `root`, compiling everything.
pub fn command(commit: &str, root: &Path) -> Command {
    let mut install = cargo(&["install", "--locked", "gate-cli"]);
    install.args(["--git", &workspace::url(), "--rev", commit]);
    install.arg("--root").arg(root);

    // With a build folder or a compiler cache, cargo would reuse what it finds there.
    let reuse = [
        "CARGO_TARGET_DIR",
        "CARGO_BUILD_TARGET_DIR",
        "CARGO_BUILD_BUILD_DIR",
    ];
    workspace::remove_variables(&mut install, &reuse);
    workspace::remove_variables(&mut install, &["CARGO_PROFILE_", "CARGO_INCREMENTAL"]);
    install.env("RUSTC_WRAPPER", "");
    install
}

/// Where [`command`] puts the binary.
pub fn binary_in(root: &Path) -> PathBuf {
    root.join("bin").join(format!("gate{EXE_SUFFIX}"))
}
