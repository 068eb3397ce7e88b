//! Stores keep these shapes and their lookup keys for ever: a field may only be added, with a
//! default.

use std::collections::BTreeMap;

use gate_core::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{MemoryBackend, vector::Vector};

/// The shared stream of every project's decisions, each under the key `project:<root>`.
pub(crate) const DECISIONS: &str = gate_events::decisions::STREAM;
/// The lookup key of the models.
pub(crate) const MODELS: &str = "models";

/// What the gate and `gate decisions` record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum ContradictionEvent {
    /// A design is closely related to earlier decisions.
    #[non_exhaustive]
    PossibleContradictionFlaggedEvent {
        /// The design's approach.
        decision_summary: String,
        /// Up to three, best first.
        related: Vec<Related>,
    },
    /// A design was checked, and becomes a decision when its session completes.
    #[non_exhaustive]
    DesignProposedEvent {
        /// `project:<root>`.
        project: String,
        /// What it will be.
        decision: Decision,
        /// Where it will be kept.
        memory: MemoryBackend,
        /// Its vector, if the embedder worked.
        embedding: Option<Embedding>,
    },
    /// A decision was made, or its wording has changed.
    #[non_exhaustive]
    DecisionRecordedEvent {
        /// `project:<root>`.
        project: String,
        /// The decision.
        decision: Decision,
        /// Its vector, if there is one yet.
        embedding: Option<Embedding>,
    },
    /// A person has put a decision out of force.
    #[non_exhaustive]
    DecisionSupersededEvent {
        /// `project:<root>`.
        project: String,
        /// The old decision.
        id: String,
        /// The one that replaces it.
        by: String,
    },
    /// Decisions were embedded by a model that had not seen them.
    #[non_exhaustive]
    DecisionsEmbeddedEvent {
        /// `project:<root>`.
        project: String,
        /// The model's id.
        model: String,
        /// By decision.
        vectors: BTreeMap<String, Vector>,
    },
    /// A model was used for the first time.
    #[non_exhaustive]
    EmbeddingModelSeenEvent {
        /// The id that it was given.
        model: String,
        /// What its embedder calls it.
        name: String,
        /// Its vector of a fixed sentence, by which it is known again.
        probe: Vector,
    },
}

impl ContradictionEvent {
    /// Its key in the shared stream, if it belongs there.
    pub(crate) fn shared_key(&self) -> Option<String> {
        match self {
            Self::PossibleContradictionFlaggedEvent { .. } | Self::DesignProposedEvent { .. } => {
                None
            }
            Self::EmbeddingModelSeenEvent { .. } => Some(MODELS.to_owned()),
            Self::DecisionRecordedEvent { project, .. }
            | Self::DecisionSupersededEvent { project, .. }
            | Self::DecisionsEmbeddedEvent { project, .. } => Some(project.clone()),
        }
    }
}

/// A vector, and the model that made it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Embedding {
    pub(crate) model: String,
    pub(crate) vector: Vector,
}

/// Something that a project has decided.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Decision {
    /// Its id, which stays when its wording changes.
    pub id: String,
    /// Its title; it may be empty.
    pub title: String,
    /// What was decided.
    pub text: String,
    /// When. An undated record that was given as a file has the start of 1970.
    #[schemars(with = "String")]
    pub decided_at: Timestamp,
    /// The session that made it, unless it was imported.
    pub session_id: Option<String>,
    /// The file that it was imported from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Why it is out of force, if it is: `superseded by ID`, or the status that its file gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retired: Option<String>,
}

impl Decision {
    /// Its title, or its text if it has none.
    pub fn subject(&self) -> &str {
        if self.title.is_empty() {
            &self.text
        } else {
            &self.title
        }
    }

    /// Its session or its file.
    pub fn origin(&self) -> String {
        self.file.clone().unwrap_or_else(|| {
            format!("session {}", self.session_id.as_deref().unwrap_or_default())
        })
    }
}

/// An earlier decision, and how closely a text is related to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Related {
    /// The decision.
    #[serde(flatten)]
    pub decision: Decision,
    /// From 0 to 1.
    pub score: f64,
    /// The model's own similarity.
    pub cosine: f64,
    /// `project:<root>#<id>`.
    pub source: String,
}
