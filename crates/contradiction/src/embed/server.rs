use std::time::Duration;

use gate_core::GateError;
use gate_llm::{Embeddings, LlmError};

use super::{Embedder, mean, pieces};
use crate::EmbedderConfig;

const TIMEOUT: Duration = Duration::from_secs(60);
/// A server that refuses less than this has another complaint.
const SHORTEST_PIECE: usize = 32;

/// An OpenAI-compatible server.
pub(super) struct Server(Embeddings);

impl Server {
    pub(super) fn new(config: &EmbedderConfig) -> Result<Self, GateError> {
        let url = config.url.as_ref().ok_or_else(|| {
            GateError::Setting("the `llamacpp` embedder needs a `url`".to_owned())
        })?;
        let mut client = Embeddings::new(url);
        client.model.clone_from(&config.model);
        client.api_key_env = config.api_key_env.clone().unwrap_or(client.api_key_env);
        Ok(Self(client))
    }

    /// A server cuts nothing, and one long text fails its whole batch, so what it finds too long is sent in halves.
    fn fitted(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, LlmError> {
        match (self.0.embed(texts, TIMEOUT), texts) {
            (Err(error), [text])
                if error.is_too_long() && text.chars().count() > SHORTEST_PIECE =>
            {
                let halves = pieces(text, text.chars().count() - 1);
                Ok(vec![mean(
                    halves
                        .iter()
                        .map(|half| half.len())
                        .zip(self.fitted(&halves)?),
                )])
            }
            (Err(error), [_, _, ..]) if error.is_too_long() => {
                let (first, second) = texts.split_at(texts.len() / 2);
                Ok([self.fitted(first)?, self.fitted(second)?].concat())
            }
            (answer, _) => answer,
        }
    }
}

impl Embedder for Server {
    fn name(&self) -> String {
        self.0
            .model
            .clone()
            .unwrap_or_else(|| "the server's model".to_owned())
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, GateError> {
        self.fitted(texts)
            .map_err(|error| GateError::Unavailable(error.to_string()))
    }
}
