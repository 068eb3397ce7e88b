use gate_http::{
    Cancel, Endpoint, Key,
    ureq::{
        self, Body,
        http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response},
    },
};

use crate::{
    HookError,
    mcp::name::{name_of_url, names_a_key},
};

/// Headers that frame a request, and are the proxy's to set. So are all that start with `mcp-`.
const RESERVED_HEADERS: &[&str] = &[
    "accept",
    "content-length",
    "content-type",
    "host",
    "last-event-id",
    "transfer-encoding",
];

/// An MCP server that speaks Streamable HTTP, and the headers that it is sent. Its keys are in no
/// message.
#[derive(Debug, Clone)]
pub struct HttpServer {
    endpoint: Endpoint,
    headers: HeaderMap,
    keys: Vec<Key>,
}

impl HttpServer {
    /// The server at this URL, whose path or query may hold a key.
    pub fn new(url: &str) -> Result<Self, HookError> {
        let endpoint = Endpoint::parse(url)
            .map_err(|error| HookError::Server(format!("the server's URL {error}")))?;
        let keys = parameters(&endpoint)
            .filter(|(name, _)| names_a_key(name))
            .map(|(_, key)| Key::new(key))
            .collect();
        Ok(Self {
            endpoint,
            headers: HeaderMap::new(),
            keys,
        })
    }

    /// Adds a header that is no secret.
    pub fn header(self, name: &str, value: &str) -> Result<Self, HookError> {
        if names_a_key(name) {
            return Err(HookError::Server(format!(
                "the header `{name}` holds a key; take it from the environment"
            )));
        }
        self.with(name, value)
    }

    /// Adds a header that holds a key. If the server repeats the key, the client sees `[key]`.
    pub fn secret_header(mut self, name: &str, value: &str) -> Result<Self, HookError> {
        // Without a scheme such as `Bearer`, since the key may be repeated alone.
        if let Some(key) = value.split_whitespace().next_back() {
            self.keys.push(Key::new(key));
        }
        self.with(name, value)
    }

    fn with(mut self, name: &str, value: &str) -> Result<Self, HookError> {
        // What is not a header's name may be a key in the wrong place, so it is not quoted.
        let name = HeaderName::try_from(name)
            .map_err(|_| HookError::Server("a header's name is invalid".to_owned()))?;
        if RESERVED_HEADERS.contains(&name.as_str()) || name.as_str().starts_with("mcp-") {
            return Err(HookError::Server(format!(
                "the header `{name}` is set by the proxy"
            )));
        }
        let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
            HookError::Server(format!(
                "the value of the header `{name}` has a control character"
            ))
        })?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(self)
    }

    /// A name for the server, which holds no key.
    pub fn name(&self) -> String {
        name_of_url(&self.endpoint.reveal().to_string())
    }

    /// Whether what it is sent crosses a network in clear.
    pub fn is_exposed(&self) -> bool {
        self.endpoint.is_exposed()
    }

    /// Blocks until the response's headers have come. An error is worded for the client.
    pub(super) fn send(
        &self,
        method: Method,
        headers: &[(String, String)],
        body: Option<&[u8]>,
        cancel: &Cancel,
    ) -> Result<Response<Body>, String> {
        let mut request = Request::builder()
            .method(method)
            .uri(self.endpoint.reveal());
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let agent = self.endpoint.agent(cancel);
        let sent = match body {
            Some(body) => request.body(body).map(|request| agent.run(request)),
            None => request.body(()).map(|request| agent.run(request)),
        };
        sent.map_err(ureq::Error::from)
            .flatten()
            .map_err(|error| self.failure(&format!("gave no answer ({error})")))
    }

    /// What went wrong, after the server's origin.
    pub(super) fn failure(&self, what: &str) -> String {
        format!("{} {}", self.endpoint, self.redact_error(what))
    }

    pub(super) fn redact(&self, mut text: String) -> String {
        for key in &self.keys {
            text = key.redact_answer(&text);
        }
        text
    }

    /// An error may quote the URL, and any long part of that may be a key.
    pub(super) fn redact_error(&self, text: &str) -> String {
        let steps = self.endpoint.reveal().path().split('/');
        let parts = steps
            .chain(parameters(&self.endpoint).map(|(_, value)| value))
            .map(Key::new);
        let mut text = self.redact(text.to_owned());
        for part in parts.filter(|part| !part.is_short()) {
            text = part.redact(&text);
        }
        text
    }
}

fn parameters(endpoint: &Endpoint) -> impl Iterator<Item = (&str, &str)> {
    let query = endpoint.reveal().query().unwrap_or_default();
    query
        .split('&')
        .map(|parameter| parameter.split_once('=').unwrap_or(("", parameter)))
}
