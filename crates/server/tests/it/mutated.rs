//! Damaged bodies, JSON and multipart, given to the routes in process. No socket is opened.

use std::{convert::Infallible, sync::Arc};

use axum::{
    body::{Body, to_bytes},
    http::Request,
};
use gate_brief_echo::BriefEchoGate;
use gate_core::log::MemoryLog;
use gate_engine::{Engine, Registry};
use gate_server::{Server, Tokens};
use gate_testing::block_on;
use serde_json::Value;
use tower::ServiceExt;

const TOKEN: &str = "an-operator's-token";
const JSON: &str = r##"{"inputs": {"brief": "# Acceptance criteria\n- It retries.", "plan": {"name": "a/é.json", "base64": "e30="}},
"session": "s", "stage": "plan", "lang": "fr", "settings": {}}"##;

pub fn seeds() -> Vec<Vec<u8>> {
    let parts = [
        (
            "brief; filename=\"..\\\\é.md\"",
            "# Acceptance criteria\n- It retries.",
        ),
        ("\"plan\"\r\nContent-Type: application/json", "{}"),
        ("settings", "{}"),
        ("session", "s"),
    ];
    let part = |(head, content)| {
        format!("--cut\r\nContent-Disposition: form-data; name={head}\r\n\r\n{content}\r\n")
    };
    vec![
        JSON.into(),
        (parts.map(part).concat() + "--cut--\r\n").into(),
    ]
}

pub fn read(bytes: &[u8]) -> bool {
    let [whole, in_pieces] = [usize::MAX, 23].map(|size| block_on(is_checked(bytes, size)));
    assert_eq!(whole, in_pieces);
    whole
}

async fn is_checked(body: &[u8], chunk_size: usize) -> bool {
    let engine =
        Engine::new(Registry::new().with(BriefEchoGate)).with_log(Arc::new(MemoryLog::new()));
    let chunks = Vec::from_iter(
        body.chunks(chunk_size)
            .map(|chunk| Ok::<_, Infallible>(chunk.to_vec())),
    );
    let request = Request::post("/gates/brief-echo/check")
        .header("Host", "localhost:1")
        .header("Authorization", format!("Bearer {TOKEN}"))
        .header(
            "Content-Type",
            if body.starts_with(b"-") {
                "multipart/form-data; boundary=cut"
            } else {
                "application/json"
            },
        )
        .body(Body::from_stream(futures_util::stream::iter(chunks)));
    let routes = Server::new(engine, Tokens::new(TOKEN).unwrap()).into_router();
    let (head, answer) = routes.oneshot(request.unwrap()).await.unwrap().into_parts();
    let answer: Value =
        serde_json::from_slice(&to_bytes(answer, usize::MAX).await.unwrap()).unwrap();
    assert!(
        !head.status.is_server_error() && answer["verdict"].is_string(),
        "{}: {answer}",
        head.status
    );
    answer["verdict"] != "error"
}

#[test]
fn a_bad_body_is_the_callers_fault_however_it_is_cut() {
    gate_testing::mutate(&seeds(), 200, read);
}
