//! One request and its answer.

use std::{
    fmt::Display,
    io::ErrorKind,
    time::{Duration, Instant},
};

use gate_core::{Digest, GateError};
use gate_http::{
    Reply,
    ureq::{
        self, SendBody,
        http::{self, Method},
    },
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{Client, body::Body};

const MOST_BYTES: u64 = 256 << 20;
const LONGEST_REASON: usize = 400;

pub(crate) struct Request {
    method: Method,
    path: String,
    body: Option<Body>,
    /// How much longer than usual the answer may take.
    allowance: Duration,
}

impl Request {
    pub(crate) fn get(path: impl Into<String>) -> Self {
        Self {
            method: Method::GET,
            path: path.into(),
            body: None,
            allowance: Duration::ZERO,
        }
    }

    pub(crate) fn delete(path: impl Into<String>) -> Self {
        Self {
            method: Method::DELETE,
            ..Self::get(path)
        }
    }

    pub(crate) fn post(path: impl Into<String>, body: Body) -> Self {
        let allowance = Duration::from_secs(body.size >> 20);
        Self {
            method: Method::POST,
            path: path.into(),
            body: Some(body),
            allowance,
        }
    }

    pub(crate) fn allowing(self, allowance: Duration) -> Self {
        Self { allowance, ..self }
    }
}

/// A text as one step of a path, or one value of a query.
pub(crate) fn encoded(text: &str) -> impl Display {
    utf8_percent_encode(text, NON_ALPHANUMERIC)
}

pub(crate) fn unique_text() -> Result<String, GateError> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|error| GateError::Unavailable(format!("no source of randomness: {error}")))?;
    Ok(Digest::from(bytes).to_string())
}

impl Client {
    /// On a thread of its own, not the runtime's pool: an abandoned wait must hold up neither
    /// standard input nor an exit.
    pub(crate) async fn send<T: DeserializeOwned>(&self, request: Request) -> Result<T, GateError> {
        let unsent = |cause: &dyn Display| {
            GateError::Unavailable(self.describe_fault(format_args!("was not asked: {cause}")))
        };
        let client = self.clone();
        let (sender, receiver) = oneshot::channel();
        std::thread::Builder::new()
            .spawn(move || {
                // It fails only if the caller has stopped waiting.
                sender.send(client.exchange_blocking(&request)).ok();
            })
            .map_err(|error| unsent(&error))?;

        let exchanged = receiver.await.map_err(|error| unsent(&error))?;
        let reply = exchanged?;
        if reply.status != 200 {
            return Err(self.refusal(&reply));
        }
        serde_json::from_str(&self.token.redact_answer(&reply.text))
            .map_err(|error| self.unexpected_answer(error))
    }

    /// A write may have landed before its connection broke. Sent again under the same key, it gets
    /// the same answer.
    fn exchange_blocking(&self, request: &Request) -> Result<Reply, GateError> {
        let started = Instant::now();
        let mut limit = self.timeout.saturating_add(request.allowance);
        if let Some(deadline) = self.deadline {
            limit = limit.min(deadline.saturating_duration_since(started));
        }
        let key = if request.method == Method::GET {
            None
        } else {
            Some(unique_text()?)
        };

        let attempt = || {
            let time_left = limit.saturating_sub(started.elapsed());
            self.attempt(request, key.as_deref(), time_left)
        };
        let outcome = match attempt() {
            Err(error) if is_broken(&error) => attempt(),
            outcome => outcome,
        };

        outcome.map_err(|error| {
            let fault = match error {
                ureq::Error::Timeout(_) => format!("did not answer within {limit:.1?}"),
                ureq::Error::Io(cause) => format!("is unreachable: {cause}"),
                cause => format!("gave no usable answer: {cause}"),
            };
            GateError::Unavailable(self.describe_fault(fault))
        })
    }

    fn attempt(
        &self,
        request: &Request,
        key: Option<&str>,
        timeout: Duration,
    ) -> Result<Reply, ureq::Error> {
        let mut head = http::Request::builder()
            .method(&request.method)
            .uri(format!("{}{}", self.address, request.path));
        if let Some(bearer) = self.token.bearer() {
            head = head.header("Authorization", bearer);
        }
        if let Some(key) = key {
            head = head.header("Idempotency-Key", key);
        }

        let mut body = SendBody::none();
        if let Some(content) = &request.body {
            for (name, value) in content.headers() {
                head = head.header(name, value);
            }
            body = SendBody::from_owned_reader(content.reader());
        }

        let request = self
            .agent
            .configure_request(head.body(body)?)
            .timeout_global(Some(timeout))
            .build();
        Reply::read(self.agent.run(request)?, MOST_BYTES)
    }

    /// The error for any status but 200, with the server's own words if it gave some.
    fn refusal(&self, Reply { status, text, .. }: &Reply) -> GateError {
        let body = serde_json::from_str::<Value>(text).unwrap_or_default();
        let cause = match (status, body.get("error").and_then(Value::as_str)) {
            (300..=399, _) => {
                "a redirect is not followed, since the token would go with it; give the final URL"
            }
            (_, Some(said)) => said,
            (_, None) => http::StatusCode::from_u16(*status)
                .ok()
                .and_then(|code| code.canonical_reason())
                .unwrap_or("?"),
        };
        let advice = if *status == 401 {
            format!("; check {}", Self::TOKEN_VARIABLE)
        } else {
            String::new()
        };
        let message = self.describe_fault(format_args!("answered {status}: {cause}{advice}"));
        match status {
            404 => GateError::NotFound(message),
            413 => GateError::Limit(message),
            400 | 422 => GateError::Input(message),
            _ => GateError::Unavailable(message),
        }
    }

    /// The error for an answer that a gate server would not give.
    pub(crate) fn unexpected_answer(&self, why: impl Display) -> GateError {
        GateError::Unavailable(
            self.describe_fault(format_args!("did not answer as a gate server does: {why}")),
        )
    }

    /// A server may quote the token, so it is taken out before the text is cut.
    fn describe_fault(&self, fault: impl Display) -> String {
        format!(
            "the server at {} {:.LONGEST_REASON$}",
            self.address,
            self.token.redact(&fault.to_string())
        )
    }
}

fn is_broken(error: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let ureq::Error::Io(cause) = error else {
        return false;
    };
    matches!(
        cause.kind(),
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
    )
}
