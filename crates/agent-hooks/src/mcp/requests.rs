//! From the client to the server. Only `tools/call` is decided; all else passes as it came.

use std::{collections::HashMap, io, pin::pin, time::Duration};

use futures_util::{Stream, StreamExt, stream::FuturesUnordered};
use gate_core::Digest;
use gate_grants::{Authorization, Basis, Call};
use serde_json::json;
use tokio::{
    sync::{mpsc, watch},
    time::{self, Instant, MissedTickBehavior},
};

use super::{
    Connection,
    envelope::{Envelope, Id},
    message::{self, FromClient, Refusal, ToolCall},
    outstanding::Request,
    progress::Progress,
    reply, tool_name,
    wire::{Line, TOO_LARGE},
};
use crate::{Question, Tiers, warden::TRY_AGAIN};

const MOST_HELD: usize = 256;
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
/// A server that fails as it starts may be gone before the client's first request is read. That one
/// is answered too.
const LINGER: Duration = Duration::from_millis(200);

/// Whether the client still waits for a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Interest {
    Waiting,
    /// The connection is closing. What is granted still runs, but nothing waits for a person.
    Leaving,
    Cancelled,
}

/// A call that waits for its decision.
struct Held {
    line: Vec<u8>,
    interest: watch::Sender<Interest>,
    progress: Option<Progress>,
}

impl Held {
    fn is_waiting(&self) -> bool {
        *self.interest.borrow() == Interest::Waiting
    }
}

struct Decision {
    id: Id,
    call: Digest,
    authorization: Authorization,
}

struct Requests<'a> {
    connection: &'a Connection<'a>,
    server: mpsc::Sender<Vec<u8>>,
    held: HashMap<String, Held>,
}

/// Ends when the client's input has, or the server is gone, or the proxy is stopped; and when no
/// call is held.
pub(super) async fn relay(
    connection: &Connection<'_>,
    lines: impl Stream<Item = io::Result<Line>>,
    server: mpsc::Sender<Vec<u8>>,
) -> io::Result<()> {
    let closing = async {
        tokio::select! {
            () = connection.shutdown.stopped() => {}
            () = connection.shutdown.server_gone() => time::sleep(LINGER).await,
        }
    };
    let mut lines = pin!(lines.take_until(closing));
    let mut ticks = time::interval_at(Instant::now() + PROGRESS_EVERY, PROGRESS_EVERY);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut requests = Requests {
        connection,
        server,
        held: HashMap::new(),
    };
    let mut deciding = FuturesUnordered::new();
    let mut input_end = None;
    while input_end.is_none() || !deciding.is_empty() {
        tokio::select! {
            biased;
            Some(decision) = deciding.next() => requests.settle(decision).await,
            _ = ticks.tick() => requests.report_progress().await,
            line = lines.next(), if input_end.is_none() => match line.transpose() {
                Ok(Some(line)) => {
                    if let Some((call, interest)) = requests.receive(line).await {
                        deciding.push(decide(connection, call, interest));
                    }
                }
                end => {
                    input_end = Some(end.map(drop));
                    requests.leave();
                }
            },
        }
    }
    connection
        .shutdown
        .close_input(!connection.outstanding.is_empty());
    input_end.unwrap_or(Ok(()))
}

impl Requests<'_> {
    /// Passes a line on, refuses it, or holds it and gives the call to decide.
    async fn receive(&mut self, line: Line) -> Option<(ToolCall, watch::Receiver<Interest>)> {
        let line = match line {
            Line::Whole(line) if line.is_empty() => return None,
            Line::Whole(line) => line,
            Line::TooLarge(envelopes) => {
                self.refuse(&envelopes, Refusal::invalid(TOO_LARGE)).await;
                return None;
            }
        };
        let envelopes = Envelope::all(&line);
        let read = message::read(&line, envelopes.first()).and_then(|read| self.admit(read));
        let line = message::repair(&line, envelopes.first());
        match read {
            Err(refusal) => self.refuse(&envelopes, refusal).await,
            Ok(FromClient::Call(call)) => {
                let (interest, watched) = watch::channel(Interest::Waiting);
                let progress = call.progress_token.clone().map(Progress::new);
                self.held.insert(
                    call.id.key.clone(),
                    Held {
                        line,
                        interest,
                        progress,
                    },
                );
                return Some((call, watched));
            }
            Ok(FromClient::Request(id)) => {
                self.connection.outstanding.add(Request {
                    id,
                    approved: None,
                    progress: None,
                });
                self.to_server(line).await;
            }
            Ok(FromClient::Cancel(id)) => {
                if let Some(held) = self.held.get(&id.key) {
                    held.interest.send_replace(Interest::Cancelled);
                } else {
                    self.connection.outstanding.remove(&id);
                    self.to_server(line).await;
                }
            }
            Ok(FromClient::Dropped) => {}
            Ok(FromClient::Other) => self.to_server(line).await,
        }
        None
    }

    fn admit(&self, read: FromClient) -> Result<FromClient, Refusal> {
        let why = match &read {
            FromClient::Call(call) if self.held.contains_key(&call.id.key) => {
                "a call with this id is still held"
            }
            FromClient::Call(_) if self.held.len() >= MOST_HELD => {
                "too many calls are held; answer or cancel some"
            }
            _ => return Ok(read),
        };
        Err(Refusal::invalid(why))
    }

    /// Answers whoever waits: the client for a request of its own, and the server for a response.
    async fn refuse(&self, envelopes: &[Envelope], refusal: Refusal) {
        let error = |id| reply::error(id, refusal.code, refusal.why);
        for envelope in envelopes {
            if let Some(id) = envelope.asks() {
                self.connection.to_client(error(Some(id))).await;
            } else if let Some(id) = envelope.answers() {
                self.to_server(error(Some(id))).await;
            }
        }
        if envelopes.iter().all(|envelope| envelope.id.is_none()) {
            self.connection.to_client(error(None)).await;
        }
    }

    async fn report_progress(&mut self) {
        for held in self.held.values_mut() {
            if held.is_waiting()
                && let Some(progress) = &mut held.progress
            {
                self.connection.to_client(progress.waiting()).await;
            }
        }
    }

    fn leave(&self) {
        // Nothing waits for a person then, and a denial must name its request however soon the
        // input ends.
        if self.connection.proxy.wait.is_zero() {
            return;
        }
        for held in self.held.values().filter(|held| held.is_waiting()) {
            held.interest.send_replace(Interest::Leaving);
        }
    }

    /// Sends a held call on to the server, or tells the client why not.
    async fn settle(
        &mut self,
        Decision {
            id,
            call,
            authorization,
        }: Decision,
    ) {
        let Some(held) = self.held.remove(&id.key) else {
            return;
        };
        let interest = *held.interest.borrow();
        let reason = match (authorization, interest) {
            (_, Interest::Cancelled) => return,
            (Authorization::Allow(by), _) => {
                let approved = by.is_approver().then_some(call);
                let progress = held.progress.filter(Progress::has_begun);
                self.connection.outstanding.add(Request {
                    id,
                    approved,
                    progress,
                });
                return self.to_server(held.line).await;
            }
            (Authorization::Deny(reason), _) => reason,
            (Authorization::LeftToAgent, _) => "the call needs a grant".to_owned(),
            (Authorization::Pending { .. }, Interest::Leaving) => {
                "the call needs approval, and the connection has closed".to_owned()
            }
            (Authorization::Pending { reason, .. }, _) => {
                format!("this call needs approval: {reason}\n{TRY_AGAIN}")
            }
        };
        self.connection.to_client(reply::denial(&id, &reason)).await;
    }

    /// If the server is gone, a request stays outstanding, and is answered at the end.
    async fn to_server(&self, line: Vec<u8>) {
        self.server.send(line).await.ok();
    }
}

async fn decide(
    connection: &Connection<'_>,
    sent: ToolCall,
    mut interest: watch::Receiver<Interest>,
) -> Decision {
    let tool = tool_name(&connection.proxy.server, &sent.name);
    let call = Call::new(
        &tool,
        connection.proxy.tiers.of(&tool, Tiers::UNKNOWN),
        sent.arguments,
    );
    let digest = Digest::of(json!(call).to_string());
    // A further round is still checked, so that a deny rule made meanwhile wins.
    let is_approved = sent.is_continuation && connection.outstanding.claim_continuation(digest);
    let wait = if is_approved {
        Duration::ZERO
    } else {
        connection.proxy.wait
    };
    let stop = Box::pin(async {
        // Even a timer of zero is not ready at once, and a server would be asked to wait.
        if !wait.is_zero() {
            time::timeout(wait, interest.changed()).await.ok();
        }
    });
    let mut question = Question::new(call);
    question.defer = is_approved;
    let authorization = match connection.warden.authorize(question, stop).await {
        Authorization::Pending { .. } | Authorization::LeftToAgent if is_approved => {
            Authorization::Allow(Basis::approver(""))
        }
        authorization => authorization,
    };
    let is_waiting = *interest.borrow() == Interest::Waiting;
    if !is_waiting
        && let Authorization::Pending {
            request: Some(request),
            ..
        } = &authorization
    {
        // It fails only if a person has just answered, and then there is nothing left to close.
        connection.warden.withdraw(request).await.ok();
    }
    Decision {
        id: sent.id,
        call: digest,
        authorization,
    }
}
