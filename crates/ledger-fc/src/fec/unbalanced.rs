//! The lines of each unbalanced entry, as a table. They are read again at the end, so that a sound
//! file pays nothing for them.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use gate_core::{ColumnKind, Lang, Table, Text, say};
use gate_values::Amount;

use super::{
    books::entry_name,
    cell::shown,
    excerpts::LineIndex,
    faults::Line,
    posting::{LineChecker, Posting},
};

/// Over all entries, which share them equally.
const MOST_ROWS: usize = 10_000;

const COLUMNS: [(Text, ColumnKind); 7] = [
    (Text::new("Entry", "Écriture"), ColumnKind::Text),
    (Text::new("Line", "Ligne"), ColumnKind::Number),
    (Text::new("Account", "Compte"), ColumnKind::Text),
    (Text::new("Account name", "Intitulé"), ColumnKind::Text),
    (Text::new("Label", "Libellé"), ColumnKind::Text),
    (Text::new("Debit", "Débit"), ColumnKind::Number),
    (Text::new("Credit", "Crédit"), ColumnKind::Number),
];

/// An entry whose debits and credits differ.
pub(super) struct Unbalanced {
    /// Its journal and number, such as `HA 4`.
    pub(super) name: String,
    /// The stretches of the year that it takes: one, unless it resumes after another entry.
    pub(super) stretches: Vec<Range<Line>>,
}

/// The lines that have been found of each entry.
pub(super) struct Listing<'a> {
    entries: &'a [Unbalanced],
    found: Mutex<Vec<Found>>,
}

#[derive(Clone, Default)]
struct Found {
    rows: Vec<Vec<String>>,
    debit: Amount,
    credit: Amount,
    /// Whether it has more lines than its share of the rows.
    is_cut: bool,
}

impl<'a> Listing<'a> {
    pub(super) fn of(entries: &'a [Unbalanced]) -> Self {
        Self {
            entries,
            found: Mutex::new(vec![Found::default(); entries.len()]),
        }
    }

    fn share(&self) -> usize {
        MOST_ROWS / self.entries.len().max(1)
    }

    /// Takes the entries' lines from a flat part, and reads no other.
    pub(super) fn read_flat(&self, index: &LineIndex) {
        let Some((layout, requirements)) = &index.flat else {
            return;
        };
        let mut wanted = Vec::new();
        for (rank, entry) in self.entries.iter().enumerate() {
            // Twice the share leaves room for blank lines, and shows whether the entry goes on.
            let lines = entry.stretches.iter().flat_map(|stretch| {
                stretch.start.max(index.lines.start)..stretch.end.min(index.lines.end)
            });
            for line in lines.take(2 * self.share()) {
                wanted.push((u64::from(line - index.lines.start) + 1, rank));
            }
        }

        index.fetch(wanted, |line, rank, text| {
            let cells = layout.cells(text, &layout.starts(text));
            let posting = LineChecker::new(*requirements).check(&cells);
            // A blank line or a row of totals may follow the entry.
            let number = shown(posting.number);
            let entry = self.entries.get(rank);
            if !number.is_empty() && entry.is_some_and(|entry| entry.name.ends_with(&number)) {
                self.add(rank, &posting, line);
            }
        });
    }

    /// Takes a posting if it is of one of the entries. XML cannot be entered at a line, so it is
    /// read again whole. `line` counts from the start of its part.
    pub(super) fn offer(&self, posting: &Posting<'_>, line: u64) {
        let name = entry_name(posting);
        if let Some(rank) = self.entries.iter().position(|entry| entry.name == name) {
            self.add(rank, posting, line);
        }
    }

    fn add(&self, rank: usize, posting: &Posting<'_>, line: u64) {
        let mut all = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let (Some(entry), Some(found)) = (self.entries.get(rank), all.get_mut(rank)) else {
            return;
        };
        if found.rows.len() == self.share() {
            found.is_cut = true;
            return;
        }

        found.debit += &posting.debit;
        found.credit += &posting.credit;
        found.rows.push(vec![
            entry.name.clone(),
            line.to_string(),
            shown(posting.account),
            shown(posting.account_label),
            shown(posting.label),
            unless_zero(&posting.debit),
            unless_zero(&posting.credit),
        ]);
    }

    pub(super) fn into_tables(self, lang: Lang) -> Vec<Table> {
        let found = self
            .found
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let entries = self.entries.iter().zip(found);
        entries
            .filter(|(_, found)| !found.rows.is_empty())
            .map(|(entry, found)| table(&entry.name, found, lang))
            .collect()
    }
}

fn table(name: &str, found: Found, lang: Lang) -> Table {
    let title = say!(
        lang,
        "Unbalanced entry {name}",
        "Écriture déséquilibrée {name}"
    );
    let total = if found.is_cut {
        let count = lang.number(found.rows.len());
        say!(
            lang,
            "Total of its first {count} lines",
            "Total de ses {count} premières lignes"
        )
    } else {
        "Total".to_owned()
    };

    let mut table = Table::new(title, COLUMNS.map(|(name, kind)| (name.get(lang), kind)));
    table.primary = true;
    table.rows = found.rows;
    table.footer = vec![String::new(); 4];
    table
        .footer
        .extend([total, found.debit.to_string(), found.credit.to_string()]);
    table
}

pub(super) fn unless_zero(amount: &Amount) -> String {
    if amount.is_zero() {
        String::new()
    } else {
        amount.to_string()
    }
}
