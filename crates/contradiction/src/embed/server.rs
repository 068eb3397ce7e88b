use std::time::Duration;

use gate_core::GateError;
use gate_llm::{Embeddings, LlmError};

use super::{Embedder, combine, pieces};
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
        if let Some(variable) = &config.api_key_env {
            client.api_key_env.clone_from(variable);
        }
        Ok(Self(client))
    }

    /// One long text fails its whole batch, so what the server refuses or cuts is sent in halves.
    fn embed_or_halve(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, LlmError> {
        let too_long = match self.0.embed(texts, TIMEOUT) {
            Err(error) if error.is_too_long() => error,
            answer => return answer,
        };

        match texts {
            [text] if text.chars().count() > SHORTEST_PIECE => {
                let halves = pieces(text, text.chars().count() - 1);
                Ok(vec![combine(&halves, self.embed_or_halve(&halves)?)])
            }
            [_, _, ..] => {
                let (first, second) = texts.split_at(texts.len() / 2);
                let mut vectors = self.embed_or_halve(first)?;
                vectors.extend(self.embed_or_halve(second)?);
                Ok(vectors)
            }
            _ => Err(too_long),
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
        self.embed_or_halve(texts)
            .map_err(|error| GateError::Unavailable(error.to_string()))
    }
}
