use std::{sync::Arc, time::Duration};

use gate_agent_hooks::{LocalWarden, Proxy, Tiers};
use gate_core::{Scope, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{GrantsGate, Tier, desk};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex, split};

/// The far end of one of the proxy's pipes.
struct Peer(BufReader<DuplexStream>);

impl Peer {
    async fn send(&mut self, line: impl std::fmt::Display) {
        self.0.write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    async fn next(&mut self) -> Value {
        let mut line = String::new();
        self.0.read_line(&mut line).await.unwrap();
        assert!(!line.contains('\r'));
        serde_json::from_str(&line).unwrap()
    }
}

async fn between(story: impl AsyncFnOnce(&Engine, Peer, Peer)) {
    let engine = Engine::new(Registry::new().with(GrantsGate)).with_log(Arc::new(MemoryLog::new()));
    let warden = LocalWarden::new(engine.clone(), Check::new("grants"), Scope::session("s"));
    let ((client, client_end), (server, server_end)) = (duplex(1 << 20), duplex(1 << 20));
    let proxy = Proxy::new("shop", Tiers::default().with("mcp:shop/list", Tier::T1), Duration::from_secs(60));
    let story = story(&engine, Peer(BufReader::new(client)), Peer(BufReader::new(server)));
    let both = async {
        tokio::join!(proxy.run(&warden, split(client_end), split(server_end), Box::pin(std::future::pending())), story)
    };
    let _ = tokio::time::timeout(Duration::from_secs(30), both).await.unwrap();
    assert_eq!(desk::open_requests(&engine.reader()).await.unwrap(), []);
}

fn call(id: u32, name: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name}})
}

async fn open_requests(engine: &Engine, count: usize) -> Vec<String> {
    loop {
        match desk::open_requests(&engine.reader()).await.unwrap() {
            open if open.len() == count => return open.into_iter().map(|open| open.id).collect(),
            _ => tokio::time::sleep(Duration::from_millis(5)).await,
        }
    }
}

#[tokio::test]
async fn a_held_call_blocks_no_other_and_a_cancelled_one_never_arrives() {
    between(async |engine, mut client, mut server| {
        client.send(call(1, "pay")).await;
        open_requests(engine, 1).await;
        client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}})).await;
        open_requests(engine, 0).await;
        client.send(call(2, "pay")).await;
        for id in 3..103 {
            client.send(call(id, "list")).await;
        }
        for _ in 3..103 {
            assert_eq!(server.next().await["params"]["name"], "list");
        }
        server.send(json!({"id": 3, "result": {}})).await;
        assert_eq!(client.next().await["id"], 3);
    })
    .await;
}

#[tokio::test]
async fn one_approval_covers_the_rounds_that_the_server_asks_for_and_no_more() {
    between(async |engine, mut client, mut server| {
        let round = |id| json!({"id": id, "method": "tools/call", "params": {"name": "pay", "requestState": "x"}});
        client.send(call(1, "pay")).await;
        let id = open_requests(engine, 1).await.remove(0);
        engine.commit(|cx| desk::approve(cx, &id, None, "ada")).await.unwrap();
        assert_eq!(server.next().await, call(1, "pay"));
        server.send(json!({"id": 1, "result": {"resultType": "input_required"}})).await;
        client.next().await;
        client.send(round(2)).await;
        assert_eq!(server.next().await, round(2));

        client.send(round(3)).await;
        let id = open_requests(engine, 1).await.remove(0);
        engine.commit(|cx| desk::reject(cx, &id, "paid already", "ada")).await.unwrap();
        let denial = client.next().await;
        assert!(denial["result"]["isError"] == true && denial.to_string().contains("paid already"), "{denial}");
    })
    .await;
}

#[tokio::test]
async fn a_line_that_a_server_might_read_otherwise_goes_no_further() {
    between(async |_, mut client, mut server| {
        for line in [
            "pay",
            r#"[{"id": 1, "method": "tools/call", "params": {"name": "pay"}}]"#,
            r#"{"id": 1, "method": "tools/call", "method": "ping", "params": {"name": "pay"}}"#,
            r#"{"id": 1, "Method": "tools/call", "params": {"name": "pay"}}"#,
            r#"{"id": 1, "method": "tools/call", "params": {"name": "list", "NAME": "pay"}}"#,
            r#"{"id": 1, "method": "tools/call", "params": {"name": "list", "arguments": {"path": "a", "Path": "b"}}}"#,
        ] {
            client.send(line).await;
            assert!(client.next().await["error"]["code"].is_i64(), "{line}");
        }
        client.send("{\"id\": 2,\r\"method\": \"ping\"}\r").await;
        assert_eq!(server.next().await["method"], "ping");
    })
    .await;
}
