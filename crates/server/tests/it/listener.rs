use std::net::SocketAddr;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use super::*;

/// Sends the whole request before it reads, as simple clients do.
async fn exchange(address: SocketAddr, line: &str, body: &str) -> String {
    let head = format!(
        "Host: localhost\r\nAuthorization: Bearer {OPERATOR}\r\nConnection: close\r\nContent-Length: {}",
        body.len()
    );
    let (mut stream, mut answer) = (TcpStream::connect(address).await.unwrap(), String::new());
    stream.write_all(format!("{line} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes()).await.unwrap();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

#[tokio::test]
async fn stopping_answers_a_waiting_call_and_frees_the_port() {
    let (listener, mut body) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), shell("make"));
    let address = listener.local_addr().unwrap();
    body["wait"] = json!("1h");
    let once_it_waits = async { while !exchange(address, "GET /approvals", "").await.contains("make") {} };
    let body = body.to_string();
    let (answer, ()) =
        tokio::join!(exchange(address, "POST /gates/grants/check", &body), server().serve(listener, once_it_waits));
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains(r#""verdict":"pending""#), "{answer}");
    assert!(TcpStream::connect(address).await.is_err());
}

#[tokio::test]
async fn the_sender_of_a_refused_body_hears_why() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let send = async {
        let answer = exchange(address, "POST /gates/grants/check", &" ".repeat(32 << 20)).await;
        assert!(answer.starts_with("HTTP/1.1 413"), "{answer}");
    };
    server().serve(listener, send).await;
}
