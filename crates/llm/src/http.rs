use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;
use ureq::{
    Agent,
    http::Uri,
    tls::{RootCerts, TlsConfig},
};

use crate::{LlmError, key::Key};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// About two minutes of pauses, which is time for a model to load.
const MOST_RETRIES: u32 = 10;
const MOST_BYTES: u64 = 64 << 20;

/// One route of a server.
pub(crate) struct Endpoint {
    pub(crate) url: String,
    key: Key,
    agent: Agent,
}

/// A client that trusts the platform's certificates. No proxy could reach this machine's own loopback.
pub(crate) fn agent(uri: &Uri, redirects: u32) -> Agent {
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster than aws-lc")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider)
        .build();
    let config = Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .max_redirects(redirects)
        .timeout_connect(Some(Duration::from_secs(15)));
    let is_local = uri.host().is_some_and(|host| host == "localhost" || host == "[::1]" || host.starts_with("127."));
    if is_local { config.proxy(None) } else { config }.build().into()
}

impl Endpoint {
    /// `base` may be the server's root, its `/v1`, or the route itself.
    pub(crate) fn new(base: &str, route: &str, key_variable: &str) -> Result<Self, LlmError> {
        let base = base.trim().trim_end_matches('/');
        let uri = base.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri =
            uri.ok_or_else(|| LlmError::Setting("the model's `url` must be like http://127.0.0.1:8080".to_owned()))?;
        if uri.query().is_some() || uri.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err(LlmError::Setting(
                "the model's `url` is recorded, so it may hold no password or query; use `api_key_env`".to_owned(),
            ));
        }
        let url = match uri.path() {
            "" | "/" => format!("{base}/v1/{route}"),
            path if path.ends_with(route) => base.to_owned(),
            _ => format!("{base}/{route}"),
        };
        Ok(Self { url, key: Key::from_environment(key_variable), agent: agent(&uri, 0) })
    }

    /// Tries again after 503 and 429, which pass. A 500 does not: llama-server uses it for bad input.
    pub(crate) fn post(&self, body: &Value, timeout: Duration) -> Result<Value, LlmError> {
        let (started, body, mut retries) = (Instant::now(), body.to_string(), 0);
        loop {
            let (status, asked_pause, text) = self.send(&body, timeout.saturating_sub(started.elapsed()))?;
            let answer = serde_json::from_str::<Value>(&text);
            if (200..300).contains(&status) {
                return answer.map_err(|_| self.malformed("JSON"));
            }
            let pause = asked_pause.unwrap_or(LONGEST_PAUSE.min(FIRST_PAUSE * 2_u32.pow(retries)));
            if ![429, 503].contains(&status)
                || retries == MOST_RETRIES
                || started.elapsed().saturating_add(pause) >= timeout
            {
                let reason = answer
                    .as_ref()
                    .ok()
                    .and_then(|answer| answer.pointer("/error/message").or(answer.get("error"))?.as_str());
                return Err(LlmError::Refused {
                    url: self.url.clone(),
                    status,
                    message: self.redact(reason.unwrap_or(&text)),
                });
            }
            std::thread::sleep(pause);
            retries += 1;
        }
    }

    /// The status, the pause that the server asks for, and the body.
    fn send(&self, body: &str, timeout: Duration) -> Result<(u16, Option<Duration>, String), LlmError> {
        let unreachable = |cause: ureq::Error| LlmError::Unreachable {
            url: self.url.clone(),
            cause: match cause {
                ureq::Error::Timeout(_) => "it took too long".to_owned(),
                cause => self.redact(&cause.to_string()),
            },
        };
        let request =
            self.agent.post(&self.url).config().timeout_global(Some(timeout)).build().content_type("application/json");
        let request =
            self.key.authorization().into_iter().fold(request, |request, key| request.header("Authorization", key));
        let mut response = request.send(body).map_err(unreachable)?;
        let pause = response
            .headers()
            .get("Retry-After")
            .and_then(|seconds| seconds.to_str().ok()?.parse().ok())
            .map(Duration::from_secs);
        let text = response
            .body_mut()
            .with_config()
            .limit(MOST_BYTES)
            .lossy_utf8(true)
            .read_to_string()
            .map_err(unreachable)?;
        Ok((response.status().as_u16(), pause, text))
    }

    /// A server may quote the key that it refuses.
    fn redact(&self, text: &str) -> String {
        self.key.redact(text).chars().take(500).collect()
    }

    pub(crate) fn malformed(&self, expected: &'static str) -> LlmError {
        LlmError::Malformed { url: self.url.clone(), expected }
    }
}
