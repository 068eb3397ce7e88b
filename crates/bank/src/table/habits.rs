//! How one table writes its dates and amounts, which no single cell shows.

use gate_values::{Amount, AmountError, Date, DateError, DayOrder, DecimalMark, table::Row};

use super::{cell, header::Role, layout::Layout, words};
use crate::{Format, error::Fault, field};

pub struct Habits {
    order: Option<DayOrder>,
    guess: DayOrder,
    pub has_guessed: bool,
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
    /// Debits are written all positive or all negative, and one that differs is a reversal.
    Split {
        debit: usize,
        credit: usize,
        has_negative_debits: bool,
    },
}

impl Habits {
    pub fn of(layout: &Layout, titles: &[Row], rows: &[Row], format: Format) -> Option<Self> {
        let column = |column: usize| rows.iter().map(move |row| row.cell(column));
        let dates = || {
            layout
                .all(Role::Date)
                .chain(layout.all(Role::ValueDate))
                .flat_map(column)
        };
        let in_titles = || {
            titles
                .iter()
                .flat_map(|row| &row.cells)
                .flat_map(|text| text.split_whitespace())
        };
        let order =
            DayOrder::infer(dates()).or_else(|| DayOrder::infer(dates().chain(in_titles())));
        let money = layout.money();
        let figures = || {
            money
                .iter()
                .copied()
                .chain(layout.all(Role::Balance))
                .flat_map(column)
        };
        let is_american = dates().any(|text| text.contains('/'))
            && (layout.currency == Some("USD")
                || figures().any(|text| text.contains('$'))
                || rows
                    .iter()
                    .all(|row| layout.text(row, Role::Currency) == "USD"));
        let mut marks = figures().filter_map(cell::mark_of);
        let mark = marks
            .next()
            .filter(|first| marks.all(|mark| mark == *first));
        let amounts = |at: usize| {
            column(at)
                .filter_map(|text| cell::amount(text, mark).ok())
                .filter(|amount| !amount.is_zero())
        };
        let signs = match *money.as_slice() {
            [debit, credit] => {
                let lead: i64 = amounts(debit)
                    .map(|amount| if amount.is_negative() { 1 } else { -1 })
                    .sum();
                Signs::Split {
                    debit,
                    credit,
                    has_negative_debits: lead > 0,
                }
            }
            [amount] => {
                let dated = || {
                    rows.iter()
                        .filter(|row| cell::resembles_date(layout.text(row, Role::Date)))
                };
                let is_signed = dated().any(|row| {
                    cell::amount(row.cell(amount), mark).is_ok_and(|amount| amount.is_negative())
                });
                let tells = |kind: &usize| {
                    !is_signed && column(*kind).any(|text| words::is_out(text) == Some(true))
                };
                let direction = layout
                    .best(Role::Direction)
                    .or_else(|| layout.all(Role::Kind).find(tells));
                Signs::Single {
                    amount,
                    direction,
                    is_signed,
                }
            }
            _ => return None,
        };
        let guess = if is_american {
            DayOrder::MonthFirst
        } else {
            DayOrder::DayFirst
        };
        Some(Self {
            order,
            guess,
            has_guessed: false,
            has_serial_dates: format == Format::Xlsx,
            mark,
            signs,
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

    pub fn figure(&self, text: &str, line: u64) -> Result<Option<Amount>, Fault> {
        let read = || {
            cell::amount(text, self.mark).map_err(|error| match error {
                AmountError::Ambiguous => Fault::at(
                    line,
                    format!("the separator in {text:?} may mark decimals or thousands; export two decimals"),
                ),
                _ => Fault::field(line, "amount", text),
            })
        };
        (!cell::is_void(text)).then(read).transpose()
    }

    /// Whether the table counts a positive figure in that cell as money out.
    pub fn is_debit(&self, row: &Row, column: usize) -> bool {
        match self.signs {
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
                let (Some(amount), direction) =
                    (figure(amount)?, direction.map(|column| row.cell(column)))
                else {
                    return Ok(None);
                };
                match (direction, direction.and_then(words::is_out)) {
                    (Some(text), None) if !is_signed && !amount.is_zero() => {
                        Err(Fault::field(row.line, "direction", text))
                    }
                    (_, is_out) => Ok(Some(field::signed(amount, is_out == Some(true)))),
                }
            }
        }
    }
}
