//! The investigations that the parity gate opens, and that a person closes.
//!
//! Each function reads the log through a context. [`close`] returns a [`Change`] for an engine to
//! commit.

use gate_core::{Change, Context, GateError, log::Query};
pub(super) use gate_events::investigations::Closure;
pub use gate_events::investigations::Investigation;
use gate_events::{
    atoms,
    investigations::{Investigations, STREAM, key},
};

use super::{
    Cause, FiscalEvent,
    event::{append, person},
};

/// Every investigation, open or closed, oldest first.
pub async fn all(cx: &Context) -> Result<Vec<Investigation>, GateError> {
    read(cx, Query::stream(STREAM)).await
}

/// The open investigations of one atom, or of all, oldest first.
pub async fn open(cx: &Context, atom: Option<&str>) -> Result<Vec<Investigation>, GateError> {
    let mut query = Query::stream(STREAM);
    if let Some(atom) = atom {
        query = query.key(atoms::key(atom));
    }
    let mut found = read(cx, query).await?;
    found.retain(|investigation| investigation.closed.is_none());
    Ok(found)
}

/// Closes an open investigation with its cause. The note may be empty.
pub async fn close(
    cx: Context,
    id: &str,
    cause: Cause,
    note: &str,
    by: &str,
) -> Result<Change<Investigation>, GateError> {
    let Some(mut investigation) = find(&cx, id).await? else {
        return Err(GateError::Input(format!(
            "there is no investigation `{id}`; `gate investigation list` shows the open ones"
        )));
    };
    if let Some(Closure { cause, by, .. }) = &investigation.closed {
        return Err(GateError::Input(format!(
            "`{id}` was already closed by {by}, as {cause}"
        )));
    }

    let closure = Closure {
        cause,
        note: note.trim().to_owned(),
        by: person(by)?,
        at: cx.now(),
    };
    let event = FiscalEvent::InvestigationClosedEvent {
        investigation_id: id.to_owned(),
        atom: investigation.atom.clone(),
        cause,
        note: closure.note.clone(),
        by: closure.by.clone(),
    };
    investigation.closed = Some(closure);
    append(STREAM, &event, investigation)
}

pub(super) async fn find(cx: &Context, id: &str) -> Result<Option<Investigation>, GateError> {
    let query = Query::stream(STREAM).key(key(id));
    Ok(read(cx, query).await?.pop())
}

async fn read(cx: &Context, query: Query) -> Result<Vec<Investigation>, GateError> {
    let events = cx.read(query).await?;
    Ok(Investigations::of(events)?.into_all())
}
