//! A movement of either side, as the matcher sees it.

use gate_core::{Digest, Location};
use gate_values::{Amount, Date};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Side {
    Bank,
    Books,
}

#[derive(Debug)]
pub(super) struct Line {
    pub side: Side,
    /// Its rank on its side.
    pub rank: usize,
    /// What findings print. It rests on the content, so it outlives the export.
    pub id: String,
    pub date: Date,
    /// The date as a count of days, for distances.
    pub day: i64,
    pub is_in_period: bool,
    pub amount: Amount,
    pub label: String,
    pub difference: Difference,
    pub counterparty_iban: Option<String>,
    /// Transaction ids that the books know, as [`key`](super::keys::key) spells them.
    pub ids: Vec<String>,
    /// Likewise for the refs of invoices and payments.
    pub refs: Vec<String>,
    /// The invoices that its text names, whether or not this account paid them.
    pub invoices: Vec<String>,
    pub place: Location,
}

/// Why the other side may have a line's amount in two parts, or as part of another.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Difference {
    None,
    /// The bank says that this much of the amount is its fee.
    IncludesFee(Amount),
    /// It is the fee on the bank line before it.
    IsFee,
    /// It is a book line converted at the books' rate, which is not the bank's.
    Converted,
}

/// Both days are included.
#[derive(Debug, Clone, Copy)]
pub(super) struct Period {
    pub from: Date,
    pub to: Date,
}

impl Period {
    pub fn holds(self, date: Date) -> bool {
        (self.from..=self.to).contains(&date)
    }
}

impl Line {
    /// Unique, and in order of date.
    pub fn order(&self) -> (i64, Side, usize) {
        (self.day, self.side, self.rank)
    }

    /// Whether it is a bank line that names invoices, and the book lines among `others` pay none of
    /// them.
    pub fn names_another_invoice(&self, others: &[&Self]) -> bool {
        let pays = |book: &&Self| {
            let has = |key| {
                book.refs.binary_search(key).is_ok() || book.invoices.binary_search(key).is_ok()
            };
            book.side == Side::Books && self.invoices.iter().any(has)
        };
        self.side == Side::Bank && !self.invoices.is_empty() && !others.iter().any(pays)
    }

    /// What it adds to the bank's excess over the books.
    pub fn excess(&self) -> Amount {
        if self.side == Side::Bank {
            self.amount.clone()
        } else {
            -self.amount.clone()
        }
    }
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Bank {
            Self::Books
        } else {
            Self::Bank
        }
    }

    pub fn prefix(self) -> &'static str {
        if self == Self::Bank { "bank" } else { "book" }
    }

    /// Stored matches hold these ids, so their recipe must never change. The last two digits catch
    /// a typing error.
    pub fn id(self, content: &str) -> String {
        let body = format!("{}-{}", self.prefix(), Digest::of(content).short(12));
        format!("{body}{}", Digest::of(&body).short(2))
    }

    pub fn is_id(self, id: &str) -> bool {
        let parts = id.split_at_checked(id.len().saturating_sub(2));
        parts.is_some_and(|(body, check)| {
            body.starts_with(self.prefix()) && Digest::of(body).short(2) == check
        })
    }
}

pub(super) fn day(date: Date) -> i64 {
    date.duration_since(Date::ZERO).as_hours() / 24
}

pub(super) fn sum<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Amount {
    lines.into_iter().map(|line| &line.amount).sum()
}

pub(super) fn excess<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Amount {
    lines
        .into_iter()
        .fold(Amount::ZERO, |total, line| total + &line.excess())
}
