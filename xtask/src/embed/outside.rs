//! A stranger's crate, which takes this workspace's last commit by git URL.

use std::{collections::BTreeSet, process::Command};

use anyhow::Result;
use tempfile::TempDir;

use crate::workspace::{self, output};

pub struct Outside {
    folder: TempDir,
}

impl Outside {
    /// A library with these lines under `[dependencies]`, and no source yet.
    pub fn depending_on(dependencies: &str) -> Result<Self> {
        let package = "[package]\nname = \"outside\"\nedition = \"2024\"\n[workspace]";
        Self::with_manifest(&format!("{package}\n[dependencies]\n{dependencies}\n"))
    }

    pub fn with_manifest(manifest: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        workspace::write(&folder.path().join("Cargo.toml"), manifest)?;
        // With the workspace's lock file, it gets the versions that were tested.
        let lock = workspace::root().join("Cargo.lock");
        workspace::copy(&lock, &folder.path().join("Cargo.lock"))?;
        Ok(Self { folder })
    }

    pub fn write_source(&self, file: &str, code: &str) -> Result<()> {
        workspace::write(&self.folder.path().join("src").join(file), code)
    }

    /// The names of all the crates that it compiles.
    pub fn dependencies(&self) -> Result<BTreeSet<String>> {
        let mut tree = self.cargo(&["tree", "--edges", "normal,build", "--prefix", "none"]);
        let listed = output(&mut tree)?;
        let below_itself = listed.lines().skip(1);
        let names = below_itself.filter_map(|line| line.split_whitespace().next());
        Ok(names.map(str::to_owned).collect())
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = workspace::cargo(arguments);
        cargo
            .arg("--quiet")
            .current_dir(self.folder.path())
            .env("CARGO_TARGET_DIR", workspace::root().join("target/embed"))
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "0");
        cargo
    }
}

/// The line of a manifest that takes one of our crates. `options` may be empty.
pub fn dependency(package: &str, options: &str) -> Result<String> {
    let mut keys = format!(
        "git = {:?}, rev = {:?}",
        workspace::url(),
        workspace::head()?
    );
    if !options.is_empty() {
        keys += &format!(", {options}");
    }
    Ok(format!("{package} = {{ {keys} }}"))
}
