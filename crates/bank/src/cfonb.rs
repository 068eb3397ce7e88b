//! CFONB 120: an opening balance (01), entries (04) with their complements (05), and a closing
//! balance (07).

use std::ops::Range;

use gate_values::{Amount, Date, DayOrder, read_date};

use crate::{Balance, Format, Statement, Transaction, error::Fault, field};

const WIDTH: usize = 120;
const AMOUNT_END: usize = 104;

/// Whether the first record has a known code, and digits for its bank, its date and its amount.
pub fn recognises(head: &str) -> bool {
    records(head).next().is_some_and(|record| {
        matches!(record.text(1, 2).as_str(), "01" | "04")
            && [(3, 7), (35, 40), (91, 103)]
                .iter()
                .all(|(from, to)| field::is_digits(&record.text(*from, *to)))
    })
}

pub fn read(text: &str) -> Result<Statement, Fault> {
    let mut statement = Statement::new(Format::Cfonb120);
    // The line of the opening balance that is not closed yet.
    let mut opened_at = None;
    let mut account = None;
    // That balance, and how many transactions came before it.
    let mut opening = None;

    let mut records = records(text).peekable();
    while let Some(record) = records.next() {
        let line = record.line;
        if record.characters.len() < AMOUNT_END && records.peek().is_none() {
            return Err(Fault::Truncated(format!(
                "the record at line {line} stops early"
            )));
        }

        match (record.text(1, 2).as_str(), opened_at) {
            ("01", None) => {
                opened_at = Some(line);
                account = record.account();
                opening = Some((record.amount()?, statement.transactions.len()));
                statement
                    .balances
                    .push(record.balance(account.clone(), false)?);
            }
            ("07", Some(_)) => {
                opened_at = None;
                if let Some((opening, first)) = opening.take() {
                    statement.check_balance(&[opening], first, &record.amount()?, line);
                }
                statement
                    .balances
                    .push(record.balance(account.take(), true)?);
            }
            ("04", Some(_)) => {
                let mut transaction = record.entry()?;
                transaction.account.clone_from(&account);
                let mut span = record.span.clone();
                let mut remittance = String::new();
                while let Some(complement) = records.next_if(|next| next.text(1, 2) == "05") {
                    complement.complete(&mut transaction, &mut remittance);
                    span.end = complement.span.end;
                }
                transaction.span = Some(span);
                transaction.add_description(&remittance);
                statement.transactions.push(transaction.finish());
            }
            ("01", Some(_)) => {
                return Err(Fault::at(
                    line,
                    "the statement before it has no closing balance",
                ));
            }
            ("04" | "07", None) => {
                return Err(Fault::at(line, "no opening balance comes before it"));
            }
            ("05", _) => return Err(Fault::at(line, "it completes no entry")),
            (code, _) => return Err(Fault::field(line, "record code", code)),
        }
    }

    match opened_at {
        Some(line) => Err(Fault::unclosed(line)),
        None => Ok(statement),
    }
}

struct Record {
    line: u64,
    /// Its bytes in the file.
    span: Range<usize>,
    characters: Vec<char>,
}

/// Some banks put no line break between records, and others trim the blanks that end them.
fn records(file: &str) -> impl Iterator<Item = Record> {
    let records = field::lines(file).flat_map(move |(line, text)| {
        let mut rest = text.chars();
        let offset = move |rest: &str| rest.as_ptr().addr() - file.as_ptr().addr();
        std::iter::repeat_with(move || {
            let start = offset(rest.as_str());
            let characters = rest.by_ref().take(WIDTH).collect();
            Record {
                line,
                span: start..offset(rest.as_str()),
                characters,
            }
        })
        .take_while(|record| !record.characters.is_empty())
    });
    records.filter(|record| {
        record
            .characters
            .iter()
            .any(|c| !c.is_whitespace() && !c.is_control())
    })
}

impl Record {
    /// Positions count from 1 and include both ends, as in the standard.
    fn text(&self, from: usize, to: usize) -> String {
        self.characters.iter().take(to).skip(from - 1).collect()
    }

    /// Bank, branch and number.
    fn account(&self) -> Option<String> {
        field::non_blank(&[self.text(3, 7), self.text(12, 16), self.text(22, 32)].join(" "))
    }

    /// `DDMMYY`, or nothing if it is blank or all zeros.
    fn date(&self, from: usize) -> Result<Option<Date>, Fault> {
        let text = self.text(from, from + 5);
        if text.trim_matches([' ', '0']).is_empty() {
            return Ok(None);
        }
        let parts = [0, 2, 4].map(|step| self.text(from + step, from + step + 1));
        read_date(&parts.join("/"), Some(DayOrder::DayFirst))
            .ok()
            .filter(|date| parts.get(1) == Some(&format!("{:02}", date.month())))
            .map(Some)
            .ok_or_else(|| Fault::field(self.line, "date", &text))
    }

    fn amount(&self) -> Result<Amount, Fault> {
        self.overpunched_amount()
            .ok_or_else(|| Fault::field(self.line, "amount", &self.text(91, AMOUNT_END)))
    }

    /// The last character holds both the last digit and the sign. With two decimals,
    /// `0000000000125{` is 12.50 and `0000000000125J` is -12.51.
    fn overpunched_amount(&self) -> Option<Amount> {
        let last = *self.characters.get(AMOUNT_END - 1)?;
        let rank = "{ABCDEFGHI}JKLMNOPQR".find(last)?;
        let digits = format!("{}{}", self.text(91, 103), rank % 10);
        if !field::is_digits(&digits) {
            return None;
        }

        let decimals = match self.text(20, 20).as_str() {
            " " => 2,
            stated => stated.parse().ok()?,
        };
        let point = digits.len().checked_sub(decimals)?;
        let (whole, fraction) = digits.split_at_checked(point)?;
        let amount = format!("{whole}.{fraction}").parse().ok()?;
        Some(field::signed(amount, rank >= 10))
    }

    fn balance(&self, account: Option<String>, is_closing: bool) -> Result<Balance, Fault> {
        Ok(Balance {
            account,
            date: self.date(35)?,
            amount: self.amount()?,
            is_closing,
        })
    }

    fn entry(&self) -> Result<Transaction, Fault> {
        let mut transaction = Transaction::new(self.amount()?, self.line);
        transaction.currency = field::non_blank(&self.text(17, 19));
        transaction.date = self.date(35)?;
        transaction.value_date = self.date(43)?;
        transaction.add_description(&self.text(49, 79));
        transaction.add_reference(&self.text(82, 88));
        transaction.add_reference(&self.text(105, WIDTH));
        Ok(transaction)
    }

    /// Adds what a record 05 says to the entry before it.
    fn complete(&self, transaction: &mut Transaction, remittance: &mut String) {
        let text = self.text(49, 118);
        match (self.text(46, 48).as_str(), transaction.amount.is_negative()) {
            ("NBE", true) | ("NPY", false) => transaction.counterparty = field::non_blank(&text),
            ("CBE", true) | ("CPY", false) if field::iban(&text).is_some() => {
                transaction.counterparty_iban = field::iban(&text);
            }
            // One text of 140 characters, cut in two.
            ("LCC", _) => remittance.push_str(&format!(" {text:70}")),
            ("LC2", _) => remittance.push_str(&text),
            ("RCN" | "RUM" | "LCS", _) => transaction.add_reference(&self.text(49, 83)),
            ("REF", _) => {
                transaction.add_reference(&self.text(49, 83));
                transaction.add_reference(&self.text(84, 118));
            }
            _ => transaction.add_description(&text),
        }
    }
}
