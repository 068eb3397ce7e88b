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
    let mut stream = TcpStream::connect(address).await.unwrap();
    let mut answer = String::new();
    stream
        .write_all(format!("{line} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())
        .await
        .unwrap();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

#[tokio::test]
async fn stopping_answers_a_waiting_call_and_frees_the_port() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut body = shell("make");
    let address = listener.local_addr().unwrap();
    body["wait"] = json!("1h");
    let once_it_waits = async {
        while !exchange(address, "GET /approvals", "")
            .await
            .contains("make")
        {}
    };
    let body = body.to_string();
    let (answer, ()) = tokio::join!(
        exchange(address, "POST /gates/grants/check", &body),
        server().serve(listener, once_it_waits)
    );
    assert!(
        answer.starts_with("HTTP/1.1 200") && answer.contains(r#""verdict":"pending""#),
        "{answer}"
    );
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

/// Opens connections that each send these bytes, and then neither send nor read.
async fn hold(address: SocketAddr, count: usize, sent: &str) -> Vec<TcpStream> {
    let mut held = Vec::new();
    for _ in 0..count {
        let mut stream = TcpStream::connect(address).await.unwrap();
        // The server may have closed it already.
        stream.write_all(sent.as_bytes()).await.ok();
        held.push(stream);
    }
    held
}

#[tokio::test]
async fn idle_and_slow_connections_keep_nobody_out() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let mut limits = Limits::default();
    limits.connections = 16;
    limits.requests = 2;
    let post = |token: &str, length: usize| {
        let head =
            format!("Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}");
        format!("POST /gates/grants/check HTTP/1.1\r\n{head}\r\n\r\n{{")
    };
    let floods = [
        String::new(),
        "GET /healthz HTTP/1.1\r\nHo".to_owned(),
        "GET /page/frame.js HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(50),
        post("a-wrong-token-all-the-same", 100),
        post(AGENT, 100),
        post(AGENT, 1 << 20),
    ];
    let mut body = shell("make");
    body["wait"] = json!("1h");
    let body = body.to_string();

    let flood_then_approve = async {
        while !exchange(address, "GET /approvals", "")
            .await
            .contains("make")
        {}
        for sent in &floods {
            let _held = hold(address, 48, sent).await;
            assert!(
                exchange(address, "GET /healthz", "")
                    .await
                    .starts_with("HTTP/1.1 200"),
                "{sent}"
            );
            assert!(
                exchange(address, "GET /grants", "")
                    .await
                    .starts_with("HTTP/1.1 200"),
                "{sent}"
            );
        }
        // Nor do a caller's slow bodies take the places of its other requests.
        let _held = hold(address, 4, &post(AGENT, 100)).await;
        let head = format!("Host: localhost\r\nAuthorization: Bearer {AGENT}\r\nConnection: close");
        let mut asked = hold(
            address,
            1,
            &format!("GET /whoami HTTP/1.1\r\n{head}\r\n\r\n"),
        )
        .await;
        let mut answer = String::new();
        asked[0].read_to_string(&mut answer).await.unwrap();
        assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
        exchange(
            address,
            "POST /grants",
            r#"{"scope": "global", "tool": "shell", "tier": "T3"}"#,
        )
        .await;
    };
    let callers = async {
        let (held_call, ()) = tokio::join!(
            exchange(address, "POST /gates/grants/check", &body),
            flood_then_approve
        );
        assert!(held_call.contains(r#""verdict":"pass""#), "{held_call}");
    };
    server().limits(limits).serve(listener, callers).await;
}
