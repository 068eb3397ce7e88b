//! The MCP proxy. Only `tools/call` is decided; all else passes as it came.

mod continuations;
mod message;
mod name;
mod wire;

use std::{collections::HashMap, pin::pin, time::Duration};

use futures_util::{StreamExt, TryStreamExt, stream::FuturesUnordered};
use gate_core::Digest;
use gate_grants::Call;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::watch,
};

use crate::{HookError, Question, Ruling, Stop, Tiers, Warden, warden::TRY_AGAIN};
use continuations::Continuations;
use message::{FromClient, ToolCall};
pub(crate) use name::{server_name, tool_name};
use wire::Outlet;

const MOST_HELD: usize = 256;

/// Stands between an MCP client and a server, and holds the calls that no grant covers.
#[derive(Debug, Clone)]
pub struct Proxy {
    server: String,
    tiers: Tiers,
    wait: Duration,
}

/// Whether the client still waits for a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Interest {
    Waiting,
    /// It has no more to say. What is granted still runs, but nothing waits for a person.
    Leaving,
    Cancelled,
}

struct Decided {
    id: Value,
    line: Vec<u8>,
    ruling: Ruling,
}

impl Proxy {
    /// Calls are named `mcp:SERVER/TOOL`, and held for `wait` at most.
    pub fn new(server: impl Into<String>, tiers: Tiers, wait: Duration) -> Self {
        Self { server: server.into(), tiers, wait }
    }

    /// A name for the server that this command starts.
    pub fn server_name<'a>(command: impl IntoIterator<Item = &'a str>) -> String {
        server_name(command)
    }

    /// Relays until the server's output ends. The server's input is dropped once the client's has ended, or `stop`
    /// is ready; the requests of held calls are withdrawn first.
    pub async fn run(
        &self,
        warden: &dyn Warden,
        client: (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        server: (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        stop: Stop<'_>,
    ) -> Result<(), HookError> {
        let link = Link {
            proxy: self,
            warden,
            client: Outlet::new("client", client.1),
            continuations: Continuations::default(),
        };
        let (server_is_gone, gone) = watch::channel(false);
        let replies = async {
            let relayed = link.relay_replies(server.0).await;
            server_is_gone.send_replace(true);
            relayed
        };
        let (requests, replies) =
            tokio::join!(link.relay_requests(client.0, Outlet::new("server", server.1), gone, stop), replies);
        requests.and(replies)
    }
}

/// One client joined to one server.
struct Link<'a, W> {
    proxy: &'a Proxy,
    warden: &'a dyn Warden,
    client: Outlet<W>,
    continuations: Continuations,
}

impl<W: AsyncWrite + Unpin> Link<'_, W> {
    async fn relay_replies(&self, server: impl AsyncRead + Unpin) -> Result<(), HookError> {
        let mut lines = pin!(wire::lines("server", server));
        while let Some(line) = lines.try_next().await? {
            self.continuations.observe(&line);
            self.client.pass(line).await?;
        }
        Ok(())
    }

    async fn relay_requests(
        &self,
        client: impl AsyncRead + Unpin,
        server: Outlet<impl AsyncWrite + Unpin>,
        mut server_is_gone: watch::Receiver<bool>,
        stop: Stop<'_>,
    ) -> Result<(), HookError> {
        let mut lines = pin!(wire::lines("client", client).take_until(stop));
        let (mut held, mut deciding) = (HashMap::<String, watch::Sender<Interest>>::new(), FuturesUnordered::new());
        let mut is_open = true;
        while is_open || !deciding.is_empty() {
            let line = tokio::select! {
                biased;
                Some(Decided { id, line, ruling }) = deciding.next() => {
                    let interest = held.remove(&id.to_string()).map_or(Interest::Cancelled, |interest| *interest.borrow());
                    self.settle(Decided { id, line, ruling }, interest, &server).await?;
                    continue;
                }
                _ = server_is_gone.changed(), if is_open => None,
                line = lines.try_next(), if is_open => line?,
            };
            let Some(line) = line else {
                is_open = false;
                for interest in held.values().filter(|interest| *interest.borrow() == Interest::Waiting) {
                    interest.send_replace(Interest::Leaving);
                }
                continue;
            };
            match message::read(&line) {
                _ if line.is_empty() => {}
                FromClient::Call(call) if held.contains_key(&call.id.to_string()) => {
                    let why = "a call with this id is still held";
                    self.client.send(&message::error(&call.id, message::INVALID_REQUEST, why)).await?;
                }
                FromClient::Call(call) if held.len() >= MOST_HELD => {
                    let why = format!("{MOST_HELD} calls are already held; answer some, or cancel them");
                    self.client.send(&message::error(&call.id, message::INVALID_REQUEST, &why)).await?;
                }
                FromClient::Call(call) => {
                    let (interest, watched) = watch::channel(Interest::Waiting);
                    held.insert(call.id.to_string(), interest);
                    deciding.push(self.decide(call, line, watched));
                }
                FromClient::Cancel(id) => match held.get(&id.to_string()) {
                    Some(interest) => drop(interest.send(Interest::Cancelled)),
                    None => server.pass(line).await?,
                },
                FromClient::Other => server.pass(line).await?,
                FromClient::Refused(Some(reply)) => self.client.send(&reply).await?,
                FromClient::Refused(None) => {}
            }
        }
        Ok(())
    }

    async fn decide(&self, sent: ToolCall, line: Vec<u8>, mut interest: watch::Receiver<Interest>) -> Decided {
        let tool = tool_name(&self.proxy.server, &sent.name);
        let call = Call::new(&tool, self.proxy.tiers.of(&tool, Tiers::UNKNOWN), sent.arguments);
        let digest = Digest::of(json!(call).to_string());
        // A further round is still checked, so that a deny rule made meanwhile wins.
        let is_approved = sent.is_continuation && self.continuations.claim(digest);
        let wait = if is_approved { Duration::ZERO } else { self.proxy.wait };
        let stop = Box::pin(async {
            // Even a timer of zero is not ready at once, and a server would be asked to wait.
            if !wait.is_zero() {
                tokio::time::timeout(wait, interest.changed()).await.ok();
            }
        });
        let ruling = match self.warden.rule(Question { defer: is_approved, ..Question::new(call) }, stop).await {
            Ruling::Pending { .. } if is_approved => Ruling::Allow("approver:".to_owned()),
            ruling => ruling,
        };
        match &ruling {
            Ruling::Allow(by) if by.starts_with("approver:") => self.continuations.approved(&sent.id, digest),
            // It fails only if a person has just answered, and then there is nothing left to close.
            Ruling::Pending { request: Some(request), .. } if *interest.borrow() != Interest::Waiting => {
                self.warden.withdraw(request).await.ok();
            }
            _ => {}
        }
        Decided { id: sent.id, line, ruling }
    }

    async fn settle(
        &self,
        decided: Decided,
        interest: Interest,
        server: &Outlet<impl AsyncWrite + Unpin>,
    ) -> Result<(), HookError> {
        let reason = match (decided.ruling, interest) {
            (_, Interest::Cancelled) => return Ok(()),
            (Ruling::Allow(_), _) => return server.pass(decided.line).await,
            (Ruling::Deny(reason), _) => reason,
            (Ruling::Pending { .. }, Interest::Leaving) => {
                "the call needs approval, and the connection has closed".to_owned()
            }
            (Ruling::Pending { reason, .. }, _) => {
                format!("this call needs approval: {reason}\n{TRY_AGAIN}")
            }
        };
        self.client.send(&message::denial(&decided.id, &reason)).await
    }
}
