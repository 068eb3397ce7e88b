//! One header's rows: transactions, their continuations, balances and footers.

use gate_values::{Amount, Date, DecimalMark, table::Row};

use super::{
    cell,
    habits::Habits,
    header::{self, Role},
    layout::Layout,
    words::{self, Summary},
};
use crate::{Balance, Statement, Transaction, error::Fault, field};

pub struct Section<'a> {
    layout: &'a Layout,
    habits: Habits,
    money: Vec<usize>,
    account: Option<String>,
    currency: Option<&'static str>,
    transactions: Vec<Transaction>,
    /// The balance beside each transaction.
    running: Vec<Option<Amount>>,
    paid: Amount,
    received: Amount,
    summaries: Vec<(Summary, Option<Date>, Amount)>,
    /// The line that would go on with the last transaction's text.
    next_line: u64,
}

impl<'a> Section<'a> {
    pub fn new(layout: &'a Layout, habits: Habits, titles: &[Row]) -> Result<Self, Fault> {
        let texts = || titles.iter().flat_map(|row| &row.cells);
        let mut section = Self {
            layout,
            habits,
            money: layout.money(),
            account: titles.iter().rev().find_map(account_in),
            currency: layout.currency.or_else(|| texts().find_map(|text| words::currency(text))),
            transactions: Vec::new(),
            running: Vec::new(),
            paid: Amount::ZERO,
            received: Amount::ZERO,
            summaries: Vec::new(),
            next_line: 0,
        };
        titles.iter().try_for_each(|row| section.note(row))?;
        Ok(section)
    }

    pub fn push(&mut self, row: &Row) -> Result<(), Fault> {
        let dates = [Role::Date, Role::ValueDate].map(|role| self.layout.text(row, role));
        let is_dated = dates.iter().any(|text| cell::resembles_date(text) || cell::serial_date(text).is_some());
        let has_amount = self
            .money
            .iter()
            .any(|column| self.habits.figure(row.cell(*column), row.line).is_ok_and(|amount| amount.is_some()));
        let label = self.label(row);
        let is_summary = match words::summary(&label) {
            None => label.is_empty() && !is_dated && has_amount && self.is_sum(row),
            Some(_) if !is_dated || !has_amount => true,
            Some((Summary::Total, true)) if !self.is_sum(row) => {
                return Err(Fault::at(row.line, format!("{label:?} may be a total or a payment")));
            }
            Some((_, is_plain)) => is_plain && !self.moves_balance(row),
        };
        // No transaction has a total's name for its date.
        let is_total =
            || !is_dated && dates.iter().any(|text| text.split_whitespace().next().and_then(words::summary).is_some());
        let is_shifted =
            || row.cells.iter().any(|text| cell::is_date(text)) && row.cells.iter().any(|text| cell::is_money(text));
        if is_summary || is_total() {
            self.note(row)?;
        } else if is_dated || has_amount && !is_titled(row, dates) || is_shifted() {
            let transaction = self.transaction(row, dates)?;
            *(if transaction.amount.is_negative() { &mut self.paid } else { &mut self.received }) +=
                &transaction.amount;
            self.transactions.push(transaction);
            self.running.push(self.habits.figure(self.layout.text(row, Role::Balance), row.line).ok().flatten());
            self.next_line = row.line + 1 + row.cells.iter().map(|text| text.matches('\n').count() as u64).sum::<u64>();
        } else if let Some(last) = self.transactions.last_mut()
            && row.line == self.next_line
            && row.cell(0).is_empty()
            && dates == [""; 2]
        {
            row.cells.iter().for_each(|text| last.describe(text));
            self.next_line += 1;
        } else {
            self.note(row)?;
        }
        Ok(())
    }

    pub fn finish(self, statement: &mut Statement, running: &mut Vec<Option<Amount>>) {
        let days = || self.transactions.iter().filter_map(|transaction| transaction.date);
        let (first, last) =
            (days().min(), days().max().max(self.summaries.iter().filter_map(|(_, date, _)| *date).max()));
        let account = self.account.or_else(|| self.transactions.first()?.account.clone());
        for (summary, date, amount) in self.summaries {
            let is_early = date.is_some() && date <= first && date < last;
            let is_closing = summary == Summary::Closing || summary == Summary::Balance && !is_early;
            statement.balances.push(Balance { account: account.clone(), date, amount, is_closing });
        }
        statement.is_day_order_guessed |= self.habits.has_guessed;
        statement.transactions.extend(self.transactions);
        running.extend(self.running);
    }

    fn transaction(&mut self, row: &Row, dates: [&str; 2]) -> Result<Transaction, Fault> {
        let layout = self.layout;
        let is_pending = layout.all(Role::Status).map(|column| row.cell(column)).chain(dates).any(words::is_unbooked);
        let [date, value_date] = dates.map(|text| {
            let is_given = !text.is_empty() && !words::is_unbooked(text);
            is_given.then(|| self.habits.date(text).ok_or_else(|| Fault::field(row.line, "date", text))).transpose()
        });
        let (date, value_date) = (date?, value_date?);
        if date.or(value_date).is_none() && !is_pending {
            return Err(Fault::field(row.line, "date", ""));
        }
        let amount = self.habits.amount(row)?.ok_or_else(|| Fault::field(row.line, "amount", ""))?;
        let mut transaction = Transaction { date, value_date, is_pending, ..Transaction::new(amount, row.line) };
        let text = |role| field::filled(layout.text(row, role));
        let in_amount = || self.money.iter().find_map(|column| words::currency_in(row.cell(*column)));
        let stated =
            text(Role::Currency).map(|text| words::currency(&text).map_or(text.to_ascii_uppercase(), str::to_owned));
        transaction.currency = stated.or_else(|| in_amount().or(self.currency).map(str::to_owned));
        transaction.account = text(Role::Account).or_else(|| self.account.clone());
        let (other, holder) =
            if transaction.amount.is_negative() { (Role::Payee, Role::Payer) } else { (Role::Payer, Role::Payee) };
        // A lone "Payee" column names the other party both ways.
        let lone = || text(holder).filter(|_| layout.best(other).is_none());
        transaction.counterparty = text(other).or_else(|| text(Role::Counterparty)).or_else(lone);
        transaction.counterparty_iban = field::iban(layout.text(row, Role::CounterpartyAccount));
        for (column, text) in row.cells.iter().enumerate() {
            match layout.role(column) {
                Role::Reference => transaction.refer(text),
                Role::Text if *text != transaction.description => transaction.describe(text),
                Role::Status if words::is_unbooked(text) => transaction.describe(text),
                Role::Unknown | Role::Kind | Role::Foreign if is_prose(text) => transaction.describe(text),
                _ => {}
            }
        }
        Ok(transaction.finish())
    }

    /// The row's words, but for a direction.
    fn label(&self, row: &Row) -> String {
        let is_direction = |column| {
            matches!(self.layout.role(column), Role::Direction | Role::Kind)
                && words::is_out(row.cell(column)).is_some()
        };
        let columns = (0..row.cells.len()).filter(|column| is_prose(row.cell(*column)) && !is_direction(*column));
        Vec::from_iter(columns.map(|column| row.cell(column))).join(" ")
    }

    /// Whether the row's figures are totals of the rows above.
    fn is_sum(&self, row: &Row) -> bool {
        let sums = [self.paid.abs(), self.received.clone(), (self.paid.clone() + &self.received).abs()];
        let mut figures =
            self.money.iter().filter_map(|column| self.habits.figure(row.cell(*column), row.line).ok()?);
        figures.all(|figure| sums.contains(&figure.abs()))
    }

    /// Whether the row has an amount beside another running balance, as only a payment has.
    fn moves_balance(&self, row: &Row) -> bool {
        match (self.habits.amount(row), self.habits.figure(self.layout.text(row, Role::Balance), row.line)) {
            (Ok(Some(amount)), Ok(Some(balance))) => !amount.is_zero() && amount != balance,
            _ => false,
        }
    }

    /// Keeps the balance that a row states, if it states one. One that cannot be read is an error.
    fn note(&mut self, row: &Row) -> Result<(), Fault> {
        let filled = Vec::from_iter(row.cells.iter().map(|text| without_time(text)).filter(|text| !text.is_empty()));
        let texts = match filled.as_slice() {
            [only] => split_label(only),
            several => several.iter().map(String::as_str).collect(),
        };
        let words = texts.iter().copied().filter(|text| is_prose(text) && !cell::resembles_amount(text));
        let label = Vec::from_iter(words).join(" ");
        let Some((summary, _)) =
            words::summary(&label).filter(|(summary, _)| !matches!(summary, Summary::Total | Summary::Available))
        else {
            return Ok(());
        };
        let figure = |text: &str| self.habits.figure(text, row.line).ok().flatten();
        let in_columns = || {
            let is_aligned = row.cells.len() > 2 && row.cells.len() + 1 >= self.layout.width();
            is_aligned
                .then(|| figure(self.layout.text(row, Role::Balance)).or_else(|| self.habits.amount(row).ok()?))?
        };
        let amount = in_columns()
            .or_else(|| texts.iter().rev().filter(|text| !cell::is_date(text)).find_map(|text| figure(text)));
        let Some(amount) = amount else {
            let meant = texts.iter().rfind(|text| cell::resembles_amount(text));
            return meant.map_or(Ok(()), |text| self.habits.figure(text, row.line).map(drop));
        };
        let pieces =
            texts.iter().flat_map(|text| text.split_whitespace()).map(|piece| piece.trim_matches([':', '(', ')']));
        let date = texts
            .iter()
            .copied()
            .chain(pieces)
            .find(|text| cell::is_date(text))
            .and_then(|text| self.habits.date(text));
        self.summaries.push((summary, date, amount));
        Ok(())
    }
}

/// Whether it has words, and is more than a date, an amount, a currency or a direction.
fn is_prose(text: &str) -> bool {
    text.contains(char::is_alphabetic)
        && words::currency(text).is_none()
        && (text.len() > 2 || words::is_out(text).is_none())
        && !cell::is_date(text)
        && cell::amount(text, Some(DecimalMark::Point)).is_err()
}

/// Whether it is a name and a plain number, like "Number of entries;12", that happens to fall under the amounts.
fn is_titled(row: &Row, [date, _]: [&str; 2]) -> bool {
    is_prose(date)
        && !words::is_unbooked(date)
        && row.cells.iter().filter(|text| !text.is_empty()).count() == 2
        && !row.cells.iter().any(|text| cell::is_money(text))
}

/// The minutes of `Solde au 31/01/2025 à 12:30` would pass for the balance.
fn without_time(text: &str) -> String {
    let is_time =
        |word: &str| word.contains(':') && word.split(':').all(|part| part.len() <= 2 && field::is_digits(part));
    Vec::from_iter(text.split_whitespace().filter(|word| !is_time(word))).join(" ")
}

/// Cuts `Solde au 31/01/2025 1 234,56 €` after its colon or its date, or else before its amount.
fn split_label(text: &str) -> Vec<&str> {
    let after_date = || {
        let date = text.split_whitespace().find(|piece| cell::is_date(piece))?;
        text.split_at_checked(text.find(date)? + date.len())
    };
    let before_amount = || {
        let halves = text.split_at_checked(text.find(|c: char| c.is_ascii_digit() || "+-−(".contains(c))?);
        halves.filter(|(_, amount)| cell::is_money(amount))
    };
    let halves = text.rsplit_once(':').or_else(after_date).or_else(before_amount);
    halves.map_or(vec![text], |(label, amount)| vec![label, amount.trim()])
}

/// An IBAN in a title, or the number that follows "Account".
pub fn account_in(row: &Row) -> Option<String> {
    let mut pieces =
        row.cells.iter().flat_map(|text| text.split([':', '/'])).map(str::trim).filter(|piece| !piece.is_empty());
    let words = row.cells.iter().flat_map(|text| text.split_whitespace());
    pieces.clone().chain(words).find_map(field::iban).or_else(|| {
        pieces.find(|piece| matches!(header::role(piece).0, Role::Account | Role::SomeAccount))?;
        pieces.next().filter(|piece| piece.contains(|c: char| c.is_ascii_digit())).and_then(field::filled)
    })
}
