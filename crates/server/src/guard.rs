//! What every request goes through: Host and Origin, the token, the limits, then metrics and a line of trace.

use std::time::Instant;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use tracing::Instrument;

use crate::{
    answer::{Answer, Problem},
    server::Shared,
    tokens::Role,
};

#[derive(Clone)]
pub(crate) struct Guard {
    pub(crate) shared: Shared,
    pub(crate) method: &'static str,
    pub(crate) route: &'static str,
    pub(crate) role: Role,
    pub(crate) may_wait: bool,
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
        let (status, took) = (response.status().as_u16(), started.elapsed());
        guard.shared.metrics.served(method, route, status, took);
        tracing::info!(status, ?took, "served");
        response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response
    };
    serve.instrument(span).await
}

impl Guard {
    async fn admit(&self, mut request: Request, next: Next) -> Answer {
        self.shared.site.admit(request.headers())?;
        if self.role == Role::Anyone {
            return Ok(next.run(request).await);
        }
        let authorization = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let role = self.shared.tokens.role(authorization.unwrap_or_default());
        if role == Role::Anyone {
            return Err(Problem::new(StatusCode::UNAUTHORIZED, "the bearer token is missing or wrong"));
        }
        if role < self.role {
            return Err(Problem::new(
                StatusCode::FORBIDDEN,
                "this needs the operator's token, and an agent's was given",
            ));
        }
        let _place = (!self.may_wait).then(|| self.shared.room(role).work()).transpose()?;
        request.extensions_mut().insert(role);
        Ok(next.run(request).await)
    }
}
