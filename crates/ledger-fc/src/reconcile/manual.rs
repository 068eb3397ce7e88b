//! Matches that a person makes by hand, and may undo.
//!
//! Each function reads the log through a context. Those that write return a [`Change`] for an
//! engine to commit.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gate_core::{Change, Context, Digest, GateError, Timestamp, log::Query};
use gate_events::matches::{MatchEvent, STREAM as MANUAL_MATCHES};
use serde::Serialize;
use serde_json::json;

use super::line::Side;

/// Lines that a person said belong together.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ManualMatch {
    /// `m` and a digest of its lines, so that the same lines always give the same id.
    pub id: String,
    /// The ids of the bank lines.
    pub bank: Vec<String>,
    /// The ids of the book lines.
    pub books: Vec<String>,
    /// Why they belong together.
    pub reason: String,
    /// Who said so.
    pub by: String,
    /// When it was recorded.
    pub at: Timestamp,
}

/// The manual matches in force, oldest first.
pub async fn matches(cx: &Context) -> Result<Vec<ManualMatch>, GateError> {
    read(cx, Query::stream(MANUAL_MATCHES)).await
}

/// Remembers a match, by the ids that findings print. One that is already in force is returned, and
/// not made twice.
pub async fn match_lines(
    cx: Context,
    bank: &[String],
    books: &[String],
    reason: &str,
    by: &str,
) -> Result<Change<ManualMatch>, GateError> {
    let bank = ids(bank, Side::Bank)?;
    let books = ids(books, Side::Books)?;
    let reason = reason.trim().to_owned();
    let by = by.to_owned();
    if reason.is_empty() {
        return Err(GateError::Input("a manual match needs a reason".to_owned()));
    }
    let id = format!(
        "m{}",
        Digest::of(json!([bank, books]).to_string()).short(11)
    );

    let mut query = Query::stream(MANUAL_MATCHES);
    for line in bank.iter().chain(&books) {
        query = query.key(line);
    }
    match read(&cx, query).await?.pop() {
        Some(same) if same.id == id => return Ok(Change::new(same)),
        Some(ManualMatch { id, .. }) => {
            return Err(GateError::Input(format!(
                "one of these lines is already in the match `{id}`; undo that one first"
            )));
        }
        None => {}
    }

    let event = MatchEvent::ManualMatchMadeEvent {
        match_id: id.clone(),
        bank: bank.clone(),
        books: books.clone(),
        reason: reason.clone(),
        by: by.clone(),
    };
    let made = ManualMatch {
        id,
        bank,
        books,
        reason,
        by,
        at: cx.now(),
    };
    write(&event, made)
}

/// Undoes a match, named by its id or by one of its lines, and returns it. Nothing is deleted.
pub async fn undo(cx: Context, id: &str, by: &str) -> Result<Change<ManualMatch>, GateError> {
    let found = read(&cx, Query::stream(MANUAL_MATCHES).key(id))
        .await?
        .into_iter()
        .find(|made| made.is_named(id));
    let made = found.ok_or_else(|| {
        GateError::Input(format!(
            "no manual match `{id}` is in force; `gate match` lists those that are"
        ))
    })?;
    write(
        &MatchEvent::ManualMatchUndoneEvent {
            match_id: made.id.clone(),
            by: by.to_owned(),
        },
        made,
    )
}

impl ManualMatch {
    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.bank).chain(&self.books)
    }

    fn is_named(&self, id: &str) -> bool {
        self.names().any(|name| name == id)
    }
}

fn write(event: &MatchEvent, made: ManualMatch) -> Result<Change<ManualMatch>, GateError> {
    let keys = Vec::from_iter(made.names().cloned());
    Ok(Change::new(made).event(MANUAL_MATCHES, event, keys)?)
}

async fn read(cx: &Context, query: Query) -> Result<Vec<ManualMatch>, GateError> {
    let mut in_force = HashMap::new();
    for stored in cx.read(query).await? {
        match stored.event.into_typed()? {
            MatchEvent::ManualMatchMadeEvent {
                match_id,
                bank,
                books,
                reason,
                by,
            } => {
                let made = ManualMatch {
                    id: match_id.clone(),
                    bank,
                    books,
                    reason,
                    by,
                    at: stored.at,
                };
                in_force.insert(match_id, (stored.seq, made));
            }
            MatchEvent::ManualMatchUndoneEvent { match_id, .. } => {
                in_force.remove(&match_id);
            }
        }
    }

    let by_age = BTreeMap::from_iter(in_force.into_values());
    Ok(by_age.into_values().collect())
}

fn ids(given: &[String], side: Side) -> Result<Vec<String>, GateError> {
    let ids = BTreeSet::from_iter(given.iter().map(|id| id.trim().to_lowercase()));
    let prefix = side.prefix();
    match ids.iter().find(|id| !side.is_id(id)) {
        Some(id) => Err(GateError::Input(format!(
            "`{id}` is not a {prefix} line's id; copy `{prefix}-…` from a finding"
        ))),
        None if ids.is_empty() => Err(GateError::Input(format!(
            "a match needs at least one {prefix} line"
        ))),
        None => Ok(ids.into_iter().collect()),
    }
}
