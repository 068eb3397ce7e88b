//! CFONB 120: an opening balance (01), entries (04) with their complements (05), and a closing balance (07).

use gate_values::{Amount, Date, DayOrder, read_date};

use crate::{Balance, Format, Statement, Transaction, error::Fault, field};

const WIDTH: usize = 120;
const AMOUNT_END: usize = 104;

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
    let mut open: Option<(u64, Option<String>)> = None;
    let mut records = records(text).peekable();
    while let Some(record) = records.next() {
        let (line, code) = (record.line, record.text(1, 2));
        if record.characters.len() < AMOUNT_END && records.peek().is_none() {
            return Err(Fault::Truncated(format!(
                "the record at line {line} stops early"
            )));
        }
        match (code.as_str(), &open) {
            ("01", None) | ("07", Some(_)) => {
                let is_closing = code == "07";
                let account = open
                    .take()
                    .map_or_else(|| record.account(), |(_, account)| account);
                open = (!is_closing).then(|| (line, account.clone()));
                statement.balances.push(Balance {
                    account,
                    date: record.date(35)?,
                    amount: record.amount()?,
                    is_closing,
                });
            }
            ("04", Some((_, account))) => {
                let mut transaction = Transaction {
                    account: account.clone(),
                    ..record.entry()?
                };
                let mut remittance = String::new();
                while let Some(complement) = records.next_if(|next| next.text(1, 2) == "05") {
                    complement.complete(&mut transaction, &mut remittance);
                }
                transaction.describe(&remittance);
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
            _ => return Err(Fault::field(line, "record code", &code)),
        }
    }
    match open {
        Some((line, _)) => Err(Fault::Truncated(format!(
            "what opens at line {line} has no closing balance"
        ))),
        None => Ok(statement),
    }
}

struct Record {
    line: u64,
    characters: Vec<char>,
}

/// Some banks put no line break between records, and others trim the blanks that end them.
fn records(text: &str) -> impl Iterator<Item = Record> {
    let records = field::lines(text).flat_map(|(line, text)| {
        let mut rest = text.chars();
        std::iter::repeat_with(move || Record {
            line,
            characters: rest.by_ref().take(WIDTH).collect(),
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
        field::filled(&[self.text(3, 7), self.text(12, 16), self.text(22, 32)].join(" "))
    }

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

    /// The last character holds both the last digit and the sign.
    fn amount(&self) -> Result<Amount, Fault> {
        let read = || {
            let punch = "{ABCDEFGHI}JKLMNOPQR".find(*self.characters.get(AMOUNT_END - 1)?)?;
            let digits = Some(format!("{}{}", self.text(91, 103), punch % 10))
                .filter(|text| field::is_digits(text))?;
            let decimals = match self.text(20, 20).as_str() {
                " " => 2,
                stated => stated.parse().ok()?,
            };
            let (whole, fraction) = digits.split_at_checked(digits.len().checked_sub(decimals)?)?;
            Some(field::signed(
                format!("{whole}.{fraction}").parse().ok()?,
                punch >= 10,
            ))
        };
        read().ok_or_else(|| Fault::field(self.line, "amount", &self.text(91, AMOUNT_END)))
    }

    fn entry(&self) -> Result<Transaction, Fault> {
        let mut transaction = Transaction::new(self.amount()?, self.line);
        transaction.currency = field::filled(&self.text(17, 19));
        (transaction.date, transaction.value_date) = (self.date(35)?, self.date(43)?);
        transaction.describe(&self.text(49, 79));
        transaction.refer(&self.text(82, 88));
        transaction.refer(&self.text(105, WIDTH));
        Ok(transaction)
    }

    fn complete(&self, transaction: &mut Transaction, remittance: &mut String) {
        let text = self.text(49, 118);
        match (self.text(46, 48).as_str(), transaction.amount.is_negative()) {
            ("NBE", true) | ("NPY", false) => transaction.counterparty = field::filled(&text),
            ("CBE", true) | ("CPY", false) if field::iban(&text).is_some() => {
                transaction.counterparty_iban = field::iban(&text);
            }
            // One text of 140 characters, cut in two.
            ("LCC", _) => remittance.push_str(&format!(" {text:70}")),
            ("LC2", _) => remittance.push_str(&text),
            ("RCN" | "RUM" | "LCS", _) => transaction.refer(&self.text(49, 83)),
            ("REF", _) => [(49, 83), (84, 118)]
                .iter()
                .for_each(|(from, to)| transaction.refer(&self.text(*from, *to))),
            _ => transaction.describe(&text),
        }
    }
}
