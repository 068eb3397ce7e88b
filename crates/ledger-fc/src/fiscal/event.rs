//! Stores keep these shapes and their lookup keys for ever: a field may only be added, with a default.

use std::{fmt, str::FromStr};

use gate_core::{Change, GateError};
pub(super) use gate_events::atoms::key as atom_key;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stream of every investigation. Its lookup keys are `investigation:ID` and `atom:NAME`.
pub(super) const INVESTIGATIONS: &str = gate_events::investigations::STREAM;
/// The stream of every sign-off. Its lookup key is `declaration:TYPE`.
pub(super) const SIGN_OFFS: &str = "__sign_offs__";

/// What the parity and filing gates, and their desk, record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum FiscalEvent {
    /// A prepared declaration differs from the filed one.
    #[non_exhaustive]
    InvestigationOpenedEvent {
        /// Its id.
        investigation_id: String,
        /// The atom that prepared the declaration.
        atom: Option<String>,
        /// The declaration's type.
        declaration: Option<String>,
        /// The period declared.
        period: Option<String>,
        /// The name of the prepared file.
        prepared: String,
        /// The name of the filed one.
        filed: String,
        /// The boxes that differ: the first 200.
        divergences: Vec<Divergence>,
    },
    /// A person found the cause.
    #[non_exhaustive]
    InvestigationClosedEvent {
        /// Its id.
        investigation_id: String,
        /// The atom that prepared the declaration.
        atom: Option<String>,
        /// Which side was wrong.
        cause: Cause,
        /// What was found.
        note: String,
        /// Who closed it.
        by: String,
    },
    /// An expert validated the method for a type of declaration.
    #[non_exhaustive]
    DeclarationSignedOffEvent {
        /// The type.
        declaration: String,
        /// The expert.
        by: String,
        /// What was validated.
        note: String,
    },
    /// A sign-off no longer holds.
    #[non_exhaustive]
    SignOffWithdrawnEvent {
        /// The type.
        declaration: String,
        /// Who withdrew it.
        by: String,
        /// Why.
        note: String,
    },
    /// A prepared declaration may go out.
    #[non_exhaustive]
    FilingClearedEvent {
        /// The type.
        declaration: String,
        /// The SHA-256 of the prepared file.
        sha256: String,
        /// The expert whose sign-off it relied on.
        signed_off_by: String,
    },
}

/// A box that differs. Amounts are whole euros.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Divergence {
    /// The box.
    #[serde(rename = "box")]
    pub name: String,
    /// What was prepared, unless the box was blank.
    pub prepared: Option<String>,
    /// What was filed, unless the box was blank.
    pub filed: Option<String>,
}

/// Which side of a divergence was wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The books, or what was filed from them.
    BooksError,
    /// The atom that prepared the declaration.
    AtomError,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Reads `books` or `atom`, with or without `-error`.
impl FromStr for Cause {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let lower = text.trim().to_lowercase();
        match lower
            .trim_end_matches("error")
            .trim_end_matches(['-', '_', ' '])
        {
            "books" | "book" => Ok(Self::BooksError),
            "atom" => Ok(Self::AtomError),
            _ => Err(GateError::Input(format!(
                "`{text}` is not a cause; write `books` or `atom`"
            ))),
        }
    }
}

impl FiscalEvent {
    pub(super) fn keys(&self) -> Vec<String> {
        match self {
            Self::InvestigationOpenedEvent {
                investigation_id,
                atom,
                ..
            }
            | Self::InvestigationClosedEvent {
                investigation_id,
                atom,
                ..
            } => atom
                .as_deref()
                .map(atom_key)
                .into_iter()
                .chain([investigation_key(investigation_id)])
                .collect(),
            Self::DeclarationSignedOffEvent { declaration, .. }
            | Self::SignOffWithdrawnEvent { declaration, .. }
            | Self::FilingClearedEvent { declaration, .. } => vec![declaration_key(declaration)],
        }
    }

    pub(super) fn written<T>(&self, stream: &str, value: T) -> Result<Change<T>, GateError> {
        Ok(Change::new(value).event(stream, self, self.keys())?)
    }
}

pub(super) fn investigation_key(id: &str) -> String {
    format!("investigation:{id}")
}

pub(super) fn declaration_key(declaration: &str) -> String {
    format!("declaration:{declaration}")
}

/// One spelling for a type of declaration, so that `ca3` and `3310-CA3-SD` share a sign-off.
pub(super) fn declaration_type(text: &str) -> Result<String, GateError> {
    let name = String::from_iter(
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_uppercase),
    );
    match name.as_str() {
        "3310CA3" | "3310CA3SD" => Ok("CA3".to_owned()),
        _ if (1..=100).contains(&name.len()) => Ok(name),
        _ => Err(GateError::Setting(format!(
            "`{text}` is not a type of declaration, such as CA3"
        ))),
    }
}
