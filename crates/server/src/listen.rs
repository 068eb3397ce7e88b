//! The accept loop. axum's own has no time-out on headers, and drops a refused upload before its sender hears why.

use std::{pin::pin, time::Duration};

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io,
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::limits::SILENCE;

const LINGER: Duration = Duration::from_secs(2);

pub(crate) async fn until(
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
    stopping: CancellationToken,
    grace: Duration,
) {
    let (connections, mut stop) = (TaskTracker::new(), pin!(stop));
    loop {
        tokio::select! {
            biased;
            () = &mut stop => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(connections.spawn(converse(stream, router.clone(), stopping.child_token()))),
                Err(error) => {
                    // Most often the process is out of files, and a connection must end first.
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }
    drop(listener);
    stopping.cancel();
    connections.close();
    if timeout(grace, connections.wait()).await.is_err() {
        tracing::warn!(connections = connections.len(), "stopping with requests still at work");
    }
}

async fn converse(mut stream: TcpStream, router: Router, stopping: CancellationToken) {
    stream.set_nodelay(true).ok();
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(SILENCE);
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router)));
        if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
            return;
        }
    }
    // Closing with unread bytes resets the connection, and the caller would lose the answer.
    timeout(LINGER, io::copy(&mut stream, &mut io::sink())).await.ok();
}
