//! One client's dealings with an HTTP server. Every function here blocks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gate_http::{
    Cancel,
    ureq::{
        Body,
        http::{Method, Response, StatusCode},
    },
};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{
    HttpServer,
    headers::{self, HeaderParams, Headers},
};
use crate::mcp::{envelope::Id, message, reply};

const SESSION_ID: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const HEADER_MISMATCH: i64 = -32020;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
const MOST_PAGES: usize = 100;

/// A message from the client.
#[derive(Clone)]
pub(super) struct Outgoing {
    pub line: Vec<u8>,
    pub message: Value,
}

impl Outgoing {
    pub(super) fn new(line: Vec<u8>) -> Self {
        Self {
            message: message::parse(&line),
            line,
        }
    }

    pub(super) fn method(&self) -> &str {
        self.message
            .get("method")
            .and_then(Value::as_str)
            .unwrap_or_default()
    }
}

/// What the older generation agrees on at the start. The newer one has no state.
#[derive(Default)]
struct Handshake {
    /// The client's `initialize`, to send again if the session expires.
    request: Option<(Id, Outgoing)>,
    /// The session's id and the version, for every later request.
    headers: Headers,
    listener: Cancel,
}

pub(super) struct Session {
    pub server: HttpServer,
    client: mpsc::Sender<Vec<u8>>,
    handshake: Mutex<Handshake>,
    /// Held while a session is replaced, so that requests which find it expired together replace it
    /// once.
    renewal: Mutex<()>,
    header_params: Mutex<HeaderParams>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    pub(super) fn new(server: HttpServer, client: mpsc::Sender<Vec<u8>>) -> Self {
        Self {
            server,
            client,
            handshake: Mutex::default(),
            renewal: Mutex::default(),
            header_params: Mutex::default(),
        }
    }

    pub(super) fn to_client(&self, line: Vec<u8>) {
        // It fails only when the proxy is ending.
        self.client.blocking_send(line).ok();
    }

    pub(super) fn has_handshake(&self) -> bool {
        lock(&self.handshake).request.is_some()
    }

    /// Sends a request, and gives the client its response or an error, unless it is cancelled.
    pub(super) fn request(self: &Arc<Self>, id: &Id, request: &Outgoing, cancel: &Cancel) {
        let response = match headers::version(&request.message) {
            _ if request.method() == "initialize" => self.initialize(id, request, cancel),
            Some(version) => self.stateless_request(id, request, version, cancel),
            None => self.session_request(id, request, cancel),
        };
        if !cancel.is_set() {
            let error = |why: String| reply::error(Some(id), reply::INTERNAL_ERROR, &why);
            self.to_client(response.unwrap_or_else(error));
        }
    }

    /// Sends a notification, or a response to the server's request.
    pub(super) fn notify(self: &Arc<Self>, notification: &Outgoing, cancel: &Cancel) {
        let headers = match headers::version(&notification.message) {
            Some(version) => self.stateless_headers(notification, version),
            None => lock(&self.handshake).headers.clone(),
        };
        let status = match self.post(notification, &headers, cancel) {
            Ok(response) => response.status(),
            Err(failure) => {
                tracing::warn!("{failure}");
                return;
            }
        };

        if !status.is_success() {
            let refusal = format!("refused a message with {}", status.as_u16());
            tracing::warn!("{}", self.server.failure(&refusal));
        } else if notification.method() == "notifications/initialized" {
            self.start_listening(headers);
        }
    }

    /// Closes the server's own stream, and tells it that the session is over.
    pub(super) fn close(&self, cancel: &Cancel) {
        let handshake = std::mem::take(&mut *lock(&self.handshake));
        handshake.listener.set();
        if has_session(&handshake.headers) {
            // A server may refuse, and the session then expires by itself.
            self.server
                .send(Method::DELETE, &handshake.headers, None, cancel)
                .ok();
        }
    }

    fn post(
        &self,
        message: &Outgoing,
        headers: &Headers,
        cancel: &Cancel,
    ) -> Result<Response<Body>, String> {
        let mut headers = headers.clone();
        headers.push(("content-type".to_owned(), "application/json".to_owned()));
        headers.push((
            "accept".to_owned(),
            "application/json, text/event-stream".to_owned(),
        ));
        self.server
            .send(Method::POST, &headers, Some(&message.line), cancel)
    }

    fn initialize(&self, id: &Id, request: &Outgoing, cancel: &Cancel) -> Result<Vec<u8>, String> {
        let response = self.post(request, &Headers::new(), cancel)?;
        let mut headers = Headers::new();
        if let Some(session) = response
            .headers()
            .get(SESSION_ID)
            .and_then(|session| session.to_str().ok())
        {
            headers.push((SESSION_ID.to_owned(), session.to_owned()));
        }
        let line = self.read_response(id, response, Some(&headers), cancel)?;
        if let Some(version) = message::parse(&line)
            .pointer("/result/protocolVersion")
            .and_then(Value::as_str)
        {
            headers.push((VERSION.to_owned(), version.to_owned()));
            let mut handshake = lock(&self.handshake);
            handshake.request = Some((id.clone(), request.clone()));
            handshake.headers = headers;
        }
        Ok(line)
    }

    fn start_listening(self: &Arc<Self>, headers: Headers) {
        let cancel = Cancel::default();
        let previous = std::mem::replace(&mut lock(&self.handshake).listener, cancel.clone());
        previous.set();
        let session = Arc::clone(self);
        tokio::task::spawn_blocking(move || session.listen(&headers, &cancel));
    }

    fn session_request(
        self: &Arc<Self>,
        id: &Id,
        request: &Outgoing,
        cancel: &Cancel,
    ) -> Result<Vec<u8>, String> {
        let mut headers = self.current_headers();
        let mut response = self.post(request, &headers, cancel)?;
        // The server did not run the request, so it is safe to send again. A client on pipes knows
        // of no session.
        if response.status() == StatusCode::NOT_FOUND && has_session(&headers) {
            self.renew(&headers, cancel)?;
            headers = self.current_headers();
            response = self.post(request, &headers, cancel)?;
        }
        self.read_response(id, response, Some(&headers), cancel)
    }

    fn current_headers(&self) -> Headers {
        let _no_renewal = lock(&self.renewal);
        lock(&self.handshake).headers.clone()
    }

    /// Repeats the handshake, unless another request has already replaced the expired session.
    fn renew(self: &Arc<Self>, expired: &Headers, cancel: &Cancel) -> Result<(), String> {
        let _renewal = lock(&self.renewal);
        let handshake = lock(&self.handshake);
        let Some((id, request)) = handshake
            .request
            .clone()
            .filter(|_| handshake.headers == *expired)
        else {
            return Ok(());
        };
        drop(handshake);
        self.initialize(&id, &request, cancel)?;
        self.notify(&Outgoing::new(INITIALIZED.into()), cancel);
        Ok(())
    }

    fn stateless_headers(&self, message: &Outgoing, version: &str) -> Headers {
        let mut headers = lock(&self.header_params).headers(&message.message);
        headers.push((VERSION.to_owned(), version.to_owned()));
        headers
    }

    fn stateless_request(
        &self,
        id: &Id,
        request: &Outgoing,
        version: &str,
        cancel: &Cancel,
    ) -> Result<Vec<u8>, String> {
        let headers = self.stateless_headers(request, version);
        let response = self.post(request, &headers, cancel)?;
        let is_refused = response.status() == StatusCode::BAD_REQUEST;
        let line = self.read_response(id, response, None, cancel)?;
        match request.method() {
            "tools/list" => {
                let mut listing = message::parse(&line);
                let is_changed = lock(&self.header_params).learn(&mut listing);
                let result = listing.get("result").filter(|_| is_changed);
                Ok(result.map_or(line, |result| reply::response(Some(id), "result", result)))
            }
            // The client has cached the list of tools, or the tool has changed.
            "tools/call" if is_refused && is_header_mismatch(&line) => {
                self.list_tools(id, request, version, cancel)?;
                let response =
                    self.post(request, &self.stateless_headers(request, version), cancel)?;
                self.read_response(id, response, None, cancel)
            }
            _ => Ok(line),
        }
    }

    /// Reads the tools' schemas on behalf of a call, under its id.
    fn list_tools(
        &self,
        id: &Id,
        call: &Outgoing,
        version: &str,
        cancel: &Cancel,
    ) -> Result<(), String> {
        let mut meta = call
            .message
            .pointer("/params/_meta")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default();
        meta.remove("progressToken");
        let mut params = json!({"_meta": meta});
        for _ in 0..MOST_PAGES {
            let line =
                format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/list","params":{params}}}"#);
            let response =
                self.stateless_request(id, &Outgoing::new(line.into()), version, cancel)?;
            let page = message::parse(&response);
            match page.pointer("/result/nextCursor") {
                Some(cursor @ Value::String(_)) => {
                    params = json!({"_meta": meta, "cursor": cursor})
                }
                _ => break,
            }
        }
        Ok(())
    }
}

fn has_session(headers: &Headers) -> bool {
    headers.iter().any(|(name, _)| name == SESSION_ID)
}

fn is_header_mismatch(response: &[u8]) -> bool {
    message::parse(response)
        .pointer("/error/code")
        .and_then(Value::as_i64)
        == Some(HEADER_MISMATCH)
}
