//! What a pack should hold and does not, and what was left open.

mod bank;
mod invoice;
mod month;
mod open;

use std::collections::BTreeMap;

use gate_core::{Digest, say};
use gate_values::Date;
use serde::Serialize;

pub(crate) use invoice::of_invoice;

use crate::{
    entry::{Body, Check, checks},
    files::CopyState,
    sections::Contents,
    words,
};

/// Evidence that is missing from a pack, or a matter left open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// A fixed name, such as `no-source`.
    pub kind: &'static str,
    /// The invoice, check or file concerned.
    pub subject: String,
    /// What is missing, in the pack's language.
    pub message: String,
}

impl Gap {
    /// The kind of gap of a month that is not over.
    pub(crate) const UNFINISHED_MONTH: &str = "unfinished-month";
    /// The kind of gap of a month in which the project recorded nothing.
    pub(crate) const EMPTY_MONTH: &str = "empty-month";
}

/// The gaps that were found so far about one subject.
struct Gaps {
    subject: String,
    found: Vec<Gap>,
}

impl Gaps {
    fn about(subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            found: Vec::new(),
        }
    }

    fn add(&mut self, kind: &'static str, message: String) {
        self.found.push(Gap {
            kind,
            subject: self.subject.clone(),
            message,
        });
    }
}

/// Every gap, from the most general to the most particular.
pub(crate) fn all(pack: &Contents<'_>) -> Vec<Gap> {
    let mut gaps = month::gaps(pack);
    gaps.extend(unreadable_records(pack));
    gaps.extend(of_book_checks(pack));
    gaps.extend(bank::gaps(pack));
    gaps.extend(open::gaps(pack));
    for linked in &pack.invoices {
        gaps.extend(of_invoice(linked, pack));
    }
    gaps.extend(of_files(pack));

    for gap in &mut gaps {
        gap.subject = pack.secrets.mask(&gap.subject).into_owned();
        gap.message = pack.secrets.mask(&gap.message).into_owned();
    }
    gaps
}

fn unreadable_records(pack: &Contents<'_>) -> Vec<Gap> {
    let lang = pack.lang;
    let mut gaps = Vec::new();
    for entry in pack.entries {
        if !matches!(entry.body, Body::Unreadable) {
            continue;
        }
        let seq = entry.seq;
        let what = words::event(entry.kind(), lang);
        gaps.push(Gap {
            kind: "unreadable-record",
            subject: words::stream(entry.stream(), lang).to_owned(),
            message: say!(
                lang,
                "Record {seq} ({what}) lacks the expected fields, so only the journal shows it.",
                "La ligne {seq} ({what}) n'a pas les champs attendus\u{a0}: seul le journal la \
                 montre."
            ),
        });
    }
    gaps
}

/// What a check of the books is about. A later check of the same thing replaces its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CheckSubject<'a> {
    gate: &'a str,
    account: Option<&'a str>,
    declaration: Option<&'a str>,
    days: Option<(Date, Date)>,
    /// The earlier books of an `append-only` check. A rewriting of them stays a gap, whatever
    /// came after.
    before: Option<Digest>,
}

impl<'a> CheckSubject<'a> {
    fn of(check: Check<'a>) -> Self {
        Self {
            gate: check.gate(),
            account: check.reconciled().map(|summary| summary.account.as_str()),
            declaration: check.record.declaration(),
            days: check.days().map(|days| (days.from, days.to)),
            before: check.record.input("before").map(|file| file.digest),
        }
    }
}

/// The checks that were never made, and those whose last result did not pass.
fn of_book_checks(pack: &Contents<'_>) -> Vec<Gap> {
    let lang = pack.lang;
    let mut latest = BTreeMap::new();
    for check in checks(pack.entries) {
        if !check.is_of_book_gate() || !pack.concerns(check) {
            continue;
        }
        let subject = CheckSubject::of(check);
        // A check that could not be made names no account, and any later one makes up for it.
        latest.remove(&CheckSubject {
            account: None,
            days: None,
            ..subject
        });
        latest.insert(subject, check);
    }

    let mut gaps = Vec::new();
    for gate in ["numbering", "reconcile"] {
        if latest.keys().all(|subject| subject.gate != gate) {
            gaps.push(Gap {
                kind: "check-missing",
                subject: words::gate(gate, lang).to_owned(),
                message: say!(
                    lang,
                    "This check was not made for the month.",
                    "Ce contrôle n'a pas été fait pour le mois."
                ),
            });
        }
    }
    for check in latest.values().filter(|check| !check.verdict().proceeds()) {
        let when = pack.time(check.entry.at);
        let result = words::verdict(check.verdict(), lang).text;
        gaps.push(Gap {
            kind: "check-failed",
            subject: words::gate(check.gate(), lang).to_owned(),
            message: say!(
                lang,
                "Result on {when}: {result}.",
                "Résultat du {when}\u{a0}: {result}."
            ),
        });
    }
    gaps
}

fn of_files(pack: &Contents<'_>) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for copy in pack.copies.values() {
        let kind = match copy.state {
            CopyState::Exact(_) => continue,
            CopyState::Masked(_) => "file-masked",
            CopyState::Withheld => "file-withheld",
            CopyState::Lost => "file-lost",
        };
        if let Some(remark) = copy.state.remark() {
            gaps.push(Gap {
                kind,
                subject: copy.name.clone(),
                message: remark.get(pack.lang).to_owned(),
            });
        }
    }
    gaps
}
