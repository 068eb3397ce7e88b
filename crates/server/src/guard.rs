//! What every request goes through: Host and Origin, the token, the limits, then metrics and a line
//! of trace.

use std::{sync::Arc, time::Instant};

use axum::{
    body::HttpBody,
    extract::{Request, State},
    http::{HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use gate_events::tokens::Role;
use tracing::Instrument;

use crate::{
    access::{self, Caller},
    answer::{Answer, Problem},
    connections::Connection,
    extract,
    limits::SMALL_BODY_BYTES,
    quota::Activity,
    server::Shared,
};

#[derive(Clone)]
pub(crate) struct Guard {
    pub(crate) shared: Shared,
    pub(crate) method: &'static str,
    pub(crate) route: &'static str,
    pub(crate) role: Option<Role>,
}

/// Puts the session on every later line of this request's trace.
pub(crate) fn trace_session(session: &str) {
    tracing::Span::current().record("session", session);
}

pub(crate) async fn around(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let Guard { method, route, .. } = guard;
    // At the level of errors, so that the span is there whenever a line is.
    let span = tracing::error_span!("request", method, route, session = tracing::field::Empty);
    let serve = async {
        let started = Instant::now();
        let mut response = guard.admit(request, next).await.into_response();
        let status = response.status().as_u16();
        let took = started.elapsed();
        guard.shared.metrics.served(method, route, status, took);
        tracing::info!(status, ?took, "served");

        let headers = response.headers_mut();
        headers.insert(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        );
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response
    };
    serve.instrument(span).await
}

impl Guard {
    async fn admit(&self, request: Request, next: Next) -> Answer {
        self.shared.hosts.admit(request.headers())?;
        let Some(needed) = self.role else {
            return Ok(next.run(request).await);
        };
        let identity = access::authenticate(&self.shared, request.headers()).await?;
        if identity.role < needed {
            let given = identity.role;
            return Err(Problem::forbidden(format!(
                "this needs an {needed}'s token, and an {given}'s was given"
            )));
        }
        let lease = request
            .extensions()
            .get::<Connection>()
            .map(|connection| connection.lease(&identity.actor));
        let caller = Caller::new(Arc::clone(&self.shared), identity, lease);
        let mut request = take_permit(&caller, request).await?;
        request.extensions_mut().insert(Arc::clone(&caller));
        let response = next.run(request).await;
        match caller.refusal() {
            Some(refusal) => Err(refusal),
            None => Ok(response),
        }
    }
}

/// A body that is slow to come never holds a permit for work, which the other holders of a shared
/// token need.
async fn take_permit(caller: &Caller, request: Request) -> Result<Request, Problem> {
    let size = request.body().size_hint().upper();
    if size.is_none_or(|size| size > SMALL_BODY_BYTES) {
        caller.begin(Activity::Upload)?;
        return Ok(request);
    }
    let (parts, body) = request.into_parts();
    let bytes = extract::whole(&parts.headers, body).await?;
    caller.begin(Activity::Work)?;
    Ok(Request::from_parts(parts, bytes.into()))
}
