use std::time::Duration;

use gate_http::Key;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{LlmError, route::Route};

const PATH: &str = "chat/completions";

/// A chat model, and how to ask it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Chat {
    /// The server, with or without `/v1`. Empty if there is none.
    pub url: String,
    /// The model's name, for a server that has several.
    pub model: Option<String>,
    /// The environment variable that holds the key, if one is needed.
    pub api_key_env: String,
    /// The server's own by default.
    pub temperature: Option<f64>,
    /// The most tokens in a reply; the server's own by default.
    pub max_tokens: Option<u32>,
    /// Whether a schema is passed on, so that the server constrains the reply to it.
    pub constrained: bool,
}

impl Default for Chat {
    fn default() -> Self {
        Self::new("")
    }
}

/// One turn of a conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Message {
    role: &'static str,
    content: String,
}

impl Message {
    /// What the model is told.
    pub fn user(content: impl Into<String>) -> Self {
        Self {
            role: "user",
            content: content.into(),
        }
    }

    /// What the model said before.
    pub fn assistant(content: impl Into<String>) -> Self {
        Self {
            role: "assistant",
            content: content.into(),
        }
    }
}

/// What the model said.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// Its text, or the arguments of its tool call, without the key.
    pub text: String,
    /// Whether it ran out of tokens or was filtered. The server still calls that a success.
    pub is_cut_short: bool,
}

impl Chat {
    /// The model at this URL, with default settings.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            model: None,
            api_key_env: "OPENAI_API_KEY".to_owned(),
            temperature: None,
            max_tokens: None,
            constrained: true,
        }
    }

    /// Checks the settings, without asking the server.
    pub fn validate(&self) -> Result<(), LlmError> {
        Route::new(&self.url, PATH, &self.api_key_env)?;
        Ok(())
    }

    /// The text with `[key]` in place of the key. A short word or number is taken for a
    /// placeholder, and stays.
    pub fn redact(&self, text: &str) -> String {
        Key::from_environment(&self.api_key_env).redact_answer(text)
    }

    /// Asks for the next turn. It blocks, for `timeout` at most.
    pub fn complete(
        &self,
        messages: &[Message],
        schema: Option<&Value>,
        timeout: Duration,
    ) -> Result<Reply, LlmError> {
        let response_format = match schema {
            Some(schema) if self.constrained => json!({
                "type": "json_schema",
                "json_schema": {"name": "artifact", "strict": true, "schema": schema},
            }),
            _ => Value::Null,
        };
        let fields = [
            ("messages", json!(messages)),
            ("model", json!(self.model)),
            ("temperature", json!(self.temperature)),
            ("max_tokens", json!(self.max_tokens)),
            ("response_format", response_format),
        ];

        let route = Route::new(&self.url, PATH, &self.api_key_env)?;
        let answer = route.post(&fields, timeout)?;

        let Some(message) = answer.pointer("/choices/0/message") else {
            return Err(route.malformed("message"));
        };
        let text = text_at(message, "/content")
            .or(text_at(message, "/tool_calls/0/function/arguments"))
            .unwrap_or_default();
        let finish_reason = text_at(&answer, "/choices/0/finish_reason");
        Ok(Reply {
            text: self.redact(text),
            is_cut_short: matches!(finish_reason, Some("length" | "content_filter")),
        })
    }
}

/// An empty text is none: a reply that calls a tool may have `"content": ""`.
fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    let text = value.pointer(pointer)?.as_str();
    text.filter(|text| !text.is_empty())
}
