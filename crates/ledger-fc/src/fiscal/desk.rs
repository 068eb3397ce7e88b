//! What people do: close investigations, and sign off types of declaration.
//!
//! Each function reads the log through a context. Those that write return a [`Change`] for an engine to commit.

use std::collections::{BTreeMap, HashMap};

use gate_core::{Change, Context, GateError, Timestamp, log::Query};
use serde::Serialize;

use super::event::{
    Cause, Divergence, FiscalEvent, INVESTIGATIONS, SIGN_OFFS, atom_key, declaration_key,
    declaration_type, investigation_key,
};

/// A divergence, and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Investigation {
    /// Its id.
    pub id: String,
    /// When it was opened.
    pub opened_at: Timestamp,
    /// The atom that prepared the declaration.
    pub atom: Option<String>,
    /// The declaration's type.
    pub declaration: Option<String>,
    /// The period declared.
    pub period: Option<String>,
    /// The name of the prepared file.
    pub prepared: String,
    /// The name of the filed one.
    pub filed: String,
    /// The boxes that differ.
    pub divergences: Vec<Divergence>,
    /// How it ended, unless it is open.
    pub closed: Option<Closure>,
}

/// How an investigation ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Closure {
    /// Which side was wrong.
    pub cause: Cause,
    /// What was found.
    pub note: String,
    /// Who closed it.
    pub by: String,
    /// When.
    pub at: Timestamp,
}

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
    FiscalEvent::InvestigationClosedEvent {
        investigation_id: id.to_owned(),
        atom: found.atom.clone(),
        cause,
        note,
        by,
    }
    .written(INVESTIGATIONS, Investigation { closed, ..found })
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
    FiscalEvent::DeclarationSignedOffEvent {
        declaration,
        by,
        note,
    }
    .written(SIGN_OFFS, signed)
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
    FiscalEvent::SignOffWithdrawnEvent {
        declaration,
        by,
        note,
    }
    .written(SIGN_OFFS, signed)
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
    let (mut found, mut places) = (Vec::new(), HashMap::new());
    for stored in cx.read(query).await? {
        match stored.event.into_typed()? {
            FiscalEvent::InvestigationOpenedEvent {
                investigation_id: id,
                atom,
                declaration,
                period,
                prepared,
                filed,
                divergences,
            } => {
                // Two checks committed together may both have opened it.
                places.entry(id.clone()).or_insert_with(|| {
                    let (opened_at, closed) = (stored.at, None);
                    let opened = Investigation {
                        id,
                        opened_at,
                        atom,
                        declaration,
                        period,
                        prepared,
                        filed,
                        divergences,
                        closed,
                    };
                    found.push(opened);
                    found.len() - 1
                });
            }
            FiscalEvent::InvestigationClosedEvent {
                investigation_id,
                cause,
                note,
                by,
                ..
            } => {
                if let Some(opened) = places
                    .get(&investigation_id)
                    .and_then(|place| found.get_mut(*place))
                {
                    opened.closed = Some(Closure {
                        cause,
                        note,
                        by,
                        at: stored.at,
                    });
                }
            }
            _ => {}
        }
    }
    Ok(found)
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
