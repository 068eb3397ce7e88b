//! OFX 1 and 2, for bank and card accounts.

mod tags;

use std::{
    iter::{self, Peekable},
    mem,
};

use gate_values::{Amount, Date, DecimalMark};

use crate::{
    Balance, Format, Period, Statement, Transaction,
    error::Fault,
    field::{self, Lines},
};
use tags::{Tag, tags};

pub fn recognises(head: &str) -> bool {
    let head = head.trim_start();
    head.starts_with("OFXHEADER")
        || head.starts_with("DATA:OFXSGML")
        || head.starts_with('<') && tags(head).next().is_some_and(|tag| tag.name == "OFX")
}

/// Whether it has several transactions, whatever stands before them, such as a download's HTTP
/// headers. A text that only mentions the tag has no figure after it.
pub fn has_transactions(head: &str) -> bool {
    let is_amount = |tag: &Tag| tag.name == "TRNAMT" && amount(&tag.text, 0).is_ok();
    let has_tag = head.contains("<TRNAMT>") || head.contains("<trnamt>");
    has_tag && tags(head).filter(is_amount).nth(1).is_some()
}

pub fn read(text: &str) -> Result<Statement, Fault> {
    let lines = Lines::of(text);
    let mut statement = Statement::new(Format::Ofx);
    let mut account = None;
    let mut currency = None;
    let mut start = String::new();
    let mut has_statement = false;
    let mut is_closed = false;

    let mut tags = tags(text).peekable();
    while let Some(tag) = tags.next() {
        let line = lines.at(tag.offset);
        match tag.name.as_str() {
            "OFX" | "/OFX" => is_closed = tag.name == "/OFX",
            "STMTRS" | "CCSTMTRS" | "INVSTMTRS" => {
                account = None;
                currency = None;
                has_statement = true;
            }
            "CURDEF" => currency = field::non_blank(&tag.text),
            "ACCTID" => account = field::non_blank(&tag.text),
            "DTSTART" => start.clone_from(&tag.text),
            "DTEND" => {
                // The end is excluded, and a bare date stands for its first instant.
                let end = format!("{:0<14}", tag.text);
                let period = Period::between(account.clone(), &mem::take(&mut start), &end);
                statement.periods.extend(period);
            }
            "STMTTRN" | "STMTTRNP" => {
                let fields = take_fields(&tag.name, &mut tags);
                // The cut explains whatever the last one lacks.
                if tags.peek().is_some() {
                    let mut transaction = entry(&fields, tag.name == "STMTTRNP", line)?;
                    let conflict = sign_conflict(value(&fields, "TRNTYPE"), &transaction, line);
                    statement.conflicts.extend(conflict);
                    transaction.account.clone_from(&account);
                    transaction.currency = transaction.currency.or_else(|| currency.clone());
                    statement.transactions.push(transaction.finish());
                }
            }
            "LEDGERBAL" => {
                let fields = take_fields(&tag.name, &mut tags);
                if tags.peek().is_some() && !value(&fields, "BALAMT").is_empty() {
                    statement.balances.push(Balance {
                        account: account.clone(),
                        date: field::closing_day(value(&fields, "DTASOF")),
                        amount: amount(value(&fields, "BALAMT"), line)?,
                        is_closing: true,
                    });
                }
            }
            "TRNAMT" => return Err(Fault::at(line, "an amount stands outside any STMTTRN")),
            "INVTRAN" => {
                return Err(Fault::at(
                    line,
                    "it is a trade in securities, and only cash entries are read",
                ));
            }
            _ => {}
        }
    }

    if !is_closed {
        return Err(Fault::Truncated("it does not end with </OFX>".into()));
    }
    if !has_statement && statement.transactions.is_empty() {
        return Err(Fault::at(1, "the bank's answer holds no account"));
    }
    Ok(statement)
}

/// Takes the tags inside an aggregate.
fn take_fields(aggregate: &str, tags: &mut Peekable<impl Iterator<Item = Tag>>) -> Vec<Tag> {
    iter::from_fn(|| tags.next_if(|next| !ends(aggregate, &next.name))).collect()
}

/// An aggregate that is left open ends where the next begins.
fn ends(open: &str, next: &str) -> bool {
    next.strip_prefix('/') == Some(open)
        || matches!(
            next,
            "STMTTRN"
                | "STMTTRNP"
                | "/BANKTRANLIST"
                | "LEDGERBAL"
                | "AVAILBAL"
                | "/STMTRS"
                | "/OFX"
        )
}

fn entry(fields: &[Tag], is_pending: bool, line: u64) -> Result<Transaction, Fault> {
    if fields.iter().filter(|tag| tag.name == "TRNAMT").count() > 1 {
        return Err(Fault::at(line, "it has two amounts"));
    }
    let mut transaction = Transaction::new(amount(value(fields, "TRNAMT"), line)?, line);
    transaction.is_pending = is_pending || value(fields, "TRNTYPE") == "HOLD";
    let date_tag = if is_pending { "DTTRAN" } else { "DTPOSTED" };
    transaction.date = date(value(fields, date_tag), line)?;
    transaction.value_date = date(value(fields, "DTAVAIL"), line)?;
    transaction.counterparty = field::non_blank(value(fields, "NAME"));
    transaction.counterparty_iban = field::iban(value(fields, "ACCTID"));
    // Under ORIGCURRENCY, the amount has been converted already.
    if fields.iter().any(|tag| tag.name == "CURRENCY") {
        transaction.currency = field::non_blank(value(fields, "CURSYM"));
    }
    for tag in fields {
        match tag.name.as_str() {
            "FITID" | "CHECKNUM" | "REFNUM" | "SRVRTID" => transaction.add_reference(&tag.text),
            "NAME" | "EXTDNAME" | "MEMO" if tag.text != transaction.description => {
                transaction.add_description(&tag.text)
            }
            _ => {}
        }
    }
    Ok(transaction)
}

/// Only these types have one direction. A fee or a card payment may be refunded under its own.
fn sign_conflict(kind: &str, transaction: &Transaction, line: u64) -> Option<String> {
    let amount = &transaction.amount;
    let is_out = match kind.to_ascii_uppercase().as_str() {
        "DEBIT" => true,
        "CREDIT" => false,
        _ => return None,
    };
    (!amount.is_zero() && amount.is_negative() != is_out)
        .then(|| format!("the entry at line {line} is marked {kind}, and its amount is {amount}"))
}

fn value<'a>(fields: &'a [Tag], name: &str) -> &'a str {
    fields
        .iter()
        .find(|tag| tag.name == name)
        .map_or("", |tag| &tag.text)
}

/// The standard allows either mark and no grouping, so a lone separator marks decimals.
fn amount(text: &str, line: u64) -> Result<Amount, Fault> {
    let mark = if text.contains('.') {
        DecimalMark::Point
    } else {
        DecimalMark::Comma
    };
    Amount::read(text, Some(mark)).map_err(|_| Fault::field(line, "amount", text))
}

/// Some banks write zeros for no date.
fn date(text: &str, line: u64) -> Result<Option<Date>, Fault> {
    if text.bytes().all(|byte| byte == b'0') {
        return Ok(None);
    }
    field::required_day(text, line).map(Some)
}
