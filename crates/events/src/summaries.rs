//! The parts of a gate's `summary` that another crate reads.
//!
//! A summary is one JSON object. Each type here is some of its keys, and a gate may add others.

use gate_core::{EventError, Outcome};
use jiff::civil::Date;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

/// Some keys of a summary.
pub trait SummaryPart: Serialize + DeserializeOwned {
    /// Adds these keys to an outcome's summary.
    fn add_to<E>(&self, mut outcome: Outcome<E>) -> Outcome<E> {
        // Every part is a struct of plain data, which cannot fail to become an object.
        if let Ok(Value::Object(fields)) = serde_json::to_value(self) {
            outcome.summary.extend(fields);
        }
        outcome
    }

    /// Reads these keys from an outcome's summary.
    fn of<E>(outcome: &Outcome<E>) -> Result<Self, EventError> {
        Self::deserialize(&outcome.summary).map_err(EventError::Shape)
    }
}

/// From a gate that a workflow can [arm](gate_core::Arming), for the tally of its trial runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parsed {
    /// Whether the stage's answer had the form that the gate needs, right or wrong.
    pub parseable: bool,
}

impl SummaryPart for Parsed {}

/// From a gate that asks people.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Requested {
    /// The request that is open, or whose answer decided the check, if there is one.
    pub request_id: Option<String>,
}

impl SummaryPart for Requested {}

impl Requested {
    /// Names a request by its id.
    pub fn new(request_id: impl Into<String>) -> Self {
        Self {
            request_id: Some(request_id.into()),
        }
    }

    /// The request that an outcome names. Most name none.
    pub fn id_in<E>(outcome: &Outcome<E>) -> Option<String> {
        Self::of(outcome).ok()?.request_id
    }
}

/// From `parity`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Investigated {
    /// The investigation of the divergences, if there are any.
    pub investigation: Option<String>,
}

impl SummaryPart for Investigated {}

/// From a gate that checks a range of days, such as `reconcile`. An erased check keeps it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Days {
    /// The first day.
    pub from: Date,
    /// The last day, included.
    pub to: Date,
}

impl SummaryPart for Days {}

/// From `reconcile`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reconciled {
    /// The id of the bank account in the books.
    pub account: String,
    /// How many lines are on one side only, whether or not the findings list them all.
    pub unexplained: usize,
    /// The statement's balances, if it states them.
    pub bank_balance: Option<Balances>,
    /// The books' balances.
    pub book_balance: Balances,
}

impl SummaryPart for Reconciled {}

/// From `reconcile`: where the statement shows the lines of the books.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cleared {
    /// The period's matches. A long list is cut short.
    #[serde(default)]
    pub cleared: Vec<ClearedLines>,
}

impl SummaryPart for Cleared {}

/// Lines of the books, and the lines of the statement that they were matched with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClearedLines {
    /// JSON pointers into the snapshot that was checked.
    pub books: Vec<String>,
    /// None if the bank had cleared them before the period.
    pub bank: Vec<StatementLine>,
}

/// A transaction of a bank statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatementLine {
    /// The artifact's name, then its path in the artifact if that is a zip.
    pub file: String,
    /// Its line in that file, from 1.
    pub line: Option<u64>,
    /// The day it was booked.
    pub date: Date,
    /// A decimal string.
    pub amount: String,
}

/// An account's balances, as decimal strings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Balances {
    /// Before the first day.
    pub opening: String,
    /// After the last day.
    pub closing: String,
}

/// From `provenance`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extracted {
    /// Each value that was claimed, in the order of the claims.
    pub fields: Vec<ExtractedField>,
}

impl SummaryPart for Extracted {}

/// A value that was claimed to be in a source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExtractedField {
    /// The claim's name, such as `total`.
    pub name: String,
    /// The value, as the claim writes it.
    pub value: Value,
    /// Whether a source holds it.
    pub anchored: bool,
    /// Where it was found, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// What else the gate says, which no other crate reads.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

/// A place in a source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The SHA-256 of the source. An attachment has its own, which is not that of its mail.
    pub sha256: String,
    /// The value as it is printed there.
    pub text: String,
    /// What else the gate says, which no other crate reads.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}
