//! Experts' sign-offs of types of declaration, which the filing gate waits for.
//!
//! Each function reads the log through a context. Those that write return a [`Change`] for an
//! engine to commit.

use std::collections::BTreeMap;

use gate_core::{Change, Context, GateError, Timestamp, log::Query};
use gate_events::fiscal::{SIGN_OFFS_STREAM as SIGN_OFFS, declaration_key};
use serde::Serialize;

use super::event::{FiscalEvent, append, declaration_type, person};

/// An expert's validation of the method for a type of declaration.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SignOff {
    /// The type of declaration, such as `CA3`.
    pub declaration: String,
    /// The expert.
    pub by: String,
    /// When it was recorded.
    pub at: Timestamp,
    /// What was validated.
    pub note: String,
}

/// The sign-offs in force, by type.
pub async fn in_force(cx: &Context) -> Result<Vec<SignOff>, GateError> {
    read(cx, Query::stream(SIGN_OFFS)).await
}

/// Records an expert's sign-off, in place of any earlier one for this type. The same one is not
/// recorded twice.
pub async fn sign(
    cx: Context,
    declaration: &str,
    by: &str,
    note: &str,
) -> Result<Change<SignOff>, GateError> {
    let declaration = declaration_type(declaration)?;
    let by = person(by)?;
    let note = note.trim().to_owned();

    if let Some(same) = find(&cx, &declaration).await?
        && same.by == by
        && same.note == note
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
    let declaration = declaration_type(declaration)?;
    let by = person(by)?;
    let note = note.trim().to_owned();
    let signed = find(&cx, &declaration).await?;
    let signed = signed
        .ok_or_else(|| GateError::Input(format!("{declaration} has no sign-off in force")))?;
    let event = FiscalEvent::SignOffWithdrawnEvent {
        declaration,
        by,
        note,
    };
    append(SIGN_OFFS, &event, signed)
}

pub(super) async fn find(cx: &Context, declaration: &str) -> Result<Option<SignOff>, GateError> {
    let query = Query::stream(SIGN_OFFS).key(declaration_key(declaration));
    Ok(read(cx, query).await?.pop())
}

async fn read(cx: &Context, query: Query) -> Result<Vec<SignOff>, GateError> {
    let mut in_force = BTreeMap::new();
    for stored in cx.read(query).await? {
        match stored.event.into_typed()? {
            FiscalEvent::DeclarationSignedOffEvent {
                declaration,
                by,
                note,
            } => {
                let signed = SignOff {
                    declaration,
                    by,
                    at: stored.at,
                    note,
                };
                in_force.insert(signed.declaration.clone(), signed);
            }
            FiscalEvent::SignOffWithdrawnEvent { declaration, .. } => {
                in_force.remove(&declaration);
            }
            _ => {}
        }
    }
    Ok(in_force.into_values().collect())
}
