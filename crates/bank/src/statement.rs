use std::{collections::HashSet, fmt, ops::Range};

use gate_values::{Amount, Date, WordList};
use serde::{Serialize, Serializer};

use crate::{Missing, pages::Pages};

/// What a file says about one account or several.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Statement {
    /// How it was written.
    pub format: Format,
    /// One for each entry, in the file's order.
    pub transactions: Vec<Transaction>,
    /// The opening and closing balances that it states, in the file's order, then
    /// those that a table's running balance implies.
    pub balances: Vec<Balance>,
    /// The days that it says it covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub periods: Vec<Period>,
    /// A table's rows that name or show a balance, and gave none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unused_balances: Vec<UnusedBalance>,
    /// Where its signs, its marks and its balances disagree, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    /// Whether some date could be read with its day and month swapped, and no other date settled
    /// it.
    pub is_day_order_guessed: bool,
    /// Whether, besides, neither its language nor its currency bears that guess out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_day_order_open: bool,
    #[serde(skip)]
    pub(crate) pages: Pages,
}

impl Statement {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            format,
            transactions: Vec::new(),
            balances: Vec::new(),
            periods: Vec::new(),
            unused_balances: Vec::new(),
            conflicts: Vec::new(),
            is_day_order_guessed: false,
            is_day_order_open: false,
            pages: Pages::default(),
        }
    }

    /// Joins pages or successive statements, each given with its file's name, in any order. One
    /// that repeats another counts once. `None` if there is none.
    pub fn join(files: impl IntoIterator<Item = (String, Self)>) -> Option<Self> {
        let mut parts = Vec::<(String, Self)>::new();
        for (name, mut part) in files {
            // The whole has no one text, and a copy may have other line ends.
            for entry in &mut part.transactions {
                entry.span = None;
            }
            if parts.iter().all(|(_, earlier)| *earlier != part) {
                parts.push((name, part));
            }
        }
        parts.sort_by_cached_key(|(_, part)| (part.first_day(), part.pages.first_number()));

        let mut whole = Self::new(parts.first()?.1.format);
        for (name, mut part) in parts {
            let entries = part.transactions.iter_mut().map(|entry| &mut entry.file);
            let rows = part.unused_balances.iter_mut().map(|row| &mut row.file);
            for file in entries.chain(rows) {
                *file = Some(match file.take() {
                    Some(member) => format!("{name}/{member}"),
                    None => name.clone(),
                });
            }
            whole.transactions.extend(part.transactions);
            whole.balances.extend(part.balances);
            whole.periods.extend(part.periods);
            whole.unused_balances.extend(part.unused_balances);
            let conflicts = part.conflicts.iter().map(|own| format!("in {name}, {own}"));
            whole.conflicts.extend(conflicts);
            whole.is_day_order_guessed |= part.is_day_order_guessed;
            whole.is_day_order_open |= part.is_day_order_open;
            whole.pages.append(part.pages);
        }
        Some(whole)
    }

    /// What it lacks by its own word, for one account or for all. Of several missing pages in a
    /// row, only those next to a page at hand are known.
    pub fn missing(&self, account: Option<&str>) -> Vec<Missing> {
        self.pages.missing(account)
    }

    /// Notes a conflict unless the booked transactions from `first` on lead from one of the opening
    /// balances to the closing one, which is at `line`.
    pub(crate) fn check_balance(
        &mut self,
        openings: &[Amount],
        first: usize,
        closing: &Amount,
        line: u64,
    ) {
        let entries = self.transactions.iter().skip(first);
        let booked = entries.filter(|entry| !entry.is_pending);
        let moved: Amount = booked.map(|entry| &entry.amount).sum();

        if let Some(opening) = openings.first()
            && !openings.contains(&(closing.clone() - &moved))
        {
            self.conflicts.push(format!(
                "its balance goes from {opening} to {closing} (line {line}), and the entries \
                 between make {moved}"
            ));
        }
    }

    fn first_day(&self) -> Option<Date> {
        let booked = self.transactions.iter().filter_map(|entry| entry.date);
        let stated = self.balances.iter().filter_map(|balance| balance.date);
        booked.min().or(stated.max())
    }
}

/// One entry. A batch that the bank booked as one amount is one transaction.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Transaction {
    /// Negative for money out.
    #[serde(serialize_with = "as_text")]
    pub amount: Amount,
    /// An ISO 4217 code.
    pub currency: Option<String>,
    /// The sign beside its amount, if several currencies share it, as they do `$`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency_sign: Option<&'static str>,
    /// The day it was booked.
    pub date: Option<Date>,
    /// The day it counts from for interest.
    pub value_date: Option<Date>,
    /// The holder's account, as the file names it.
    pub account: Option<String>,
    /// Who paid or was paid. A batch with several has their names in its description.
    pub counterparty: Option<String>,
    /// Their IBAN, without spaces. Its checksum is not checked.
    pub counterparty_iban: Option<String>,
    /// The bank's ids, end-to-end ids, mandates and structured references, each once.
    pub references: Vec<String>,
    /// All the free text, with fixed-width wrapping undone.
    pub description: String,
    /// Whether it is not booked: still to come, or declined or cancelled, as its description then
    /// says.
    pub is_pending: bool,
    /// The fee that the bank says is part of the amount, without a sign.
    #[serde(
        serialize_with = "as_optional_text",
        skip_serializing_if = "Option::is_none"
    )]
    pub included_fee: Option<Amount>,
    /// Whether it is the fee that the bank took on top of the transaction before it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_fee: bool,
    /// The file that holds it, in a zip or a [joined](Statement::join) statement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line where it starts, or its row, from 1.
    pub line: Option<u64>,
    /// The name of its sheet, in a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// Its bytes in the [decoded](crate::decode) text, in JSON and CFONB, where a line may hold
    /// several transactions.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}

impl Transaction {
    pub(crate) fn new(amount: Amount, line: u64) -> Self {
        Self {
            amount,
            line: Some(line),
            ..Self::default()
        }
    }

    /// The fee that was taken on top of it. A refund of fees is negative.
    pub(crate) fn fee(&self, charged: Amount) -> Self {
        Self {
            amount: -charged,
            currency: self.currency.clone(),
            currency_sign: self.currency_sign,
            date: self.date,
            value_date: self.value_date,
            account: self.account.clone(),
            description: "Fee".to_owned(),
            is_pending: self.is_pending,
            is_fee: true,
            line: self.line,
            sheet: self.sheet.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn include_fee(&mut self, fee: &Amount) {
        self.included_fee = (!fee.is_zero()).then(|| fee.abs());
    }

    /// Adds words to the description.
    pub(crate) fn add_description(&mut self, text: &str) {
        for word in text.split_whitespace() {
            if !self.description.is_empty() {
                self.description.push(' ');
            }
            self.description.push_str(word);
        }
    }

    /// Adds a reference, unless it only says that there is none.
    pub(crate) fn add_reference(&mut self, text: &str) {
        static NO_REFERENCE: WordList = word_list!("words/no-reference");

        let text = text.trim();
        let is_blank = text.chars().all(|c| c == '0' || !c.is_alphanumeric());
        if !is_blank && !NO_REFERENCE.contains_ignore_case(text) {
            self.references.push(text.to_owned());
        }
    }

    /// Leaves each reference once. Doing so at the end keeps a batch of thousands linear.
    pub(crate) fn finish(mut self) -> Self {
        let mut seen = HashSet::new();
        self.references
            .retain(|reference| seen.insert(reference.clone()));
        self
    }
}

/// What an account held.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Balance {
    /// The account, as its transactions name it.
    pub account: Option<String>,
    /// The day that the file gives for it.
    pub date: Option<Date>,
    /// Negative when overdrawn.
    #[serde(serialize_with = "as_text")]
    pub amount: Amount,
    /// Whether it comes after the transactions, and not before.
    pub is_closing: bool,
}

/// The days that a statement says it covers, both included.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Period {
    /// The account, as its transactions name it.
    pub account: Option<String>,
    /// The first day.
    pub from: Date,
    /// The last day.
    pub to: Date,
}

impl Period {
    /// The days between two timestamps, if there is a whole one.
    pub(crate) fn between(account: Option<String>, start: &str, end: &str) -> Option<Self> {
        let from = crate::field::first_day(start)?;
        let to = crate::field::last_day(end)?;
        (from <= to).then_some(Self { account, from, to })
    }
}

/// A row that names a balance, and was not taken for one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnusedBalance {
    /// The file that holds it, in a zip or a [joined](Statement::join) statement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its line, or its row, from 1.
    pub line: u64,
    /// Its cells, cut to 200 characters.
    pub text: String,
    /// Why it was not used.
    pub cause: Unused,
}

impl UnusedBalance {
    pub(crate) fn new(line: u64, cells: &[String], cause: Unused) -> Self {
        let words = Vec::from_iter(cells.iter().flat_map(|text| text.split_whitespace()));
        Self {
            file: None,
            line,
            text: words.join(" ").chars().take(200).collect(),
            cause,
        }
    }
}

/// Why a row that names a balance gave none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Unused {
    /// It is an available or a forecast balance.
    NotBooked,
    /// It has no amount.
    NoAmount,
    /// Some word may make it another balance than the booked one.
    UnknownWords,
    /// It has several amounts, signs that disagree, or `N/A`.
    UnclearAmount,
    /// It is a running balance that the rows before it do not lead to.
    OutOfStep,
}

impl fmt::Display for Unused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NotBooked => "it is not the booked balance",
            Self::NoAmount => "it has no amount",
            Self::UnknownWords => "its words do not show that it is the booked balance",
            Self::UnclearAmount => "its amount or its sign is unclear",
            Self::OutOfStep => "its balance does not follow from the amounts",
        })
    }
}

/// How a statement was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Format {
    /// ISO 20022 camt.052, 053 or 054.
    Camt,
    /// OFX 1 or 2.
    Ofx,
    /// SWIFT MT940 or MT942.
    Mt940,
    /// The French banks' records of 120 characters.
    Cfonb120,
    /// Qonto's list of transactions.
    QontoJson,
    /// Wise's balance statement.
    WiseJson,
    /// Delimited text.
    Csv,
    /// An Excel workbook.
    Xlsx,
    /// A zip of statements, in an error. One that is read has the format of its first.
    Zip,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Camt => "CAMT",
            Self::Ofx => "OFX",
            Self::Mt940 => "MT940",
            Self::Cfonb120 => "CFONB 120",
            Self::QontoJson => "Qonto JSON",
            Self::WiseJson => "Wise JSON",
            Self::Csv => "CSV",
            Self::Xlsx => "xlsx",
            Self::Zip => "zipped",
        })
    }
}

fn as_text<S: Serializer>(amount: &Amount, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(amount)
}

fn as_optional_text<S: Serializer>(
    amount: &Option<Amount>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    amount.as_ref().map(Amount::to_string).serialize(serializer)
}
