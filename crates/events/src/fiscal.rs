//! Tax declarations: their [investigations], and experts' sign-offs.

use std::{fmt, str::FromStr};

use gate_core::GateError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{atoms, investigations};

/// The stream of every sign-off. Its lookup key is [`declaration_key`].
pub const SIGN_OFFS_STREAM: &str = "__sign_offs__";

/// The type of [`FiscalEvent::DeclarationSignedOffEvent`].
pub const SIGNED_OFF: &str = "DeclarationSignedOffEvent";
/// The type of [`FiscalEvent::SignOffWithdrawnEvent`].
pub const SIGN_OFF_WITHDRAWN: &str = "SignOffWithdrawnEvent";
/// The type of [`FiscalEvent::FilingClearedEvent`].
pub const FILING_CLEARED: &str = "FilingClearedEvent";

/// The lookup key of a type of declaration.
pub fn declaration_key(declaration: &str) -> String {
    format!("declaration:{declaration}")
}

/// What the parity and filing gates record, and what people answer to them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum FiscalEvent {
    /// A prepared declaration differs from the filed one.
    InvestigationOpenedEvent {
        /// The id by which it is closed.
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
    InvestigationClosedEvent {
        /// The id under which it was opened.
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
    DeclarationSignedOffEvent {
        /// The type.
        declaration: String,
        /// The expert.
        by: String,
        /// What was validated.
        note: String,
    },
    /// A sign-off no longer holds.
    SignOffWithdrawnEvent {
        /// The type.
        declaration: String,
        /// Who withdrew it.
        by: String,
        /// Why.
        note: String,
    },
    /// A prepared declaration may go out.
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
    /// The `type` of each variant.
    pub const TYPES: [&str; 5] = [
        investigations::OPENED,
        investigations::CLOSED,
        SIGNED_OFF,
        SIGN_OFF_WITHDRAWN,
        FILING_CLEARED,
    ];

    /// The investigation that it opens or closes.
    pub fn investigation_id(&self) -> Option<&str> {
        match self {
            Self::InvestigationOpenedEvent {
                investigation_id, ..
            }
            | Self::InvestigationClosedEvent {
                investigation_id, ..
            } => Some(investigation_id),
            _ => None,
        }
    }

    /// The type of declaration that it names.
    pub fn declaration(&self) -> Option<&str> {
        match self {
            Self::InvestigationOpenedEvent { declaration, .. } => declaration.as_deref(),
            Self::InvestigationClosedEvent { .. } => None,
            Self::DeclarationSignedOffEvent { declaration, .. }
            | Self::SignOffWithdrawnEvent { declaration, .. }
            | Self::FilingClearedEvent { declaration, .. } => Some(declaration),
        }
    }

    /// Its lookup keys.
    pub fn keys(&self) -> Vec<String> {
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
            } => {
                let mut keys = Vec::from_iter(atom.as_deref().map(atoms::key));
                keys.push(investigations::key(investigation_id));
                keys
            }
            Self::DeclarationSignedOffEvent { declaration, .. }
            | Self::SignOffWithdrawnEvent { declaration, .. }
            | Self::FilingClearedEvent { declaration, .. } => vec![declaration_key(declaration)],
        }
    }
}
