//! What people do with the decisions of the context's project. A write returns a [`Change`] for an engine to commit.

use std::collections::{HashMap, HashSet};

use gate_core::{Change, Context, GateError, Timestamp};
use serde::Serialize;

use crate::{
    ContradictionEvent, Decision, Record,
    event::DECISIONS,
    memory::{self, Entry},
};

/// What an import did.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// The new decisions.
    pub added: Vec<Decision>,
    /// Those whose file has changed.
    pub updated: Vec<Decision>,
    /// How many were known already.
    pub unchanged: usize,
}

async fn entries(cx: &Context) -> Result<(String, Vec<Entry>), GateError> {
    let project = memory::namespace(cx.scope())?;
    let entries = memory::fold(memory::events(cx, &project).await?);
    Ok((project, entries))
}

pub(crate) fn write<T>(
    change: Change<T>,
    event: &ContradictionEvent,
) -> Result<Change<T>, GateError> {
    Ok(change.event(DECISIONS, event, event.shared_key())?)
}

/// Every decision in the log, oldest first, retired ones too.
pub async fn list(cx: &Context) -> Result<Vec<Decision>, GateError> {
    Ok(entries(cx)
        .await?
        .1
        .into_iter()
        .map(|entry| entry.decision)
        .collect())
}

/// Records decisions from their files. A file that has changed replaces its decision; one that has moved keeps it.
pub async fn import(cx: Context, records: &[Record]) -> Result<Change<Imported>, GateError> {
    let (project, known) = entries(&cx).await?;
    let by_file = HashMap::<&str, &Entry>::from_iter(
        known
            .iter()
            .filter_map(|entry| Some((entry.decision.file.as_deref()?, entry))),
    );
    let files = HashSet::<&str>::from_iter(records.iter().map(|record| record.file.as_str()));
    let elsewhere = known.iter().filter(|entry| {
        entry
            .decision
            .file
            .as_deref()
            .is_some_and(|file| !files.contains(file))
    });
    let moved = HashMap::<_, &Entry>::from_iter(
        elsewhere.map(|entry| ((&entry.decision.title, &entry.decision.text), entry)),
    );
    let mut change = Change::new(Imported::default());
    for Record {
        file,
        design,
        date,
        retired,
    } in records
    {
        let id = memory::id(&[&project, "file", file, &design.text]);
        let old = by_file
            .get(file.as_str())
            .or_else(|| moved.get(&(&design.title, &design.text)));
        let dated = date.and_then(|date| format!("{date}T00:00Z").parse::<Timestamp>().ok());
        let decision = Decision {
            id: old.map_or(id, |old| old.decision.id.clone()),
            title: design.title.clone(),
            text: design.text.clone(),
            decided_at: dated
                .or(old.map(|old| old.decision.decided_at))
                .unwrap_or(cx.now()),
            session_id: None,
            file: Some(file.clone()),
            retired: retired.clone(),
        };
        match old {
            Some(old) if old.says(&decision) => {
                change.value.unchanged += 1;
                continue;
            }
            Some(_) => change.value.updated.push(decision.clone()),
            None => change.value.added.push(decision.clone()),
        }
        change = write(
            change,
            &ContradictionEvent::DecisionRecordedEvent {
                project: project.clone(),
                decision,
                embedding: None,
            },
        )?;
    }
    Ok(change)
}

/// Puts `old` out of force, and returns it; `new` is then in force, even if a person had superseded it.
/// Each is named by its id, its session, its file, or the number of its file.
pub async fn supersede(cx: Context, old: &str, new: &str) -> Result<Change<Decision>, GateError> {
    let (project, entries) = entries(&cx).await?;
    let (old, new) = (find(&entries, old)?, find(&entries, new)?);
    let retired = Some(format!("superseded by {}", new.id));
    let change = Change::new(Decision {
        retired: retired.clone(),
        ..old.clone()
    });
    let is_retired_by_file = entries
        .iter()
        .any(|entry| entry.decision.id == new.id && entry.superseded.is_none());
    match new.retired.as_ref().filter(|_| is_retired_by_file) {
        _ if old.retired == retired && new.retired.is_none() => Ok(change),
        _ if old.id == new.id => Err(GateError::Input(
            "a decision cannot supersede itself".to_owned(),
        )),
        Some(why) => Err(GateError::Input(format!(
            "{} is out of force by its own file: {why}",
            new.id
        ))),
        None => write(
            change,
            &ContradictionEvent::DecisionSupersededEvent {
                project,
                id: old.id.clone(),
                by: new.id.clone(),
            },
        ),
    }
}

fn find<'a>(entries: &'a [Entry], name: &str) -> Result<&'a Decision, GateError> {
    let number = |text: &str| {
        text.split(|c: char| !c.is_ascii_digit())
            .find_map(|digits| digits.parse::<u64>().ok())
    };
    let is_exact = |decision: &&Decision| {
        decision.id == name
            || [&decision.session_id, &decision.file]
                .iter()
                .any(|own| own.as_deref() == Some(name))
    };
    let is_near = |decision: &&Decision| {
        let base = decision
            .file
            .as_deref()
            .and_then(|file| file.rsplit('/').next());
        base.is_some_and(|base| {
            base == name
                || base.rsplit_once('.').is_some_and(|(stem, _)| stem == name)
                || name.parse().is_ok_and(|given| number(base) == Some(given))
        })
    };
    let all = entries.iter().map(|entry| &entry.decision);
    let exact = Vec::from_iter(all.clone().filter(is_exact));
    match if exact.is_empty() {
        Vec::from_iter(all.filter(is_near))
    } else {
        exact
    }
    .as_slice()
    {
        [one] => Ok(one),
        [] => Err(GateError::Input(format!(
            "this project has no decision `{name}`; a session's design is one only once the session is complete"
        ))),
        many => Err(GateError::Input(format!(
            "`{name}` may be any of {}; name it by its id",
            Vec::from_iter(many.iter().map(|decision| decision.id.as_str())).join(", ")
        ))),
    }
}
