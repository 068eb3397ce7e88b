//! How one table writes its dates and amounts, which no single cell shows.

use gate_values::{
    Amount, AmountError, Date, DateError, DayOrder, DecimalMark, WordList, table::Row,
};

use super::{cell, header::Role, layout::Layout, markers, words};
use crate::{Format, Transaction, error::Fault, field};

pub struct Conventions {
    /// The order that the table's dates show, if any does.
    order: Option<DayOrder>,
    /// The order for a date that reads both ways, when none is shown.
    guess: DayOrder,
    pub has_guessed: bool,
    /// Whether dots in its dates, or the language of its headings, put the day first.
    is_written_day_first: bool,
    has_serial_dates: bool,
    mark: Option<DecimalMark>,
    signs: Signs,
}

enum Signs {
    /// One column, whose sign another may give. If none is negative, that other must.
    Single {
        amount: usize,
        direction: Option<usize>,
        is_signed: bool,
    },
    /// A card's export: a charge has no sign, and a repayment is marked `CR` in one of `marks`.
    Card { amount: usize, marks: Vec<usize> },
    /// Debits are written all positive or all negative, and one that differs is a reversal.
    Split {
        debit: usize,
        credit: usize,
        has_negative_debits: bool,
    },
}

impl Conventions {
    /// `None` if the layout has no column of amounts.
    pub fn infer(
        layout: &Layout,
        titles: &[Row],
        rows: &[Row],
        format: Format,
        given_order: Option<DayOrder>,
    ) -> Option<Self> {
        let dates = || {
            cells(
                rows,
                layout.all(Role::Date).chain(layout.all(Role::ValueDate)),
            )
        };
        let figures = || {
            cells(
                rows,
                layout.money().into_iter().chain(layout.all(Role::Balance)),
            )
        };

        let title_words = titles
            .iter()
            .flat_map(|row| &row.cells)
            .flat_map(|text| text.split_whitespace());
        let order = DayOrder::infer(dates())
            .or_else(|| DayOrder::infer(dates().chain(title_words)))
            .or(given_order);

        let is_in_dollars = || {
            layout.currency == Some("USD")
                || figures().any(|text| text.contains('$'))
                || rows
                    .iter()
                    .all(|row| layout.text(row, Role::Currency) == "USD")
        };
        let guess = if dates().any(|text| text.contains('/')) && is_in_dollars() {
            DayOrder::MonthFirst
        } else {
            DayOrder::DayFirst
        };

        let mut marks = figures().filter_map(cell::mark_of);
        let mark = marks
            .next()
            .filter(|first| marks.all(|mark| mark == *first));

        Some(Self {
            order,
            guess,
            has_guessed: false,
            is_written_day_first: layout.is_day_first_language
                || dates().all(|text| !text.contains(['/', '-'])),
            has_serial_dates: format == Format::Xlsx,
            mark,
            signs: Signs::infer(layout, rows, mark)?,
        })
    }

    pub fn date(&mut self, text: &str) -> Option<Date> {
        match cell::date(text, self.order) {
            Ok(date) => Some(date),
            Err(DateError::Ambiguous) => {
                self.has_guessed = true;
                cell::date(text, Some(self.guess)).ok()
            }
            Err(_) => cell::serial_date(text).filter(|_| self.has_serial_dates),
        }
    }

    /// As [`Self::date`], for a date that no transaction rests on.
    pub fn likeliest_date(&self, text: &str) -> Option<Date> {
        cell::date(text, self.order.or(Some(self.guess))).ok()
    }

    /// Whether it has guessed, and nothing bears the guess out: not the way it is written, and not
    /// the currency of its transactions.
    pub fn is_order_open(&self, transactions: &[Transaction]) -> bool {
        static DAY_FIRST: WordList = word_list!("words/day-first-currencies");

        let bears_out = |transaction: &Transaction| {
            let currency = transaction.currency.as_deref().unwrap_or_default();
            if self.guess == DayOrder::MonthFirst {
                currency == "USD" && !self.is_written_day_first
            } else {
                self.is_written_day_first || DAY_FIRST.contains(currency)
            }
        };
        self.has_guessed && !transactions.iter().all(bears_out)
    }

    /// Whether an amount or a balance with no mark is owed.
    pub fn is_card(&self) -> bool {
        matches!(self.signs, Signs::Card { .. })
    }

    /// A cell's amount as it is written, if it has one.
    pub fn figure(&self, text: &str, line: u64) -> Result<Option<Amount>, Fault> {
        if cell::is_void(text) {
            return Ok(None);
        }
        match cell::amount(text, self.mark) {
            Ok(amount) => Ok(Some(amount)),
            Err(AmountError::Ambiguous) => {
                let cause = format!(
                    "the separator in {text:?} may mark decimals or thousands; export two decimals"
                );
                Err(Fault::at(line, cause))
            }
            Err(_) => Err(Fault::field(line, "amount", text)),
        }
    }

    /// As [`Self::figure`], where a cell that cannot be read counts as empty.
    pub fn readable_figure(&self, text: &str) -> Option<Amount> {
        self.figure(text, 0).ok().flatten()
    }

    /// Whether the table counts a positive figure in that cell as money out.
    pub fn is_debit(&self, row: &Row, column: usize) -> bool {
        match self.signs {
            Signs::Card { .. } => false,
            Signs::Split {
                debit,
                has_negative_debits,
                ..
            } => column == debit && !has_negative_debits,
            Signs::Single {
                amount, direction, ..
            } => {
                column == amount
                    && direction.and_then(|at| words::is_out(row.cell(at))) == Some(true)
            }
        }
    }

    /// The row's amount with its sign, if it has one.
    pub fn amount(&self, row: &Row) -> Result<Option<Amount>, Fault> {
        let figure = |column| self.figure(row.cell(column), row.line);
        match self.signs {
            Signs::Card { amount, ref marks } => {
                let is_charge = !is_repayment(row, marks);
                Ok(figure(amount)?.map(|amount| field::signed(amount, is_charge)))
            }
            Signs::Split {
                debit,
                credit,
                has_negative_debits,
            } => {
                let debit =
                    figure(debit)?.map(|debit| if has_negative_debits { debit } else { -debit });
                match (debit, figure(credit)?) {
                    (Some(debit), Some(credit)) if !debit.is_zero() && !credit.is_zero() => {
                        Err(Fault::at(row.line, "it has both a debit and a credit"))
                    }
                    (Some(debit), Some(credit)) => Ok(Some(debit + &credit)),
                    (debit, credit) => Ok(debit.or(credit)),
                }
            }
            Signs::Single {
                amount,
                direction,
                is_signed,
            } => {
                let Some(amount) = figure(amount)? else {
                    return Ok(None);
                };
                let direction = direction.map(|column| row.cell(column));
                match (direction, direction.and_then(words::is_out)) {
                    (Some(text), None) if !is_signed && !amount.is_zero() => {
                        let cause = format!(
                            "its amount has no sign, and {text:?} is not a valid direction; \
                             export it with money out negative"
                        );
                        Err(Fault::at(row.line, cause))
                    }
                    (_, is_out) => Ok(Some(field::signed(amount, is_out == Some(true)))),
                }
            }
        }
    }
}

impl Signs {
    fn infer(layout: &Layout, rows: &[Row], mark: Option<DecimalMark>) -> Option<Self> {
        let amount_in = |row: &Row, column| cell::amount(row.cell(column), mark).ok();
        match *layout.money().as_slice() {
            [debit, credit] => {
                let (negative, positive): (Vec<_>, Vec<_>) = rows
                    .iter()
                    .filter_map(|row| amount_in(row, debit))
                    .filter(|amount| !amount.is_zero())
                    .partition(Amount::is_negative);
                Some(Self::Split {
                    debit,
                    credit,
                    has_negative_debits: negative.len() > positive.len(),
                })
            }
            [amount] => {
                let is_signed = markers::dated(layout, rows)
                    .filter_map(|row| amount_in(row, amount))
                    .any(|amount| amount.is_negative());
                let mut direction = layout.best(Role::Direction);
                if !is_signed {
                    let marks = markers::columns(layout, rows);
                    if let Some(card) = Self::of_card(layout, rows, amount, marks.clone()) {
                        return Some(card);
                    }
                    direction = direction.or_else(|| direction_among(&marks, layout, rows));
                }
                Some(Self::Single {
                    amount,
                    direction,
                    is_signed,
                })
            }
            _ => None,
        }
    }

    /// Among amounts with no sign, some marked `CR` and none marked as a debit show a card.
    fn of_card(
        layout: &Layout,
        rows: &[Row],
        amount: usize,
        mut marks: Vec<usize>,
    ) -> Option<Self> {
        let has_debit =
            cells(rows, marks.iter().copied()).any(|text| words::is_out(text) == Some(true));
        marks.push(amount);

        let has_repayment = markers::dated(layout, rows)
            .filter(|row| is_repayment(row, &marks))
            .any(|row| !row.cells.iter().any(|text| words::opens_with_balance(text)));
        let has_charge = markers::dated(layout, rows).any(|row| !is_repayment(row, &marks));
        (!has_debit && has_charge && has_repayment).then_some(Self::Card { amount, marks })
    }
}

/// Beside amounts with no sign, a column that holds "Debit" is the direction. So is one that holds
/// "Deposit", unless a running balance can tell that its other words are money in too.
fn direction_among(marks: &[usize], layout: &Layout, rows: &[Row]) -> Option<usize> {
    let holding = |is_out| {
        let holds = |column: &usize| {
            rows.iter()
                .any(|row| words::is_out(row.cell(*column)) == Some(is_out))
        };
        marks.iter().copied().find(holds)
    };
    let has_balance = layout.best(Role::Balance).is_some();
    holding(true).or_else(|| holding(false).filter(|_| !has_balance))
}

fn is_repayment(row: &Row, marks: &[usize]) -> bool {
    marks
        .iter()
        .any(|column| cell::is_marked_credit(row.cell(*column)))
}

/// Every cell of these columns.
fn cells(rows: &[Row], columns: impl Iterator<Item = usize>) -> impl Iterator<Item = &str> {
    columns.flat_map(|column| rows.iter().map(move |row| row.cell(column)))
}
