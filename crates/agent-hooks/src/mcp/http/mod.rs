//! Streamable HTTP, in both generations. Each message is a POST, on a thread and a connection of
//! its own.

mod headers;
mod response;
mod server;
mod session;

use std::{sync::Arc, time::Duration};

use gate_http::Cancel;
use tokio::{
    sync::{Semaphore, mpsc},
    task::{JoinHandle, spawn_blocking},
    time::timeout,
};

use super::{
    envelope::{Envelope, Id},
    shutdown::Shutdown,
};
pub use server::HttpServer;
use session::{Outgoing, Session};

/// How long later messages wait for one that should reach the server before them.
const IN_ORDER: Duration = Duration::from_secs(10);
/// Further requests wait their turn. Standard output is written from the same pool of threads, and
/// must find one free.
const MOST_REQUESTS: usize = 128;
/// How long the server has to take note that the session is over.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Sends the queue's messages to the server, and what comes back to `client`, until the proxy ends.
pub(super) async fn bridge(
    server: HttpServer,
    queue: mpsc::Receiver<Vec<u8>>,
    client: mpsc::Sender<Vec<u8>>,
    shutdown: &Shutdown,
) {
    let mut bridge = Bridge {
        session: Arc::new(Session::new(server, client)),
        turns: Arc::new(Semaphore::new(MOST_REQUESTS)),
        posts: Vec::new(),
    };
    tokio::select! {
        () = bridge.run(queue) => {}
        () = shutdown.grace_over() => {}
    }
    bridge.posts.clear();

    let cancel = Cancel::default();
    let closing = spawn_blocking({
        let cancel = cancel.clone();
        move || bridge.session.close(&cancel)
    });
    timeout(CLOSE_TIMEOUT, closing).await.ok();
    cancel.set();
    shutdown.lose_server();
}

struct Bridge {
    session: Arc<Session>,
    turns: Arc<Semaphore>,
    posts: Vec<Post>,
}

/// A message under way. Dropping this closes its connection.
struct Post {
    request: Option<Id>,
    cancel: Cancel,
    task: JoinHandle<()>,
}

impl Drop for Post {
    fn drop(&mut self) {
        self.cancel.set();
    }
}

impl Bridge {
    async fn run(&mut self, mut queue: mpsc::Receiver<Vec<u8>>) {
        while let Some(line) = queue.recv().await {
            self.posts.retain(|post| !post.task.is_finished());
            self.send(Outgoing::new(line)).await;
        }
        for post in &mut self.posts {
            if !post.task.is_finished() {
                (&mut post.task).await.ok();
            }
        }
    }

    async fn send(&mut self, message: Outgoing) {
        if message.method() == "notifications/cancelled" {
            self.cancel(&message);
            // In the newer generation, closing the connection is all the notice that the server
            // gets.
            if !self.session.has_handshake() {
                return;
            }
        }
        let request = Envelope::all(&message.line)
            .first()
            .and_then(Envelope::asks)
            .cloned();
        // What follows needs the session, and a server refuses requests that overtake
        // `notifications/initialized`.
        let is_handshake = matches!(message.method(), "initialize" | "notifications/initialized");

        let mut post = self.start(request, message);
        let is_done = is_handshake && timeout(IN_ORDER, &mut post.task).await.is_ok();
        if !is_done {
            self.posts.push(post);
        }
    }

    /// Closes the connection of the request that a notification cancels.
    fn cancel(&mut self, notification: &Outgoing) {
        let named = notification.message.pointer("/params/requestId");
        let Some(cancelled) = named.and_then(Id::of) else {
            return;
        };
        self.posts.retain(|post| {
            post.request
                .as_ref()
                .is_none_or(|id| id.key != cancelled.key)
        });
    }

    fn start(&self, request: Option<Id>, message: Outgoing) -> Post {
        let session = Arc::clone(&self.session);
        let turns = Arc::clone(&self.turns);
        let cancel = Cancel::default();
        let task = tokio::spawn({
            let request = request.clone();
            let cancel = cancel.clone();
            async move {
                // Nothing else waits for a turn: the requests under way may be waiting for it.
                let Some(id) = request else {
                    spawn_blocking(move || session.notify(&message, &cancel))
                        .await
                        .ok();
                    return;
                };
                let _turn = turns.acquire().await;
                if !cancel.is_set() {
                    spawn_blocking(move || session.request(&id, &message, &cancel))
                        .await
                        .ok();
                }
            }
        });
        Post {
            request,
            cancel,
            task,
        }
    }
}
