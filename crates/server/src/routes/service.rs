//! What the server says of itself.

use axum::{extract::State, response::Response};
use gate_core::Descriptor;
use gate_events::tokens::Role;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    answer::{Answer, JSON, json, typed},
    extract::Authenticated,
    metrics, openapi,
    route::Route,
    server::Shared,
};

const HEALTHY: &str = r#"{"status":"ok"}"#;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/healthz", async || typed(JSON, HEALTHY))
            .public()
            .about("health", "Whether the server is up")
            .answers::<Map<String, Value>>(),
        Route::get("/readyz", ready)
            .public()
            .about("readiness", "Whether the server can reach its store")
            .answers::<Map<String, Value>>(),
        Route::get("/whoami", whoami)
            .open_to(Role::Agent)
            .about("whoami", "Who the server takes the caller for")
            .answers::<Whoami>(),
        Route::get("/metrics", metrics)
            .open_to(Role::Agent)
            .about("metrics", "Metrics for Prometheus")
            .answers_as::<String>("application/openmetrics-text"),
        Route::get("/openapi.json", document)
            .open_to(Role::Agent)
            .about("openapi", "This document")
            .answers::<Map<String, Value>>(),
        Route::get("/gates", gates)
            .open_to(Role::Agent)
            .about(
                "list_gates",
                "Each gate, with its inputs, settings, rules and schemas",
            )
            .answers::<Vec<Map<String, Value>>>(),
    ]
}

/// The holder of a token.
#[derive(Debug, Serialize, JsonSchema)]
struct Whoami {
    role: Role,
    /// The name under which their answers are recorded. A shared token has none.
    name: Option<String>,
    /// The `actor` of the events that they cause.
    actor: String,
}

async fn whoami(Authenticated(caller): Authenticated) -> Answer {
    let identity = &caller.identity;
    json(&Whoami {
        role: identity.role,
        name: identity.name.clone(),
        actor: identity.actor.clone(),
    })
}

async fn ready(State(state): State<Shared>) -> Answer {
    state.directory.reach(&state.engine).await?;
    Ok(typed(JSON, HEALTHY))
}

async fn document(State(state): State<Shared>) -> Response {
    let document = state.openapi.get_or_init(|| {
        let document = openapi::document(&state.routes, &descriptors(&state));
        document.to_string().into()
    });
    typed(JSON, document.clone())
}

async fn gates(State(state): State<Shared>) -> Answer {
    json(&descriptors(&state))
}

fn descriptors(state: &Shared) -> Vec<&Descriptor> {
    state
        .gates
        .values()
        .map(|offered| &offered.descriptor)
        .collect()
}

async fn metrics(State(state): State<Shared>) -> Response {
    typed(metrics::MEDIA_TYPE, state.metrics.text())
}
