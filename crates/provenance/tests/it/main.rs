//! True values anchor, and seeded wrong ones do not.
#![cfg(test)]

mod bank;
mod claims;
mod confidence;
mod decoding;
mod derived;
mod drafts;
#[cfg(feature = "pdf")]
mod embedded;
mod generated;
mod languages;
mod mutated;
mod readings;
mod roles;
mod rows;
mod values;
mod wordings;

use std::sync::Arc;

use gate_core::{Artifact, Report, Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_provenance::ProvenanceGate;
use serde_json::{Value, json};

fn engine() -> Engine {
    Engine::new(Registry::new().with(ProvenanceGate)).with_log(Arc::new(MemoryLog::new()))
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(work)
}

fn check(claims: &Value, source: &str) -> Check {
    let check = Check::new("provenance").input(
        "claims",
        Artifact::from_bytes("claims.json", claims.to_string()),
    );
    check.input("source", Artifact::from_bytes("source", source.to_owned()))
}

fn run(check: Check) -> Report {
    block_on(engine().check(check, &Scope::default()))
}

fn anchored(report: &Report) -> Vec<bool> {
    assert_eq!(report.error, None);
    let all = Vec::from_iter(
        report.outcome.summary["fields"]
            .as_array()
            .unwrap()
            .iter()
            .map(|field| field["anchored"] == true),
    );
    assert!(all.iter().all(|is| *is) || report.verdict() == Verdict::Fail);
    all
}

/// `name` is a role, or else a kind. Each value is claimed alone, and `|` parts them.
fn expect(source: &str, name: &str, true_ones: &str, wrong_ones: &str) {
    let kind = ["amount", "percent", "date", "reference", "vat_id", "text"]
        .into_iter()
        .find(|kind| *kind == name);
    for (values, expected) in [(true_ones, true), (wrong_ones, false)] {
        for value in values.split('|').filter(|value| !value.is_empty()) {
            let report = run(check(
                &json!({"fields": [{"name": name, "kind": kind, "value": value}]}),
                source,
            ));
            assert_eq!(
                anchored(&report),
                [expected],
                "{name} = {value} in {source:?}: {:?}",
                report.outcome.feedback
            );
        }
    }
}

fn rules(report: &Report) -> Vec<&str> {
    report
        .outcome
        .counts
        .keys()
        .map(|rule| rule.trim_start_matches("provenance/"))
        .collect()
}
