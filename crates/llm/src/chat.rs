use std::time::{Duration, Instant};

use gate_http::Key;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{LlmError, Reply, request::Request, route::Route, usage};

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
    /// The server's own by default, and for a model that refuses any other.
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
    ///
    /// A refusal, an empty or unfinished reply, and a reply to part of the prompt are errors. One
    /// that ran out of tokens [says so](Reply::is_cut_short).
    pub fn complete(
        &self,
        messages: &[Message],
        schema: Option<&Value>,
        timeout: Duration,
    ) -> Result<Reply, LlmError> {
        let route = Route::new(&self.url, PATH, &self.api_key_env)?;
        let mut request = Request::new(self, messages, schema);
        let started = Instant::now();
        let answer = loop {
            match route.post(&request.fields(), timeout.saturating_sub(started.elapsed())) {
                Err(error) if request.adapt(&error) => {}
                answer => break answer?,
            }
        };

        let Some(message) = answer.pointer("/choices/0/message") else {
            return Err(route.malformed("message"));
        };
        let prompt = Vec::from_iter(messages.iter().map(|message| message.content.as_str()));
        if let Some(tokens_read) = usage::tokens_read_if_cut(&answer, &prompt) {
            return Err(route.input_cut(tokens_read));
        }

        let finish_reason = answer.pointer("/choices/0/finish_reason");
        let mut reply = Reply::read(message, finish_reason.and_then(Value::as_str))
            .map_err(|why| route.incomplete(&why))?;
        reply.text = self.redact(&reply.text);
        Ok(reply)
    }
}
