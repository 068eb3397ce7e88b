//! One header's rows: transactions, their continuations, balances and footers.

use gate_values::{Amount, DecimalMark, table::Row};

use super::{
    cell,
    habits::Habits,
    header::{self, Role},
    layout::Layout,
    stated::{self, Stated},
    words::{self, Summary},
};
use crate::{Balance, Statement, Transaction, UnusedBalance, error::Fault, field};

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
    stated: Vec<Stated>,
    unused: Vec<UnusedBalance>,
    /// The fewest cells that a transaction has had.
    narrowest: Option<usize>,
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
            currency: layout
                .currency
                .or_else(|| texts().find_map(|text| words::currency(text))),
            transactions: Vec::new(),
            running: Vec::new(),
            paid: Amount::ZERO,
            received: Amount::ZERO,
            stated: Vec::new(),
            unused: Vec::new(),
            narrowest: None,
            next_line: 0,
        };
        titles.iter().try_for_each(|row| section.note(row, false))?;
        Ok(section)
    }

    pub fn push(&mut self, row: &Row) -> Result<(), Fault> {
        let dates = [Role::Date, Role::ValueDate].map(|role| self.layout.text(row, role));
        let is_dated = dates
            .iter()
            .any(|text| cell::resembles_date(text) || cell::serial_date(text).is_some());
        let has_amount = self.money.iter().any(|column| {
            self.habits
                .figure(row.cell(*column), row.line)
                .is_ok_and(|amount| amount.is_some())
        });
        let label = self.label(row);
        let is_summary = match words::summary(&label) {
            None => label.is_empty() && !is_dated && has_amount && self.is_sum(row),
            Some(_) if !is_dated || !has_amount => true,
            Some((Summary::Total, true)) if !self.is_sum(row) => {
                return Err(Fault::at(
                    row.line,
                    format!("{label:?} may be a total or a payment"),
                ));
            }
            Some((_, is_plain)) => is_plain && !self.moves_balance(row),
        };
        // No transaction has a total's name for its date.
        let is_total = || {
            !is_dated
                && dates.iter().any(|text| {
                    text.split_whitespace()
                        .next()
                        .and_then(words::summary)
                        .is_some()
                })
        };
        let is_shifted = || {
            row.cells.iter().any(|text| cell::is_date(text))
                && row.cells.iter().any(|text| cell::is_money(text))
        };
        // A balance of any wording, where a transaction would have had its date.
        let is_balance = || {
            let is_named = dates.iter().any(|text| words::names_balance(text))
                || has_amount && dates == [""; 2] && words::opens_with_balance(&label);
            !is_dated && is_named && !self.is_pending(row, dates)
        };
        if is_summary || is_total() || is_balance() {
            self.note(row, self.is_laid_out(row, dates))?;
        } else if is_dated || has_amount && !is_titled(row, dates) || is_shifted() {
            let transaction = self.transaction(row, dates)?;
            *(if transaction.amount.is_negative() {
                &mut self.paid
            } else {
                &mut self.received
            }) += &transaction.amount;
            self.transactions.push(transaction);
            self.narrowest = self.narrowest.into_iter().chain([row.cells.len()]).min();
            self.running.push(
                self.habits
                    .figure(self.layout.text(row, Role::Balance), row.line)
                    .ok()
                    .flatten(),
            );
            self.next_line = row.line
                + 1
                + row
                    .cells
                    .iter()
                    .map(|text| text.matches('\n').count() as u64)
                    .sum::<u64>();
        } else if let Some(last) = self.transactions.last_mut()
            && row.line == self.next_line
            && row.cell(0).is_empty()
            && dates == [""; 2]
        {
            row.cells.iter().for_each(|text| last.describe(text));
            self.next_line += 1;
        } else {
            self.note(row, self.is_laid_out(row, dates))?;
        }
        Ok(())
    }

    pub fn finish(self, statement: &mut Statement, running: &mut Vec<Option<Amount>>) {
        let days = || {
            self.transactions
                .iter()
                .filter_map(|transaction| transaction.date)
        };
        let (first, last) = (
            days().min(),
            days()
                .max()
                .max(self.stated.iter().filter_map(|it| it.date).max()),
        );
        let account = self
            .account
            .or_else(|| self.transactions.first()?.account.clone());
        for Stated {
            summary,
            date,
            amount,
        } in self.stated
        {
            let is_early = date.is_some() && date <= first && date < last;
            let is_closing =
                summary == Summary::Closing || summary == Summary::Balance && !is_early;
            statement.balances.push(Balance {
                account: account.clone(),
                date,
                amount,
                is_closing,
            });
        }
        statement.unused_balances.extend(self.unused);
        statement.is_day_order_guessed |= self.habits.has_guessed;
        statement.transactions.extend(self.transactions);
        running.extend(self.running);
    }

    fn transaction(&mut self, row: &Row, dates: [&str; 2]) -> Result<Transaction, Fault> {
        let layout = self.layout;
        let is_pending = self.is_pending(row, dates);
        let [date, value_date] = dates.map(|text| {
            let is_given = !text.is_empty() && !words::is_unbooked(text);
            is_given
                .then(|| {
                    self.habits
                        .date(text)
                        .ok_or_else(|| Fault::field(row.line, "date", text))
                })
                .transpose()
        });
        let (date, value_date) = (date?, value_date?);
        if date.or(value_date).is_none() && !is_pending {
            return Err(Fault::field(row.line, "date", ""));
        }
        let amount = self
            .habits
            .amount(row)?
            .ok_or_else(|| Fault::field(row.line, "amount", ""))?;
        let mut transaction = Transaction {
            date,
            value_date,
            is_pending,
            ..Transaction::new(amount, row.line)
        };
        let text = |role| field::filled(layout.text(row, role));
        let in_amount = || {
            self.money
                .iter()
                .find_map(|column| words::currency_in(row.cell(*column)))
        };
        let stated = text(Role::Currency)
            .map(|text| words::currency(&text).map_or(text.to_ascii_uppercase(), str::to_owned));
        transaction.currency = stated.or_else(|| in_amount().or(self.currency).map(str::to_owned));
        transaction.account = text(Role::Account).or_else(|| self.account.clone());
        let (other, holder) = if transaction.amount.is_negative() {
            (Role::Payee, Role::Payer)
        } else {
            (Role::Payer, Role::Payee)
        };
        // A lone "Payee" column names the other party both ways.
        let lone = || text(holder).filter(|_| layout.best(other).is_none());
        transaction.counterparty = text(other)
            .or_else(|| text(Role::Counterparty))
            .or_else(lone);
        transaction.counterparty_iban = field::iban(layout.text(row, Role::CounterpartyAccount));
        for (column, text) in row.cells.iter().enumerate() {
            match layout.role(column) {
                Role::Reference => transaction.refer(text),
                Role::Text if *text != transaction.description => transaction.describe(text),
                Role::Status if words::is_unbooked(text) => transaction.describe(text),
                Role::Unknown | Role::Kind | Role::Foreign if is_prose(text) => {
                    transaction.describe(text)
                }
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
        let columns = (0..row.cells.len())
            .filter(|column| is_prose(row.cell(*column)) && !is_direction(*column));
        Vec::from_iter(columns.map(|column| row.cell(column))).join(" ")
    }

    /// Whether the row's figures are totals of the rows above.
    fn is_sum(&self, row: &Row) -> bool {
        let sums = [
            self.paid.abs(),
            self.received.clone(),
            (self.paid.clone() + &self.received).abs(),
        ];
        let mut figures = self
            .money
            .iter()
            .filter_map(|column| self.habits.figure(row.cell(*column), row.line).ok()?);
        figures.all(|figure| sums.contains(&figure.abs()))
    }

    /// Whether the row has an amount beside another running balance, as only a payment has.
    fn moves_balance(&self, row: &Row) -> bool {
        match (
            self.habits.amount(row),
            self.habits
                .figure(self.layout.text(row, Role::Balance), row.line),
        ) {
            (Ok(Some(amount)), Ok(Some(balance))) => !amount.is_zero() && amount != balance,
            _ => false,
        }
    }

    fn is_pending(&self, row: &Row, dates: [&str; 2]) -> bool {
        self.layout
            .all(Role::Status)
            .map(|column| row.cell(column))
            .chain(dates)
            .any(words::is_unbooked)
    }

    /// Whether its cells were put under their headings. Those of `Solde au;31/01/2025;5,00` only follow one another.
    fn is_laid_out(&self, row: &Row, [date, _]: [&str; 2]) -> bool {
        let last_figure = row
            .cells
            .iter()
            .rposition(|text| cell::resembles_amount(text))
            .unwrap_or(0);
        let skips_a_column = row
            .cells
            .iter()
            .take(last_figure)
            .any(|text| cell::is_void(text));
        let is_as_wide = row.cells.len()
            >= self
                .narrowest
                .unwrap_or(self.layout.width().saturating_sub(1));
        date.is_empty() || cell::resembles_date(date) || skips_a_column && is_as_wide
    }

    /// Keeps the balances that a row states, and the row itself if one of them is not used.
    fn note(&mut self, row: &Row, is_laid_out: bool) -> Result<(), Fault> {
        let mut causes = Vec::new();
        for balance in stated::read(row, is_laid_out.then_some(self.layout), &mut self.habits)? {
            match balance {
                Ok(balance) => self.stated.push(balance),
                Err(cause) if causes.contains(&cause) => {}
                Err(cause) => causes.push(cause),
            }
        }
        self.unused.extend(
            causes
                .into_iter()
                .map(|cause| UnusedBalance::new(row.line, &row.cells, cause)),
        );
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

/// An IBAN in a title, or the number that follows "Account".
pub fn account_in(row: &Row) -> Option<String> {
    let mut pieces = row
        .cells
        .iter()
        .flat_map(|text| text.split([':', '/']))
        .map(str::trim)
        .filter(|piece| !piece.is_empty());
    let words = row.cells.iter().flat_map(|text| text.split_whitespace());
    pieces
        .clone()
        .chain(words)
        .find_map(field::iban)
        .or_else(|| {
            pieces
                .find(|piece| matches!(header::role(piece).0, Role::Account | Role::SomeAccount))?;
            pieces
                .next()
                .filter(|piece| piece.contains(|c: char| c.is_ascii_digit()))
                .and_then(field::filled)
        })
}
