use std::path::PathBuf;

use gate_core::GateError;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// The settings of [`ContradictionGate`](crate::ContradictionGate).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ContradictionConfig {
    /// The score, from 0 to 1, at which an earlier decision is flagged.
    #[serde(deserialize_with = "fraction")]
    pub threshold: f64,
    /// What the score is: `calibrated` relatedness, or the plain `cosine`.
    pub score: Scoring,
    /// Whether the project has a memory. Also written `[project] enabled`.
    pub enabled: bool,
    /// Where decisions are kept: the `log`, or `in_memory` until the process ends. Also written
    /// `[router.l3] backend`.
    pub memory: MemoryBackend,
    /// A table of `backend` (`builtin`, `llamacpp` or `noop`), `folder`, `url`, `model` and
    /// `api_key_env`. Also written `[router.embedder]`.
    pub embedder: EmbedderConfig,
}

impl ContradictionConfig {
    /// Fails unless decisions are kept in the log, where another process can work on them.
    pub fn require_log(&self) -> Result<(), GateError> {
        match self.memory {
            MemoryBackend::Log => Ok(()),
            MemoryBackend::InMemory => Err(GateError::Input(
                "decisions kept `in_memory` end with their process, so no command can reach them"
                    .to_owned(),
            )),
        }
    }
}

impl Default for ContradictionConfig {
    fn default() -> Self {
        Self {
            threshold: crate::score::THRESHOLD,
            score: Scoring::Calibrated,
            enabled: true,
            memory: MemoryBackend::Log,
            embedder: EmbedderConfig::default(),
        }
    }
}

fn fraction<'de, D: Deserializer<'de>>(given: D) -> Result<f64, D::Error> {
    let number = f64::deserialize(given)?;
    if (0.0..=1.0).contains(&number) {
        Ok(number)
    } else {
        Err(D::Error::custom("it must be from 0 to 1"))
    }
}

/// What a score is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scoring {
    /// How far a decision stands out from the others, in meaning and in words.
    Calibrated,
    /// The cosine of the two vectors.
    Cosine,
}

/// Where decisions are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MemoryBackend {
    /// In the event log.
    Log,
    /// In this process, until it ends.
    InMemory,
}

/// What turns a text into a vector.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EmbedderConfig {
    /// Which kind.
    pub backend: Backend,
    /// For `builtin`: a folder with `tokenizer.json` and `model.onnx` or `onnx/model.onnx`, in
    /// place of the download.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
    /// For `llamacpp`: the server, with or without `/v1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// For `llamacpp`: the model's name, if the server has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// For `llamacpp`: the variable that holds the key; `OPENAI_API_KEY` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
}

impl Default for EmbedderConfig {
    fn default() -> Self {
        Self {
            backend: Backend::Builtin,
            folder: None,
            url: None,
            model: None,
            api_key_env: None,
        }
    }
}

/// A kind of embedder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// all-MiniLM-L6-v2, in this process.
    Builtin,
    /// llama-server, or any OpenAI-compatible server.
    Llamacpp,
    /// None: the gate cannot fire.
    Noop,
}
