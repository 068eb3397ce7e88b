//! The routes in process, on a log in memory; then the listener, on loopback.
#![cfg(test)]

mod access;
mod approvals;
mod atoms;
mod calls;
mod checks;
mod confinement;
mod listener;
mod mutated;
mod streams;
mod tokens;

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Request, Response, request::Builder},
};
use gate_brief_echo::BriefEchoGate;
use gate_core::log::MemoryLog;
use gate_engine::{Engine, ExecGate, Registry};
use gate_grants::{ApprovalGate, GrantsGate};
use gate_provenance::ProvenanceGate;
use gate_server::{Limits, Role, Server, Tokens, named};
use serde_json::{Value, json};
use tower::ServiceExt;

const OPERATOR: &str = "an-operator's-token";
const AGENT: &str = "the-token-of-an-agent";

fn server() -> Server {
    server_on(engine())
}

fn engine() -> Engine {
    let gates = Registry::new()
        .with(BriefEchoGate)
        .with(GrantsGate)
        .with(ApprovalGate)
        .with(ExecGate)
        .with(ProvenanceGate);
    Engine::new(gates).with_log(Arc::new(MemoryLog::new()))
}

fn server_on(engine: Engine) -> Server {
    Server::new(
        engine,
        Tokens::new(OPERATOR).unwrap().with_agent(AGENT).unwrap(),
    )
}

async fn new_token(engine: &Engine, name: &str, role: Role) -> String {
    engine
        .commit(|cx| named::create(cx, name, role))
        .await
        .unwrap()
        .token
}

#[derive(Clone)]
struct Api(Router);

/// `line` is a method and a path.
fn request(token: &str, line: &str) -> Builder {
    let (method, path) = line.split_once(' ').unwrap();
    Request::builder()
        .method(method)
        .uri(path)
        .header("Host", "localhost:1")
        .header("Authorization", format!("Bearer {token}"))
}

fn shell(command: &str) -> Value {
    let call = json!({"tool": "shell", "tier": "T3", "input": {"command": command}});
    json!({"inputs": {"call": call.to_string()}, "session": "s"})
}

impl Api {
    fn new() -> Self {
        Self(server().into_router())
    }

    async fn open(&self, request: Builder, body: impl Into<Body>) -> Response<Body> {
        self.0
            .clone()
            .oneshot(request.body(body.into()).unwrap())
            .await
            .unwrap()
    }

    async fn send(&self, request: Builder, body: impl Into<Body>) -> (u16, Value) {
        let response = self.open(request, body).await;
        let status = response.status().as_u16();
        (
            status,
            serde_json::from_slice(&to_bytes(response.into_body(), usize::MAX).await.unwrap())
                .unwrap(),
        )
    }

    async fn ask(&self, token: &str, line: &str, body: Value) -> (u16, Value) {
        self.send(
            request(token, line),
            if body.is_null() {
                String::new()
            } else {
                body.to_string()
            },
        )
        .await
    }

    /// What the operator gets, which must be a success.
    async fn done(&self, line: &str, body: Value) -> Value {
        let (status, answer) = self.ask(OPERATOR, line, body).await;
        assert_eq!(status, 200, "{line}: {answer}");
        answer
    }

    async fn get(&self, path: &str) -> Value {
        self.done(&format!("GET {path}"), Value::Null).await
    }

    async fn call(&self, body: Value) -> Value {
        self.ask(AGENT, "POST /gates/grants/check", body).await.1
    }

    async fn open_request(&self) -> String {
        loop {
            match self.get("/approvals").await[0]["id"].as_str() {
                Some(id) => return id.to_owned(),
                None => tokio::task::yield_now().await,
            }
        }
    }
}

#[track_caller]
fn assert_refused((status, problem): (u16, Value), expected: u16, words: &str) {
    assert_eq!(
        (status, &problem["verdict"]),
        (expected, &json!("error")),
        "{problem}"
    );
    assert!(
        problem["error"].as_str().unwrap().contains(words),
        "{problem}"
    );
}
