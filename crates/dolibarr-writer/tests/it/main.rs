//! The writer against a server that keeps bank lines, and misbehaves on demand. `cargo xtask qa
//! dolibarr` runs it against the replies of a real one.
#![cfg(test)]

mod journal;
mod requests;
mod server;

use std::{sync::Arc, time::Duration};

use gate_core::{Artifact, Scope, log::MemoryLog};
use gate_dolibarr::Client;
use gate_dolibarr_writer::{Outcome, WriteError, Writer};
use gate_engine::{Check, Engine, Registry};
use gate_write_path::ManifestGate;
use serde_json::{Value, json};

use server::Server;

const KEY: &str = "k3y-of-the-test";

fn engine() -> Engine {
    Engine::new(Registry::new().with(ManifestGate)).with_log(Arc::new(MemoryLog::new()))
}

fn writer(server: &Server) -> Writer {
    Writer::new(Client::new(&server.url, KEY).unwrap()).settling_time(Duration::ZERO)
}

async fn apply(writer: &Writer, engine: &Engine, manifest: &Value) -> Result<Outcome, WriteError> {
    let manifest = Artifact::from_bytes("manifest.json", manifest.to_string());
    let lint = Check::new("manifest");
    writer
        .apply(&manifest, lint, engine, &Scope::default())
        .await
}

fn fee(date: &str, amount: u32) -> Value {
    let input = json!({"account_id": 1, "date": date, "amount": amount, "label": "Fee"});
    json!({"op": "bank_fee", "input": input})
}
