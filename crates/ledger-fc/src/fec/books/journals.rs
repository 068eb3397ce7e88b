//! Journals: their labels, which of them open the year, and their totals by month.

use std::collections::BTreeMap;

use gate_values::WordList;

use super::{
    Row, Totals,
    labels::{Labels, Owner},
    names::{Bytes, Names},
};
use crate::fec::{
    cell::{self, Day, shown},
    faults::{Faults, Line},
    field::Field,
    posting::Posting,
};

static OPENING_CODES: WordList = WordList::new(include_str!("../../../data/fec-opening-codes.txt"));
static OPENING_LABELS: WordList =
    WordList::new(include_str!("../../../data/fec-opening-labels.txt"));

#[derive(Default)]
pub(super) struct Journals(Names<Journal>);

#[derive(Default)]
struct Journal {
    label: Bytes,
    opens_year: Option<bool>,
    /// The month of the last line, as YYYYMM, or 0 if it is unknown.
    month: u32,
    /// That month's totals, which are kept out of `months` meanwhile to save a look-up on each
    /// line.
    current: Totals,
    months: BTreeMap<u32, Totals>,
}

/// What an entry needs to know of its journal.
#[derive(Clone, Copy)]
pub(super) struct JournalRef {
    pub(super) id: u32,
    pub(super) opens_year: bool,
}

impl Journals {
    #[inline]
    pub(super) fn post(
        &mut self,
        posting: &Posting<'_>,
        line: Line,
        labels: &mut Labels,
        faults: &mut Faults,
    ) -> JournalRef {
        let named = self.0.get_or_add(0, posting.journal);
        let id = named.id;
        let journal = &mut named.value;
        if journal.label.is_empty()
            && (journal.opens_year.is_none() || !posting.journal_label.is_empty())
        {
            journal.opens_year = Some(opens_year(posting.journal, posting.journal_label));
        }
        if !posting.journal.is_empty() {
            let owner = Owner {
                field: Field::JournalLib,
                id,
                code: posting.journal,
            };
            labels.check(
                owner,
                &mut journal.label,
                posting.journal_label,
                line,
                faults,
            );
        }
        journal
            .totals_of(posting.date.map_or(0, Day::month))
            .add(posting);
        JournalRef {
            id,
            opens_year: journal.opens_year == Some(true),
        }
    }

    /// By id.
    pub(super) fn codes(&self) -> Vec<&[u8]> {
        self.0
            .by_id()
            .into_iter()
            .map(|journal| journal.name.as_slice())
            .collect()
    }

    /// The totals by journal, and by journal and month.
    pub(super) fn close(&self) -> (Vec<Row>, Vec<Row>) {
        let mut journals = self.0.by_id();
        journals.sort_by_key(|journal| &journal.name);
        let mut by_journal = Vec::new();
        let mut by_month = Vec::new();
        for named in journals {
            let code = shown(&named.name);
            let mut months = named.value.months.clone();
            months.insert(named.value.month, named.value.current.clone());
            by_journal.push((
                [code.clone(), shown(&named.value.label)],
                months.values().sum(),
            ));
            for (month, totals) in months.into_iter().filter(|(_, totals)| totals.lines > 0) {
                let month = if month == 0 {
                    "?".to_owned()
                } else {
                    format!("{:04}-{:02}", month / 100, month % 100)
                };
                by_month.push(([code.clone(), month], totals));
            }
        }
        (by_journal, by_month)
    }
}

impl Journal {
    #[inline]
    fn totals_of(&mut self, month: u32) -> &mut Totals {
        if self.month != month {
            let resumed = self.months.remove(&month).unwrap_or_default();
            let left = std::mem::replace(&mut self.current, resumed);
            self.months.insert(self.month, left);
            self.month = month;
        }
        &mut self.current
    }
}

/// The format has no marker for opening lines, so this is a guess: the code `AN` and the label
/// `Reports à nouveau` each show one.
pub(in crate::fec) fn opens_year(code: &[u8], label: &[u8]) -> bool {
    let label = cell::text(label).to_lowercase();
    OPENING_CODES.contains_ignore_case(&cell::text(code))
        || OPENING_LABELS.iter().any(|word| label.contains(word))
}
