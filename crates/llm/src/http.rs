use std::time::{Duration, Instant};

use gate_http::{
    Address, AddressError, Key, Reply,
    ureq::{self, Agent},
};
use serde_json::Value;

use crate::LlmError;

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

impl Endpoint {
    /// `base` may be the server's root, its `/v1`, or the route itself.
    pub(crate) fn new(base: &str, route: &str, key_variable: &str) -> Result<Self, LlmError> {
        let base = Address::parse(base).map_err(|error| {
            let why = match error {
                AddressError::HoldsSecret => "is recorded, so it may hold no password or query; use `api_key_env`",
                _ => "must be like http://127.0.0.1:8080",
            };
            LlmError::Setting(format!("the model's `url` {why}"))
        })?;
        let url = match base.path() {
            "" => format!("{base}/v1/{route}"),
            path if path.ends_with(route) => base.to_string(),
            _ => format!("{base}/{route}"),
        };
        Ok(Self { url, key: Key::from_environment(key_variable), agent: base.agent() })
    }

    /// Tries again after 503 and 429, which pass. A 500 does not: llama-server uses it for bad input.
    pub(crate) fn post(&self, body: &Value, timeout: Duration) -> Result<Value, LlmError> {
        let (started, body, mut retries) = (Instant::now(), body.to_string(), 0);
        loop {
            let Reply { status, retry_after, text, .. } =
                self.send(&body, timeout.saturating_sub(started.elapsed()))?;
            let answer = serde_json::from_str::<Value>(&text);
            if (200..300).contains(&status) {
                return answer.map_err(|_| self.malformed("JSON"));
            }
            let pause = retry_after.unwrap_or(LONGEST_PAUSE.min(FIRST_PAUSE * 2_u32.pow(retries)));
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

    fn send(&self, body: &str, timeout: Duration) -> Result<Reply, LlmError> {
        let unreachable = |cause: ureq::Error| LlmError::Unreachable {
            url: self.url.clone(),
            cause: match cause {
                ureq::Error::Timeout(_) => "it took too long".to_owned(),
                cause => self.redact(&cause.to_string()),
            },
        };
        let request =
            self.agent.post(&self.url).config().timeout_global(Some(timeout)).build().content_type("application/json");
        let request = self.key.bearer().into_iter().fold(request, |request, key| request.header("Authorization", key));
        request.send(body).and_then(|response| Reply::read(response, MOST_BYTES)).map_err(unreachable)
    }

    /// A server may quote the key that it refuses.
    fn redact(&self, text: &str) -> String {
        self.key.redact(text).chars().take(500).collect()
    }

    pub(crate) fn malformed(&self, expected: &'static str) -> LlmError {
        LlmError::Malformed { url: self.url.clone(), expected }
    }
}
