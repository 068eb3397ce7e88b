//! From a payment to its line in the books' bank account, and to the reconciliation that covers that line.

use std::collections::HashMap;

use gate_core::{GateError, Verdict};
use gate_dolibarr::{BankLine, Payment, Snapshot};

use super::Paid;
use crate::{
    books::{drills, is_of_real_books},
    entry::Entry,
    files::{LARGEST_SNAPSHOT, Shelf},
};

const BOOKS_ONLY: &str = "reconcile/books-only";
const BANK_ONLY: &str = "reconcile/bank-only";

/// What the last reconciliation to cover a line said of it.
#[derive(Clone)]
pub(crate) enum Clearing<'a> {
    Reconciled(&'a Entry),
    /// It is not on the statement, perhaps for a reason that someone gave.
    Absent(&'a Entry, Option<String>),
    Unchecked,
}

pub(super) struct Bank<'a> {
    lines: HashMap<&'a str, &'a BankLine>,
    clearings: HashMap<&'a str, Clearing<'a>>,
}

impl<'a> Bank<'a> {
    /// A check records only its exceptions. A line is reconciled if the check read that very line, and listed every
    /// exception, and the line is not one of them.
    pub async fn of(
        snapshot: &'a Snapshot,
        entries: &'a [Entry],
        shelf: &Shelf<'_>,
    ) -> Result<Self, GateError> {
        let lines = snapshot
            .bank_accounts
            .iter()
            .flat_map(|account| &account.lines);
        let lines = HashMap::<_, _>::from_iter(lines.map(|line| (line.id.as_str(), line)));
        let (mut clearings, drills) = (HashMap::new(), drills(entries));
        let checks = entries
            .iter()
            .filter(|it| it.gate() == Some("reconcile") && is_of_real_books(it, &drills));
        for check in checks.filter(|check| check.verdict() != Verdict::Error) {
            let Some(((from, to), file)) = check.days().zip(check.input("snapshot")) else {
                continue;
            };
            let bytes = shelf.open(&file, LARGEST_SNAPSHOT).await?;
            let then = bytes
                .and_then(|bytes| Snapshot::read(&bytes).ok())
                .unwrap_or_default();
            let exceptions = Vec::from_iter(
                check
                    .findings()
                    .filter(|it| [BOOKS_ONLY, BANK_ONLY].contains(&&*it.rule)),
            );
            let are_all_listed =
                check.event.pointer("/summary/unexplained") == Some(&exceptions.len().into());
            let absent = exceptions
                .into_iter()
                .filter(|finding| finding.rule == BOOKS_ONLY);
            let absent = HashMap::<_, _>::from_iter(
                absent.filter_map(|it| Some((it.location.pointer?, it.acknowledged))),
            );
            let account = then
                .bank_accounts
                .iter()
                .filter(|account| account.id == check.text("/summary/account"));
            for read in account
                .flat_map(|account| &account.lines)
                .filter(|line| (from..=to).contains(&line.date))
            {
                let same = lines
                    .get(read.id.as_str())
                    .filter(|now| (now.date, &now.amount) == (read.date, &read.amount));
                let clearing = match absent.get(&read.pointer) {
                    Some(reason) => Clearing::Absent(check, reason.clone()),
                    None if are_all_listed => Clearing::Reconciled(check),
                    None => continue,
                };
                clearings.extend(same.map(|line| (line.id.as_str(), clearing)));
            }
        }
        Ok(Self { lines, clearings })
    }

    pub fn follow(&self, payment: &'a Payment) -> Paid<'a> {
        let id = payment.bank_line.as_deref().unwrap_or_default();
        let clearing = self
            .clearings
            .get(id)
            .cloned()
            .unwrap_or(Clearing::Unchecked);
        Paid {
            payment,
            line: self.lines.get(id).copied(),
            clearing,
        }
    }
}
