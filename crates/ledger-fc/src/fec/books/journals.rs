//! Journals: their labels, which of them open the year, and their totals by month.

use std::collections::BTreeMap;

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

#[derive(Default)]
pub(super) struct Journals(Names<Journal>);

#[derive(Default)]
struct Journal {
    label: Bytes,
    opens_year: Option<bool>,
    /// The month of the last line, 0 if unknown, and its totals, which are kept out of `months` meanwhile.
    current: (u32, Totals),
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
        let (id, journal) = (named.id, &mut named.value);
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
            .turn_to(posting.date.map_or(0, Day::month))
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
        let (mut by_journal, mut by_month) = (Vec::new(), Vec::new());
        for named in journals {
            let (code, mut months) = (shown(&named.name), named.value.months.clone());
            months.extend([named.value.current.clone()]);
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
    fn turn_to(&mut self, month: u32) -> &mut Totals {
        if self.current.0 != month {
            let (left, totals) = std::mem::replace(
                &mut self.current,
                (month, self.months.remove(&month).unwrap_or_default()),
            );
            self.months.insert(left, totals);
        }
        &mut self.current.1
    }
}

/// The format has no marker for opening lines, so this is a guess.
fn opens_year(code: &[u8], label: &[u8]) -> bool {
    let label = cell::text(label).to_lowercase();
    ["AN", "RAN", "ANO", "ANV", "OUV"]
        .iter()
        .any(|known| code.eq_ignore_ascii_case(known.as_bytes()))
        || ["nouveau", "ouverture", "balance initiale"]
            .iter()
            .any(|word| label.contains(word))
}
