//! Brings a text and a project's decisions under one model. This is the gate's edge: all its I/O is here.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::join;
use gate_core::{Change, Context, Digest, GateError};
use serde_json::json;

use crate::{
    ContradictionConfig,
    ContradictionEvent::{self, DecisionsEmbeddedEvent, EmbeddingModelSeenEvent},
    Embedder, EmbedderConfig, MemoryBackend, Related,
    design::{Design, wording},
    embed::{self, Sample},
    event::{Embedding, MODELS},
    memory::{self, Entry},
    score::{self, Query},
};

/// One model's vectors of the probe differ this little, between runs and between quantisations.
const SAME_MODEL: f64 = 0.99;
/// The bytes of vectors that one check may add, so that its record stays within an event's size.
const MOST_NEW_BYTES: usize = 2 << 20;

/// What a gate keeps for as long as its process lives.
#[derive(Default)]
pub(crate) struct Keeps {
    pub own_embedder: Option<Arc<dyn Embedder>>,
    loaded: Mutex<Option<(EmbedderConfig, Arc<dyn Embedder>)>>,
    /// The decisions of the `in_memory` backend.
    volatile: Mutex<Vec<ContradictionEvent>>,
}

/// A text's relatives, and what had to be learned to find them.
pub(crate) struct Recalled {
    pub related: Vec<Related>,
    pub embedding: Embedding,
    pub compared: usize,
    /// Decisions that were left out, since this model has not embedded them yet.
    pub waiting: usize,
    pub events: Vec<ContradictionEvent>,
}

impl Recalled {
    pub(crate) fn into_change<T>(self, value: T) -> Result<Change<T>, GateError> {
        self.events
            .iter()
            .try_fold(Change::new(value), crate::decisions::write)
    }
}

impl Keeps {
    pub(crate) fn remember(&self, event: ContradictionEvent) {
        let mut events = self.volatile.lock().unwrap_or_else(PoisonError::into_inner);
        if !events.contains(&event) {
            events.push(event);
        }
    }

    /// Loads the model on first use, and on a thread of its own.
    async fn embedding<T: Send + 'static>(
        self: &Arc<Self>,
        config: &EmbedderConfig,
        cx: &Context,
        work: impl FnOnce(&dyn Embedder, &Context) -> Result<T, GateError> + Send + 'static,
    ) -> Result<T, GateError> {
        let (keeps, config) = (Arc::clone(self), config.clone());
        cx.blocking(move |cx| work(&*keeps.embedder(config, cx)?, cx))
            .await
    }

    fn embedder(
        &self,
        config: EmbedderConfig,
        cx: &Context,
    ) -> Result<Arc<dyn Embedder>, GateError> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let known = loaded
            .as_ref()
            .filter(|(other, _)| *other == config)
            .map(|(_, embedder)| embedder);
        let embedder = self
            .own_embedder
            .as_ref()
            .or(known)
            .cloned()
            .map_or_else(|| embed::open(&config, cx), Ok)?;
        *loaded = Some((config, Arc::clone(&embedder)));
        Ok(embedder)
    }

    /// The decisions in force, but for those of the session that asks.
    async fn earlier(
        &self,
        project: &str,
        backend: MemoryBackend,
        cx: &Context,
    ) -> Result<Vec<Entry>, GateError> {
        let volatile = async {
            let events = self.volatile.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(events
                .iter()
                .filter(|event| event.shared_key().as_deref() == Some(project))
                .cloned()
                .collect())
        };
        let mut entries = memory::fold(match backend {
            MemoryBackend::Log => memory::events(cx, project).await?,
            MemoryBackend::InMemory => cx.ask("memory", project, volatile).await?,
        });
        let is_own = |entry: &Entry| {
            cx.scope().session.is_some() && entry.decision.session_id == cx.scope().session
        };
        entries.retain(|entry| entry.decision.retired.is_none() && !is_own(entry));
        Ok(entries)
    }

    /// The `most` decisions that are nearest to the design, whatever their score.
    pub(crate) async fn recall(
        self: &Arc<Self>,
        design: &Design,
        most: usize,
        config: &ContradictionConfig,
        cx: &Context,
    ) -> Result<Recalled, GateError> {
        let (project, text) = (
            memory::namespace(cx.scope())?,
            wording(&design.title, &design.text),
        );
        let sample = self.embedding(&config.embedder, cx, {
            let text = text.clone();
            move |embedder, cx| Sample::take(embedder, &text, cx)
        });
        // The log is read while the model loads.
        let (sample, entries) = join(
            cx.ask("embedder", &text, sample),
            self.earlier(&project, config.memory, cx),
        )
        .await;
        let (mut entries, sample): (_, Sample) = (entries?, sample?);
        let (model, seen) = identify(&sample, memory::events(cx, MODELS).await?);
        let mut events = Vec::from_iter(seen);

        let unseen = entries
            .iter_mut()
            .rev()
            .filter(|entry| entry.vector(&model).is_none());
        let unseen =
            Vec::from_iter(unseen.take(MOST_NEW_BYTES / sample.vector.dimensions().max(1)));
        if !unseen.is_empty() {
            let texts = Vec::from_iter(
                unseen
                    .iter()
                    .map(|entry| wording(&entry.decision.title, &entry.decision.text)),
            );
            let question = json!([model, texts]).to_string();
            let made = self.embedding(&config.embedder, cx, move |embedder, cx| {
                embed::vectors(embedder, &texts, cx)
            });
            let mut vectors = std::collections::BTreeMap::new();
            for (entry, vector) in unseen
                .into_iter()
                .zip(cx.ask("embedder", &question, made).await?)
            {
                vectors.insert(entry.decision.id.clone(), vector.clone());
                entry.embeddings.push(Embedding {
                    model: model.clone(),
                    vector,
                });
            }
            let embedded = DecisionsEmbeddedEvent {
                project: project.clone(),
                model: model.clone(),
                vectors,
            };
            events.extend((config.memory == MemoryBackend::Log).then_some(embedded));
        }

        let earlier = Vec::from_iter(
            entries
                .iter()
                .filter_map(|entry| Some((&entry.decision, entry.vector(&model)?))),
        );
        let ranked = score::rank(
            &Query {
                design,
                vector: &sample.vector,
                floor: sample.floor,
            },
            &earlier,
            config.score,
        );
        let related = ranked.into_iter().take(most).map(|scored| Related {
            source: format!("{project}#{}", scored.decision.id),
            decision: scored.decision.clone(),
            score: scored.score,
            cosine: scored.cosine,
        });
        let (related, compared) = (related.collect(), earlier.len());
        Ok(Recalled {
            related,
            embedding: Embedding {
                model,
                vector: sample.vector,
            },
            compared,
            waiting: entries.len() - compared,
            events,
        })
    }
}

/// The model's id, and the event that introduces it if it is new. A name alone would not do: a server echoes any.
fn identify(
    sample: &Sample,
    models: Vec<ContradictionEvent>,
) -> (String, Option<ContradictionEvent>) {
    let known = models.into_iter().find_map(|seen| match seen {
        EmbeddingModelSeenEvent { model, name, probe }
            if name == sample.name && probe.cosine(&sample.probe) > SAME_MODEL =>
        {
            Some(model)
        }
        _ => None,
    });
    known.map(|model| (model, None)).unwrap_or_else(|| {
        let model = format!(
            "m{}",
            Digest::of(json!([sample.name, sample.probe]).to_string()).short(11)
        );
        (
            model.clone(),
            Some(EmbeddingModelSeenEvent {
                model,
                name: sample.name.clone(),
                probe: sample.probe.clone(),
            }),
        )
    })
}
