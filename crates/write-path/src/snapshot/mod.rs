//! The books at one moment, without what the profile lists as harmless.

mod read;

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use gate_values::Amount;
use jiff::tz::{self, TimeZone};

use crate::{
    cell::{Cells, code},
    profile::{Layout, Profile},
};

/// The invoices that bear each number. Two ledgers may share one.
type Numbers<'p> = HashMap<String, Vec<Key<'p>>>;

/// An invoice's ledger and id. Other records have no ledger.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key<'p> {
    /// The snapshot's key for the list of invoices, such as `supplierinvoices`.
    pub ledger: &'p str,
    /// In a manifest, also an alias (`@acme`) or a lookup (`#thirdparty:code=CU-1`).
    pub id: String,
}

impl<'p> Key<'p> {
    pub(crate) fn new(ledger: &'p str, id: &str) -> Self {
        Self {
            ledger,
            id: code(id).to_owned(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Record<'p> {
    /// Its own key; for a payment or a file, that of its invoice.
    pub key: Key<'p>,
    pub cells: Cells<'p>,
    pub lines: Vec<Cells<'p>>,
    pub pointer: String,
    pub span: Range<usize>,
}

/// Records in the snapshot's order, found by key.
#[derive(Debug, Default)]
pub(crate) struct Table<'p> {
    pub rows: Vec<Record<'p>>,
    index: HashMap<Key<'p>, Vec<usize>>,
}

impl<'p> Table<'p> {
    fn push(&mut self, record: Record<'p>) {
        self.index
            .entry(record.key.clone())
            .or_default()
            .push(self.rows.len());
        self.rows.push(record);
    }

    pub fn all<'a>(&'a self, key: &Key<'p>) -> impl Iterator<Item = &'a Record<'p>> + use<'a, 'p> {
        self.index
            .get(key)
            .into_iter()
            .flatten()
            .filter_map(|row| self.rows.get(*row))
    }

    pub fn get(&self, key: &Key<'p>) -> Option<&Record<'p>> {
        self.all(key).next()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Draft,
    Open,
    Closed,
    Abandoned,
}

#[derive(Debug)]
pub(crate) struct Snapshot<'p> {
    pub profile: &'p Profile,
    pub zone: TimeZone,
    pub invoices: Table<'p>,
    pub parties: Table<'p>,
    pub payments: Table<'p>,
    pub bank: Table<'p>,
    pub files: Table<'p>,
    /// The firm's own bank accounts.
    pub accounts: Table<'p>,
    pub party_accounts: Table<'p>,
    /// By their bank line.
    pub bank_links: Table<'p>,
    /// What deposits and credit notes leave to be deducted or applied.
    pub credits: Table<'p>,
    pub salaries: Table<'p>,
    /// By their salary.
    pub salary_payments: Table<'p>,
    /// Exchange rates, by their currency.
    pub rates: Table<'p>,
    /// The records of the profile's `lists`, whose name stands for a ledger in their key.
    pub listed: Table<'p>,
    /// Every other key of the file, as one record each.
    pub sections: Table<'p>,
    /// The profile's sections that the file lacks.
    pub absent: Vec<&'p str>,
    /// The same, among those that a snapshot need not have.
    pub omitted: Vec<&'p str>,
    /// Why it may not be the whole books, as noted when it was taken.
    pub warnings: Vec<String>,
    numbers: Numbers<'p>,
    /// The places in `credits`, by the id of their source.
    credit_sources: HashMap<String, Vec<usize>>,
}

/// With no zone, a local midnight is taken for the nearest day.
pub(crate) fn unknown_zone() -> TimeZone {
    TimeZone::fixed(tz::offset(12))
}

impl<'p> Snapshot<'p> {
    /// The sum of an invoice's payments and applied credits.
    pub fn paid(&self, invoice: &Key<'p>) -> Amount {
        let payments = self.payments.all(invoice);
        payments
            .filter_map(|payment| payment.cells.number("amount"))
            .sum()
    }

    /// The sum of a salary's payments.
    pub fn salary_paid(&self, salary: &Key<'p>) -> Amount {
        let payments = self.salary_payments.all(salary);
        payments
            .filter_map(|payment| payment.cells.number("amount"))
            .sum()
    }

    /// The ids of the bank lines that the payments of invoices and of salaries name.
    pub fn bank_lines_of_payments(&self) -> HashSet<&str> {
        let payments = self.payments.rows.iter().chain(&self.salary_payments.rows);
        payments.map(|row| row.cells.text("bank_line")).collect()
    }

    /// The credits that a customer's deposit or credit note has become.
    pub fn credits_from(&self, source: &Key<'p>) -> Vec<&Record<'p>> {
        match self.credit_sources.get(&source.id) {
            Some(rows) if !self.profile.is_outgoing(source.ledger) => rows
                .iter()
                .filter_map(|row| self.credits.rows.get(*row))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A value of a section that is no list of records: `setting("company", "/name")`.
    pub fn setting(&self, section: &str, pointer: &str) -> Option<&str> {
        let section = self.sections.get(&Key::new("", section))?;
        section.cells.unknown.get(pointer).map(String::as_str)
    }

    /// The books' currency, if the snapshot names it.
    pub fn home_currency(&self) -> Option<&str> {
        self.setting_at(self.profile.home_currency.as_deref()?)
    }

    /// A setting by its JSON pointer, such as `/company/currency_code`.
    pub fn setting_at(&self, pointer: &str) -> Option<&str> {
        let path = pointer.trim_start_matches('/');
        let (section, pointer) = path.split_at_checked(path.find('/').unwrap_or(path.len()))?;
        self.setting(section, pointer)
    }

    pub fn has(&self, layout: &Layout) -> bool {
        layout
            .at
            .as_deref()
            .is_some_and(|at| !self.absent.contains(&at) && !self.omitted.contains(&at))
    }

    pub fn numbered(&self, ledger: &str, number: &str) -> Option<&Key<'p>> {
        self.numbers
            .get(number)?
            .iter()
            .find(|key| key.ledger == ledger)
    }

    /// An invoice's number, or else its ledger and id.
    pub fn name(&self, key: &Key<'p>) -> String {
        let invoice = self.invoices.get(key);
        match invoice.map(|invoice| invoice.cells.text("number")) {
            Some(number) if !number.is_empty() => number.to_owned(),
            _ => format!("{}/{}", key.ledger, key.id),
        }
    }

    /// Whether its lists hold no record at all.
    pub fn is_empty(&self) -> bool {
        self.records().count() == self.sections.rows.len()
    }

    pub fn records(&self) -> impl Iterator<Item = &Record<'p>> {
        [
            &self.invoices,
            &self.parties,
            &self.payments,
            &self.bank,
            &self.files,
            &self.accounts,
            &self.party_accounts,
            &self.bank_links,
            &self.credits,
            &self.salaries,
            &self.salary_payments,
            &self.listed,
            &self.sections,
        ]
        .into_iter()
        .flat_map(|table| &table.rows)
    }
}

impl Record<'_> {
    pub fn phase(&self, profile: &Profile) -> Phase {
        let values = &profile.values;
        let phases = [
            (&values.draft, Phase::Draft),
            (&values.open, Phase::Open),
            (&values.closed, Phase::Closed),
        ];
        phases
            .iter()
            .find(|(codes, _)| self.cells.is("status", codes))
            .map_or(Phase::Abandoned, |(_, phase)| *phase)
    }

    /// Whether the invoice was ever validated. One that went back to draft keeps its number.
    pub fn was_validated(&self, profile: &Profile) -> bool {
        let number = self.cells.text("number");
        let numbered = profile.provisional.is_some()
            && !number.is_empty()
            && profile.provisional_id(number).is_none();
        numbered || self.phase(profile) != Phase::Draft
    }

    pub fn is_generated(&self, profile: &Profile) -> bool {
        self.cells.is("origin", &profile.values.generated)
    }

    pub fn is_applied_credit(&self, profile: &Profile) -> bool {
        ["type", "mode"]
            .iter()
            .any(|name| self.cells.is(name, &profile.values.applied_credit))
    }
}
