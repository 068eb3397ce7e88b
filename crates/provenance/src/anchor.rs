//! What is found for one claim.

use gate_core::{Location, Rule};
use gate_events::summaries;
use serde::Serialize;

use crate::Source;

const MOST_CANDIDATES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Evidence {
    Text,
    Xml,
    Transaction,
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
    /// The transaction's rank in its statement, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transaction: Option<usize>,
    /// For a statement: whether it was pulled for this check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh: Option<bool>,
    /// Whether the embedded XML says the same.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub corroborated: bool,
    #[serde(skip)]
    pub is_order_open: bool,
    #[serde(skip)]
    pub is_pending: bool,
    /// Whether it has its role only because nothing speaks against it.
    #[serde(skip)]
    pub is_unlabelled: bool,
}

impl Anchor {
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

impl Anchor {
    pub(crate) fn new(source: &Source, evidence: Evidence, text: String, quote: String) -> Self {
        Self {
            source: source.name.clone(),
            sha256: source.sha256.to_string(),
            evidence,
            text,
            quote,
            page: None,
            bounds: None,
            line: None,
            transaction: None,
            fresh: None,
            corroborated: false,
            is_order_open: false,
            is_pending: false,
            is_unlabelled: false,
        }
    }

    pub(crate) fn location(&self) -> Location {
        let mut location = Location::new(&self.source);
        (location.page, location.bounds, location.line) = (self.page, self.bounds, self.line);
        location
    }

    /// `page 2`, `line 7` or `transaction 3`.
    pub(crate) fn place(&self) -> Option<String> {
        let transaction = self.transaction.map(|rank| format!("transaction {rank}"));
        transaction
            .or(self.page.map(|page| format!("page {page}")))
            .or(self.line.map(|line| format!("line {line}")))
    }
}

/// To a tenth, which also keeps a replay on another machine equal.
pub(crate) fn rounded(bounds: gate_documents::Bounds) -> [f64; 4] {
    bounds.map(|edge| (f64::from(edge) * 10.0).round() / 10.0)
}

#[derive(Debug, Clone)]
pub(crate) struct Miss {
    pub rule: &'static Rule,
    pub why: String,
    /// Where the value is, if it is there at all.
    pub seen: Option<Anchor>,
    /// Nearest first.
    pub candidates: Vec<Anchor>,
}

pub(crate) type Found = Result<Anchor, Box<Miss>>;

impl Miss {
    pub(crate) fn of(
        rule: &'static Rule,
        why: impl Into<String>,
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

/// The few spellings that are nearest, each once.
pub(crate) fn nearest<'a, T>(
    wanted: &str,
    spellings: impl Iterator<Item = (&'a str, T)>,
) -> Vec<T> {
    let mut best = Vec::<(usize, &str, T)>::new();
    for (spelling, item) in spellings {
        let worst = best
            .get(MOST_CANDIDATES - 1)
            .map_or(wanted.len().max(4) * 2 / 3 + 1, |(distance, ..)| *distance);
        // The characters that one has and the other lacks bound the distance, and cost far less to count.
        let lacking = |a: &str, b: &str| {
            a.bytes()
                .filter(|byte| !b.as_bytes().contains(byte))
                .count()
        };
        if wanted.len().abs_diff(spelling.len()) >= worst
            || lacking(wanted, spelling) >= worst
            || best.iter().any(|(_, known, _)| *known == spelling)
        {
            continue;
        }
        let distance = strsim::osa_distance(wanted, spelling);
        if distance < worst {
            best.insert(
                best.partition_point(|(other, ..)| *other <= distance),
                (distance, spelling, item),
            );
            best.truncate(MOST_CANDIDATES);
        }
    }
    best.into_iter().map(|(.., item)| item).collect()
}
