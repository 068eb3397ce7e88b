use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::{LlmError, http::Endpoint};

/// An embedding model, and how to ask it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Embeddings {
    /// The server, with or without `/v1`.
    pub url: String,
    /// The model's name, for a server that has several.
    pub model: Option<String>,
    /// The environment variable that holds the key, if one is needed.
    pub api_key_env: String,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Embeddings {
    /// The model at this URL.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            model: None,
            api_key_env: "OPENAI_API_KEY".to_owned(),
        }
    }

    /// One vector for each text, in order. It blocks, for `timeout` at most.
    pub fn embed(&self, texts: &[&str], timeout: Duration) -> Result<Vec<Vec<f32>>, LlmError> {
        // llama-server's own route answers in another shape, and the same server has the common one.
        let base = self.url.trim().trim_end_matches('/');
        let endpoint = Endpoint::new(
            base.strip_suffix("/embedding").unwrap_or(base),
            "embeddings",
            &self.api_key_env,
        )?;
        let fields = [("input", json!(texts)), ("model", json!(self.model))];
        let answer = endpoint.post(&fields, timeout)?;
        let answer = serde_json::from_value::<Answer>(answer)
            .ok()
            .filter(|answer| answer.data.len() == texts.len());
        let mut rows = answer
            .ok_or_else(|| endpoint.malformed("vector for each text"))?
            .data;
        rows.sort_by_key(|row| row.index);
        Ok(rows.into_iter().map(|row| row.embedding).collect())
    }
}

impl LlmError {
    /// Whether the server refused the input for its length. Each words that in its own way.
    pub fn is_too_long(&self) -> bool {
        let says = |message: &str| {
            ["too large", "too long", "context", "tokens", "batch size"]
                .iter()
                .any(|words| message.contains(words))
        };
        matches!(self, Self::Refused { status: status @ (400 | 413 | 422 | 500), message, .. } if *status == 413 || says(message))
    }
}
