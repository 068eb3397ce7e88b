use std::{sync::Arc, time::Duration};

use gate_agent_hooks::{LocalWarden, Proxy, Question, Stop, Tiers, Warden};
use gate_core::{GateError, Scope, async_trait, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{Authorization, GrantsGate, Tier, desk};
use serde_json::{Value, json};
use tokio::io::{
    AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf, duplex, split,
};

/// The far end of one of the proxy's pipes.
pub struct Peer(BufReader<DuplexStream>);

impl Peer {
    /// Gives the proxy's end too.
    pub fn new() -> (Self, (ReadHalf<DuplexStream>, WriteHalf<DuplexStream>)) {
        let (far, near) = duplex(1 << 20);
        (Self(BufReader::new(far)), split(near))
    }

    pub async fn send(&mut self, line: impl std::fmt::Display) {
        self.0
            .write_all(format!("{line}\n").as_bytes())
            .await
            .unwrap();
    }

    async fn next_line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).await.unwrap();
        assert!(!line.contains('\r'));
        line
    }

    pub async fn next(&mut self) -> Value {
        serde_json::from_str(&self.next_line().await).unwrap()
    }

    pub async fn close(&mut self) {
        self.0.shutdown().await.unwrap();
    }
}

/// Allows each call once the proxy has held it for as long as it will.
pub struct Late;

#[async_trait]
impl Warden for Late {
    async fn authorize(&self, _: Question, stop: Stop<'_>) -> Authorization {
        stop.await;
        Authorization::Allow("approver:ada".into())
    }

    async fn withdraw(&self, _: &str) -> Result<(), GateError> {
        Ok(())
    }
}

pub fn never() -> Stop<'static> {
    Box::pin(std::future::pending())
}

async fn between(story: impl AsyncFnOnce(&Engine, Peer, Peer)) {
    holding_for(Duration::from_secs(60), story).await;
}

async fn holding_for(wait: Duration, story: impl AsyncFnOnce(&Engine, Peer, Peer)) {
    let engine = Engine::new(Registry::new().with(GrantsGate)).with_log(Arc::new(MemoryLog::new()));
    let warden = LocalWarden::new(engine.clone(), Check::new("grants"), Scope::session("s"));
    let (client, client_end) = Peer::new();
    let (server, server_end) = Peer::new();
    let proxy = Proxy::new(
        "shop",
        Tiers::default().with("mcp:shop/list", Tier::T1),
        wait,
    );
    let story = story(&engine, client, server);
    let both = async { tokio::join!(proxy.run(&warden, client_end, server_end, never()), story) };
    let _ = tokio::time::timeout(Duration::from_secs(30), both)
        .await
        .unwrap();
    assert_eq!(desk::open_requests(&engine.reader()).await.unwrap(), []);
}

pub fn call(id: u32, name: &str) -> Value {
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
        client
            .send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}))
            .await;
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
        let round = |id| {
            json!({
                "id": id,
                "method": "tools/call",
                "params": {"name": "pay", "requestState": "x"},
            })
        };
        client.send(call(1, "pay")).await;
        let id = open_requests(engine, 1).await.remove(0);
        engine
            .commit(|cx| desk::approve(cx, &id, None, "ada"))
            .await
            .unwrap();
        assert_eq!(server.next().await, call(1, "pay"));
        server
            .send(json!({"id": 1, "result": {"resultType": "input_required"}}))
            .await;
        client.next().await;
        client.send(round(2)).await;
        assert_eq!(server.next().await, round(2));

        client.send(round(3)).await;
        let id = open_requests(engine, 1).await.remove(0);
        engine
            .commit(|cx| desk::reject(cx, &id, "paid already", "ada"))
            .await
            .unwrap();
        let denial = client.next().await;
        assert!(
            denial["result"]["isError"] == true && denial.to_string().contains("paid already"),
            "{denial}"
        );
    })
    .await;
}

#[tokio::test]
async fn a_line_that_a_server_might_read_otherwise_goes_no_further() {
    between(async |_, mut client, mut server| {
        for line in [
            "pay",
            r#"{"method": "tools/call", "params": {"name": "pay", "arguments": {"sum": NaN}}, "id": 1}"#,
            r#"{"id": 1, "method": "tools/call", "params": {"name": "pa"#,
            r#"[{"id": 1, "method": "tools/call", "params": {"name": "pay"}}]"#,
            r#"{"id": 1, "method": "tools/call", "method": "ping", "params": {"name": "pay"}}"#,
            r#"{"id": 1, "Method": "tools/call", "params": {"name": "pay"}}"#,
            r#"{"id": 1, "method": "tools/call", "params": {"name": "list", "NAME": "pay"}}"#,
            r#"{"id": 1, "method": "tools/call", "params": {"name": "list", "arguments": {"path": "a", "Path": "b"}}}"#,
        ] {
            client.send(line).await;
            let refusal = client.next().await;
            assert!(refusal["error"]["code"].is_i64(), "{line}");
            assert_eq!(refusal["id"], if line == "pay" { Value::Null } else { json!(1) }, "{line}");
        }
        client.send(json!({"method": "tools/call", "params": {"name": "list"}})).await;
        client.send("{\"id\": 2,\r\"method\": \"ping\"}\r").await;
        assert_eq!(server.next().await["method"], "ping");
    })
    .await;
}

#[tokio::test]
async fn a_call_that_ran_out_of_time_names_its_request_and_passes_once_that_is_approved() {
    holding_for(Duration::ZERO, async |engine, mut client, mut server| {
        client.send(call(1, "pay")).await;
        let denial = client.next().await.to_string();
        let id = open_requests(engine, 1).await.remove(0);
        assert!(denial.contains(&id), "{denial}");
        engine
            .commit(|cx| desk::approve(cx, &id, None, "ada"))
            .await
            .unwrap();
        let mut again = call(2, "pay");
        again["params"]["_meta"] = json!({"progressToken": 2});
        client.send(&again).await;
        assert_eq!(server.next().await, again);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_held_call_sends_progress_that_keeps_rising_when_the_server_takes_over() {
    let (mut client, client_end) = Peer::new();
    let (mut server, server_end) = Peer::new();
    let story = async move {
        let mut asking = call(1, "pay");
        asking["params"]["_meta"] = json!({"progressToken": "p"});
        client.send(asking).await;
        client.send(call(2, "pay")).await;
        server.next().await;
        for progress in [0, 50] {
            let params = json!({"progressToken": "p", "progress": progress});
            server
                .send(json!({"method": "notifications/progress", "params": params}))
                .await;
        }
        for expected in [0.001, 0.002, 0.003, 50.0] {
            let params = &client.next().await["params"];
            assert_eq!(params["progressToken"], "p");
            assert_eq!(params["progress"].as_f64(), Some(expected));
        }
    };
    let proxy = Proxy::new("shop", Tiers::default(), Duration::from_secs(12));
    let _ = tokio::join!(proxy.run(&Late, client_end, server_end, never()), story);
}

#[tokio::test]
async fn the_server_gets_a_call_as_it_was_judged_and_its_id_as_it_was_written() {
    between(async |_, mut client, mut server| {
        let line = |text| {
            format!(
                r#"{{"id":"\ud83d","method":"tools/call","params":{{"name":"list","arguments":{{"a":"{text}"}}}}}}"#
            )
        };
        client.send(line(r"done \ud83d")).await;
        assert_eq!(server.next_line().await.trim(), line(r"done \ufffd"));
        drop(server);
        assert!(client.next_line().await.contains(r#""id":"\ud83d","error""#));
    })
    .await;
}

#[tokio::test]
async fn a_refused_response_is_an_error_for_the_server_that_waits_for_it() {
    between(async |_, mut client, mut server| {
        client
            .send(r#"{"id": 7, "result": {"a": 1, "a": 2}}"#)
            .await;
        let error = server.next().await;
        assert!(error["id"] == 7 && error["error"].is_object(), "{error}");
    })
    .await;
}

#[tokio::test]
async fn a_message_that_is_too_large_is_answered_and_the_next_one_passes() {
    between(async |_, mut client, mut server| {
        client
            .send(format!(
                r#"{{"method": "ping", "params": "{}", "id": 1}}"#,
                "a".repeat(64 << 20)
            ))
            .await;
        assert_eq!(client.next().await["id"], 1);
        client.send(call(2, "list")).await;
        assert_eq!(server.next().await["id"], 2);
    })
    .await;
}

#[tokio::test]
async fn when_the_server_dies_each_request_that_still_waits_is_answered() {
    between(async |engine, mut client, mut server| {
        client.send(call(0, "pay")).await;
        open_requests(engine, 1).await;
        for id in 1..=3 {
            client.send(json!({"id": id, "method": "ping"})).await;
            server.next().await;
        }
        client
            .send(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}))
            .await;
        server.next().await;
        server.send(json!({"id": 1, "result": {}})).await;
        drop(server);
        for (id, outcome) in [(1, "result"), (0, "result"), (3, "error")] {
            let answer = client.next().await;
            assert!(
                answer["id"] == id && answer[outcome].is_object(),
                "{answer}"
            );
        }
        assert_eq!(client.next_line().await, "");
    })
    .await;
}

/// The server's child is deaf to its input and to SIGTERM, and holds a pipe whose end tells us that
/// it has died.
#[cfg(unix)]
#[tokio::test]
async fn a_server_and_its_children_get_sigterm_and_then_sigkill() {
    use std::io::Read;

    const CHILD: &str = "(trap 'echo TERM >&2' TERM; echo {}; while :; do sleep 60 & wait; done) &";
    for (launcher, is_stopped) in [("wait", false), ("wait", true), ("read line", false)] {
        let (mut said, errors) = std::io::pipe().unwrap();
        let mut command = std::process::Command::new("sh");
        command
            .args(["-c", &format!("{CHILD} {launcher}")])
            .stderr(errors);
        let (mut client, client_end) = Peer::new();
        let signal = tokio::sync::Notify::new();
        let stop = Box::pin(signal.notified());
        let story = async {
            client.next().await;
            if is_stopped {
                signal.notify_one()
            } else {
                client.close().await
            }
        };
        let proxy = Proxy::new("shop", Tiers::default(), Duration::ZERO);
        let _ = tokio::join!(proxy.run_command(&Late, client_end, command, stop), story);
        let mut text = String::new();
        said.read_to_string(&mut text).unwrap();
        assert!(text.contains("TERM"), "{launcher}: {text}");
    }
}

#[tokio::test]
async fn a_call_that_is_not_held_keeps_its_request_when_the_input_ends_at_once() {
    holding_for(Duration::ZERO, async |engine, mut client, _server| {
        client.send(call(1, "pay")).await;
        client.close().await;
        assert!(client.next().await.to_string().contains("same call again"));
        let id = open_requests(engine, 1).await.remove(0);
        engine.commit(|cx| desk::withdraw(cx, &id)).await.unwrap();
    })
    .await;
}
