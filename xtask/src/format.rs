//! rustfmt over the workspace, and over the families of the command line, whose modules a macro
//! declares and `cargo fmt` therefore does not find.

use std::{fs, process::Command};

use anyhow::{Result, ensure};

use crate::workspace;

pub fn run(check: bool) -> Result<()> {
    let mut crates = workspace::cargo(&["fmt", "--all"]);
    let mut families = Command::new("rustfmt");
    families.args(["--edition", "2024"]);
    for entry in fs::read_dir(workspace::root().join("crates/cli/src/families"))? {
        let folder = entry?.path();
        if folder.is_dir() {
            families.arg(folder.join("mod.rs"));
        }
    }

    for command in [&mut crates, &mut families] {
        if check {
            command.arg("--check");
        }
        ensure!(
            command.status()?.success(),
            "rustfmt failed; `cargo xtask fmt` formats the code"
        );
    }
    Ok(())
}
