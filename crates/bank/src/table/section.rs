//! One header's rows: transactions, their continuations, balances and footers.

use std::{collections::HashSet, mem};

use gate_values::{Amount, Date, DecimalMark, currency, table::Row};

use super::{
    Beside, cell,
    conventions::Conventions,
    fees,
    header::{self, Role},
    layout::Layout,
    running,
    stated::{self, StatedBalance},
    words::{self, Summary},
};
use crate::{Balance, Period, Statement, Transaction, Unused, UnusedBalance, error::Fault, field};

pub struct Section<'a> {
    layout: &'a Layout,
    conventions: Conventions,
    money: Vec<usize>,
    account: Option<String>,
    currency: Option<&'static str>,
    transactions: Vec<Transaction>,
    /// One for each transaction.
    beside: Vec<Beside>,
    /// The first and last days that a title gives.
    period: Option<(Date, Date)>,
    paid: Amount,
    received: Amount,
    stated: Vec<StatedBalance>,
    /// Stated balances whose sign is open, each with what to report if nothing settles it.
    open: Vec<(StatedBalance, UnusedBalance)>,
    unused: Vec<UnusedBalance>,
    /// The fewest cells that a transaction has had.
    narrowest: Option<usize>,
    /// The line that would go on with the last transaction's text.
    next_line: u64,
}

impl<'a> Section<'a> {
    pub fn new(
        layout: &'a Layout,
        conventions: Conventions,
        titles: &[Row],
    ) -> Result<Self, Fault> {
        let texts = || titles.iter().flat_map(|row| &row.cells);
        let period = titles.iter().find_map(|row| period_in(row, &conventions));
        let mut section = Self {
            layout,
            conventions,
            money: layout.money(),
            account: titles.iter().rev().find_map(account_in),
            currency: layout
                .currency
                .or_else(|| texts().find_map(|text| currency::code(text)))
                .or_else(|| titles.iter().find_map(currency_in_title)),
            transactions: Vec::new(),
            beside: Vec::new(),
            period,
            paid: Amount::ZERO,
            received: Amount::ZERO,
            stated: Vec::new(),
            open: Vec::new(),
            unused: Vec::new(),
            narrowest: None,
            next_line: 0,
        };
        for row in titles {
            section.read_balances(row, false)?;
        }
        Ok(section)
    }

    /// Takes a row for a summary, a transaction or the rest of one's text, in that order.
    pub fn push(&mut self, row: &Row) -> Result<(), Fault> {
        let dates = [Role::Date, Role::ValueDate].map(|role| self.layout.text(row, role));
        let is_dated = dates
            .iter()
            .any(|text| cell::resembles_date(text) || cell::serial_date(text).is_some());
        let has_amount = self.figures(row).next().is_some();

        if self.is_summary(row, dates, is_dated, has_amount)? {
            return self.read_balances(row, self.is_laid_out(row, dates));
        }
        if is_dated || has_amount && !is_named_count(row, dates) || has_date_and_amount(row) {
            return self.push_transaction(row, dates);
        }
        if let Some(last) = self.transactions.last_mut()
            && row.line == self.next_line
            && row.cell(0).is_empty()
            && dates == [""; 2]
        {
            for text in &row.cells {
                last.add_description(text);
            }
            self.next_line += 1;
            return Ok(());
        }
        self.read_balances(row, self.is_laid_out(row, dates))
    }

    /// Whether a row is a total or a balance. `01/01/2025;ANCIEN SOLDE;100,00` is one, and
    /// `02/01/2025;TOTAL;12,50` is a payment to a firm of that name.
    fn is_summary(
        &self,
        row: &Row,
        dates: [&str; 2],
        is_dated: bool,
        has_amount: bool,
    ) -> Result<bool, Fault> {
        let label = self.label(row);
        let is_by_label = match words::summary(&label) {
            None => label.is_empty() && !is_dated && has_amount && self.is_sum(row),
            Some(_) if !is_dated || !has_amount => true,
            Some((Summary::Total, true)) if !self.is_sum(row) => {
                let cause = format!("{label:?} may be a total or a payment");
                return Err(Fault::at(row.line, cause));
            }
            Some((_, is_explicit)) => is_explicit && !self.moves_balance(row),
        };
        if is_by_label || is_dated {
            return Ok(is_by_label);
        }

        // No transaction has a total's name for its date.
        let mut first_words = dates
            .iter()
            .filter_map(|text| text.split_whitespace().next());
        if first_words.any(|word| words::summary(word).is_some()) {
            return Ok(true);
        }

        // A balance of any wording, where a transaction would have had its date.
        let names_balance = dates.iter().any(|text| words::names_balance(text))
            || has_amount && dates == [""; 2] && words::opens_with_balance(&label);
        Ok(names_balance && !self.is_pending(row, dates))
    }

    fn push_transaction(&mut self, row: &Row, dates: [&str; 2]) -> Result<(), Fault> {
        let transaction = self.transaction(row, dates)?;
        if transaction.amount.is_negative() {
            self.paid += &transaction.amount;
        } else {
            self.received += &transaction.amount;
        }
        self.transactions.push(transaction);
        let mut fee = Amount::ZERO;
        for column in self.layout.all(Role::Fee) {
            let figure = self.conventions.figure(row.cell(column), row.line)?;
            fee += &figure.unwrap_or_default();
        }
        let balance = self.running_balance(row);
        self.beside.push(Beside { balance, fee });

        let width = row.cells.len();
        self.narrowest = Some(self.narrowest.map_or(width, |least| least.min(width)));
        let line_breaks: usize = row
            .cells
            .iter()
            .map(|text| text.matches('\n').count())
            .sum();
        self.next_line = row.line + 1 + line_breaks as u64;
        Ok(())
    }

    pub fn finish(mut self, statement: &mut Statement, beside: &mut Vec<Beside>) {
        self.settle_open_signs();

        let days = || {
            self.transactions
                .iter()
                .filter_map(|transaction| transaction.date)
        };
        let first = days().min();
        let last = days()
            .chain(self.stated.iter().filter_map(|balance| balance.date))
            .max();
        let account = self
            .account
            .or_else(|| self.transactions.first()?.account.clone());
        // A title whose days leave out a transaction is about something else.
        if let Some((from, to)) = self.period
            && days().all(|day| (from..=to).contains(&day))
        {
            let account = account.clone();
            statement.periods.push(Period { account, from, to });
        }

        let mut opening = None;
        let mut closing = None;
        for StatedBalance {
            summary,
            date,
            amount,
            ..
        } in self.stated
        {
            // A bare "Solde au 31/12" opens the statement if no transaction is older.
            let is_early = date.is_some() && date <= first && date < last;
            let is_closing =
                summary == Summary::Closing || summary == Summary::Balance && !is_early;
            if is_closing {
                closing = Some(amount.clone());
            } else {
                opening = Some(amount.clone());
            }
            statement.balances.push(Balance {
                account: account.clone(),
                date,
                amount,
                is_closing,
            });
        }

        let change = opening
            .zip(closing)
            .map(|(opening, closing)| closing - &opening);
        let is_net = self.layout.is_net_of_fees;
        fees::settle(
            &mut self.transactions,
            &mut self.beside,
            change.clone(),
            is_net,
        );
        if let Some(change) = change {
            let conflict = running::sign_conflict(&self.transactions, &self.beside, &change);
            statement.conflicts.extend(conflict);
        }

        statement.unused_balances.extend(self.unused);
        statement.is_day_order_guessed |= self.conventions.has_guessed;
        statement.is_day_order_open |= self.conventions.is_order_open(&self.transactions);
        statement.transactions.extend(self.transactions);
        beside.extend(self.beside);
    }

    /// `Solde - 4 150,00` takes the sign that the running balance shows, or that the amounts give
    /// it from the balance at the other end.
    fn settle_open_signs(&mut self) {
        if self.open.is_empty() {
            return;
        }

        let mut known = HashSet::new();
        for (transaction, row) in self.transactions.iter().zip(&self.beside) {
            if let Some(after) = &row.balance {
                known.extend([after.clone(), after.clone() - &transaction.amount]);
            }
        }
        let moved = self.received.clone() + &self.paid;
        for other in self.stated.iter().map(|own| &own.amount) {
            known.extend([other.clone() + &moved, other.clone() - &moved]);
        }

        for (mut balance, unused) in mem::take(&mut self.open) {
            let opposite = -balance.amount.clone();
            match (known.contains(&balance.amount), known.contains(&opposite)) {
                (true, false) => {}
                (false, true) => balance.amount = opposite,
                _ if opposite.is_zero() => {}
                _ => {
                    self.unused.push(unused);
                    continue;
                }
            }
            self.stated.push(balance);
        }
    }

    fn transaction(&mut self, row: &Row, dates: [&str; 2]) -> Result<Transaction, Fault> {
        let layout = self.layout;
        let is_pending = self.is_pending(row, dates);
        let [date, value_date] = dates;
        let date = self.date(date, row.line)?;
        let value_date = self.date(value_date, row.line)?;
        if date.or(value_date).is_none() && !is_pending {
            return Err(Fault::field(row.line, "date", ""));
        }
        let amount = self
            .conventions
            .amount(row)?
            .ok_or_else(|| Fault::field(row.line, "amount", ""))?;
        let mut transaction = Transaction {
            date,
            value_date,
            is_pending,
            ..Transaction::new(amount, row.line)
        };

        let text = |role| field::non_blank(layout.text(row, role));
        let in_amount = || {
            self.money
                .iter()
                .find_map(|column| words::currency_in(row.cell(*column)))
        };
        let stated = text(Role::Currency)
            .map(|text| currency::code(&text).map_or(text.to_ascii_uppercase(), str::to_owned));
        transaction.currency = stated.or_else(|| in_amount().or(self.currency).map(str::to_owned));
        let mut figures = self.money.iter().map(|column| row.cell(*column));
        transaction.currency_sign = figures
            .find_map(words::shared_sign_in)
            .or(layout.currency_sign);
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
                Role::Reference => transaction.add_reference(text),
                Role::Text if *text != transaction.description => transaction.add_description(text),
                Role::Status if words::is_unbooked(text) => transaction.add_description(text),
                Role::Unknown | Role::Kind | Role::NonBank if is_prose(text) => {
                    transaction.add_description(text)
                }
                _ => {}
            }
        }
        Ok(transaction.finish())
    }

    /// A row that is not booked may have its status, such as `Pending`, in place of a date.
    fn date(&mut self, text: &str, line: u64) -> Result<Option<Date>, Fault> {
        if text.is_empty() || words::is_unbooked(text) {
            return Ok(None);
        }
        match self.conventions.date(text) {
            Some(date) => Ok(Some(date)),
            None => Err(Fault::field(line, "date", text)),
        }
    }

    /// What can be read in the columns of amounts.
    fn figures(&self, row: &Row) -> impl Iterator<Item = Amount> {
        self.money
            .iter()
            .filter_map(|column| self.conventions.readable_figure(row.cell(*column)))
    }

    fn running_balance(&self, row: &Row) -> Option<Amount> {
        let text = self.layout.text(row, Role::Balance);
        let balance = self.conventions.readable_figure(text)?;
        let is_owed = self.conventions.is_card() && !cell::is_marked_credit(text);
        Some(if is_owed { -balance } else { balance })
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
        self.figures(row).all(|figure| sums.contains(&figure.abs()))
    }

    /// Whether the row has an amount beside another running balance, as only a payment has.
    fn moves_balance(&self, row: &Row) -> bool {
        match (self.conventions.amount(row), self.running_balance(row)) {
            (Ok(Some(amount)), Some(balance)) => !amount.is_zero() && amount != balance,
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

    /// Whether its cells were put under their headings. Those of `Solde au;31/01/2025;5,00` only
    /// follow one another.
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
    fn read_balances(&mut self, row: &Row, is_laid_out: bool) -> Result<(), Fault> {
        let columns = is_laid_out.then_some(self.layout);
        let mut causes = Vec::new();
        for balance in stated::read(row, columns, &mut self.conventions)? {
            match balance {
                Ok(balance) if balance.is_sign_open => {
                    let unused = UnusedBalance::new(row.line, &row.cells, Unused::UnclearAmount);
                    self.open.push((balance, unused));
                }
                Ok(balance) => self.stated.push(balance),
                Err(cause) if causes.contains(&cause) => {}
                Err(cause) => {
                    causes.push(cause);
                    self.unused
                        .push(UnusedBalance::new(row.line, &row.cells, cause));
                }
            }
        }
        Ok(())
    }
}

/// Whether it has words, and is more than a date, an amount, a currency or a direction.
fn is_prose(text: &str) -> bool {
    text.contains(char::is_alphabetic)
        && currency::code(text).is_none()
        && (text.len() > 2 || words::is_out(text).is_none())
        && !cell::is_date(text)
        && cell::amount(text, Some(DecimalMark::Point)).is_err()
}

/// Whether it is a name and a plain number, like "Number of entries;12", that happens to fall under
/// the amounts.
fn is_named_count(row: &Row, [date, _]: [&str; 2]) -> bool {
    is_prose(date)
        && !words::is_unbooked(date)
        && row.cells.iter().filter(|text| !text.is_empty()).count() == 2
        && !row.cells.iter().any(|text| cell::is_money(text))
}

/// Whether it has both in any columns, as a transaction whose cells were shifted has.
fn has_date_and_amount(row: &Row) -> bool {
    row.cells.iter().any(|text| cell::is_date(text))
        && row.cells.iter().any(|text| cell::is_money(text))
}

/// The currency of a title such as `Devise : EUR` or `Solde au 31/01/2025 1 087,50 €`.
fn currency_in_title(row: &Row) -> Option<&'static str> {
    let title = row.cells.join(" ");
    let (label, _) = title.split_once(':').unwrap_or_default();
    let is_about_money =
        words::opens_with_balance(&title) || header::role(label).0 == Role::Currency;
    words::currency_in(&title).filter(|_| is_about_money)
}

/// The two days of a title such as `Relevé du 01/03/2025 au 31/03/2025`.
fn period_in(row: &Row, conventions: &Conventions) -> Option<(Date, Date)> {
    let title = row.cells.join(" ");
    if !words::names_period(&title) || words::names_balance(&title) {
        return None;
    }
    let days = title
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| word.contains(['/', '-', '.']))
        .filter_map(|word| conventions.likeliest_date(word));
    let [from, to]: [Date; 2] = Vec::from_iter(days).try_into().ok()?;
    (from <= to).then_some((from, to))
}

/// An IBAN in a title, or the number after "Account": `Compte : 0012345` gives `0012345`.
pub fn account_in(row: &Row) -> Option<String> {
    let mut phrases = row
        .cells
        .iter()
        .flat_map(|text| text.split([':', '/']))
        .map(str::trim)
        .filter(|phrase| !phrase.is_empty());
    let words = row.cells.iter().flat_map(|text| text.split_whitespace());
    if let Some(iban) = phrases.clone().chain(words).find_map(field::iban) {
        return Some(iban);
    }

    phrases
        .find(|phrase| matches!(header::role(phrase), (Role::Account | Role::SomeAccount, _)))?;
    phrases
        .next()
        .filter(|number| number.contains(|c: char| c.is_ascii_digit()))
        .and_then(field::non_blank)
}
