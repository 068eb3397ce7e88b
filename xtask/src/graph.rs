//! Arrows point one way: fronts, then runtime and gates, then readers and the contract.

use anyhow::{Context, Result, ensure};

use crate::workspace;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Layer {
    Contract,
    Reader,
    Gate,
    Runtime,
    Front,
}

use Layer::*;

const CRATES: &[(&str, Layer)] = &[
    ("gate-core", Contract),
    ("gate-events", Contract),
    ("gate-card", Contract),
    ("gate-values", Reader),
    ("gate-bank", Reader),
    ("gate-documents", Reader),
    ("gate-dolibarr", Reader),
    ("gate-http", Reader),
    ("gate-llm", Reader),
    ("gate-process", Reader),
    ("gate-secrets", Reader),
    ("gate-autonomy", Gate),
    ("gate-brief-echo", Gate),
    ("gate-contradiction", Gate),
    ("gate-evals", Gate),
    ("gate-grants", Gate),
    ("gate-ledger-fc", Gate),
    ("gate-ops", Gate),
    ("gate-provenance", Gate),
    ("gate-write-path", Gate),
    ("gate-engine", Runtime),
    ("gate-pack", Runtime),
    ("gate-report", Runtime),
    ("gate-store", Runtime),
    ("gate-workflow", Runtime),
    ("gate-agent-hooks", Front),
    ("gate-client", Front),
    ("gate-dolibarr-writer", Front),
    ("gate-server", Front),
    ("gate-tui", Front),
    ("gate-cli", Front),
    ("gate-python", Front),
];

/// Of no layer: only tests use it.
const TESTING: &str = "gate-testing";

/// Outside crates, and the only ones of ours that may bring them in, however indirectly. Fronts may
/// bring any.
const CONFINED: &[(&str, &[&str])] = &[
    (
        "tokio",
        &[
            "gate-engine",
            "gate-evals",
            "gate-pack",
            "gate-process",
            "gate-provenance",
            "gate-store",
            "gate-workflow",
        ],
    ),
    ("rten", &["gate-contradiction"]),
    (
        "ureq",
        &[
            "gate-contradiction",
            "gate-dolibarr",
            "gate-http",
            "gate-llm",
            "gate-workflow",
        ],
    ),
    ("hayro", &["gate-documents", "gate-provenance"]),
    ("rusqlite", &["gate-store"]),
    ("tokio-postgres", &["gate-store"]),
    ("axum", &[]),
    ("jsonschema", &["gate-engine"]),
    ("anyhow", &[]),
    ("clap", &[]),
];

fn may_use(user: Layer, used: Layer) -> bool {
    matches!(
        (user, used),
        (_, Contract) | (Reader | Gate | Runtime, Reader) | (Runtime, Runtime) | (Front, _)
    )
}

fn layer_of(name: &str) -> Option<Layer> {
    CRATES
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, layer)| *layer)
}

pub fn gates() -> impl Iterator<Item = &'static str> {
    CRATES
        .iter()
        .filter(|(_, layer)| *layer == Gate)
        .map(|(name, _)| *name)
}

pub fn may_come_with_a_gate(name: &str) -> bool {
    layer_of(name).is_none_or(|layer| may_use(Gate, layer))
}

pub fn check() -> Result<()> {
    let mut members = tree(&["--workspace", "--depth", "0"])?;
    members.retain(|member| member.starts_with("gate-") && member != TESTING);

    for member in &members {
        let layer = layer_of(member)
            .with_context(|| format!("{member} has no layer in xtask/src/graph.rs"))?;
        for used in tree(&["--package", member, "--all-features"])? {
            if used != *member {
                ensure_allowed(member, layer, &used)?;
            }
        }
    }
    println!("the dependency graph holds ({} crates)", members.len());
    Ok(())
}

fn ensure_allowed(member: &str, layer: Layer, used: &str) -> Result<()> {
    ensure!(
        used != TESTING,
        "{member} may have {TESTING} as a dev-dependency only"
    );
    ensure!(
        layer_of(used).is_none_or(|below| may_use(layer, below)),
        "{member} ({layer:?}) must not depend on {used}"
    );
    let is_confined = CONFINED
        .iter()
        .any(|(outside, users)| *outside == used && !users.contains(&member));
    ensure!(
        layer == Front || !is_confined,
        "{member} must not bring in {used}"
    );
    Ok(())
}

/// The names of the crates that `cargo tree` lists.
fn tree(arguments: &[&str]) -> Result<Vec<String>> {
    let mut tree = workspace::cargo(&["tree", "--locked", "--edges", "normal", "--prefix", "none"]);
    let listed = workspace::output(tree.args(arguments))?;
    let names = listed
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    Ok(names.map(str::to_owned).collect())
}
