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
/// How many characters of a server's message are quoted.
const LONGEST_QUOTE: usize = 500;

/// One route of a server.
pub(crate) struct Route {
    url: String,
    key: Key,
    key_variable: String,
    agent: Agent,
}

impl Route {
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
    /// Tries again after 503 and 429, which pass. A 500 does not: llama-server uses it for bad
    /// input.
    pub(crate) fn post(
        &self,
        fields: &[(&str, Value)],
        timeout: Duration,
    ) -> Result<Value, LlmError> {
        let given = fields.iter().filter(|(_, value)| !value.is_null());
        let body = given.cloned().collect::<Value>().to_string();

        let started = Instant::now();
        let mut retries = 0;
        loop {
            let reply = self.send(&body, timeout.saturating_sub(started.elapsed()))?;
            if (200..300).contains(&reply.status) {
                return serde_json::from_str(&reply.text).map_err(|_| self.malformed("JSON"));
            }

            let backoff = LONGEST_PAUSE.min(FIRST_PAUSE * 2_u32.pow(retries));
            let pause = reply.retry_after.unwrap_or(backoff);
            let is_transient = matches!(reply.status, 429 | 503);
            let has_time = started.elapsed().saturating_add(pause) < timeout;
            if !is_transient || !has_time || retries == MOST_RETRIES {
                return Err(self.refusal(reply.status, &reply.text));
            }
            std::thread::sleep(pause);
            retries += 1;
        }
    }

    fn send(&self, body: &str, timeout: Duration) -> Result<Reply, LlmError> {
        let mut request = self
            .agent
            .post(&self.url)
            .config()
            .timeout_global(Some(timeout))
            .build()
            .content_type("application/json");
        if let Some(bearer) = self.key.bearer() {
            request = request.header("Authorization", bearer);
        }

        request
            .send(body)
            .and_then(|response| Reply::read(response, MOST_BYTES))
            .map_err(|cause| self.unreachable(cause))
    }

    fn unreachable(&self, cause: ureq::Error) -> LlmError {
        LlmError::Unreachable {
            url: self.url.clone(),
            cause: match cause {
                ureq::Error::Timeout(_) => "it took too long".to_owned(),
                cause => self.redact(&cause.to_string()),
            },
        }
    }

    fn refusal(&self, status: u16, text: &str) -> LlmError {
        // The reason is in `{"error": {"message": …}}`, in `{"error": …}`, or is the whole body.
        let answer: Value = serde_json::from_str(text).unwrap_or_default();
        let reason = answer
            .pointer("/error/message")
            .or(answer.get("error"))
            .and_then(Value::as_str)
            .unwrap_or(text);
        let reason = self.redact(reason.trim());

        let message = match self.remedy(status) {
            Some(remedy) if reason.is_empty() => remedy,
            Some(remedy) => format!("{reason}; {remedy}"),
            None if reason.is_empty() => "it gave no reason".to_owned(),
            None => reason,
        };
        LlmError::Refused {
            url: self.url.clone(),
            status,
            message,
        }
    }

    fn remedy(&self, status: u16) -> Option<String> {
        let variable = &self.key_variable;
        match status {
            300..=399 => Some("a redirect is not followed, so give the final `url`".to_owned()),
            401 if self.key.bearer().is_none() => {
                Some(format!("no key was sent, since {variable} is not set"))
            }
            401 => Some(format!("check the key in {variable}")),
            _ => None,
        }
    }

    /// A server may quote the key that it refuses.
    fn redact(&self, text: &str) -> String {
        self.key.redact(text).chars().take(LONGEST_QUOTE).collect()
    }

    pub(crate) fn malformed(&self, expected: &'static str) -> LlmError {
        LlmError::Malformed {
            url: self.url.clone(),
            expected,
        }
    }
}
