//! One check: a design against the project's memory, or against records in files.

use futures_util::future::join;
use gate_core::{Artifact, Context, Finding, GateError, Outcome, Timestamp, phrase, say};

use crate::{
    ContradictionConfig,
    ContradictionEvent::{self, DesignProposedEvent, PossibleContradictionFlaggedEvent},
    Decision, MemoryBackend, Record, RecordFiles,
    draft::Draft,
    file_name, findings,
    memory::{self, Entry},
    rules::{CANNOT_FIRE, NO_MEMORY},
    search::{Searcher, Source},
};

const MOST_RELATED: usize = 3;

pub(crate) async fn run(
    searcher: &Searcher,
    design: &Artifact,
    against: Vec<Artifact>,
    config: &ContradictionConfig,
    cx: &Context,
) -> Result<Outcome<ContradictionEvent>, GateError> {
    let mut all = cx.findings();
    let source = if against.is_empty() {
        Source::Memory
    } else {
        Source::Files
    };
    if source == Source::Memory && !config.enabled {
        let message = phrase!(
            "the project's memory is not `enabled`, so this gate cannot fire",
            "la mémoire du projet n'est pas activée (`enabled`) : ce contrôle ne peut \
             rien trouver"
        );
        all.push(Finding::new(&NO_MEMORY, message));
        return Ok(all.into());
    }
    let draft = Draft::read(design)?;
    let files = RecordFiles::of(against);

    // The log is read while the model loads.
    let earlier = async {
        match source {
            Source::Memory => searcher.remembered(config.memory, cx).await,
            Source::Files => Ok(entries(&files.records)),
        }
    };
    let sample = searcher.sample(&draft.design, &config.embedder, cx);
    let (sample, earlier) = join(sample, earlier).await;
    let mut earlier = earlier?;

    for (decision, location) in draft.set_aside(&mut earlier) {
        all.push(findings::still_accepted(&decision, source).at(location));
    }
    for finding in files.skipped.iter().filter_map(findings::skipped) {
        all.push(finding);
    }
    if source == Source::Files && files.records.is_empty() {
        let finding = Finding::new(
            &CANNOT_FIRE,
            phrase!(
                "`against` holds no decision record",
                "`against` ne contient aucune décision"
            ),
        );
        all.push(finding.help(phrase!(
            "Name the folder of the records, such as docs/adr.",
            "Nommez le dossier des décisions, par exemple docs/adr."
        )));
    }

    let comparison = async {
        let design = &draft.design;
        searcher
            .compare(design, sample?, earlier, source, config, cx)
            .await
    };
    let mut events = Vec::new();
    let mut embedding = None;
    let mut compared = 0;
    match comparison.await {
        Ok(mut found) => {
            found.related.truncate(MOST_RELATED);
            found.related.retain(|own| own.score >= config.threshold);
            for related in &found.related {
                all.push(findings::related(related, source).at(draft.location()));
            }
            if found.waiting > 0 {
                all.push(findings::left_out(found.waiting, source));
            }
            let is_in_memory = source == Source::Memory && config.memory == MemoryBackend::InMemory;
            if is_in_memory && found.compared == 0 {
                let message = phrase!(
                    "`in_memory` holds only the sessions that this process has completed",
                    "`in_memory` ne garde que les sessions terminées par ce processus"
                );
                all.push(Finding::new(&NO_MEMORY, message));
            }

            if !found.related.is_empty() {
                events.push(PossibleContradictionFlaggedEvent {
                    decision_summary: draft.design.text.clone(),
                    related: found.related,
                });
            }
            events.extend(found.events);
            embedding = found.embedding;
            compared = found.compared;
        }
        Err(GateError::Unavailable(why)) => {
            let message = phrase!(
                "{why}",
                "le modèle est indisponible (cause, en anglais : {why})"
            );
            all.push(Finding::new(&CANNOT_FIRE, message));
        }
        Err(error) => return Err(error),
    }

    if config.enabled
        && let Ok(project) = memory::namespace(cx.scope())
        && let Some(decision) = proposal(draft, &project, cx)
    {
        events.push(DesignProposedEvent {
            project,
            decision,
            memory: config.memory,
            embedding,
        });
    }
    let mut outcome = Outcome::from(all).summary("compared", compared).highlight(
        say!(
            cx.scope().lang,
            "Earlier decisions compared",
            "Décisions antérieures comparées"
        ),
        compared.to_string(),
    );
    outcome.events = events;
    Ok(outcome)
}

/// Oldest first, as far as their numbers tell. Nothing in them depends on the day or the machine.
fn entries(records: &[Record]) -> Vec<Entry> {
    let mut records = Vec::from_iter(records);
    records.sort_by_cached_key(|record| file_name::number(&record.file));

    let entry = |record: &Record| {
        let id = memory::id(&["file", &record.file, &record.design.text]);
        Entry::new(record.to_decision(id, Timestamp::UNIX_EPOCH), Vec::new())
    };
    records.into_iter().map(entry).collect()
}

/// A later design of the same stage, or with no stage of the same file and title, is a new draft of
/// the same decision.
fn proposal(draft: Draft, project: &str, cx: &Context) -> Option<Decision> {
    let session = cx.scope().session.as_deref()?;
    let file = draft.file.trim_start_matches("./");
    let id = match &cx.scope().stage {
        Some(stage) => memory::id(&[project, "stage", session, stage]),
        None => memory::id(&[project, "design", session, file, &draft.design.title]),
    };

    Some(Decision {
        id,
        title: draft.design.title,
        text: draft.design.text,
        decided_at: cx.now(),
        session_id: Some(session.to_owned()),
        file: None,
        retired: None,
    })
}
