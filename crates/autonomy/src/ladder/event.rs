//! What the ladder adds to the stream of the atoms' evidence. A demotion has no event: it follows
//! from an incident.

use gate_core::Digest;
use gate_events::atoms;
use serde::{Deserialize, Serialize};

use super::{AuditResult, Bar, Level};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub(super) enum LadderEvent {
    /// Also written when `reversible` changes.
    #[serde(rename = "AtomAddedEvent")]
    Added {
        atom: String,
        reversible: bool,
        by: String,
    },
    #[serde(rename = "AtomBarSetEvent")]
    BarSet { atom: String, bar: Bar, by: String },
    /// `dossier` is the very text that the verifier was given.
    #[serde(rename = "AtomPromotedEvent")]
    Promoted {
        atom: String,
        from: Level,
        to: Level,
        by: String,
        verification: String,
        dossier: String,
    },
    #[serde(rename = "AtomAuditDrawnEvent")]
    AuditDrawn {
        atom: String,
        months: Vec<String>,
        population: usize,
        seed: Digest,
        sample: Vec<String>,
    },
    #[serde(rename = "AtomAuditResultEvent")]
    Audited {
        atom: String,
        item: String,
        result: AuditResult,
        by: String,
        note: Option<String>,
    },
}

impl LadderEvent {
    pub(super) const TYPES: [&str; 5] = [
        atoms::ADDED,
        atoms::BAR_SET,
        atoms::PROMOTED,
        atoms::AUDIT_DRAWN,
        atoms::AUDITED,
    ];
}
