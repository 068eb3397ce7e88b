//! The books' side: one account of a snapshot.

use std::collections::{HashMap, HashSet};

use gate_bank::Statement;
use gate_core::{GateError, Location};
use gate_dolibarr::{BankAccount, BankLine, Snapshot};
use gate_values::Amount;

use super::{
    keys::{distinct, found, key},
    line::{Difference, Line, Period, Side, day},
};

/// A shorter number in a memo is as likely a date or a count.
const SHORTEST_NUMBER: usize = 7;
/// The currencies whose smallest unit is a thousandth.
const IN_THOUSANDTHS: [&str; 7] = ["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"];

/// The account that was asked for, else the only one, else the one with the statement's IBAN.
pub(super) fn account<'a>(
    snapshot: &'a Snapshot,
    wanted: Option<&str>,
    statement: &Statement,
) -> Result<&'a BankAccount, GateError> {
    let accounts = snapshot.bank_accounts.as_slice();
    let found = match (wanted, accounts) {
        (_, []) => {
            let why = "the snapshot holds no bank account; take it with Dolibarr's bank module on";
            return Err(GateError::Input(why.to_owned()));
        }
        (Some(wanted), _) => only(accounts, |account| account.id == wanted.trim())
            .or_else(|| only(accounts, |account| is_named(account, wanted))),
        (None, [account]) => Some(account),
        (None, _) => {
            let moved = statement.transactions.iter().map(|entry| &entry.account);
            let stated = statement.balances.iter().map(|balance| &balance.account);
            let ibans: HashSet<_> = moved
                .chain(stated)
                .filter_map(|name| name.as_deref().map(key))
                .filter(|iban| !iban.is_empty())
                .collect();
            only(accounts, |account| {
                account
                    .iban
                    .as_deref()
                    .is_some_and(|iban| ibans.contains(&key(iban)))
            })
        }
    };
    if let Some(account) = found {
        return Ok(account);
    }

    let known: Vec<_> = accounts
        .iter()
        .map(|account| format!("{} ({})", account.id, name(account)))
        .collect();
    let known = known.join(", ");
    Err(GateError::Setting(match wanted {
        Some(wanted) => format!("`{wanted}` is not one account of the books, which have {known}"),
        None => format!("the books have several accounts; set `account` to one of {known}"),
    }))
}

/// The account that fits, unless several do.
fn only(accounts: &[BankAccount], fits: impl Fn(&BankAccount) -> bool) -> Option<&BankAccount> {
    let mut fitting = accounts.iter().filter(|account| fits(account));
    match (fitting.next(), fitting.next()) {
        (only, None) => only,
        _ => None,
    }
}

fn is_named(account: &BankAccount, wanted: &str) -> bool {
    let names = [&account.reference, &account.label, &account.iban];
    names
        .into_iter()
        .flatten()
        .any(|name| key(name) == key(wanted))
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

/// The invoices that a memo may name, by key. Without payments, nothing tells which invoice a book
/// line pays.
pub(super) fn invoices(snapshot: &Snapshot) -> HashMap<String, &str> {
    if snapshot
        .all_invoices()
        .all(|invoice| invoice.payments.is_empty())
    {
        return HashMap::new();
    }
    let names = snapshot
        .all_invoices()
        .flat_map(|invoice| {
            [
                Some(&invoice.reference),
                invoice.supplier_reference.as_ref(),
            ]
        })
        .flatten();
    // `FA26110003` and `20261103` would stand out in a memo. `12` and `RENT` would not.
    let is_distinctive = |key: &str| {
        key.contains(char::is_numeric)
            && (key.contains(char::is_alphabetic) || key.len() >= SHORTEST_NUMBER)
    };
    names
        .map(|name| (key(name), name.as_str()))
        .filter(|(key, _)| is_distinctive(key))
        .collect()
}

pub(super) fn movements(account: &BankAccount) -> impl Iterator<Item = &BankLine> {
    account
        .lines
        .iter()
        .filter(|line| !line.is_opening && !line.amount.is_zero())
}

/// What a bank can have moved. Dolibarr does not round a converted payment: 100 dollars at 1.1
/// are stored as 90.90909 euros.
pub(super) fn payable(line: &BankLine, account: &BankAccount) -> Amount {
    let currency = account.currency.as_deref().unwrap_or_default();
    let decimals = if IN_THOUSANDTHS.contains(&currency) {
        3
    } else {
        2
    };
    line.amount.round_half_up(decimals)
}

pub(super) fn lines(
    snapshot: &Snapshot,
    account: &BankAccount,
    refs: &HashMap<&str, Vec<&str>>,
    invoices: &HashSet<&str>,
    period: Period,
    place: &Location,
) -> Vec<Line> {
    let converted: HashSet<&str> = snapshot
        .all_invoices()
        .filter(|invoice| invoice.foreign.is_some())
        .flat_map(|invoice| &invoice.payments)
        .filter_map(|payment| payment.bank_line.as_deref())
        .collect();
    let line = |(rank, line): (usize, &BankLine)| {
        let refs = refs.get(line.id.as_str()).map_or(&[][..], Vec::as_slice);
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
            amount: payable(line, account),
            difference: if converted.contains(line.id.as_str()) {
                Difference::Converted
            } else {
                Difference::None
            },
            label: label(line, refs),
            counterparty_iban: None,
            ids: distinct(line.num_chq.iter().map(|id| key(id)).collect()),
            refs: distinct(refs.iter().copied().map(key).collect()),
            invoices,
            place: place.clone().pointer(&line.pointer),
        }
    };
    movements(account).enumerate().map(line).collect()
}

/// A book line's text, its transaction id, and up to four refs of what it pays.
fn label(line: &BankLine, refs: &[&str]) -> String {
    let mut parts = Vec::new();
    // `(CustomerInvoicePayment)` is a translation key, which says less than the refs.
    if refs.is_empty() || !line.label.starts_with('(') {
        parts.push(line.label.as_str());
    }
    parts.extend(line.num_chq.as_deref());

    let mut seen = HashSet::new();
    parts.extend(refs.iter().filter(|name| seen.insert(**name)).take(4));
    parts.join(" ")
}
