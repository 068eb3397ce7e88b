//! The books' side: one account of a snapshot.

use std::collections::{HashMap, HashSet};

use gate_bank::Statement;
use gate_core::{GateError, Location};
use gate_dolibarr::{BankAccount, BankLine, Snapshot};

use super::{
    keys::{distinct, found, key},
    line::{Line, Period, Side, day},
};

/// A shorter number in a memo is as likely a date or a count.
const SHORTEST_NUMBER: usize = 7;

/// The account that was asked for, else the only one, else the one with the statement's IBAN.
pub(super) fn account<'a>(
    snapshot: &'a Snapshot,
    wanted: Option<&str>,
    statement: &Statement,
) -> Result<&'a BankAccount, GateError> {
    let accounts = &snapshot.bank_accounts;
    let only = |is_it: &dyn Fn(&BankAccount) -> bool| {
        let mut found = accounts.iter().filter(|account| is_it(account));
        found.next().filter(|_| found.next().is_none())
    };
    let found = match wanted {
        Some(wanted) => only(&|account| account.id == wanted.trim()).or_else(|| {
            let names = |account: &BankAccount| {
                [&account.reference, &account.label, &account.iban].map(Clone::clone)
            };
            only(&|account| {
                names(account)
                    .iter()
                    .flatten()
                    .any(|name| key(name) == key(wanted))
            })
        }),
        None => only(&|_| true).or_else(|| {
            let named = statement
                .transactions
                .iter()
                .filter_map(|transaction| transaction.account.as_deref());
            let named = distinct(named.map(key).collect());
            only(&|account| {
                account
                    .iban
                    .as_deref()
                    .is_some_and(|iban| named.contains(&key(iban)))
            })
        }),
    };
    let known = || {
        Vec::from_iter(
            accounts
                .iter()
                .map(|account| format!("{} ({})", account.id, name(account))),
        )
        .join(", ")
    };
    found.ok_or_else(|| match wanted {
        _ if accounts.is_empty() => GateError::Input(
            "the snapshot holds no bank account; take it with Dolibarr's bank module on".to_owned(),
        ),
        Some(wanted) => GateError::Setting(format!(
            "`{wanted}` is not one account of the books, which have {}",
            known()
        )),
        None => GateError::Setting(format!(
            "the books have several accounts; set `account` to one of {}",
            known()
        )),
    })
}

pub(super) fn name(account: &BankAccount) -> &str {
    account
        .reference
        .as_ref()
        .or(account.label.as_ref())
        .unwrap_or(&account.id)
}

/// The refs of the invoices and payments behind each bank line.
pub(super) fn refs(snapshot: &Snapshot) -> HashMap<&str, Vec<&str>> {
    let mut refs = HashMap::<_, Vec<_>>::new();
    for invoice in snapshot.all_invoices() {
        for payment in invoice.payments.iter().filter(|payment| payment.is_cash) {
            let named = [
                Some(&invoice.reference),
                invoice.supplier_reference.as_ref(),
                payment.reference.as_ref(),
            ];
            if let Some(line) = &payment.bank_line {
                refs.entry(line.as_str())
                    .or_default()
                    .extend(named.into_iter().flatten().map(String::as_str));
            }
        }
    }
    refs
}

/// The invoices that a memo may name, by key. Without payments, nothing tells which invoice a book line pays.
pub(super) fn invoices(snapshot: &Snapshot) -> HashMap<String, &str> {
    if snapshot
        .all_invoices()
        .all(|invoice| invoice.payments.is_empty())
    {
        return HashMap::new();
    }
    let names = snapshot
        .all_invoices()
        .flat_map(|it| [Some(&it.reference), it.supplier_reference.as_ref()])
        .flatten();
    let is_telling = |key: &str| {
        key.contains(char::is_numeric)
            && (key.contains(char::is_alphabetic) || key.len() >= SHORTEST_NUMBER)
    };
    names
        .map(|name| (key(name), name.as_str()))
        .filter(|(key, _)| is_telling(key))
        .collect()
}

pub(super) fn movements(account: &BankAccount) -> impl Iterator<Item = &BankLine> {
    account
        .lines
        .iter()
        .filter(|line| !line.is_opening && !line.amount.is_zero())
}

pub(super) fn lines(
    account: &BankAccount,
    refs: &HashMap<&str, Vec<&str>>,
    invoices: &HashSet<&str>,
    period: Period,
    place: &Location,
) -> Vec<Line> {
    let line = |(rank, line): (usize, &BankLine)| {
        let refs = refs.get(line.id.as_str()).map_or(&[][..], Vec::as_slice);
        // `(CustomerInvoicePayment)` is a translation key, which says less than the refs.
        let label =
            Some(line.label.as_str()).filter(|label| refs.is_empty() || !label.starts_with('('));
        let mut seen = HashSet::new();
        let named = refs
            .iter()
            .copied()
            .filter(|name| seen.insert(*name))
            .take(4);
        let label = label
            .into_iter()
            .chain(line.num_chq.as_deref())
            .chain(named);
        let [invoices] = found(line.num_chq.as_slice(), &line.label, [invoices]);
        Line {
            side: Side::Books,
            rank,
            id: Side::Books.id(&format!(
                "{}\0{}\0{}\0{}",
                account.id, line.id, line.date, line.amount
            )),
            date: line.date,
            day: day(line.date),
            is_in_period: period.holds(line.date),
            amount: line.amount.clone(),
            label: Vec::from_iter(label).join(" "),
            counterparty_iban: None,
            ids: distinct(line.num_chq.iter().map(|id| key(id)).collect()),
            refs: distinct(refs.iter().copied().map(key).collect()),
            invoices,
            place: place.clone().pointer(&line.pointer),
        }
    };
    movements(account).enumerate().map(line).collect()
}
