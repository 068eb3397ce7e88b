//! From a payment to its line in the books' bank account, and to the reconciliation of that line.

use std::collections::HashMap;

use gate_core::{GateError, Verdict};
use gate_dolibarr::{BankAccount, BankLine, Payment, Snapshot};
use gate_events::summaries::{Days, Reconciled, StatementLine};

use super::LinkedPayment;
use crate::{
    Month,
    entry::{Check, Drills, Entry, checks},
    files::CheckedFiles,
};

const BOOKS_ONLY: &str = "reconcile/books-only";
const BANK_ONLY: &str = "reconcile/bank-only";

/// What the last reconciliation to cover a line said of it.
#[derive(Clone, Copy)]
pub(crate) enum BankStatus<'a> {
    Reconciled {
        check: Check<'a>,
        /// Where the statement shows it, if the check recorded that.
        lines: &'a [StatementLine],
    },
    NotOnStatement {
        check: Check<'a>,
        /// What a person said in acknowledging the finding.
        reason: Option<&'a str>,
    },
    Unchecked,
}

/// A line of a bank account in the books.
pub(crate) struct Movement<'a> {
    pub account: &'a BankAccount,
    pub line: &'a BankLine,
    pub status: BankStatus<'a>,
}

pub(crate) fn is_movement(line: &BankLine) -> bool {
    !line.is_opening && !line.amount.is_zero()
}

pub(crate) fn account_name(account: &BankAccount) -> &str {
    let name = account.reference.as_ref().or(account.label.as_ref());
    name.unwrap_or(&account.id)
}

/// The bank lines of the books, and their statuses, by id.
#[derive(Default)]
pub(crate) struct BankLines<'a> {
    accounts: &'a [BankAccount],
    lines: HashMap<&'a str, &'a BankLine>,
    statuses: HashMap<&'a str, BankStatus<'a>>,
}

impl<'a> BankLines<'a> {
    pub async fn of(
        snapshot: &'a Snapshot,
        entries: &'a [Entry],
        files: &CheckedFiles<'_>,
    ) -> Result<Self, GateError> {
        let lines = snapshot
            .bank_accounts
            .iter()
            .flat_map(|account| &account.lines);
        let mut bank = Self {
            accounts: &snapshot.bank_accounts,
            lines: lines.map(|line| (line.id.as_str(), line)).collect(),
            statuses: HashMap::new(),
        };

        let drills = Drills::among(entries);
        for check in checks(entries) {
            if check.gate() == "reconcile"
                && check.verdict() != Verdict::Error
                && check.is_of_real_books(&drills)
                && let Some(days) = check.days()
                && let Some(summary) = check.reconciled()
                && let Some(file) = check.record.input("snapshot")
                && let Some(checked_books) = files.open_snapshot(file).await?
            {
                bank.apply(check, summary, days, &checked_books);
            }
        }
        Ok(bank)
    }

    /// A line is reconciled if the check read that very line, and either lists it as cleared, or
    /// lists every exception and the line is not one of them.
    fn apply(
        &mut self,
        check: Check<'a>,
        summary: &Reconciled,
        days: Days,
        checked_books: &Snapshot,
    ) {
        let mut exceptions = 0;
        let mut reasons_by_pointer = HashMap::new();
        for finding in check.findings() {
            if finding.rule == BOOKS_ONLY || finding.rule == BANK_ONLY {
                exceptions += 1;
            }
            if finding.rule == BOOKS_ONLY
                && let Some(pointer) = &finding.location.pointer
            {
                reasons_by_pointer.insert(pointer, finding.acknowledged.as_deref());
            }
        }

        let mut on_statement = HashMap::new();
        for cleared in check.cleared() {
            for pointer in &cleared.books {
                on_statement.insert(pointer, cleared.bank.as_slice());
            }
        }

        let checked_lines = checked_books
            .bank_accounts
            .iter()
            .filter(|account| account.id == summary.account)
            .flat_map(|account| &account.lines)
            .filter(|line| (days.from..=days.to).contains(&line.date));
        for checked in checked_lines {
            let lines = on_statement.get(&checked.pointer).copied();
            let status = match reasons_by_pointer.get(&checked.pointer) {
                Some(&reason) => BankStatus::NotOnStatement { check, reason },
                None if lines.is_some() || exceptions == summary.unexplained => {
                    let lines = lines.unwrap_or_default();
                    BankStatus::Reconciled { check, lines }
                }
                None => continue,
            };
            if let Some(line) = self.lines.get(checked.id.as_str())
                && line.date == checked.date
                && line.amount == checked.amount
            {
                self.statuses.insert(&line.id, status);
            }
        }
    }

    pub fn link(&self, payment: &'a Payment) -> LinkedPayment<'a> {
        let id = payment.bank_line.as_deref().unwrap_or_default();
        LinkedPayment {
            payment,
            line: self.lines.get(id).copied(),
            status: self.status(id),
        }
    }

    /// By account, then by date.
    pub fn of_month(&self, month: Month) -> Vec<Movement<'a>> {
        let mut movements = Vec::new();
        for account in self.accounts {
            let mut lines = Vec::from_iter(&account.lines);
            lines.retain(|line| month.holds(line.date) && is_movement(line));
            lines.sort_by_key(|line| line.date);
            movements.extend(lines.into_iter().map(|line| Movement {
                account,
                line,
                status: self.status(&line.id),
            }));
        }
        movements
    }

    fn status(&self, id: &str) -> BankStatus<'a> {
        let status = self.statuses.get(id).copied();
        status.unwrap_or(BankStatus::Unchecked)
    }
}
