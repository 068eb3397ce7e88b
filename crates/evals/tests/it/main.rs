//! The three gates and the runner, as an embedder calls them.
#![cfg(test)]

mod disagreement;
mod golden;
mod injection;
mod meaning;
#[cfg(feature = "runner")]
mod mutated;
#[cfg(all(feature = "runner", unix))]
mod runner;

use gate_core::{Artifact, Outcome};
use gate_events::atoms::AtomEvidence;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A file for each key. A string is the file's text.
fn files(cases: &Value) -> Vec<Artifact> {
    let file = |(name, content): (&String, &Value)| {
        let name = if name.contains('.') {
            name.clone()
        } else {
            format!("{name}.json")
        };
        Artifact::from_bytes(
            name,
            content
                .as_str()
                .map_or_else(|| content.to_string(), str::to_owned),
        )
    };
    cases.as_object().unwrap().iter().map(file).collect()
}

fn config<T: DeserializeOwned>(settings: Value) -> T {
    serde_json::from_value(settings).unwrap()
}

/// Each finding's rule, without its gate, and pointer.
fn raised(outcome: &Outcome<AtomEvidence>) -> Vec<String> {
    let short = |found: &gate_core::Finding| {
        format!(
            "{}{}",
            found.rule.split_once('/').unwrap().1,
            found.location.pointer.as_deref().unwrap_or_default()
        )
    };
    let mut raised = Vec::from_iter(outcome.findings.iter().map(short));
    raised.sort();
    raised
}
