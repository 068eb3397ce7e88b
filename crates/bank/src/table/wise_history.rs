//! Wise's transaction history. A row is a transfer from a source to a target, each with its own
//! currency, so the holder's balance in each currency is an account named after it.

use gate_values::{Amount, DateError, DayOrder, DecimalMark, currency, table::Row};

use super::{
    MOST_TITLES, cell,
    words::{self, Summary},
};
use crate::{Statement, Transaction, error::Fault, field};

pub struct History<'a> {
    headings: Vec<String>,
    rows: &'a [Row],
}

/// How the file writes its dates and amounts, which a spreadsheet may have changed.
#[derive(Clone, Copy)]
struct Notation {
    order: Option<DayOrder>,
    mark: DecimalMark,
}

impl<'a> History<'a> {
    pub fn of(rows: &'a [Row]) -> Option<Self> {
        let heading = |text: &String| words::fold(text).concat();
        let is_header = |row: &Row| {
            let mut short = row.cells.iter().filter(|text| text.len() < 40);
            short.any(|text| heading(text) == "sourceamountafterfees")
        };
        let at = rows.iter().take(MOST_TITLES).position(is_header)?;
        let (header, rows) = rows.get(at..)?.split_first()?;
        Some(Self {
            headings: header.cells.iter().map(heading).collect(),
            rows,
        })
    }

    pub fn transactions(
        &self,
        given_order: Option<DayOrder>,
        statement: &mut Statement,
    ) -> Result<Vec<Transaction>, Fault> {
        let column = |name| self.rows.iter().map(move |row| self.text(row, name));
        let figures = column("sourceamountafterfees").chain(column("sourcefeeamount"));
        let notation = Notation {
            order: DayOrder::infer(column("createdon").chain(column("finishedon"))).or(given_order),
            mark: figures
                .filter_map(cell::mark_of)
                .next()
                .unwrap_or(DecimalMark::Point),
        };

        let mut transactions = Vec::new();
        for row in self.rows.iter().filter(|row| !self.is_total(row)) {
            let shared = self.shared(row, notation, &mut statement.is_day_order_guessed)?;
            let (is_out, is_in) = match self.text(row, "direction").to_uppercase().as_str() {
                "OUT" => (true, false),
                "IN" => (false, true),
                // A conversion between two of the holder's balances.
                "NEUTRAL" => (true, true),
                other => return Err(Fault::field(row.line, "direction", other)),
            };
            // A transfer that was sent back left the balance as it was.
            let is_pending = match self.text(row, "status").to_uppercase().as_str() {
                "COMPLETED" => false,
                "REFUNDED" => is_out,
                other if words::is_unbooked(other) => true,
                other => return Err(Fault::field(row.line, "status", other)),
            };
            if is_pending && self.text(row, "sourceamountafterfees").is_empty() {
                continue;
            }
            let mut shared = Transaction {
                is_pending,
                ..shared
            };
            if is_pending {
                shared.add_description(self.text(row, "status"));
            }

            if is_out {
                transactions.extend(self.sent(row, shared.clone(), notation)?);
            }
            if is_in {
                transactions.push(self.received(row, shared, notation)?);
            }
        }
        Ok(transactions)
    }

    /// A sum that a spreadsheet added has figures and perhaps its name, and nothing of a transfer.
    fn is_total(&self, row: &Row) -> bool {
        let is_named = |text: &str| matches!(words::summary(text), Some((Summary::Total, _)));
        let marks = ["id", "status", "direction", "createdon", "finishedon"];
        let mut marks = marks.into_iter().map(|heading| self.text(row, heading));
        marks.all(|text| text.is_empty() || is_named(text))
    }

    /// What both sides of a row have.
    fn shared(
        &self,
        row: &Row,
        notation: Notation,
        has_guessed: &mut bool,
    ) -> Result<Transaction, Fault> {
        let day = match self.text(row, "finishedon") {
            "" => self.text(row, "createdon"),
            finished => finished,
        };
        let mut date = cell::date(day, notation.order);
        if date == Err(DateError::Ambiguous) {
            *has_guessed = true;
            date = cell::date(day, Some(DayOrder::DayFirst));
        }

        let mut transaction = Transaction::new(Amount::ZERO, row.line);
        let date = date.ok().or_else(|| cell::serial_date(day));
        transaction.date = Some(date.ok_or_else(|| Fault::field(row.line, "date", day))?);
        transaction.add_reference(self.text(row, "id"));
        transaction.add_reference(self.text(row, "reference"));
        transaction.add_description(self.text(row, "reference"));
        transaction.add_description(self.text(row, "note"));
        Ok(transaction.finish())
    }

    /// The source's amount is what was left after its fee, so both leave the balance.
    fn sent(
        &self,
        row: &Row,
        mut sent: Transaction,
        notation: Notation,
    ) -> Result<Vec<Transaction>, Fault> {
        sent.amount = -self.amount(row, "sourceamountafterfees", notation)?.abs();
        sent.counterparty = field::non_blank(self.text(row, "targetname"));
        self.set_currency(&mut sent, row, "sourcecurrency")?;

        let charged = self.fee(row, "sourcefeeamount", notation)?;
        if charged.is_zero() {
            return Ok(vec![sent]);
        }
        let mut fee = sent.fee(charged);
        self.set_currency(&mut fee, row, "sourcefeecurrency")?;
        Ok(vec![sent, fee])
    }

    /// The target's amount is what reached the balance.
    fn received(
        &self,
        row: &Row,
        mut received: Transaction,
        notation: Notation,
    ) -> Result<Transaction, Fault> {
        received.amount = self.amount(row, "targetamountafterfees", notation)?.abs();
        received.counterparty = field::non_blank(self.text(row, "sourcename"));
        self.set_currency(&mut received, row, "targetcurrency")?;

        let mut fee = self.fee(row, "targetfeeamount", notation)?;
        if self.text(row, "sourcefeecurrency") == self.text(row, "targetcurrency") {
            fee += &self.fee(row, "sourcefeeamount", notation)?;
        }
        received.include_fee(&fee);
        Ok(received)
    }

    fn set_currency(&self, entry: &mut Transaction, row: &Row, heading: &str) -> Result<(), Fault> {
        let text = self.text(row, heading).to_uppercase();
        let code = currency::code(&text).unwrap_or(&text);
        if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_uppercase()) {
            return Err(Fault::field(row.line, "currency", &text));
        }
        entry.currency = Some(code.to_owned());
        entry.account = Some(code.to_owned());
        Ok(())
    }

    fn fee(&self, row: &Row, heading: &str, notation: Notation) -> Result<Amount, Fault> {
        if cell::is_void(self.text(row, heading)) {
            return Ok(Amount::ZERO);
        }
        self.amount(row, heading, notation)
    }

    fn amount(&self, row: &Row, heading: &str, notation: Notation) -> Result<Amount, Fault> {
        let text = self.text(row, heading);
        cell::amount(text, Some(notation.mark)).map_err(|_| Fault::field(row.line, "amount", text))
    }

    fn text<'r>(&self, row: &'r Row, heading: &str) -> &'r str {
        let column = self.headings.iter().position(|name| name == heading);
        column.map_or("", |column| row.cell(column))
    }
}
