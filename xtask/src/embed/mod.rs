//! A stranger's crate takes one gate by git URL, and gets little else.

pub mod old_examples;
mod outside;

use std::fs;

use anyhow::{Result, ensure};

use crate::{
    graph,
    workspace::{self, output},
};
use outside::Outside;

/// Each of our crates, and one that it brings only when a feature asks for it.
const OPTIONAL: [(&str, &str); 2] = [("gate-engine", "jsonschema"), ("gate-provenance", "hayro")];

/// What no gate brings, by kind.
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
    for gate in graph::gates() {
        builds_alone(gate)?;
    }
    for (package, optional) in OPTIONAL {
        let dependencies = user_of(package)?.dependencies()?;
        ensure!(
            !dependencies.contains(optional),
            "{package} brings in {optional} unasked"
        );
        println!(
            "{package} needs no {optional} ({} crates)",
            dependencies.len()
        );
    }
    example_passes()
}

fn builds_alone(gate: &str) -> Result<()> {
    let outside = user_of(gate)?;
    let crates = ensure_light(&outside, gate, &[])?;
    output(&mut outside.cargo(&["check"]))?;
    println!("{gate} builds alone ({crates} crates)");
    Ok(())
}

/// A library that takes one of ours, with the features that docs/embedding.md gives.
fn user_of(package: &str) -> Result<Outside> {
    let options = match package {
        "gate-contradiction" | "gate-evals" => "default-features = false",
        "gate-ledger-fc" => {
            r#"features = ["blockedlog", "coherence", "fiscal", "numbering", "reconcile"]"#
        }
        _ => "",
    };
    let outside = Outside::depending_on(&outside::dependency(package, options)?)?;
    outside.write_source("lib.rs", &format!("pub use {};", package.replace('-', "_")))?;
    Ok(outside)
}

/// Tests examples/embed, with git URLs in place of its paths.
fn example_passes() -> Result<()> {
    let example = workspace::root().join("examples/embed");
    let mut manifest = Vec::new();
    for line in fs::read_to_string(example.join("Cargo.toml"))?.lines() {
        manifest.push(match line.split_once(" = { path = ") {
            Some((package, _)) => outside::dependency(package, "")?,
            None => line.to_owned(),
        });
    }
    let outside = Outside::with_manifest(&manifest.join("\n"))?;
    outside.write_source("main.rs", &fs::read_to_string(example.join("src/main.rs"))?)?;

    ensure_light(&outside, "gate-ledger-fc", &["HTTP"])?;
    print!("{}", output(&mut outside.cargo(&["test"]))?);
    println!("examples/embed passes its test");
    Ok(())
}

/// Fails on an unwanted dependency, unless its kind is allowed. Returns how many there are.
fn ensure_light(outside: &Outside, gate: &str, allowed: &[&str]) -> Result<usize> {
    let names = outside.dependencies()?;
    ensure!(names.contains(gate), "cargo tree does not list {gate}");
    for name in names.iter().filter(|name| *name != gate) {
        ensure!(graph::may_come_with_a_gate(name), "{gate} brings in {name}");
        for (kind, crates) in UNWANTED {
            let is_unwanted = crates.contains(&name.as_str()) && !allowed.contains(&kind);
            ensure!(!is_unwanted, "{gate} brings in {kind}: {name}");
        }
    }
    Ok(names.len())
}
