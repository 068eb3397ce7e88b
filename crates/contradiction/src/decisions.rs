//! What people do with the decisions of the context's project. A write returns a [`Change`] for an
//! engine to commit.

use std::collections::{HashMap, HashSet};

use gate_core::{Change, Context, GateError};
use serde::Serialize;

use crate::{
    ContradictionEvent::{DecisionRecordedEvent, DecisionSupersededEvent},
    Decision, Record, file_name,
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

/// Every decision in the log, oldest first, retired ones too.
pub async fn list(cx: &Context) -> Result<Vec<Decision>, GateError> {
    let (_, entries) = read_project(cx).await?;
    Ok(entries.into_iter().map(|entry| entry.decision).collect())
}

/// Records decisions from their files. A file that has changed replaces its decision; one that has
/// moved keeps it.
pub async fn import(cx: Context, records: &[Record]) -> Result<Change<Imported>, GateError> {
    let (project, entries) = read_project(&cx).await?;

    // A decision whose file is not among these may have moved, and is then known by its wording.
    let files: HashSet<&String> = records.iter().map(|record| &record.file).collect();
    let mut by_file = HashMap::new();
    let mut by_wording = HashMap::new();
    for entry @ Entry { decision, .. } in &entries {
        match &decision.file {
            Some(file) if files.contains(file) => by_file.insert(file, entry),
            Some(_) => by_wording.insert((&decision.title, &decision.text), entry),
            None => continue,
        };
    }

    let mut imported = Imported::default();
    let mut events = Vec::new();
    for record in records {
        let wording = (&record.design.title, &record.design.text);
        let old = by_file.get(&record.file).or(by_wording.get(&wording));
        let decision = decision_of(record, old.map(|old| &old.decision), &project, &cx);

        match old {
            Some(old) if old.is_same_as(&decision) => {
                imported.unchanged += 1;
                continue;
            }
            Some(_) => imported.updated.push(decision.clone()),
            None => imported.added.push(decision.clone()),
        }
        events.push(DecisionRecordedEvent {
            project: project.clone(),
            decision,
            embedding: None,
        });
    }
    memory::record(Change::new(imported), &events)
}

/// It keeps the id of the old one, and its date too if the record gives none.
fn decision_of(record: &Record, old: Option<&Decision>, project: &str, cx: &Context) -> Decision {
    let id = match old {
        Some(old) => old.id.clone(),
        None => memory::id(&[project, "file", &record.file, &record.design.text]),
    };
    record.to_decision(id, old.map_or(cx.now(), |old| old.decided_at))
}

/// Puts `old` out of force, and returns it; `new` is then in force, even if a person had superseded
/// it. Each is named by its id, its session, its file, or the number of its file.
pub async fn supersede(cx: Context, old: &str, new: &str) -> Result<Change<Decision>, GateError> {
    let (project, entries) = read_project(&cx).await?;
    let old = &find(&entries, old)?.decision;
    let new_entry = find(&entries, new)?;
    let new = &new_entry.decision;

    let retired = Some(memory::superseded_by(&new.id));
    let is_done_already = old.retired == retired && new.retired.is_none();
    let change = Change::new(Decision {
        retired,
        ..old.clone()
    });
    if is_done_already {
        return Ok(change);
    }

    if old.id == new.id {
        let message = "a decision cannot supersede itself";
        return Err(GateError::Input(message.to_owned()));
    }
    if let Some(why) = &new.retired
        && new_entry.superseded_by.is_none()
    {
        let message = format!("{} is out of force by its own file: {why}", new.id);
        return Err(GateError::Input(message));
    }

    let event = DecisionSupersededEvent {
        project,
        id: old.id.clone(),
        by: new.id.clone(),
    };
    memory::record(change, [&event])
}

/// The project's key, and its decisions.
async fn read_project(cx: &Context) -> Result<(String, Vec<Entry>), GateError> {
    let project = memory::namespace(cx.scope())?;
    let entries = memory::fold(memory::events(cx, &project).await?);
    Ok((project, entries))
}

fn find<'a>(entries: &'a [Entry], name: &str) -> Result<&'a Entry, GateError> {
    let matching = |test: fn(&Decision, &str) -> bool| {
        Vec::from_iter(entries.iter().filter(|entry| test(&entry.decision, name)))
    };
    let mut found = matching(has_full_name);
    if found.is_empty() {
        found = matching(has_short_name);
    }

    match found.as_slice() {
        [one] => Ok(one),
        [] => Err(GateError::Input(format!(
            "this project has no decision `{name}`; a session's design is one only once the \
             session is complete"
        ))),
        several => {
            let ids = Vec::from_iter(several.iter().map(|entry| entry.decision.id.as_str()));
            let ids = ids.join(", ");
            let message = format!("`{name}` may be any of {ids}; name it by its id");
            Err(GateError::Input(message))
        }
    }
}

fn has_full_name(decision: &Decision, name: &str) -> bool {
    decision.id == name
        || decision.session_id.as_deref() == Some(name)
        || decision.file.as_deref() == Some(name)
}

/// `docs/adr/0007-cache.md` is named by `0007-cache.md`, by `0007-cache` and by `7`.
fn has_short_name(decision: &Decision, name: &str) -> bool {
    let Some(path) = &decision.file else {
        return false;
    };
    let file = path.rsplit('/').next().unwrap_or(path);
    let stem = file.rsplit_once('.').map(|(stem, _)| stem);
    let number = file
        .split(|c: char| !c.is_ascii_digit())
        .find_map(|digits| digits.parse::<u64>().ok());

    let is_named = file == name || stem == Some(name) || file_name::record_name(path) == name;
    is_named || name.parse().is_ok_and(|given| number == Some(given))
}
