//! The bank's side: one account of a statement.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gate_bank::{Balance, Statement, Transaction};
use gate_core::{GateError, Location};
use gate_dolibarr::BankAccount;
use gate_values::{Amount, Date};

use super::{
    ReconcileConfig, files,
    keys::{self, key},
    line::{Difference, Line, Period, Side, day},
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
        chosen: Option<&str>,
        account: &BankAccount,
        config: &ReconcileConfig,
        place: &Location,
    ) -> Result<Self, GateError> {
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

        let balances = statement.balances.iter();
        let (closings, openings): (Vec<_>, Vec<_>) = balances
            .filter(|balance| is_ours(&balance.account))
            .partition(|balance| balance.is_closing);
        let [opening, closing] = outer_balances(&openings, &closings);
        let stated = statement.periods.iter();
        let stated = Vec::from_iter(stated.filter(|period| is_ours(&period.account)));
        let period = period(&booked, [opening, closing], &stated, config, place)?;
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
                difference: match &transaction.included_fee {
                    Some(fee) => Difference::IncludesFee(fee.clone()),
                    None if transaction.is_fee => Difference::IsFee,
                    None => Difference::None,
                },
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

/// The earliest opening balance and the latest closing one. The pages of one day each have both,
/// and what one page hands to the next is neither: 10 to 20 and 20 to 35 give 10 and 35, in any
/// order.
fn outer_balances<'a>(
    openings: &[&'a Balance],
    closings: &[&'a Balance],
) -> [Option<&'a Balance>; 2] {
    // How many more times an amount opens than it closes.
    let mut surplus = BTreeMap::<&Amount, i64>::new();
    for balance in openings.iter().chain(closings) {
        *surplus.entry(&balance.amount).or_default() += if balance.is_closing { -1 } else { 1 };
    }
    let surplus = |balance: &Balance| surplus.get(&balance.amount).copied().unwrap_or(0);

    let opening = openings
        .iter()
        .min_by_key(|balance| (balance.date, surplus(balance) <= 0));
    let closing = closings
        .iter()
        .max_by_key(|balance| (balance.date, surplus(balance) < 0));
    [opening.copied(), closing.copied()]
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
pub(super) fn choose<'a>(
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
        // Wise's history names each of its balances after its currency.
        None => [&account.iban, &config.account, &account.currency]
            .into_iter()
            .flatten()
            .find_map(find),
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
    [opening, closing]: [Option<&Balance>; 2],
    stated: &[&gate_bank::Period],
    config: &ReconcileConfig,
    place: &Location,
) -> Result<Period, GateError> {
    let dates = || {
        let bounds = stated.iter().flat_map(|period| [period.from, period.to]);
        booked.iter().map(|(date, _)| *date).chain(bounds)
    };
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
    files::place_in(transaction.file.as_deref(), transaction.line, place)
}
