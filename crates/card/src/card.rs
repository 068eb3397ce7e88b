use std::fmt::Display;

use gate_core::{Digest, Lang, Verdict, say};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What is known of the files of one request. A tool call has an empty card.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalCard {
    /// The files that a gate can put into words.
    pub drafts: Vec<WordedDraft>,
    /// The session's checks of these very bytes, oldest first.
    pub checks: Vec<CardCheck>,
    /// What the person should know first, such as a check that was never made.
    pub cautions: Vec<String>,
    /// Whether one of the checks would stop the work, or the card could not be read.
    pub has_failed_check: bool,
}

impl ApprovalCard {
    /// In place of a card that could not be read, which may have held a failed check.
    pub fn unavailable(why: impl Display, lang: Lang) -> Self {
        let caution = say!(
            lang,
            "The checks of these files could not be read: {why}",
            "Les contrôles de ces fichiers n'ont pas pu être lus : {why}"
        );
        Self {
            cautions: vec![caution],
            has_failed_check: true,
            ..Self::default()
        }
    }
}

/// A file of writes, in words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WordedDraft {
    /// The file's name, without its folder.
    pub name: String,
    /// The digest of the bytes that were put into words.
    #[schemars(with = "String")]
    pub sha256: Digest,
    /// Where the names in it come from.
    pub notes: Vec<String>,
    /// Every operation of the file, in its order.
    pub operations: Vec<WordedOperation>,
}

/// One write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WordedOperation {
    /// What it does. It holds none of the draft's own text.
    pub heading: String,
    /// What the draft calls it, such as `POST /invoices`.
    pub written: String,
    /// All that it sends.
    pub groups: Vec<ValueGroup>,
}

/// Values that belong together, such as those of an invoice's line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ValueGroup {
    /// The operation's own values have none.
    pub title: Option<String>,
    /// In reading order.
    pub values: Vec<MarkedValue>,
}

/// A value, and whether a source holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MarkedValue {
    /// What it is. For an unworded value, its key in the draft.
    pub label: String,
    /// The value. It may be the draft's own text, and hold anything.
    pub text: String,
    /// Which record it stands for, such as `no. 2 in the books`.
    pub note: Option<String>,
    /// Its mark.
    pub sourcing: Sourcing,
    /// Where it is anchored.
    pub source: Option<String>,
}

impl MarkedValue {
    /// A value that no source is known to hold.
    pub fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            text: text.into(),
            note: None,
            sourcing: Sourcing::Unsourced,
            source: None,
        }
    }
}

/// What stands behind a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Sourcing {
    /// A check found it in a source.
    Anchored,
    /// No check looked for it.
    Unsourced,
    /// A check looked for it, and did not find it.
    NotFound,
    /// It is in the draft, and is shown as it is written there.
    Unworded,
}

/// A recorded check of a file to approve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CardCheck {
    /// What it is to the person, such as `Rehearsal`, or else the gate's name.
    pub title: String,
    /// The gate.
    pub gate: String,
    /// Its place in the session's stream.
    pub seq: u64,
    /// The gate's own verdict, whatever its mode.
    pub verdict: Verdict,
    /// Which files it read, and who ran it.
    pub note: String,
    /// Why it may say less than it seems to.
    pub cautions: Vec<String>,
    /// What it found, or why it could not check.
    pub findings: Vec<String>,
}
