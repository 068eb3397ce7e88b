//! Other people's programs, which benchmarks and QA run beside ours.
//!
//! What the system lacks is installed under `target/`.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::workspace::{self, output};

pub const PYTHON_IN_VENV: &str = if cfg!(windows) {
    "Scripts/python"
} else {
    "bin/python"
};

/// A Python that can import this package from PyPI: the system's, or else one under `target/`.
pub fn python_with(package: &str) -> Result<PathBuf> {
    let system = PathBuf::from("python3");
    if can_import(&system, package) {
        return Ok(system);
    }

    let environment = workspace::root().join("target/peers");
    let own = environment.join(PYTHON_IN_VENV);
    if !can_import(&own, package) {
        output(Command::new(system).args(["-m", "venv"]).arg(&environment))?;
        output(Command::new(&own).args(["-m", "pip", "install", "--quiet", package]))?;
    }
    Ok(own)
}

fn can_import(python: &Path, package: &str) -> bool {
    Command::new(python)
        .args(["-c", &format!("import {package}")])
        .output()
        .is_ok_and(|run| run.status.success())
}

/// The folder of a package from npm.
pub fn npm(package: &str) -> Result<PathBuf> {
    let prefix = workspace::root().join("target/peers-npm");
    let folder = prefix.join("node_modules").join(package);
    if !folder.exists() {
        let mut install = Command::new("npm");
        install.args(["install", "--silent", package]);
        output(install.arg("--prefix").arg(&prefix))?;
    }
    Ok(folder)
}

/// A program: the system's, or else the one in this package from conda-forge.
pub fn conda(program: &str, package: &str) -> Result<PathBuf> {
    if Command::new(program).arg("--help").output().is_ok() {
        return Ok(program.into());
    }

    let prefix = workspace::root().join("target/peers-conda").join(package);
    let own = prefix.join("bin").join(program);
    if !own.exists() {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "-c", "conda-forge", package]);
        output(create.arg("-p").arg(&prefix))?;
    }
    Ok(own)
}
