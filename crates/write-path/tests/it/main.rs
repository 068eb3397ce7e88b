//! Ordinary work raises no alarm, and each incident does.
#![cfg(test)]

mod append_only;
mod books;
mod delta;
mod drafts;
mod forbidden;
mod inputs;
mod mistakes;
mod month;
mod mutated;
mod other_erp;
mod unread;
mod view;

use gate_core::{Artifact, Context, Gate, GateError, Outcome};
use gate_write_path::*;
use serde_json::{Value, json};

fn file(name: &str, value: &Value) -> Artifact {
    Artifact::from_bytes(name, serde_json::to_string_pretty(value).unwrap())
}

fn run<G: Gate<Config: Default>>(
    gate: G,
    input: G::Input,
    cx: &Context,
) -> Result<Outcome<G::Event>, GateError> {
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(gate.check(input, &G::Config::default(), cx))
}

fn lint(manifest: &Value, snapshot: Option<&Value>) -> Result<Outcome, GateError> {
    let mut input = ManifestInput::new(file("manifest.json", manifest));
    input.snapshot = snapshot.map(|snapshot| file("snapshot.json", snapshot));
    run(ManifestGate, input, &Context::new())
}

fn delta(manifest: &Value, before: &Value, after: &Value) -> Result<Outcome, GateError> {
    let input = DeltaInput::new(
        file("manifest.json", manifest),
        file("before.json", before),
        file("after.json", after),
    );
    run(DeltaGate, input, &Context::new())
}

fn append_only(
    before: &Value,
    after: &Value,
    manifest: Option<&Value>,
) -> Result<Outcome, GateError> {
    let mut input = AppendOnlyInput::new(file("before.json", before), file("after.json", after));
    input.manifest = manifest.map(|manifest| file("manifest.json", manifest));
    run(AppendOnlyGate, input, &Context::new())
}

fn idempotent(before: &Value, after: &Value) -> Result<Outcome, GateError> {
    run(
        IdempotentGate,
        IdempotentInput::new(file("before.json", before), file("after.json", after)),
        &Context::new(),
    )
}

/// `call("POST /invoices", body)`.
fn call(request: &str, body: Value) -> Value {
    let (method, path) = request.split_once(' ').unwrap();
    json!({"method": method, "path": path, "body": body})
}

/// The rules raised, without their gate, parted by spaces.
fn rules(outcome: Result<Outcome, GateError>) -> String {
    Vec::from_iter(
        outcome
            .unwrap()
            .counts
            .keys()
            .map(|rule| rule.split_once('/').unwrap().1),
    )
    .join(" ")
}

fn messages(outcome: Result<Outcome, GateError>) -> Vec<String> {
    outcome
        .unwrap()
        .findings
        .into_iter()
        .map(|finding| finding.message)
        .collect()
}
