//! What is found for one claim.

use std::ops::Range;

use gate_core::{Location, Phrase, Rule, phrase};
use gate_events::summaries;
use serde::Serialize;

use crate::{Source, page::Place};

const MOST_CANDIDATES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Evidence {
    Text,
    Xml,
    Transaction,
    /// Worked out from other anchored values.
    Derived,
    /// The weakest.
    Ocr,
}

/// A place in a source.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Anchor {
    pub source: String,
    #[serde(skip)]
    pub sha256: String,
    pub evidence: Evidence,
    /// The value as it is printed.
    #[serde(skip)]
    pub text: String,
    pub quote: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The name of a transaction's sheet. `line` is then its row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    #[serde(flatten)]
    pub offsets: Option<Offsets>,
    /// The names of the claims that it is worked out from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<String>,
    /// An amount's currency, if the source shows it. In a document, only an operand is given one.
    #[serde(skip)]
    pub currency: Option<String>,
    /// Whether it is in the row or the transaction that was chosen for its group.
    #[serde(skip)]
    pub is_in_row: bool,
    /// The transaction's place in its statement, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transaction: Option<usize>,
    /// For a statement: whether it was pulled for this check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh: Option<bool>,
    /// Whether the embedded XML says the same.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub corroborated: bool,
    #[serde(skip)]
    pub is_pending: bool,
    /// Whether it has its role only because nothing speaks against it.
    #[serde(skip)]
    pub is_unlabelled: bool,
    /// Whether another value might as well have its role.
    #[serde(skip)]
    pub is_role_unconfirmed: bool,
}

/// A range of characters, which are Unicode code points counted from 0.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Offsets {
    pub start: usize,
    pub end: usize,
    /// `file`, or the JSON pointer of a page in what `gate inspect` prints.
    offsets_in: String,
}

impl Offsets {
    pub(crate) fn in_file(range: Range<usize>) -> Self {
        Self {
            start: range.start,
            end: range.end,
            offsets_in: "file".to_owned(),
        }
    }

    /// In the page's lines, with a newline between each two.
    pub(crate) fn in_page(place: &Place) -> Self {
        Self {
            start: place.span.start,
            end: place.span.end,
            offsets_in: format!("/pages/{}", place.page),
        }
    }
}

impl Anchor {
    pub(crate) fn new(source: &Source, evidence: Evidence, text: String, quote: String) -> Self {
        let sha256 = source.sha256.to_string();
        Self::unplaced(source.name.clone(), sha256, evidence, text, quote)
    }

    /// A value that is worked out has no place, and the source of its first operand.
    pub(crate) fn derived(first: &Self, text: String, working: String) -> Self {
        let source = first.source.clone();
        Self::unplaced(
            source,
            first.sha256.clone(),
            Evidence::Derived,
            text,
            working,
        )
    }

    fn unplaced(
        source: String,
        sha256: String,
        evidence: Evidence,
        text: String,
        quote: String,
    ) -> Self {
        Self {
            source,
            sha256,
            evidence,
            text,
            quote,
            page: None,
            bounds: None,
            line: None,
            sheet: None,
            offsets: None,
            operands: Vec::new(),
            currency: None,
            is_in_row: false,
            transaction: None,
            fresh: None,
            corroborated: false,
            is_pending: false,
            is_unlabelled: false,
            is_role_unconfirmed: false,
        }
    }

    pub(crate) fn location(&self) -> Location {
        let mut location = Location::new(&self.source);
        location.page = self.page;
        location.bounds = self.bounds;
        location.line = self.line;
        location
    }

    /// `transaction 3`, `page 2` or `line 7`.
    pub(crate) fn position(&self) -> Option<Phrase> {
        if let (Some(sheet), Some(row)) = (&self.sheet, self.line) {
            return Some(phrase!("row {row} of {sheet}", "ligne {row} de {sheet}"));
        }
        match (self.transaction, self.page, self.line) {
            (Some(number), ..) => Some(phrase!("transaction {number}", "opération {number}")),
            (_, Some(page), _) => Some(format!("page {page}").into()),
            (.., Some(line)) => Some(phrase!("line {line}", "ligne {line}")),
            _ => None,
        }
    }

    /// The place as the gate's summary gives it.
    pub(crate) fn summary(&self) -> summaries::Anchor {
        let details = match serde_json::to_value(self) {
            Ok(serde_json::Value::Object(details)) => details,
            _ => serde_json::Map::new(),
        };
        summaries::Anchor {
            sha256: self.sha256.clone(),
            text: self.text.clone(),
            details,
        }
    }
}

/// To a tenth, which also keeps a replay on another machine equal.
pub(crate) fn rounded(bounds: gate_documents::Bounds) -> [f64; 4] {
    bounds.map(|edge| (f64::from(edge) * 10.0).round() / 10.0)
}

/// Why a claim has no anchor.
#[derive(Debug, Clone)]
pub(crate) struct Miss {
    pub rule: &'static Rule,
    /// Worded to follow the value: "is not in the source".
    pub why: Phrase,
    /// Where the value is, if it is there at all.
    pub seen: Option<Anchor>,
    /// Nearest first.
    pub candidates: Vec<Anchor>,
}

pub(crate) type Found = Result<Anchor, Box<Miss>>;

impl Miss {
    pub(crate) fn new(
        rule: &'static Rule,
        why: impl Into<Phrase>,
        seen: Option<Anchor>,
    ) -> Box<Self> {
        Box::new(Self {
            rule,
            why: why.into(),
            seen,
            candidates: Vec::new(),
        })
    }
}

/// The items whose spellings are nearest, each spelling once. For `1204.60`, `1204.50` is near and
/// `37.18` is not: at most two thirds of the characters may differ.
pub(crate) fn nearest<'a, T>(
    wanted: &str,
    spellings: impl Iterator<Item = (&'a str, T)>,
) -> Vec<T> {
    struct Candidate<'a, T> {
        distance: usize,
        spelling: &'a str,
        item: T,
    }

    let mut best = Vec::<Candidate<T>>::new();
    let mut too_far = wanted.len().max(4) * 2 / 3 + 1;
    for (spelling, item) in spellings {
        if is_surely_as_far(wanted, spelling, too_far)
            || best.iter().any(|known| known.spelling == spelling)
        {
            continue;
        }
        let distance = strsim::osa_distance(wanted, spelling);
        if distance >= too_far {
            continue;
        }

        let index = best.partition_point(|other| other.distance <= distance);
        let candidate = Candidate {
            distance,
            spelling,
            item,
        };
        best.insert(index, candidate);
        best.truncate(MOST_CANDIDATES);
        if let Some(last) = best.get(MOST_CANDIDATES - 1) {
            too_far = last.distance;
        }
    }
    best.into_iter().map(|candidate| candidate.item).collect()
}

/// The difference in length and the characters that `b` lacks each bound the edit distance, and
/// cost far less to count.
fn is_surely_as_far(a: &str, b: &str, distance: usize) -> bool {
    let lacking = a.bytes().filter(|byte| !b.as_bytes().contains(byte));
    a.len().abs_diff(b.len()) >= distance || lacking.count() >= distance
}
