use std::{collections::BTreeMap, sync::Arc};

use gate_core::{
    About, Artifact, Change, Context, Gate, GateError, Outcome, async_trait, log::Query,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    ContradictionConfig,
    ContradictionEvent::{self, DecisionRecordedEvent, DesignProposedEvent},
    Embedder, MemoryBackend, Related, check,
    design::Design,
    event::DECISIONS,
    memory, record_files, rules,
    search::Searcher,
};

/// Shows the earlier decisions that a design may reverse. It loads its model on first use, and
/// keeps it.
#[derive(Clone, Default)]
pub struct ContradictionGate(Searcher);

/// The input of [`ContradictionGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ContradictionInput {
    /// The design: JSON with `approach` and an optional `title`, or Markdown.
    pub design: Artifact,
    /// Decision records, or their folder, to compare it with in place of the project's memory.
    #[serde(default)]
    pub against: Vec<Artifact>,
}

impl ContradictionGate {
    /// A gate that uses the embedder in its settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// A gate that uses this embedder, whatever its settings say.
    pub fn with_embedder(embedder: Arc<dyn Embedder>) -> Self {
        Self(Searcher::with_embedder(embedder))
    }

    /// The `most` decisions in force that are nearest to a text or to a plan in Markdown, best first. The change keeps any
    /// new vectors.
    pub async fn search(
        &self,
        cx: Context,
        text: &str,
        most: usize,
        config: &ContradictionConfig,
    ) -> Result<Change<Vec<Related>>, GateError> {
        if text.trim().is_empty() {
            return Err(GateError::Input(
                "there is nothing to search for".to_owned(),
            ));
        }

        let mut found = self
            .0
            .search(&Design::from_query(text), config, &cx)
            .await?;
        found.related.truncate(most);
        memory::record(Change::new(found.related), &found.events)
    }

    /// Embeds decisions that the model has not seen, so that no check has to. It gives how many are
    /// left for another call.
    pub async fn embed(
        &self,
        cx: Context,
        config: &ContradictionConfig,
    ) -> Result<Change<usize>, GateError> {
        // Any search embeds them first.
        let found = self.0.search(&Design::new("", "any"), config, &cx).await?;
        memory::record(Change::new(found.waiting), &found.events)
    }
}

#[async_trait]
impl Gate for ContradictionGate {
    type Config = ContradictionConfig;
    type Input = ContradictionInput;
    type Event = ContradictionEvent;

    const ABOUT: About = About::new(
        "contradiction",
        3,
        "Does this design reverse an earlier decision?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .folders(&["against"])
    .stateful()
    .display_only()
    .request_settings(&["threshold"]);

    async fn check(
        &self,
        input: ContradictionInput,
        config: &ContradictionConfig,
        cx: &Context,
    ) -> Result<Outcome<ContradictionEvent>, GateError> {
        check::run(&self.0, &input.design, input.against, config, cx).await
    }

    fn files(artifact: &Artifact) -> Result<Vec<Artifact>, GateError> {
        // With no file at all, the check would turn to the project's memory without a word.
        let files = record_files::list(artifact)?;
        if files.is_empty() {
            return Err(GateError::Input(format!(
                "{} is empty; name the folder of the decision records",
                artifact.name()
            )));
        }
        Ok(files)
    }

    /// Makes a decision of the last draft of each of the session's designs.
    async fn conclude(&self, session: &str, cx: &Context) -> Result<Change, GateError> {
        let proposals = Query::stream(session).key(gate_events::decisions::PROPOSED);
        let mut last_drafts = BTreeMap::new();
        for stored in cx.read(proposals).await? {
            if let DesignProposedEvent {
                project,
                decision,
                memory,
                embedding,
            } = stored.event.into_typed()?
            {
                let id = decision.id.clone();
                let recorded = DecisionRecordedEvent {
                    project,
                    decision,
                    embedding,
                };
                last_drafts.insert(id, (stored.seq, memory, recorded));
            }
        }
        let mut last_drafts = Vec::from_iter(last_drafts.into_values());
        last_drafts.sort_by_key(|(seq, ..)| *seq);

        let mut change = Change::new(());
        for (_, backend, recorded) in last_drafts {
            match backend {
                MemoryBackend::Log => change = memory::record(change, [&recorded])?,
                MemoryBackend::InMemory => self.0.in_memory.add(recorded),
            }
        }
        Ok(change)
    }

    fn lookup_keys(event: &ContradictionEvent) -> Vec<String> {
        Vec::from_iter(event.shared_key())
    }

    fn shared_stream(event: &ContradictionEvent) -> Option<&'static str> {
        event.shared_key().map(|_| DECISIONS)
    }
}
