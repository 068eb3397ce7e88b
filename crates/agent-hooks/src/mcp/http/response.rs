//! What comes back from an HTTP request: one message, or a stream of them.

use std::{io::BufReader, time::Duration};

use gate_http::{
    Cancel, EventStream, Reply,
    ureq::{
        Body,
        http::{Method, Response, StatusCode},
    },
};
use serde_json::Value;

use super::{headers::Headers, session::Session};
use crate::mcp::{
    envelope::{Envelope, Id},
    message, reply,
    wire::MOST_BYTES,
};

const DEFAULT_RETRY: Duration = Duration::from_secs(1);
/// A server that asks for no pause must not get a flood.
const SHORTEST_RETRY: Duration = Duration::from_millis(50);
/// How many connections in a row may fail before a request's stream is given up.
const MOST_FAILURES: u32 = 3;
/// The server's own stream is tried for ever, at this pace at the slowest.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LARGEST_ERROR: u64 = 1 << 20;

impl Session {
    /// Relays what the server sends before its response to `id`, and gives that response.
    ///
    /// `resume` holds the headers with which a broken stream may be resumed. Only the older
    /// generation can do that.
    pub(super) fn read_response(
        &self,
        id: &Id,
        response: Response<Body>,
        resume: Option<&Headers>,
        cancel: &Cancel,
    ) -> Result<Vec<u8>, String> {
        if !response.status().is_success() {
            return self.read_error(id, response);
        }
        if is_event_stream(&response) {
            return self.follow(id, response, resume, cancel);
        }
        let body = Reply::read(response, MOST_BYTES as u64).map_err(|error| {
            self.server
                .failure(&format!("sent an answer that cannot be read ({error})"))
        })?;
        let line = self.server.redact(body.text).into_bytes();
        if !is_response_to(id, &line) || !message::parse(&line).is_object() {
            return Err(self.server.failure(&format!(
                "answered {} with no response to the request",
                body.status
            )));
        }
        Ok(line)
    }

    /// The server's own error, which may lack the id, passes under the request's. A client tells
    /// the generations of the protocol apart by it.
    fn read_error(&self, id: &Id, response: Response<Body>) -> Result<Vec<u8>, String> {
        let status = response.status();
        let body = Reply::read(response, LARGEST_ERROR)
            .map(|body| body.text)
            .unwrap_or_default();
        let body = message::parse(self.server.redact_error(&body).as_bytes());
        if let Some(error) = body.get("error")
            && error.get("code").is_some_and(Value::is_i64)
            && error.get("message").is_some_and(Value::is_string)
        {
            return Ok(reply::response(Some(id), "error", error));
        }
        let advice = match status.as_u16() {
            300..=399 => "; a redirect is not followed, so give the URL that it leads to",
            401 | 403 => "; check the key that `--bearer-env` or `--header-env` names",
            404 | 405 => "; check the URL, and that the server speaks Streamable HTTP",
            _ => "",
        };
        Err(self
            .server
            .failure(&format!("answered {}{advice}", status.as_u16())))
    }

    /// Reads a stream of events up to the response to `id`, and resumes it if it breaks.
    fn follow(
        &self,
        id: &Id,
        response: Response<Body>,
        resume: Option<&Headers>,
        cancel: &Cancel,
    ) -> Result<Vec<u8>, String> {
        let mut events = EventStream::default();
        let mut connection = Some(response);
        let mut failures = 0;
        loop {
            if let Some(response) = connection {
                if let Some(line) = self.relay_events(response, &mut events, Some(id))? {
                    return Ok(line);
                }
                failures = 0;
            } else {
                failures += 1;
            }
            let can_resume =
                events.last_id().is_some() && failures < MOST_FAILURES && !cancel.is_set();
            let Some(headers) = resume.filter(|_| can_resume) else {
                return Err(self.server.failure(
                    "ended the stream without answering; the request may have taken effect",
                ));
            };
            cancel.sleep(pause(&events));
            connection = self
                .open_stream(headers, &events, cancel)
                .ok()
                .filter(is_event_stream);
        }
    }

    /// Relays the server's own requests and notifications, until it is cancelled or the server
    /// refuses the stream.
    pub(super) fn listen(&self, headers: &Headers, cancel: &Cancel) {
        let mut events = EventStream::default();
        let mut backoff = DEFAULT_RETRY;
        while !cancel.is_set() {
            match self.open_stream(headers, &events, cancel) {
                Ok(response) if is_event_stream(&response) => {
                    if let Err(failure) = self.relay_events(response, &mut events, None) {
                        tracing::warn!("{failure}");
                        events = EventStream::default();
                    }
                    backoff = DEFAULT_RETRY;
                    cancel.sleep(pause(&events));
                }
                // It has no such stream, or the session is over.
                Ok(response) if !is_transient(response.status()) => return,
                _ => {
                    cancel.sleep(backoff);
                    backoff = LONGEST_PAUSE.min(backoff * 2);
                }
            }
        }
    }

    fn open_stream(
        &self,
        headers: &Headers,
        events: &EventStream,
        cancel: &Cancel,
    ) -> Result<Response<Body>, String> {
        let mut headers = headers.clone();
        headers.push(("accept".to_owned(), "text/event-stream".to_owned()));
        if let Some(id) = events.last_id() {
            headers.push(("last-event-id".to_owned(), id.to_owned()));
        }
        self.server.send(Method::GET, &headers, None, cancel)
    }

    /// Relays messages until the response to `awaited`, which it gives, or until the connection
    /// ends or breaks.
    fn relay_events(
        &self,
        response: Response<Body>,
        events: &mut EventStream,
        awaited: Option<&Id>,
    ) -> Result<Option<Vec<u8>>, String> {
        let mut body = BufReader::new(response.into_body().into_reader());
        loop {
            let line = match events.next(&mut body, MOST_BYTES) {
                Ok(Some(data)) => self.server.redact(data).into_bytes(),
                // Resuming would bring the same event again.
                Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => {
                    return Err(self.server.failure("sent a message of over 64 MiB"));
                }
                Ok(None) | Err(_) => return Ok(None),
            };
            if awaited.is_some_and(|id| is_response_to(id, &line)) {
                return Ok(Some(line));
            }
            self.to_client(line);
        }
    }
}

fn is_event_stream(response: &Response<Body>) -> bool {
    let kind = response.body().mime_type().unwrap_or_default();
    response.status().is_success() && kind.trim().eq_ignore_ascii_case("text/event-stream")
}

/// Whether a later try may go better. 409 says that the server has yet to see the last connection
/// close.
fn is_transient(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429)
}

fn is_response_to(id: &Id, line: &[u8]) -> bool {
    Envelope::all(line)
        .first()
        .and_then(Envelope::answers)
        .is_some_and(|answered| answered.key == id.key)
}

fn pause(events: &EventStream) -> Duration {
    events.retry().unwrap_or(DEFAULT_RETRY).max(SHORTEST_RETRY)
}
