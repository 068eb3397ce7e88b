//! Other people's programs, which benchmarks and QA run beside ours. What the system lacks is installed under `target/`.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::workspace;

/// A Python that can import this package from PyPI: the system's, or else one under `target/`.
pub fn python_with(package: &str) -> Result<PathBuf> {
    let imports = |python: &Path| {
        Command::new(python)
            .args(["-c", &format!("import {package}")])
            .output()
            .is_ok_and(|run| run.status.success())
    };
    let environment = workspace::root().join("target/peers");
    let (system, own) = (
        PathBuf::from("python3"),
        environment.join(if cfg!(windows) {
            "Scripts/python"
        } else {
            "bin/python"
        }),
    );
    if imports(&system) {
        return Ok(system);
    }
    if !imports(&own) {
        workspace::output(Command::new(system).args(["-m", "venv"]).arg(&environment))?;
        workspace::output(Command::new(&own).args(["-m", "pip", "install", "--quiet", package]))?;
    }
    Ok(own)
}

/// The folder of a package from npm.
pub fn npm(package: &str) -> Result<PathBuf> {
    let prefix = workspace::root().join("target/peers-npm");
    let folder = prefix.join("node_modules").join(package);
    if !folder.exists() {
        workspace::output(
            Command::new("npm")
                .args(["install", "--silent", "--prefix"])
                .arg(&prefix)
                .arg(package),
        )?;
    }
    Ok(folder)
}

/// A program: the system's, or else the one in this package from conda-forge.
pub fn conda(program: &str, package: &str) -> Result<PathBuf> {
    let prefix = workspace::root().join("target/peers-conda").join(package);
    let own = prefix.join("bin").join(program);
    if Command::new(program).arg("--help").output().is_ok() {
        return Ok(program.into());
    }
    if !own.exists() {
        let mut create = Command::new("micromamba");
        workspace::output(
            create
                .args([
                    "create",
                    "--yes",
                    "--quiet",
                    "-c",
                    "conda-forge",
                    package,
                    "-p",
                ])
                .arg(&prefix),
        )?;
    }
    Ok(own)
}
