//! From a payment to its line in the books' bank account, and to the reconciliation of that line.

use std::collections::HashMap;

use gate_core::{GateError, Verdict};
use gate_dolibarr::{BankLine, Payment, Snapshot};
use gate_events::summaries::{Days, Reconciled};

use super::LinkedPayment;
use crate::{
    entry::{Check, Drills, Entry, checks},
    files::CheckedFiles,
};

const BOOKS_ONLY: &str = "reconcile/books-only";
const BANK_ONLY: &str = "reconcile/bank-only";

/// What the last reconciliation to cover a line said of it.
#[derive(Clone, Copy)]
pub(crate) enum BankStatus<'a> {
    Reconciled(Check<'a>),
    NotOnStatement {
        check: Check<'a>,
        /// What a person said in acknowledging the finding.
        reason: Option<&'a str>,
    },
    Unchecked,
}

/// The bank lines of the books, and their statuses, by id.
pub(super) struct BankLines<'a> {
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

    /// A check records only its exceptions. So a line is reconciled if the check read that very
    /// line, and listed every exception, and the line is not one of them.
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

        let checked_lines = checked_books
            .bank_accounts
            .iter()
            .filter(|account| account.id == summary.account)
            .flat_map(|account| &account.lines)
            .filter(|line| (days.from..=days.to).contains(&line.date));
        for checked in checked_lines {
            let status = match reasons_by_pointer.get(&checked.pointer) {
                Some(&reason) => BankStatus::NotOnStatement { check, reason },
                None if exceptions == summary.unexplained => BankStatus::Reconciled(check),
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
            status: self
                .statuses
                .get(id)
                .copied()
                .unwrap_or(BankStatus::Unchecked),
        }
    }
}
