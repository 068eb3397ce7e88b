use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::{LlmError, route::Route, usage};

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
        // llama-server's own route answers in another shape, and the same server has the common
        // one.
        let base = self.url.trim().trim_end_matches('/');
        let base = base.strip_suffix("/embedding").unwrap_or(base);
        let route = Route::new(base, "embeddings", &self.api_key_env)?;

        let fields = [("input", json!(texts)), ("model", json!(self.model))];
        let answer = route.post(&fields, timeout)?;
        if let Some(tokens_read) = usage::tokens_read_if_cut(&answer, texts) {
            return Err(route.input_cut(tokens_read));
        }

        let mut rows = match serde_json::from_value(answer) {
            Ok(Answer { data }) if data.len() == texts.len() => data,
            _ => return Err(route.malformed("vector for each text")),
        };
        rows.sort_by_key(|row| row.index);
        Ok(rows.into_iter().map(|row| row.embedding).collect())
    }
}
