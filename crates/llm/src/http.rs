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
    url: String,
    key: Key,
    key_variable: String,
    agent: Agent,
}

impl Endpoint {
    /// `base` may be the server's root, its `/v1`, or the route itself.
    pub(crate) fn new(base: &str, route: &str, key_variable: &str) -> Result<Self, LlmError> {
        let base = Address::parse(base).map_err(|error| {
            let why = match error {
                AddressError::HoldsSecret => {
                    "is recorded, so it may hold no password or query; use `api_key_env`"
                }
                _ => "must be like http://127.0.0.1:8080",
            };
            LlmError::Setting(format!("the model's `url` {why}"))
        })?;
        let url = match base.path() {
            "" => format!("{base}/v1/{route}"),
            path if path.ends_with(route) => base.to_string(),
            _ => format!("{base}/{route}"),
        };
        Ok(Self {
            url,
            key: Key::from_environment(key_variable),
            key_variable: key_variable.into(),
            agent: base.agent(),
        })
    }

    /// Sends the fields that are not null.
    ///
    /// Tries again after 503 and 429, which pass. A 500 does not: llama-server uses it for bad input.
    pub(crate) fn post(
        &self,
        fields: &[(&str, Value)],
        timeout: Duration,
    ) -> Result<Value, LlmError> {
        let body = Value::from_iter(fields.iter().filter(|(_, value)| !value.is_null()).cloned());
        let (started, body, mut retries) = (Instant::now(), body.to_string(), 0);
        loop {
            let Reply {
                status,
                retry_after,
                text,
                ..
            } = self.send(&body, timeout.saturating_sub(started.elapsed()))?;
            if (200..300).contains(&status) {
                return serde_json::from_str(&text).map_err(|_| self.malformed("JSON"));
            }
            let pause = retry_after.unwrap_or(LONGEST_PAUSE.min(FIRST_PAUSE * 2_u32.pow(retries)));
            if ![429, 503].contains(&status)
                || retries == MOST_RETRIES
                || started.elapsed().saturating_add(pause) >= timeout
            {
                return Err(self.refusal(status, &text));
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
        let request = self
            .agent
            .post(&self.url)
            .config()
            .timeout_global(Some(timeout))
            .build()
            .content_type("application/json");
        let request = self
            .key
            .bearer()
            .into_iter()
            .fold(request, |request, key| request.header("Authorization", key));
        request
            .send(body)
            .and_then(|response| Reply::read(response, MOST_BYTES))
            .map_err(unreachable)
    }

    fn refusal(&self, status: u16, text: &str) -> LlmError {
        let (answer, variable) = (
            serde_json::from_str::<Value>(text).unwrap_or_default(),
            &self.key_variable,
        );
        let reason = answer
            .pointer("/error/message")
            .or(answer.get("error"))
            .and_then(Value::as_str)
            .unwrap_or(text);
        let remedy = match status {
            300..=399 => "a redirect is not followed, so give the final `url`".to_owned(),
            401 if self.key.bearer().is_none() => {
                format!("no key was sent, since {variable} is not set")
            }
            401 => format!("check the key in {variable}"),
            _ => String::new(),
        };
        let parts = Vec::from_iter(
            [self.redact(reason.trim()), remedy]
                .into_iter()
                .filter(|part| !part.is_empty()),
        );
        let message = if parts.is_empty() {
            "it gave no reason".to_owned()
        } else {
            parts.join("; ")
        };
        LlmError::Refused {
            url: self.url.clone(),
            status,
            message,
        }
    }

    /// A server may quote the key that it refuses.
    fn redact(&self, text: &str) -> String {
        self.key.redact(text).chars().take(500).collect()
    }

    pub(crate) fn malformed(&self, expected: &'static str) -> LlmError {
        LlmError::Malformed {
            url: self.url.clone(),
            expected,
        }
    }
}
