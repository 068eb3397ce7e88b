use std::{collections::BTreeMap, sync::Arc};

use gate_core::{
    About, Artifact, Change, Context, Finding, Gate, GateError, Location, Outcome, Rule,
    async_trait, log::Query,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    ContradictionConfig,
    ContradictionEvent::{
        self, DecisionRecordedEvent, DesignProposedEvent, PossibleContradictionFlaggedEvent,
    },
    Decision, Embedder, MemoryBackend, Related, decisions,
    design::{Design, wording},
    event::DECISIONS,
    memory,
    recall::Keeps,
};

const RELATED: Rule = Rule::warning(
    "contradiction/related",
    "An earlier decision is related; check it",
    "If the design replaces it on purpose, complete the session and run `gate decisions supersede OLD NEW`.",
)
.details("Its score is at the threshold or above. The score measures a shared subject, not a conflict.");
const CANNOT_FIRE: Rule = Rule::warning(
    "contradiction/cannot-fire",
    "The design was not compared with anything",
    "Mend the `embedder` setting. The design still becomes a decision when its session completes.",
)
.details("The model is missing, the server fails, the backend is `noop`, or it cannot tell unrelated sentences apart.");
const INCOMPLETE: Rule =
    Rule::warning("contradiction/incomplete", "Some decisions were left out", "Run `gate decisions embed`.")
        .details("The model has changed, and more decisions need a new vector than one check makes: about 5,000.");
const NO_MEMORY: Rule = Rule::info(
    "contradiction/no-memory",
    "Decisions are not kept",
    "Remove that setting, unless you mean it.",
)
.details("`enabled` is false, or the memory is `in_memory` and holds nothing yet.");

const MOST_RELATED: usize = 3;
const LONGEST_QUOTE: usize = 300;

/// Shows the earlier decisions that a design may reverse. It loads its model on first use, and keeps it.
#[derive(Clone, Default)]
pub struct ContradictionGate(Arc<Keeps>);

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
        let mut keeps = Keeps::default();
        keeps.own_embedder = Some(embedder);
        Self(Arc::new(keeps))
    }

    /// The `most` decisions in force that are nearest to a text, best first. The change keeps any new vectors.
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
        let mut recalled = self
            .0
            .recall(&Design::new("", text), most, config, &cx)
            .await?;
        let related = std::mem::take(&mut recalled.related);
        recalled.into_change(related)
    }

    /// Embeds decisions that the model has not seen, so that no check has to. It gives how many are left for another call.
    pub async fn embed(
        &self,
        cx: Context,
        config: &ContradictionConfig,
    ) -> Result<Change<usize>, GateError> {
        let recalled = self
            .0
            .recall(&Design::new("", "any"), 0, config, &cx)
            .await?;
        let waiting = recalled.waiting;
        recalled.into_change(waiting)
    }
}

#[async_trait]
impl Gate for ContradictionGate {
    type Config = ContradictionConfig;
    type Input = ContradictionInput;
    type Event = ContradictionEvent;

    const ABOUT: About = About::new(
        "contradiction",
        1,
        "Does this design reverse an earlier decision?",
        &[RELATED, CANNOT_FIRE, INCOMPLETE, NO_MEMORY],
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
        let (mut findings, project) = (cx.findings(), memory::namespace(cx.scope())?);
        if !config.enabled {
            findings.push(Finding::new(
                &NO_MEMORY,
                "the project's memory is not `enabled`, so this gate cannot fire",
            ));
            return Ok(findings.into());
        }
        let (design, place) = Design::read(&input.design)?;
        let (mut events, embedding, compared) =
            match self.0.recall(&design, MOST_RELATED, config, cx).await {
                Ok(mut recalled) => {
                    recalled
                        .related
                        .retain(|related| related.score >= config.threshold);
                    recalled
                        .related
                        .iter()
                        .for_each(|related| findings.push(flag(related, place.clone())));
                    if recalled.waiting > 0 {
                        findings.push(Finding::new(
                            &INCOMPLETE,
                            format!(
                                "{} decisions have no vector from this model",
                                recalled.waiting
                            ),
                        ));
                    }
                    if recalled.compared == 0 && config.memory == MemoryBackend::InMemory {
                        findings.push(Finding::new(
                            &NO_MEMORY,
                            "`in_memory` holds only the sessions that this process has completed",
                        ));
                    }
                    if !recalled.related.is_empty() {
                        let (decision_summary, related) = (design.text.clone(), recalled.related);
                        recalled.events.insert(
                            0,
                            PossibleContradictionFlaggedEvent {
                                decision_summary,
                                related,
                            },
                        );
                    }
                    (recalled.events, Some(recalled.embedding), recalled.compared)
                }
                Err(GateError::Unavailable(why)) => {
                    findings.push(Finding::new(&CANNOT_FIRE, why));
                    (Vec::new(), None, 0)
                }
                Err(error) => return Err(error),
            };
        if let Some(decision) = proposal(design, &project, input.design.name(), cx) {
            events.push(DesignProposedEvent {
                project,
                decision,
                memory: config.memory,
                embedding,
            });
        }
        let outcome = Outcome::from(findings)
            .summary("compared", compared)
            .highlight("Earlier decisions compared", compared.to_string());
        Ok(events.into_iter().fold(outcome, Outcome::event))
    }

    async fn conclude(&self, session: &str, cx: &Context) -> Result<Change, GateError> {
        let mut latest = BTreeMap::new();
        for stored in cx
            .read(Query::stream(session).key(gate_events::decisions::PROPOSED))
            .await?
        {
            if let DesignProposedEvent {
                project,
                decision,
                memory,
                embedding,
            } = stored.event.into_typed()?
            {
                latest.insert(
                    decision.id.clone(),
                    (
                        stored.seq,
                        (
                            memory,
                            DecisionRecordedEvent {
                                project,
                                decision,
                                embedding,
                            },
                        ),
                    ),
                );
            }
        }
        let mut change = Change::new(());
        for (memory, recorded) in BTreeMap::from_iter(latest.into_values()).into_values() {
            match memory {
                MemoryBackend::Log => change = decisions::write(change, &recorded)?,
                MemoryBackend::InMemory => self.0.remember(recorded),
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

/// A later design of the same stage, or with no stage of the same file and title, is a new draft of the same decision.
fn proposal(
    Design { title, text }: Design,
    project: &str,
    file: &str,
    cx: &Context,
) -> Option<Decision> {
    let session = cx.scope().session.as_deref()?;
    let id = match &cx.scope().stage {
        Some(stage) => memory::id(&[project, "stage", session, stage]),
        None => memory::id(&[
            project,
            "design",
            session,
            file.trim_start_matches("./"),
            &title,
        ]),
    };
    Some(Decision {
        id,
        title,
        text,
        decided_at: cx.now(),
        session_id: Some(session.to_owned()),
        file: None,
        retired: None,
    })
}

fn flag(
    Related {
        decision,
        score,
        cosine,
        ..
    }: &Related,
    place: Location,
) -> Finding {
    let whole =
        Vec::from_iter(wording(&decision.title, &decision.text).split_whitespace()).join(" ");
    let (quote, date) = (
        gate_core::shortened(&whole, LONGEST_QUOTE),
        decision.decided_at.strftime("%Y-%m-%d"),
    );
    let message = format!(
        "related to \"{quote}\" ({date}, {}; score {score:.2}, cosine {cosine:.2})",
        decision.origin()
    );
    let help = format!(
        "Check it. If the design replaces it on purpose, complete the session and run `gate decisions supersede {} NEW`.",
        decision.id
    );
    Finding::new(&RELATED, message)
        .at(place)
        .help(help)
        .identified_by(&decision.id)
}
