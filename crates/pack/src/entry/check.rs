//! A recorded check, and what its summary says of the books.

use std::collections::BTreeSet;

use gate_core::{Event, EventError, Finding, Verdict};
use gate_events::{
    checks::{Checked, CheckedArtifact},
    summaries::{
        Cleared, ClearedLines, Days, Extracted, ExtractedField, Investigated, Reconciled,
        SummaryPart,
    },
};

use super::{Body, Entry};
use crate::{Month, secrets};

/// The gates that judge the books as a whole, and not one piece of work.
const BOOK_GATES: [&str; 9] = [
    "append-only",
    "blockedlog",
    "coherence",
    "fec",
    "filing",
    "numbering",
    "parity",
    "reconcile",
    "vat",
];

#[derive(Debug)]
pub(crate) struct CheckBody {
    record: Checked,
    days: Option<Days>,
    reconciled: Option<Reconciled>,
    cleared: Option<Cleared>,
    extracted: Option<Extracted>,
    investigated: Option<Investigated>,
}

impl CheckBody {
    pub(super) fn read(event: &Event, session: &str, is_erased: bool) -> Result<Self, EventError> {
        let record = Checked::from_event(secrets::without_unshown_parts(event), session)?;
        let declared_days = declared_days(&record);
        let checked_days = summary_part(&record, "reconcile", is_erased)?;
        Ok(Self {
            days: declared_days.or(checked_days),
            reconciled: summary_part(&record, "reconcile", is_erased)?,
            cleared: summary_part(&record, "reconcile", is_erased)?,
            extracted: summary_part(&record, "provenance", is_erased)?,
            investigated: summary_part(&record, "parity", is_erased)?,
            record,
        })
    }
}

/// A part of the summary. It is an error if it is malformed in a check of the gate that writes it.
fn summary_part<T: SummaryPart>(
    record: &Checked,
    writer: &str,
    is_erased: bool,
) -> Result<Option<T>, EventError> {
    let is_expected = record.gate == writer && !is_erased && !record.outcome.summary.is_empty();
    match T::of(&record.outcome) {
        Err(error) if is_expected => Err(error),
        part => Ok(part.ok()),
    }
}

/// The period that `vat` says it checked, or else the one that a check was asked for.
fn declared_period(record: &Checked) -> Option<&str> {
    let checked = record.outcome.summary.get("period");
    let checked = checked.filter(|_| record.gate == "vat");
    checked.and_then(|it| it.as_str()).or(record.period())
}

fn declared_days(record: &Checked) -> Option<Days> {
    let stated = |key: &str| record.outcome.summary.get(key)?.as_str();
    if record.gate == "coherence" {
        return Some(Days {
            from: stated("opening")?.parse().ok()?,
            to: stated("closing")?.parse().ok()?,
        });
    }

    let (first, last) = Month::span(declared_period(record)?)?;
    Some(Days {
        from: first.first_day(),
        to: last.last_day(),
    })
}

/// An entry that is known to be a check.
#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) record: &'a Checked,
    body: &'a CheckBody,
}

impl Entry {
    pub(crate) fn check(&self) -> Option<Check<'_>> {
        let Body::Check(body) = &self.body else {
            return None;
        };
        Some(Check {
            entry: self,
            record: &body.record,
            body,
        })
    }
}

/// The checks among some entries.
pub(crate) fn checks<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
) -> impl Iterator<Item = Check<'a>> {
    entries.into_iter().filter_map(Entry::check)
}

impl<'a> Check<'a> {
    pub(crate) fn gate(self) -> &'a str {
        &self.record.gate
    }

    pub(crate) fn verdict(self) -> Verdict {
        self.record.outcome.verdict
    }

    pub(crate) fn findings(self) -> &'a [Finding] {
        &self.record.outcome.findings
    }

    pub(crate) fn artifacts(self) -> &'a [CheckedArtifact] {
        &self.record.artifacts
    }

    /// How many findings it counted beyond those that it listed.
    pub(crate) fn unlisted_findings(self) -> u64 {
        let counted = self.record.outcome.counts.values().copied();
        let listed = self.findings().iter().map(|finding| finding.occurrences);
        counted
            .fold(0, u64::saturating_add)
            .saturating_sub(listed.fold(0, u64::saturating_add))
    }

    /// The period of its tax return, as written.
    pub(crate) fn period(self) -> Option<&'a str> {
        declared_period(self.record)
    }

    /// The days that it says it is about.
    pub(crate) fn days(self) -> Option<Days> {
        self.body.days
    }

    /// Whether it is about a month, if it names its days.
    pub(crate) fn is_about(self, month: Month) -> Option<bool> {
        let days = self.days()?;
        Some(days.from <= month.last_day() && days.to >= month.first_day())
    }

    pub(crate) fn reconciled(self) -> Option<&'a Reconciled> {
        self.body.reconciled.as_ref()
    }

    /// The lines of the books that it found on a statement.
    pub(crate) fn cleared(self) -> &'a [ClearedLines] {
        self.body.cleared.as_ref().map_or(&[], |part| &part.cleared)
    }

    /// The values that it looked for in a document.
    pub(crate) fn extracted_fields(self) -> &'a [ExtractedField] {
        self.body
            .extracted
            .as_ref()
            .map_or(&[], |part| &part.fields)
    }

    pub(crate) fn investigation(self) -> Option<&'a str> {
        self.body.investigated.as_ref()?.investigation.as_deref()
    }

    pub(crate) fn is_of_book_gate(self) -> bool {
        BOOK_GATES.contains(&self.gate())
    }

    pub(crate) fn is_of_tax_return(self) -> bool {
        matches!(self.gate(), "filing" | "parity" | "vat")
    }

    /// Whether it may stand for the books: it was neither a drill's nor an agent's own.
    pub(crate) fn is_of_real_books(self, drills: &Drills<'_>) -> bool {
        !self.entry.is_confined && !drills.0.contains(self.entry.stream())
    }
}

/// The sessions that hold drills. Their checks are of a restored copy of the books.
pub(crate) struct Drills<'a>(BTreeSet<&'a str>);

impl<'a> Drills<'a> {
    pub(crate) fn among(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let sessions = entries.into_iter().filter_map(|entry| match &entry.body {
            Body::Duty(event) => event.drill_session(),
            _ => None,
        });
        Self(sessions.collect())
    }
}
