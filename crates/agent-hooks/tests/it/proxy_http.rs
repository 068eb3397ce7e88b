//! The proxy before an HTTP server that the test plays, one request at a time.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    time::Duration,
};

use gate_agent_hooks::{HttpServer, Proxy, Tiers};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::proxy::{Late, Peer, call, never};

const KEY: &str = "sk-made-up-1";
const JSON: &str = "200 OK\r\nContent-Type: application/json";
const EVENTS: &str = "200 OK\r\nContent-Type: text/event-stream";

struct Request {
    line: String,
    headers: HashMap<String, String>,
    body: Value,
    connection: TcpStream,
}

impl Request {
    fn read(connection: TcpStream) -> Self {
        let mut reader = BufReader::new(&connection);
        let mut head = reader
            .by_ref()
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty());
        let line = head.next().unwrap_or_default();
        let mut headers = HashMap::new();
        for header in head {
            let (name, value) = header.split_once(": ").unwrap();
            headers.insert(name.to_lowercase(), value.to_owned());
        }
        let mut body = vec![
            0;
            headers
                .get("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        reader.read_exact(&mut body).unwrap();
        Self {
            line,
            headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
            connection,
        }
    }

    /// The body ends when this is dropped.
    fn answer(&mut self, head: &str, body: impl std::fmt::Display) {
        write!(
            self.connection,
            "HTTP/1.1 {head}\r\nConnection: close\r\n\r\n{body}"
        )
        .unwrap();
    }

    async fn closed(mut self) {
        let read = tokio::task::spawn_blocking(move || self.connection.read(&mut [0]).unwrap_or(0));
        assert_eq!(read.await.unwrap(), 0);
    }
}

struct Server(mpsc::UnboundedReceiver<Request>);

impl Server {
    async fn next(&mut self) -> Request {
        self.0.recv().await.unwrap()
    }

    /// Answers `initialize` and the notification after it, and gives the request for the server's
    /// own stream.
    async fn open_session(&mut self, session: &str) -> Request {
        let mut initialize = self.next().await;
        assert_eq!(initialize.body["method"], "initialize");
        assert!(!initialize.headers.contains_key("mcp-session-id"));
        let result = json!({"id": 0, "result": {"protocolVersion": "2025-11-25"}});
        initialize.answer(
            &format!("{JSON}\r\nMcp-Session-Id: {session}"),
            format!("{result:#}"),
        );
        drop(initialize);
        self.next().await.answer("202 Accepted", "");
        self.next().await
    }
}

async fn between(story: impl AsyncFnOnce(Peer, Server)) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!(
        "http://{}/s/path-key-2/?q=query-key-3",
        listener.local_addr().unwrap()
    );
    let (requests, received) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            requests.send(Request::read(connection.unwrap())).ok();
        }
    });
    let server = HttpServer::new(&url)
        .unwrap()
        .secret_header("Authorization", &format!("Bearer {KEY}"))
        .unwrap();
    let (client, client_end) = Peer::new();
    let proxy = Proxy::new("shop", Tiers::default(), Duration::ZERO);
    let both = async {
        tokio::join!(
            proxy.run_http(&Late, client_end, server, never()),
            story(client, Server(received))
        )
    };
    tokio::time::timeout(Duration::from_secs(30), both)
        .await
        .unwrap()
        .0
        .unwrap();
}

async fn initialize(client: &mut Peer, server: &mut Server) -> Request {
    client.send(json!({"id": 0, "method": "initialize"})).await;
    client
        .send(json!({"method": "notifications/initialized"}))
        .await;
    let stream = server.open_session("s1").await;
    assert_eq!(client.next().await["id"], 0);
    stream
}

fn stateless_call(id: u32) -> Value {
    let mut call = call(id, "pay");
    call["params"]["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    call["params"]["arguments"] = json!({"region": "west"});
    call
}

#[tokio::test]
async fn a_session_is_opened_listened_to_resumed_and_closed() {
    between(async |mut client, mut server| {
        let mut stream = initialize(&mut client, &mut server).await;
        assert_eq!(stream.line, "GET /s/path-key-2/?q=query-key-3 HTTP/1.1");
        stream.answer(EVENTS, "data: {\"id\": 1,\ndata: \"method\": \"ping\"}\n\n");
        assert_eq!(client.next().await["method"], "ping");
        client.send(json!({"id": 1, "result": {}})).await;
        server.next().await.answer("202 Accepted", "");

        client.send(call(1, "pay")).await;
        let mut post = server.next().await;
        assert_eq!(post.headers["authorization"], format!("Bearer {KEY}"));
        assert_eq!(post.headers["mcp-session-id"], "s1");
        assert_eq!(post.headers["mcp-protocol-version"], "2025-11-25");
        post.answer(EVENTS, "id: e1\nretry: 1\ndata:\n\n");
        drop(post);
        let mut resumed = server.next().await;
        assert_eq!(resumed.headers["last-event-id"], "e1");
        resumed.answer(
            EVENTS,
            format!("data: {}\n\n", json!({"id": 1, "result": KEY})),
        );
        assert_eq!(client.next().await, json!({"id": 1, "result": "[key]"}));

        client.close().await;
        let mut last = server.next().await;
        assert!(last.line.starts_with("DELETE ") && last.headers["mcp-session-id"] == "s1");
        last.answer("200 OK", "");
        stream.closed().await;
    })
    .await;
}

#[tokio::test]
async fn an_expired_session_is_replaced_unseen() {
    between(async |mut client, mut server| {
        initialize(&mut client, &mut server)
            .await
            .answer("405 Method Not Allowed", "");
        client.send(call(1, "pay")).await;
        server.next().await.answer("404 Not Found", "");
        let first = server.open_session("s2").await;
        let second = server.next().await;
        // The server's stream and the call come in either order.
        for mut request in [first, second] {
            assert_eq!(request.headers["mcp-session-id"], "s2");
            request.answer(JSON, json!({"id": 1, "result": {}}));
        }
        assert_eq!(client.next().await, json!({"id": 1, "result": {}}));
    })
    .await;
}

#[tokio::test]
async fn a_call_refused_for_its_headers_is_sent_again_with_those_of_its_schema() {
    between(async |mut client, mut server| {
        client.send(stateless_call(1)).await;
        server.next().await.answer(
            "400 Bad Request",
            json!({"error": {"code": -32020, "message": "mismatch"}}),
        );
        let schema =
            json!({"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}});
        let tools = json!([{"name": "pay", "inputSchema": schema}]);
        server
            .next()
            .await
            .answer(JSON, json!({"id": 1, "result": {"tools": tools}}));
        let mut again = server.next().await;
        assert_eq!(again.body, stateless_call(1));
        let sent = ["protocol-version", "method", "name", "param-region"]
            .map(|name| &again.headers[&format!("mcp-{name}")]);
        assert_eq!(sent, ["2026-07-28", "tools/call", "pay", "west"]);
        again.answer(JSON, json!({"id": 1, "result": {}}));
        drop(again);
        assert_eq!(client.next().await, json!({"id": 1, "result": {}}));
    })
    .await;
}

#[tokio::test]
async fn a_stateless_call_is_cancelled_by_closing_its_connection() {
    between(async |mut client, mut server| {
        client.send(stateless_call(1)).await;
        let mut post = server.next().await;
        post.answer(EVENTS, "");
        client
            .send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}))
            .await;
        post.closed().await;
        client.send(stateless_call(2)).await;
        assert_eq!(server.next().await.body["id"], 2);
        assert_eq!(client.next().await["id"], 2);
    })
    .await;
}

#[tokio::test]
async fn every_failure_is_an_error_under_the_id_of_its_request_and_holds_no_key() {
    between(async |mut client, mut server| {
        let quoting = json!({
            "id": null,
            "error": {"code": 1, "message": format!("{KEY} path-key-2 query-key-3")},
        });
        for (head, body, expected) in [
            (
                "307 Temporary Redirect\r\nLocation: /other",
                "",
                "a redirect is not followed",
            ),
            ("401 Unauthorized", KEY, "answered 401"),
            ("400 Bad Request", &quoting.to_string(), "[key] [key] [key]"),
            ("202 Accepted", "", "no response"),
            (JSON, r#"{"id": 2, "result": {}}"#, "no response"),
            (JSON, r#"{"id": 1, "result": {"cut"#, "no response"),
            (EVENTS, ": nothing\n\n", "without answering"),
        ] {
            client.send(call(1, "pay")).await;
            server.next().await.answer(head, body);
            let answer = client.next().await;
            let message = answer["error"]["message"].as_str().unwrap();
            assert!(answer["id"] == 1 && message.contains(expected), "{answer}");
            assert!(
                !message.contains(KEY) && !message.contains("-key-"),
                "{answer}"
            );
        }
    })
    .await;
}
