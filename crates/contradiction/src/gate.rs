use std::{collections::BTreeMap, sync::Arc};

use gate_core::{
    About, Artifact, Change, Context, Finding, Findings, Gate, GateError, Location, Outcome,
    async_trait, log::Query,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    ContradictionConfig,
    ContradictionEvent::{
        self, DecisionRecordedEvent, DesignProposedEvent, PossibleContradictionFlaggedEvent,
    },
    Decision, Embedder, MemoryBackend, Related,
    design::{Design, wording},
    event::DECISIONS,
    memory,
    outline::single_spaced,
    rules::{self, CANNOT_FIRE, INCOMPLETE, NO_MEMORY, RELATED},
    search::{SearchResult, Searcher},
};

const MOST_RELATED: usize = 3;
const LONGEST_QUOTE: usize = 300;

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

    /// The `most` decisions in force that are nearest to a text, best first. The change keeps any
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

        let found = self
            .0
            .search(&Design::new("", text), most, config, &cx)
            .await?;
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
        let found = self
            .0
            .search(&Design::new("", "any"), 0, config, &cx)
            .await?;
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
        2,
        "Does this design reverse an earlier decision?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .stateful()
    .display_only()
    .request_settings(&["threshold"]);

    async fn check(
        &self,
        input: ContradictionInput,
        config: &ContradictionConfig,
        cx: &Context,
    ) -> Result<Outcome<ContradictionEvent>, GateError> {
        let project = memory::namespace(cx.scope())?;
        let mut findings = cx.findings();
        if !config.enabled {
            let message = "the project's memory is not `enabled`, so this gate cannot fire";
            findings.push(Finding::new(&NO_MEMORY, message));
            return Ok(findings.into());
        }
        let (design, location) = Design::read(&input.design)?;

        let mut events = Vec::new();
        let mut embedding = None;
        let mut compared = 0;
        match self.0.search(&design, MOST_RELATED, config, cx).await {
            Ok(mut found) => {
                found.related.retain(|own| own.score >= config.threshold);
                add_findings(&mut findings, &found, &location, config.memory);
                if !found.related.is_empty() {
                    events.push(PossibleContradictionFlaggedEvent {
                        decision_summary: design.text.clone(),
                        related: found.related,
                    });
                }
                events.extend(found.events);
                embedding = Some(found.embedding);
                compared = found.compared;
            }
            Err(GateError::Unavailable(why)) => findings.push(Finding::new(&CANNOT_FIRE, why)),
            Err(error) => return Err(error),
        }

        if let Some(decision) = proposal(design, &project, input.design.name(), cx) {
            events.push(DesignProposedEvent {
                project,
                decision,
                memory: config.memory,
                embedding,
            });
        }
        let mut outcome = Outcome::from(findings)
            .summary("compared", compared)
            .highlight("Earlier decisions compared", compared.to_string());
        outcome.events = events;
        Ok(outcome)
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

/// A later design of the same stage, or with no stage of the same file and title, is a new draft of
/// the same decision.
fn proposal(design: Design, project: &str, file: &str, cx: &Context) -> Option<Decision> {
    let session = cx.scope().session.as_deref()?;
    let file = file.trim_start_matches("./");
    let id = match &cx.scope().stage {
        Some(stage) => memory::id(&[project, "stage", session, stage]),
        None => memory::id(&[project, "design", session, file, &design.title]),
    };

    Some(Decision {
        id,
        title: design.title,
        text: design.text,
        decided_at: cx.now(),
        session_id: Some(session.to_owned()),
        file: None,
        retired: None,
    })
}

fn add_findings(
    findings: &mut Findings,
    found: &SearchResult,
    location: &Location,
    backend: MemoryBackend,
) {
    for related in &found.related {
        findings.push(related_finding(related).at(location.clone()));
    }
    if found.waiting > 0 {
        let message = format!("{} decisions have no vector from this model", found.waiting);
        findings.push(Finding::new(&INCOMPLETE, message));
    }
    if found.compared == 0 && backend == MemoryBackend::InMemory {
        let message = "`in_memory` holds only the sessions that this process has completed";
        findings.push(Finding::new(&NO_MEMORY, message));
    }
}

fn related_finding(related: &Related) -> Finding {
    let decision = &related.decision;
    let whole = single_spaced([wording(&decision.title, &decision.text).as_str()]);
    let message = format!(
        "related to \"{quote}\" ({date}, {origin}; score {score:.2}, cosine {cosine:.2})",
        quote = gate_core::shortened(&whole, LONGEST_QUOTE),
        date = decision.decided_at.strftime("%Y-%m-%d"),
        origin = decision.origin(),
        score = related.score,
        cosine = related.cosine,
    );
    let help = format!(
        "Check it. If the design replaces it on purpose, complete the session and run \
         `gate decisions supersede {} NEW`.",
        decision.id
    );

    Finding::new(&RELATED, message)
        .help(help)
        .identified_by(&decision.id)
}
