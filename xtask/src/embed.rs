//! A stranger's crate takes one gate by git URL, and gets little else.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use crate::{
    graph,
    workspace::{self, output},
};

/// What a gate crate is taken with, when not with its default features.
const FEATURES: [(&str, &str); 3] = [
    ("gate-contradiction", ", default-features = false"),
    ("gate-evals", ", default-features = false"),
    (
        "gate-ledger-fc",
        r#", features = ["blockedlog", "fiscal", "numbering", "reconcile"]"#,
    ),
];

const UNWANTED: [(&str, &[&str]); 3] = [
    (
        "SQL",
        &[
            "libsqlite3-sys",
            "postgres-protocol",
            "rusqlite",
            "sqlx-core",
            "tokio-postgres",
        ],
    ),
    (
        "HTTP",
        &["axum", "curl", "http", "hyper", "reqwest", "rustls", "ureq"],
    ),
    (
        "inference",
        &["candle-core", "ort", "rten", "tokenizers", "tract-core"],
    ),
];

pub fn check() -> Result<()> {
    let (url, commit) = workspace::head()?;
    let source = format!("git = {url:?}, rev = {commit:?}");
    for gate in graph::gates() {
        let features = FEATURES
            .iter()
            .find(|(name, _)| *name == gate)
            .map_or("", |(_, features)| features);
        let manifest = format!(
            "[package]\nname = \"outside\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{gate} = {{ {source}{features} }}\n"
        );
        let outside = outside_crate(
            &manifest,
            "lib.rs",
            &format!("pub use {};", gate.replace('-', "_")),
        )?;
        let crates = light_tree(outside.path(), gate, &[])?;
        output(&mut cargo(outside.path(), &["check"]))?;
        println!("{gate} builds alone ({crates} crates)");
    }

    let example = |file| fs::read_to_string(workspace::root().join("examples/embed").join(file));
    let by_git = |line: &str| match line.split_once(" = { path = ") {
        Some((name, _)) => format!("{name} = {{ {source} }}\n"),
        None => format!("{line}\n"),
    };
    let manifest = String::from_iter(example("Cargo.toml")?.lines().map(by_git));
    let outside = outside_crate(&manifest, "main.rs", &example("src/main.rs")?)?;
    light_tree(outside.path(), "gate-ledger-fc", &["HTTP"])?;
    print!("{}", output(&mut cargo(outside.path(), &["test"]))?);
    println!("examples/embed passes its test");
    Ok(())
}

/// With the workspace's lock file, it gets the versions that were tested.
fn outside_crate(manifest: &str, root: &str, code: &str) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("src"))?;
    fs::write(folder.path().join("src").join(root), code)?;
    fs::write(folder.path().join("Cargo.toml"), manifest)?;
    fs::copy(
        workspace::root().join("Cargo.lock"),
        folder.path().join("Cargo.lock"),
    )?;
    Ok(folder)
}

/// Fails on an unwanted dependency, and else counts them all.
fn light_tree(folder: &Path, gate: &str, allowed: &[&str]) -> Result<usize> {
    let listed = output(&mut cargo(
        folder,
        &["tree", "--edges", "normal,build", "--prefix", "none"],
    ))?;
    let mut names = Vec::from_iter(
        listed
            .lines()
            .skip(1)
            .filter_map(|line| line.split_whitespace().next()),
    );
    names.sort_unstable();
    names.dedup();
    ensure!(names.contains(&gate), "cargo tree does not list {gate}");
    for name in names.iter().filter(|name| **name != gate) {
        ensure!(graph::may_come_with_a_gate(name), "{gate} brings in {name}");
        for (kind, crates) in UNWANTED.iter().filter(|(kind, _)| !allowed.contains(kind)) {
            ensure!(!crates.contains(name), "{gate} brings in {kind}: {name}");
        }
    }
    Ok(names.len())
}

fn cargo(folder: &Path, arguments: &[&str]) -> Command {
    let mut cargo = workspace::cargo(arguments);
    cargo
        .arg("--quiet")
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", workspace::root().join("target/embed"));
    cargo.envs([
        ("CARGO_PROFILE_DEV_DEBUG", "false"),
        ("CARGO_INCREMENTAL", "0"),
    ]);
    cargo
}
