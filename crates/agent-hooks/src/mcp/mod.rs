//! The MCP proxy. The client is always on a pair of pipes; the server is a process, or is at a URL.

mod envelope;
mod http;
mod message;
mod name;
mod outstanding;
mod progress;
mod replies;
mod reply;
mod requests;
mod shutdown;
mod surrogates;
mod wire;

use std::{io, path::Path, process::Command, time::Duration};

use futures_util::{Stream, StreamExt, stream};
use gate_process::Service;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
};

use crate::{HookError, Stop, Tiers, Warden};
pub use http::HttpServer;
pub(crate) use name::{name_of_command, name_of_command_line, name_of_url, tool_name};
use outstanding::Outstanding;
use shutdown::Shutdown;
use wire::Line;

/// How long a server's processes have between SIGTERM and SIGKILL.
const TERMINATION: Duration = Duration::from_secs(1);

/// Stands between an MCP client and a server, and holds the calls that no grant covers.
///
/// It runs until the client's input ends, `stop` is ready or the server is gone. Held calls are
/// then withdrawn, and each request that the server has left unanswered gets an error.
#[derive(Debug, Clone)]
pub struct Proxy {
    server: String,
    tiers: Tiers,
    wait: Duration,
}

impl Proxy {
    /// Calls are named `mcp:SERVER/TOOL`, and held for `wait` at most.
    pub fn new(server: impl Into<String>, tiers: Tiers, wait: Duration) -> Self {
        Self {
            server: server.into(),
            tiers,
            wait,
        }
    }

    /// A name for the server that this command starts when it runs in `folder`.
    pub fn server_name(command: &[&str], folder: &Path) -> String {
        name_of_command(command, folder)
    }

    /// Refuses a name that no rule could tell from another: `/` ends it, and `*` is a wildcard.
    pub fn validate_name(name: &str) -> Result<(), HookError> {
        if name.trim().is_empty() || name.contains(['/', '*']) {
            let fault = "the server's name is blank, or has `/` or `*`";
            return Err(HookError::Server(fault.to_owned()));
        }
        Ok(())
    }

    /// Starts a server and relays to it. At the end its input is closed, and then its process group
    /// gets SIGTERM and SIGKILL, each after a wait.
    pub async fn run_command(
        &self,
        warden: &dyn Warden,
        client: (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        command: Command,
        stop: Stop<'_>,
    ) -> Result<(), HookError> {
        let program = command.get_program().display().to_string();
        let (mut service, input, output) =
            Service::start(command).map_err(|error| HookError::Server(error.to_string()))?;
        let (to_server, queue) = wire::queue();
        let shutdown = Shutdown::default();
        let supervise = async {
            let feed = async {
                // A server that has closed its input is of no more use.
                if wire::write(queue, input).await.is_err() {
                    shutdown.close_input(true);
                }
                std::future::pending().await
            };
            let status = tokio::select! {
                status = service.wait() => status.ok(),
                never = feed => never,
                () = shutdown.grace_over() => None,
            };
            service.end(TERMINATION).await;
            shutdown.lose_server();
            status
        };
        let relay = self.relay(
            warden,
            client,
            wire::lines(output),
            to_server,
            &shutdown,
            stop,
        );
        match tokio::join!(relay, supervise) {
            (_, Some(status)) if !status.success() => {
                Err(HookError::Server(format!("`{program}` failed ({status})")))
            }
            (relayed, _) => relayed,
        }
    }

    /// Relays to a server that speaks Streamable HTTP. At the end its session is closed.
    pub async fn run_http(
        &self,
        warden: &dyn Warden,
        client: (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        server: HttpServer,
        stop: Stop<'_>,
    ) -> Result<(), HookError> {
        let (to_server, queue) = wire::queue();
        let (output, mut received) = wire::queue();
        let from_server =
            stream::poll_fn(move |cx| received.poll_recv(cx)).map(|line| Ok(Line::Whole(line)));
        let shutdown = Shutdown::default();
        let relay = self.relay(warden, client, from_server, to_server, &shutdown, stop);
        let (relayed, ()) = tokio::join!(relay, http::bridge(server, queue, output, &shutdown));
        relayed
    }

    /// Relays to a server on a pair of pipes, which is the caller's to end.
    pub async fn run(
        &self,
        warden: &dyn Warden,
        client: (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        (output, input): (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        stop: Stop<'_>,
    ) -> Result<(), HookError> {
        let (to_server, queue) = wire::queue();
        let shutdown = Shutdown::default();
        let relay = self.relay(
            warden,
            client,
            wire::lines(output),
            to_server,
            &shutdown,
            stop,
        );
        let (relayed, written) = tokio::join!(relay, wire::write(queue, input));
        relayed.and(written.map_err(|cause| HookError::Pipe {
            side: "server",
            cause,
        }))
    }

    async fn relay(
        &self,
        warden: &dyn Warden,
        (client_output, client_input): (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        from_server: impl Stream<Item = io::Result<Line>>,
        to_server: mpsc::Sender<Vec<u8>>,
        shutdown: &Shutdown,
        stop: Stop<'_>,
    ) -> Result<(), HookError> {
        let (client, queue) = wire::queue();
        let connection = Connection {
            proxy: self,
            warden,
            shutdown,
            client,
            outstanding: Outstanding::default(),
        };
        let write = async {
            let written = wire::write(queue, client_input).await;
            if written.is_err() {
                shutdown.stop();
            }
            written.map_err(|cause| HookError::Pipe {
                side: "client",
                cause,
            })
        };
        let on_stop = async {
            stop.await;
            shutdown.stop();
            std::future::pending().await
        };
        let both = async {
            tokio::join!(
                connection.run(wire::lines(client_output), from_server, to_server),
                write
            )
        };
        let (relayed, written) = tokio::select! {
            biased;
            never = on_stop => never,
            outcomes = both => outcomes,
        };
        relayed.and(written)
    }
}

/// One client joined to one server.
struct Connection<'a> {
    proxy: &'a Proxy,
    warden: &'a dyn Warden,
    shutdown: &'a Shutdown,
    client: mpsc::Sender<Vec<u8>>,
    outstanding: Outstanding,
}

impl Connection<'_> {
    async fn run(
        self,
        from_client: impl Stream<Item = io::Result<Line>>,
        from_server: impl Stream<Item = io::Result<Line>>,
        to_server: mpsc::Sender<Vec<u8>>,
    ) -> Result<(), HookError> {
        let replies = async {
            let relayed = replies::relay(&self, from_server).await;
            self.shutdown.lose_server();
            relayed
        };
        let (requests, replies) =
            tokio::join!(requests::relay(&self, from_client, to_server), replies);
        for id in self.outstanding.take_all() {
            let why = "the server ended without answering; the request may have taken effect";
            self.to_client(reply::error(Some(&id), reply::INTERNAL_ERROR, why))
                .await;
        }
        requests.map_err(|cause| HookError::Pipe {
            side: "client",
            cause,
        })?;
        replies.map_err(|cause| HookError::Pipe {
            side: "server",
            cause,
        })
    }

    /// If the client reads no more, the proxy is already stopping.
    async fn to_client(&self, line: Vec<u8>) {
        self.client.send(line).await.ok();
    }
}
