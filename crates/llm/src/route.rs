use std::time::{Duration, Instant};

use gate_http::{
    Address, AddressError, Key, Reply,
    ureq::{self, Agent},
};
use serde_json::Value;

use crate::{
    LlmError,
    retry::{Backoff, Failure, Retry},
};

const MOST_BYTES: u64 = 64 << 20;
/// How many characters of a server's message are quoted.
const LONGEST_QUOTE: usize = 500;
/// The one query that a URL may have. It is Azure's, and holds no secret.
const API_VERSION: &str = "?api-version=";
/// How every JSON Web Token begins.
const WEB_TOKEN: &str = "eyJ";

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
        let (base, query) = split_api_version(base.trim());
        let base = Address::parse(base).map_err(|error| {
            let why = match error {
                AddressError::HoldsSecret => {
                    "is recorded, so it may hold no password, and no query but `api-version`; use \
                     `api_key_env`"
                }
                _ => "must be like http://127.0.0.1:8080",
            };
            LlmError::Setting(format!("the model's `url` {why}"))
        })?;
        let url = match base.path() {
            "" if base.as_str().ends_with(".openai.azure.com") => {
                format!("{base}/openai/v1/{route}{query}")
            }
            "" => format!("{base}/v1/{route}{query}"),
            path if path.ends_with(route) => format!("{base}{query}"),
            _ => format!("{base}/{route}{query}"),
        };
        Ok(Self {
            url,
            key: Key::from_environment(key_variable),
            key_variable: key_variable.into(),
            agent: base.agent(),
        })
    }

    /// Sends the fields that are not null, and tries again after a failure that may pass.
    pub(crate) fn post(
        &self,
        fields: &[(&str, Value)],
        timeout: Duration,
    ) -> Result<Value, LlmError> {
        let given = fields.iter().filter(|(_, value)| !value.is_null());
        let body = given.cloned().collect::<Value>().to_string();

        let started = Instant::now();
        let mut backoff = Backoff::default();
        loop {
            let failure = match self.try_once(&body, timeout.saturating_sub(started.elapsed())) {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            match backoff.next(failure.retry, failure.pause) {
                Some(pause) if started.elapsed().saturating_add(pause) < timeout => {
                    std::thread::sleep(pause);
                }
                _ => return Err(failure.error),
            }
        }
    }

    fn try_once(&self, body: &str, timeout: Duration) -> Result<Value, Failure> {
        let reply = self
            .send(body, timeout)
            .map_err(|cause| Failure::new(self.unreachable(&cause), Retry::after_error(&cause)))?;
        let answer: Value = serde_json::from_str(&reply.text).unwrap_or_default();

        let is_success = (200..300).contains(&reply.status);
        match error_in(&answer) {
            None if is_success && answer.is_null() => {
                Err(Failure::new(self.malformed("JSON"), Retry::Never))
            }
            None if is_success => Ok(answer),
            error => Err(self.refusal(&reply, error.unwrap_or(&answer))),
        }
    }

    fn send(&self, body: &str, timeout: Duration) -> Result<Reply, ureq::Error> {
        let mut request = self
            .agent
            .post(&self.url)
            .config()
            .timeout_global(Some(timeout))
            .build()
            .content_type("application/json");
        if let Some(bearer) = self.key.bearer() {
            // Azure takes a key in a header of its own, and Entra's token as everybody does.
            let key = self.key.reveal();
            request = if self.url.contains(API_VERSION) && !key.starts_with(WEB_TOKEN) {
                request.header("api-key", key)
            } else {
                request.header("Authorization", bearer)
            };
        }
        Reply::read(request.send(body)?, MOST_BYTES)
    }

    fn unreachable(&self, cause: &ureq::Error) -> LlmError {
        LlmError::Unreachable {
            url: self.url.clone(),
            cause: match cause {
                ureq::Error::Timeout(_) => "it took too long".to_owned(),
                cause => self.redact(&cause.to_string()),
            },
        }
    }

    /// `error` is what the reply says of its failure, or null if it is not JSON.
    fn refusal(&self, reply: &Reply, error: &Value) -> Failure {
        // A gateway that has already sent its 200 gives the provider's status in the body.
        let status = match reply.status {
            200..=299 => status_in(error).unwrap_or(reply.status),
            status => status,
        };
        let reason = self.redact(&reason_in(error).unwrap_or_else(|| reply.text.clone()));
        let message = match self.remedy(status) {
            Some(remedy) if reason.is_empty() => remedy,
            Some(remedy) => format!("{reason}; {remedy}"),
            None if reason.is_empty() => "it gave no reason".to_owned(),
            None => reason,
        };
        let refused = LlmError::Refused {
            url: self.url.clone(),
            status,
            message,
        };

        // A spent quota is a 429, and llama-server refuses a long input with a 500.
        let retry = if reply.text.contains("insufficient_quota") || refused.is_too_long() {
            Retry::Never
        } else if (200..300).contains(&status) {
            Retry::Briefly
        } else {
            Retry::after_status(status)
        };
        Failure {
            error: refused,
            retry,
            pause: reply.retry_after,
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
        let text = self.key.redact(text.trim());
        text.chars().take(LONGEST_QUOTE).collect()
    }

    pub(crate) fn malformed(&self, expected: &'static str) -> LlmError {
        LlmError::Malformed {
            url: self.url.clone(),
            expected,
        }
    }

    pub(crate) fn incomplete(&self, why: &str) -> LlmError {
        LlmError::Incomplete {
            url: self.url.clone(),
            why: self.redact(why),
        }
    }

    pub(crate) fn input_cut(&self, tokens_read: u64) -> LlmError {
        LlmError::InputCut {
            url: self.url.clone(),
            tokens_read,
        }
    }
}

/// `https://a.org/x?api-version=2024-10-21` gives `https://a.org/x` and its query. Any other query
/// stays in the first part.
fn split_api_version(url: &str) -> (&str, &str) {
    let is_in_version = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '.';
    match url.split_once(API_VERSION) {
        Some((base, version)) if version.chars().all(is_in_version) => url.split_at(base.len()),
        _ => (url, ""),
    }
}

/// The error of the whole answer, or of its choice.
fn error_in(answer: &Value) -> Option<&Value> {
    ["/error", "/choices/0/error"]
        .into_iter()
        .filter_map(|pointer| answer.pointer(pointer))
        .find(|error| match error {
            Value::Object(fields) => !fields.is_empty(),
            Value::String(text) => !text.is_empty(),
            _ => false,
        })
}

fn status_in(error: &Value) -> Option<u16> {
    let status = match error.get("code")? {
        Value::String(code) => code.parse().ok()?,
        code => u16::try_from(code.as_u64()?).ok()?,
    };
    (400..600).contains(&status).then_some(status)
}

/// An error's message, with the parameter at fault if it does not name that.
fn reason_in(error: &Value) -> Option<String> {
    let message = error.get("message").unwrap_or(error).as_str()?;
    Some(match error.get("param").and_then(Value::as_str) {
        Some(parameter) if !message.contains(parameter) => format!("{parameter}: {message}"),
        _ => message.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::Route;

    #[test]
    fn the_root_of_an_azure_resource_stands_for_its_v1() {
        let route = Route::new("https://acme.openai.azure.com/", "embeddings", "KEY").unwrap();
        assert_eq!(
            route.url,
            "https://acme.openai.azure.com/openai/v1/embeddings"
        );
    }
}
