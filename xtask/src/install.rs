//! The two ways in for people who have Rust: `cargo install` from git, and a registry's packages.

use std::env::consts::EXE_SUFFIX;

use anyhow::Result;

use crate::{
    qa,
    workspace::{self, cargo, output},
};

pub fn check(no_package: bool) -> Result<()> {
    let ((url, commit), root) = (workspace::head()?, tempfile::tempdir()?);
    let mut install = cargo(&[
        "install", "--locked", "--git", &url, "--rev", &commit, "gate-cli",
    ]);
    // In the workspace's build folder, cargo would take what is there for the commit's own, and compile nothing.
    output(
        install
            .arg("--root")
            .arg(root.path())
            .env_remove("CARGO_TARGET_DIR"),
    )?;
    qa::installed(root.path().join(format!("bin/gate{EXE_SUFFIX}")))?;
    if no_package {
        return Ok(());
    }

    // A packaged crate is known by its version alone, so a build folder that is kept could hold yesterday's.
    let built = tempfile::tempdir_in(workspace::root().join("target"))?;
    let mut package = cargo(&["package", "--workspace", "--exclude", "xtask", "--locked"]);
    output(
        package
            .arg("--target-dir")
            .arg(built.path())
            .env("CARGO_PROFILE_DEV_DEBUG", "false"),
    )?;
    println!("every crate builds from its package");
    Ok(())
}
