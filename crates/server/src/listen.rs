//! The accept loop. axum's own has no time-outs, no limit on connections, and drops a refused
//! upload before its sender hears why.

use std::{pin::pin, sync::Arc, time::Duration};

use axum::Router;
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io,
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{sleep, timeout},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Limits,
    connections::{Connection, Connections},
    limits::{MOST_HEAD_BYTES, SILENCE},
};

const LINGER: Duration = Duration::from_secs(2);

pub(crate) async fn until(
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
    stopping: CancellationToken,
    limits: Limits,
) {
    let mut stop = pin!(stop);
    let tasks = TaskTracker::new();
    let connections = Connections::default();
    let permits = Arc::new(Semaphore::new(usize::from(limits.connections).max(1)));
    loop {
        let accepted = tokio::select! {
            biased;
            () = &mut stop => break,
            accepted = accept(&listener, &connections, &permits) => accepted,
        };
        let Some((stream, permit)) = accepted else {
            continue;
        };
        let closing = CancellationToken::new();
        let connection = connections.add(closing.clone());
        let serving = serve_connection(
            stream,
            router.clone(),
            connection.clone(),
            stopping.child_token(),
        );
        tasks.spawn(async move {
            closing.run_until_cancelled(serving).await;
            connection.remove();
            drop(permit);
        });
    }
    drop(listener);
    stopping.cancel();
    tasks.close();
    if timeout(limits.grace, tasks.wait()).await.is_err() {
        tracing::warn!(
            connections = tasks.len(),
            "stopping with requests still at work"
        );
    }
}

/// A new connection always gets a permit, so that those which are only held open cannot keep a
/// caller out.
async fn accept(
    listener: &TcpListener,
    connections: &Connections,
    permits: &Arc<Semaphore>,
) -> Option<(TcpStream, OwnedSemaphorePermit)> {
    match listener.accept().await {
        Ok((stream, _)) => {
            if permits.available_permits() == 0 {
                connections.evict();
            }
            Some((stream, Arc::clone(permits).acquire_owned().await.ok()?))
        }
        Err(error) => {
            // Most often the process is out of files, and a connection must end first.
            tracing::warn!(%error, "cannot accept a connection");
            connections.evict();
            sleep(Duration::from_millis(10)).await;
            None
        }
    }
}

async fn serve_connection(
    mut stream: TcpStream,
    router: Router,
    connection: Connection,
    stopping: CancellationToken,
) {
    stream.set_nodelay(true).ok();
    {
        let routes = TowerToHyperService::new(router);
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(connection.clone());
            routes.call(request)
        });
        // A caller that stops reading would otherwise keep its answer in memory for ever.
        let mut socket = TimeoutWriter::new(&mut stream);
        socket.set_timeout(Some(SILENCE));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(SILENCE)
            .max_buf_size(MOST_HEAD_BYTES);
        let mut exchanges = pin!(http.serve_connection(TokioIo::new(Box::pin(socket)), service));
        if stopping
            .run_until_cancelled(exchanges.as_mut())
            .await
            .is_none()
        {
            exchanges.as_mut().graceful_shutdown();
            exchanges.await.ok();
            return;
        }
    }
    // Closing with unread bytes resets the connection, and the caller would lose the answer.
    timeout(LINGER, io::copy(&mut stream, &mut io::sink()))
        .await
        .ok();
}
