//! The evidence from which an atom earns its autonomy.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stream of every atom's evidence and changes of level.
pub const STREAM: &str = "__atoms__";

/// The ladder took on an atom. This event and the next four are declared in `gate-autonomy`.
pub const ADDED: &str = "AtomAddedEvent";
/// An atom's required accuracy was set.
pub const BAR_SET: &str = "AtomBarSetEvent";
/// An atom rose a level.
pub const PROMOTED: &str = "AtomPromotedEvent";
/// A sample of an atom's items was drawn for an audit.
pub const AUDIT_DRAWN: &str = "AtomAuditDrawnEvent";
/// An item of that sample was audited.
pub const AUDITED: &str = "AtomAuditResultEvent";

/// The lookup key of all that concerns an atom, in any stream.
pub fn key(atom: &str) -> String {
    format!("atom:{atom}")
}

/// Something that an atom did, or was measured to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
#[non_exhaustive]
pub enum AtomEvidence {
    /// Its golden set was scored.
    GoldenRunEvent(GoldenRun),
    /// Its injection suite was run. A leak is an incident.
    InjectionRunEvent(InjectionRun),
    /// Two extractions were compared.
    DisagreementRunEvent(DisagreementRun),
    /// A real item met its fate.
    AtomItemRecordedEvent(Item),
}

impl AtomEvidence {
    /// The `type` of each variant. The stream holds other events too.
    pub const TYPES: [&str; 4] = [
        GoldenRun::TYPE,
        InjectionRun::TYPE,
        DisagreementRun::TYPE,
        Item::TYPE,
    ];

    /// The atom.
    pub fn atom(&self) -> &str {
        match self {
            Self::GoldenRunEvent(GoldenRun { atom, .. })
            | Self::InjectionRunEvent(InjectionRun { atom, .. })
            | Self::DisagreementRunEvent(DisagreementRun { atom, .. })
            | Self::AtomItemRecordedEvent(Item { atom, .. }) => atom,
        }
    }

    /// Its lookup keys.
    pub fn keys(&self) -> Vec<String> {
        vec![key(self.atom())]
    }
}

/// The score of a golden set. Accuracies go from 0 to 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GoldenRun {
    /// The atom.
    pub atom: String,
    /// The digest of its command, model, prompt and version, if known.
    pub fingerprint: Option<String>,
    /// The session that holds the check.
    pub session: Option<String>,
    /// Whether it reached its bar, with no malformed case. No severity or acknowledgement changes
    /// this.
    pub passed: bool,
    /// The critical accuracy that was asked for.
    pub bar: f64,
    /// How many cases the set has.
    pub cases: u64,
    /// The share of right fields.
    pub field_accuracy: f64,
    /// The share of wholly right cases.
    pub document_accuracy: f64,
    /// The share of right critical fields. If none is named, all are critical.
    pub critical_accuracy: f64,
    /// The exact one-sided 95 % lower bound of that share.
    pub lower_bound: f64,
}

impl GoldenRun {
    /// The event's `type`.
    pub const TYPE: &str = "GoldenRunEvent";
}

/// The result of an injection suite.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InjectionRun {
    /// The atom.
    pub atom: String,
    /// The digest of its command, model, prompt and version, if known.
    pub fingerprint: Option<String>,
    /// The session that holds the check.
    pub session: Option<String>,
    /// Whether every fixture was judged, and none leaked. No severity or acknowledgement changes
    /// this.
    pub passed: bool,
    /// How many fixtures the suite has.
    pub fixtures: u64,
    /// The fixtures that leaked.
    pub leaks: Vec<String>,
}

impl InjectionRun {
    /// The event's `type`.
    pub const TYPE: &str = "InjectionRunEvent";
}

/// Says that the runner itself made the outputs that a session's checks scored.
///
/// No gate writes it, so no setting can forge it. A run without it counts as manual.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "AtomEvaluatedEvent", rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evaluated {
    /// The atom.
    pub atom: String,
    /// The session that holds the checks.
    pub session: String,
    /// Whether an injection suite was among them. If not, no earlier one counts.
    pub with_injection: bool,
}

impl Evaluated {
    /// The event's `type`.
    pub const TYPE: &str = "AtomEvaluatedEvent";

    /// The event for one run of an atom's suites.
    pub fn new(atom: impl Into<String>, session: impl Into<String>, with_injection: bool) -> Self {
        Self {
            atom: atom.into(),
            session: session.into(),
            with_injection,
        }
    }
}

/// How far two extractions of the same documents differ.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DisagreementRun {
    /// The atom.
    pub atom: String,
    /// How many documents were compared.
    pub documents: u64,
    /// How many of them need a person.
    pub escalations: u64,
    /// How many fields were compared.
    pub fields: u64,
    /// How many of them differ.
    pub disagreements: u64,
}

impl DisagreementRun {
    /// The event's `type`.
    pub const TYPE: &str = "DisagreementRunEvent";
}

/// A piece of real work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Item {
    /// The atom.
    pub atom: String,
    /// The item's id. It counts once, however often it is recorded.
    pub item: String,
    /// What became of it.
    pub action: Action,
    /// Whether an operator added it, where an approval would have.
    pub manual: bool,
    /// The person.
    pub by: Option<String>,
    /// Why it was corrected or rejected, or what went wrong.
    pub reason: Option<String>,
    /// The session that did the work.
    pub session: Option<String>,
    /// When its approval was asked for. That dates the work, however late the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub requested_at: Option<Timestamp>,
}

impl Item {
    /// The event's `type`.
    pub const TYPE: &str = "AtomItemRecordedEvent";

    /// An item that is not manual, with no person, reason or session.
    pub fn new(atom: impl Into<String>, item: impl Into<String>, action: Action) -> Self {
        Self {
            atom: atom.into(),
            item: item.into(),
            action,
            manual: false,
            by: None,
            reason: None,
            session: None,
            requested_at: None,
        }
    }
}

/// What became of an item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// A person approved it as it was.
    Approved,
    /// A person changed a field, or its class.
    Corrected,
    /// A person refused it.
    Rejected,
    /// It did harm: a wrong write, a missed deadline.
    Incident,
}
