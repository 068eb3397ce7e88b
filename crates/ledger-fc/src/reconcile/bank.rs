//! The bank's side: one account of a statement.

use std::collections::{BTreeSet, HashMap, HashSet};

use gate_bank::{Balance, Statement, Transaction};
use gate_core::{GateError, Location};
use gate_dolibarr::BankAccount;
use gate_values::{Amount, Date};

use super::{
    ReconcileConfig,
    keys::{self, key},
    line::{Line, Period, Side, day},
};

pub(super) struct Bank<'a> {
    booked: Vec<(Date, &'a Transaction)>,
    /// What the statement's other accounts booked.
    pub elsewhere: Vec<(Date, &'a Transaction)>,
    pub pending: usize,
    /// Before the first line of the file, and after the last.
    pub opening: Option<Amount>,
    pub closing: Option<Amount>,
    pub period: Period,
}

impl<'a> Bank<'a> {
    pub fn of(
        statement: &'a Statement,
        account: &BankAccount,
        config: &ReconcileConfig,
        place: &Location,
    ) -> Result<Self, GateError> {
        let chosen = choose(statement, account, config)?;
        let is_ours =
            |name: &Option<String>| chosen.is_none() || name.is_none() || name.as_deref() == chosen;

        let mut booked = Vec::new();
        let mut elsewhere = Vec::new();
        let mut pending = 0;
        for transaction in &statement.transactions {
            if transaction.amount.is_zero() {
                continue;
            }
            let date = transaction.date.or(transaction.value_date);
            match (date, is_ours(&transaction.account)) {
                (_, is_ours) if transaction.is_pending => pending += usize::from(is_ours),
                (Some(date), true) => booked.push((date, transaction)),
                (Some(date), false) => elsewhere.push((date, transaction)),
                (None, true) => {
                    let place = at(place, transaction);
                    return Err(GateError::Input(format!("{place}: it has no date")));
                }
                (None, false) => {}
            }
        }
        check_currency(&booked, account, place)?;

        let balances = || {
            statement
                .balances
                .iter()
                .filter(|balance| is_ours(&balance.account))
        };
        let opening = balances()
            .filter(|balance| !balance.is_closing)
            .min_by_key(|balance| balance.date);
        let closing = balances()
            .filter(|balance| balance.is_closing)
            .max_by_key(|balance| balance.date);
        let period = period(&booked, opening, closing, config, place)?;
        let amount = |stated: Option<&Balance>| stated.map(|balance| balance.amount.clone());
        Ok(Self {
            booked,
            elsewhere,
            pending,
            opening: amount(opening).or(config.opening.clone()),
            closing: amount(closing).or(config.closing.clone()),
            period,
        })
    }

    pub fn lines(
        &self,
        account: &BankAccount,
        books: &[Line],
        invoices: &HashSet<&str>,
        place: &Location,
    ) -> Vec<Line> {
        let known_ids =
            HashSet::from_iter(books.iter().flat_map(|line| &line.ids).map(String::as_str));
        let known_refs =
            HashSet::from_iter(books.iter().flat_map(|line| &line.refs).map(String::as_str));
        // How many earlier lines had the same content, which keeps their ids apart.
        let mut repeats = HashMap::<String, usize>::new();
        let line = |(rank, &(date, transaction)): (usize, &(Date, &Transaction))| {
            let Transaction {
                amount,
                references,
                description,
                counterparty,
                ..
            } = transaction;
            let party = counterparty
                .as_deref()
                .filter(|party| !description.contains(party))
                .unwrap_or_default();
            let label = format!("{party} {description}").trim().to_owned();
            // A note added later changes the label, so the bank's own id is preferred.
            let content = format!(
                "{}\0{date}\0{amount}\0{}",
                account.id,
                key(references.first().unwrap_or(&label))
            );
            let repeat = *repeats
                .entry(content.clone())
                .and_modify(|repeat| *repeat += 1)
                .or_default();
            let [ids, refs, invoices] =
                keys::found(references, &label, [&known_ids, &known_refs, invoices]);
            Line {
                side: Side::Bank,
                rank,
                id: Side::Bank.id(&format!("{content}\0{repeat}")),
                date,
                day: day(date),
                is_in_period: self.period.holds(date),
                amount: amount.clone(),
                label,
                counterparty_iban: transaction.counterparty_iban.as_deref().map(key),
                ids,
                refs,
                invoices,
                place: at(place, transaction),
            }
        };
        self.booked.iter().enumerate().map(line).collect()
    }
}

fn check_currency(
    booked: &[(Date, &Transaction)],
    account: &BankAccount,
    place: &Location,
) -> Result<(), GateError> {
    let currencies: BTreeSet<_> = booked
        .iter()
        .filter_map(|(_, transaction)| transaction.currency.as_ref())
        .chain(&account.currency)
        .map(|code| code.to_uppercase())
        .collect();
    if currencies.len() > 1 {
        let currencies = Vec::from_iter(currencies).join(" and ");
        return Err(GateError::Input(format!(
            "{place} and the account are in {currencies}; nothing is converted"
        )));
    }
    Ok(())
}

/// The name of the account to take, or `None` for everything.
fn choose<'a>(
    statement: &'a Statement,
    account: &BankAccount,
    config: &ReconcileConfig,
) -> Result<Option<&'a str>, GateError> {
    let named = statement
        .transactions
        .iter()
        .map(|transaction| &transaction.account);
    let named = named.chain(statement.balances.iter().map(|balance| &balance.account));
    let named = BTreeSet::from_iter(named.filter_map(Option::as_deref));
    if named.is_empty() || named.len() == 1 && config.bank_account.is_none() {
        return Ok(None);
    }
    let find = |wanted: &String| named.iter().copied().find(|name| key(name) == key(wanted));
    let found = match &config.bank_account {
        Some(wanted) => find(wanted),
        None => account.iban.iter().chain(&config.account).find_map(find),
    };
    if found.is_some() {
        return Ok(found);
    }

    let known = Vec::from_iter(named.into_iter().take(20)).join(", ");
    let cause = match &config.bank_account {
        Some(wanted) => format!("the statement has no account `{wanted}`"),
        None => "the statement has several accounts".to_owned(),
    };
    Err(GateError::Setting(format!(
        "{cause}; set `bank_account` to one of {known}"
    )))
}

fn period(
    booked: &[(Date, &Transaction)],
    opening: Option<&Balance>,
    closing: Option<&Balance>,
    config: &ReconcileConfig,
    place: &Location,
) -> Result<Period, GateError> {
    let dates = || booked.iter().map(|(date, _)| *date);
    let closed = closing.and_then(|balance| balance.date);
    // An opening balance is dated the evening before, unless a line of that very day follows it.
    let opened = opening.and_then(|balance| balance.date?.tomorrow().ok());
    let from = config.from.or(dates().chain(opened).chain(closed).min());
    let to = config.to.or(dates().chain(closed).max());
    match from.zip(to) {
        Some((from, to)) if from <= to => Ok(Period { from, to }),
        Some((from, to)) => Err(GateError::Setting(format!(
            "the period from {from} to {to} holds no day"
        ))),
        None => Err(GateError::Input(format!(
            "{place} holds no booked transaction and no dated balance"
        ))),
    }
}

fn at(place: &Location, transaction: &Transaction) -> Location {
    match transaction.line {
        Some(line) => place.clone().line(line),
        None => place.clone(),
    }
}
