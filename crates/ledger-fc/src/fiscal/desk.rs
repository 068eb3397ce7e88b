//! What people do: close investigations, and sign off types of declaration.
//!
//! Each function reads the log through a context. Those that write return a [`Change`] for an engine to commit.

use std::collections::BTreeMap;

use gate_core::{Change, Context, GateError, Timestamp, log::Query};
use gate_events::investigations::Investigations;
pub use gate_events::investigations::{Closure, Investigation};
use serde::Serialize;

use super::event::{
    Cause, FiscalEvent, INVESTIGATIONS, SIGN_OFFS, append, atom_key, declaration_key,
    declaration_type, investigation_key,
};

/// An expert's validation of the method for a type of declaration.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SignOff {
    /// The type.
    pub declaration: String,
    /// The expert.
    pub by: String,
    /// When.
    pub at: Timestamp,
    /// What was validated.
    pub note: String,
}

/// Every investigation, open or closed, oldest first.
pub async fn investigations(cx: &Context) -> Result<Vec<Investigation>, GateError> {
    fold_investigations(cx, Query::stream(INVESTIGATIONS)).await
}

/// The open investigations of one atom, or all of them, oldest first.
pub async fn open_investigations(
    cx: &Context,
    atom: Option<&str>,
) -> Result<Vec<Investigation>, GateError> {
    let query = atom
        .map(atom_key)
        .into_iter()
        .fold(Query::stream(INVESTIGATIONS), Query::key);
    let mut found = fold_investigations(cx, query).await?;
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
    let found = investigation(&cx, id).await?;
    let found = found.ok_or_else(|| {
        GateError::Input(format!(
            "there is no investigation `{id}`; `gate investigation list` shows the open ones"
        ))
    })?;
    if let Some(Closure { cause, by, .. }) = &found.closed {
        return Err(GateError::Input(format!(
            "`{id}` was already closed by {by}, as {cause}"
        )));
    }
    let (note, by) = (note.trim().to_owned(), person(by)?);
    let closed = Some(Closure {
        cause,
        note: note.clone(),
        by: by.clone(),
        at: cx.now(),
    });
    let event = FiscalEvent::InvestigationClosedEvent {
        investigation_id: id.to_owned(),
        atom: found.atom.clone(),
        cause,
        note,
        by,
    };
    append(INVESTIGATIONS, &event, Investigation { closed, ..found })
}

/// The sign-offs in force, by type.
pub async fn sign_offs(cx: &Context) -> Result<Vec<SignOff>, GateError> {
    fold_sign_offs(cx, Query::stream(SIGN_OFFS)).await
}

/// Records an expert's sign-off, in place of any earlier one for this type. The same one is not recorded twice.
pub async fn sign_off(
    cx: Context,
    declaration: &str,
    by: &str,
    note: &str,
) -> Result<Change<SignOff>, GateError> {
    let (declaration, by, note) = (
        declaration_type(declaration)?,
        person(by)?,
        note.trim().to_owned(),
    );
    if let Some(same) = sign_off_of(&cx, &declaration)
        .await?
        .filter(|known| known.by == by && known.note == note)
    {
        return Ok(Change::new(same));
    }
    let signed = SignOff {
        declaration: declaration.clone(),
        by: by.clone(),
        at: cx.now(),
        note: note.clone(),
    };
    let event = FiscalEvent::DeclarationSignedOffEvent {
        declaration,
        by,
        note,
    };
    append(SIGN_OFFS, &event, signed)
}

/// Withdraws a type's sign-off, and returns it. Nothing is deleted.
pub async fn withdraw(
    cx: Context,
    declaration: &str,
    by: &str,
    note: &str,
) -> Result<Change<SignOff>, GateError> {
    let (declaration, by, note) = (
        declaration_type(declaration)?,
        person(by)?,
        note.trim().to_owned(),
    );
    let signed = sign_off_of(&cx, &declaration).await?;
    let signed = signed
        .ok_or_else(|| GateError::Input(format!("{declaration} has no sign-off in force")))?;
    let event = FiscalEvent::SignOffWithdrawnEvent {
        declaration,
        by,
        note,
    };
    append(SIGN_OFFS, &event, signed)
}

pub(super) async fn investigation(
    cx: &Context,
    id: &str,
) -> Result<Option<Investigation>, GateError> {
    Ok(
        fold_investigations(cx, Query::stream(INVESTIGATIONS).key(investigation_key(id)))
            .await?
            .pop(),
    )
}

pub(super) async fn sign_off_of(
    cx: &Context,
    declaration: &str,
) -> Result<Option<SignOff>, GateError> {
    Ok(fold_sign_offs(
        cx,
        Query::stream(SIGN_OFFS).key(declaration_key(declaration)),
    )
    .await?
    .pop())
}

async fn fold_investigations(cx: &Context, query: Query) -> Result<Vec<Investigation>, GateError> {
    Ok(Investigations::of(cx.read(query).await?)?.into_all())
}

async fn fold_sign_offs(cx: &Context, query: Query) -> Result<Vec<SignOff>, GateError> {
    let mut in_force = BTreeMap::new();
    for stored in cx.read(query).await? {
        match stored.event.into_typed()? {
            FiscalEvent::DeclarationSignedOffEvent {
                declaration,
                by,
                note,
            } => in_force.insert(
                declaration.clone(),
                SignOff {
                    declaration,
                    by,
                    at: stored.at,
                    note,
                },
            ),
            FiscalEvent::SignOffWithdrawnEvent { declaration, .. } => in_force.remove(&declaration),
            _ => None,
        };
    }
    Ok(in_force.into_values().collect())
}

fn person(name: &str) -> Result<String, GateError> {
    match name.trim() {
        "" => Err(GateError::Input("a person's name is needed".to_owned())),
        name => Ok(name.to_owned()),
    }
}
