#![cfg(feature = "llamacpp")]

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
};

use gate_contradiction::ContradictionGate;
use serde_json::{Value, json};

use crate::{World, bins};

/// Like llama-server, it fails a whole batch for one long text. Its rows come last first.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head = Vec::from_iter(
                stream
                    .by_ref()
                    .lines()
                    .map(|line| line.unwrap().to_lowercase())
                    .take_while(|line| !line.is_empty()),
            );
            let length = head
                .iter()
                .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
                .unwrap();
            let asked: Value = serde_json::from_reader(stream.by_ref().take(length)).unwrap();
            let texts = Vec::from_iter(
                asked["input"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|text| text.as_str().unwrap()),
            );
            let rows = texts
                .iter()
                .enumerate()
                .rev()
                .map(|(index, text)| json!({"index": index, "embedding": bins(0, text)}));
            let (status, body) = match texts.iter().any(|text| text.len() > 300) {
                true => (
                    500,
                    json!({"error": {"message": "input (702 tokens) is too large to process"}}),
                ),
                false => (200, json!({"data": Vec::from_iter(rows)})),
            };
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status} -\r\nconnection: close\r\n\r\n{}",
                body.to_string().as_str()
            )
            .unwrap();
        }
    });
    url
}

#[tokio::test]
async fn a_design_that_is_too_long_for_the_server_is_sent_in_pieces() {
    let world = World::of(ContradictionGate::new())
        .set("embedder", json!({"backend": "llamacpp", "url": serve()}));
    world.decide("a", "Postgres stores orders").await;
    let design = format!(
        "{}{}",
        "Prélude. ".repeat(40),
        "SQLite stores orders. ".repeat(80)
    );
    assert_eq!(
        world.flagged("b", &design).await,
        ["Postgres stores orders"]
    );
}
