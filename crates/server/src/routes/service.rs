//! What the server says of itself.

use axum::{extract::State, response::Response};
use serde_json::{Map, Value};

use crate::{
    answer::{Answer, JSON, json, typed},
    metrics, openapi,
    route::Route,
    server::Shared,
    tokens::Role,
};

const HEALTHY: &str = r#"{"status":"ok"}"#;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/healthz", async || typed(JSON, HEALTHY))
            .open_to(Role::Anyone)
            .about("health", "Whether the server is up")
            .answers::<Map<String, Value>>(),
        Route::get("/readyz", ready)
            .open_to(Role::Anyone)
            .about("readiness", "Whether the server can reach its store")
            .answers::<Map<String, Value>>(),
        Route::get("/metrics", async |State(state): State<Shared>| typed(metrics::MEDIA_TYPE, state.metrics.text()))
            .open_to(Role::Agent)
            .about("metrics", "Metrics for Prometheus")
            .answers_as::<String>("application/openmetrics-text"),
        Route::get("/openapi.json", document)
            .open_to(Role::Agent)
            .about("openapi", "This document")
            .answers::<Map<String, Value>>(),
        Route::get("/gates", gates)
            .open_to(Role::Agent)
            .about("list_gates", "Each gate, with its inputs, settings, rules and schemas")
            .answers::<Vec<Map<String, Value>>>(),
    ]
}

async fn ready(State(state): State<Shared>) -> Answer {
    // The cause may name the database, and this route needs no token.
    let reached = state.engine.log()?.head("__ready__").await.inspect_err(|error| tracing::error!(%error, "not ready"));
    reached.map_err(|_| gate_core::GateError::Unavailable("the store cannot be reached".to_owned()))?;
    Ok(typed(JSON, HEALTHY))
}

async fn document(State(state): State<Shared>) -> Response {
    let gates = Vec::from_iter(state.gates.values().map(|offered| &offered.descriptor));
    typed(JSON, state.openapi.get_or_init(|| openapi::document(&super::all(), &gates).to_string().into()).clone())
}

async fn gates(State(state): State<Shared>) -> Answer {
    json(&Vec::from_iter(state.gates.values().map(|offered| &offered.descriptor)))
}
