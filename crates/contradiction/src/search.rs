//! Brings a text and a project's decisions under one model, and ranks them. This is the gate's
//! edge: the log and the embedder are asked here.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::join;
use gate_core::{Context, Digest, GateError};
use serde_json::json;

use crate::{
    ContradictionConfig,
    ContradictionEvent::{self, DecisionsEmbeddedEvent, EmbeddingModelSeenEvent},
    Embedder, EmbedderConfig, MemoryBackend, Related,
    design::{Design, wording},
    embed::{self, EmbedderCache, Sample},
    event::{Embedding, MODELS},
    memory::{self, Entry, InMemory},
    score::{self, Query},
    vector::Vector,
};

/// One model's vectors of the probe differ this little, between runs and between quantisations.
const SAME_MODEL: f64 = 0.99;
/// The bytes of vectors that one check may add, so that its record stays within an event's size.
const MOST_NEW_BYTES: usize = 2 << 20;

/// What a gate and its clones share for as long as their process lives.
#[derive(Clone, Default)]
pub(crate) struct Searcher {
    embedders: Arc<EmbedderCache>,
    pub in_memory: Arc<InMemory>,
}

/// Where the earlier decisions come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Memory,
    /// Records that are given with the check. No log is read, and no vector is kept.
    Files,
}

pub(crate) struct SearchResult {
    /// Best first, whatever their score.
    pub related: Vec<Related>,
    /// That of the text that was searched for, if the log knows its model.
    pub embedding: Option<Embedding>,
    pub compared: usize,
    /// Decisions that were left out, since this model has not embedded them yet.
    pub waiting: usize,
    /// The new model and the new vectors, to be recorded.
    pub events: Vec<ContradictionEvent>,
}

impl Searcher {
    pub(crate) fn with_embedder(embedder: Arc<dyn Embedder>) -> Self {
        Self {
            embedders: Arc::new(EmbedderCache::fixed(embedder)),
            in_memory: Arc::default(),
        }
    }

    /// Ranks the project's decisions by how near they are to the design.
    pub(crate) async fn search(
        &self,
        design: &Design,
        config: &ContradictionConfig,
        cx: &Context,
    ) -> Result<SearchResult, GateError> {
        // The log is read while the model loads.
        let sample = self.sample(design, &config.embedder, cx);
        let (sample, entries) = join(sample, self.remembered(config.memory, cx)).await;
        let entries = entries?;

        self.compare(design, sample?, entries, Source::Memory, config, cx)
            .await
    }

    /// Ranks those of the entries that are in force.
    pub(crate) async fn compare(
        &self,
        design: &Design,
        sample: Sample,
        mut entries: Vec<Entry>,
        source: Source,
        config: &ContradictionConfig,
        cx: &Context,
    ) -> Result<SearchResult, GateError> {
        entries.retain(|entry| entry.decision.retired.is_none());

        // Records in files may belong to no project.
        let project = memory::namespace(cx.scope()).unwrap_or_default();
        let (model, introduction) = match source {
            Source::Memory => identify(&sample, memory::events(cx, MODELS).await?),
            Source::Files => (sample.name.clone(), None),
        };
        let mut events = Vec::from_iter(introduction);

        let room = MOST_NEW_BYTES / sample.vector.dimensions().max(1);
        let vectors = self
            .embed_unseen(&mut entries, &model, room, &config.embedder, cx)
            .await?;
        if !vectors.is_empty() && source == Source::Memory && config.memory == MemoryBackend::Log {
            events.push(DecisionsEmbeddedEvent {
                project: project.clone(),
                model: model.clone(),
                vectors,
            });
        }

        let comparable: Vec<_> = entries
            .iter()
            .filter_map(|entry| Some((&entry.decision, entry.vector(&model)?)))
            .collect();
        let query = Query {
            design,
            vector: &sample.vector,
            floor: sample.floor,
        };
        let related = score::rank(&query, &comparable, config.score)
            .into_iter()
            .map(|scored| Related {
                source: format!("{project}#{}", scored.decision.id),
                decision: scored.decision.clone(),
                score: scored.score,
                cosine: scored.cosine,
            })
            .collect();

        let vector = sample.vector;
        Ok(SearchResult {
            related,
            embedding: (source == Source::Memory).then_some(Embedding { model, vector }),
            compared: comparable.len(),
            waiting: entries.len() - comparable.len(),
            events,
        })
    }

    pub(crate) async fn sample(
        &self,
        design: &Design,
        config: &EmbedderConfig,
        cx: &Context,
    ) -> Result<Sample, GateError> {
        let text = wording(&design.title, &design.text);
        let question = text.clone();
        let work = self.embedders.run(config, cx, move |embedder, cx| {
            Sample::take(embedder, &text, cx)
        });
        cx.ask("embedder", &question, work).await
    }

    /// The project's decisions, but for those of the session that asks.
    pub(crate) async fn remembered(
        &self,
        backend: MemoryBackend,
        cx: &Context,
    ) -> Result<Vec<Entry>, GateError> {
        let project = &memory::namespace(cx.scope())?;
        let events = match backend {
            MemoryBackend::Log => memory::events(cx, project).await?,
            MemoryBackend::InMemory => {
                let read = async { Ok(self.in_memory.events(project)) };
                cx.ask("memory", project, read).await?
            }
        };

        let session = &cx.scope().session;
        let mut entries = memory::fold(events);
        entries.retain(|entry| session.is_none() || entry.decision.session_id != *session);
        Ok(entries)
    }

    /// Embeds the `most` latest decisions that have no vector from this model. Returns the new
    /// vectors by decision.
    async fn embed_unseen(
        &self,
        entries: &mut [Entry],
        model: &str,
        most: usize,
        config: &EmbedderConfig,
        cx: &Context,
    ) -> Result<BTreeMap<String, Vector>, GateError> {
        let unseen: Vec<&mut Entry> = entries
            .iter_mut()
            .rev()
            .filter(|entry| entry.vector(model).is_none())
            .take(most)
            .collect();
        let mut by_decision = BTreeMap::new();
        if unseen.is_empty() {
            return Ok(by_decision);
        }

        let texts: Vec<String> = unseen
            .iter()
            .map(|entry| wording(&entry.decision.title, &entry.decision.text))
            .collect();
        let question = json!([model, texts]).to_string();
        let work = self.embedders.run(config, cx, move |embedder, cx| {
            embed::vectors(embedder, &texts, cx)
        });
        let vectors = cx.ask("embedder", &question, work).await?;

        for (entry, vector) in unseen.into_iter().zip(vectors) {
            by_decision.insert(entry.decision.id.clone(), vector.clone());
            let model = model.to_owned();
            entry.embeddings.push(Embedding { model, vector });
        }
        Ok(by_decision)
    }
}

/// The model's id, and the event that introduces it if it is new. A name alone would not do: a
/// server echoes any.
fn identify(
    sample: &Sample,
    known: Vec<ContradictionEvent>,
) -> (String, Option<ContradictionEvent>) {
    for event in known {
        if let EmbeddingModelSeenEvent { model, name, probe } = event
            && name == sample.name
            && probe.cosine(&sample.probe) > SAME_MODEL
        {
            return (model, None);
        }
    }

    let digest = Digest::of(json!([sample.name, sample.probe]).to_string());
    let model = format!("m{}", digest.short(11));
    let introduction = EmbeddingModelSeenEvent {
        model: model.clone(),
        name: sample.name.clone(),
        probe: sample.probe.clone(),
    };
    (model, Some(introduction))
}
