//! The client against a real server, and against ones that misbehave.
#![cfg(test)]

mod failures;
mod served;

use gate_agent_hooks::{Question, Warden};
use gate_client::{Client, RemoteWarden};
use gate_core::Scope;
use gate_engine::Check;
use gate_grants::{Authorization, Call, Tier};
use serde_json::Map;
use tokio::net::TcpListener;

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

/// With `waits`, it waits for a person without end.
async fn shell(client: &Client, command: &str, waits: bool) -> Authorization {
    let call = Call::new(
        "shell",
        Tier::T3,
        Map::from_iter([("command".to_owned(), command.into())]),
    );
    let stop = async move {
        if waits {
            std::future::pending::<()>().await;
        }
    };
    let warden = RemoteWarden::new(client.clone(), Check::new("grants"), Scope::session("s"));
    warden.authorize(Question::new(call), Box::pin(stop)).await
}
