//! OFX 1 and 2, for bank and card accounts.

mod tags;

use gate_values::{Amount, Date, DecimalMark};

use crate::{
    Balance, Format, Statement, Transaction,
    error::Fault,
    field::{self, Lines},
};
use tags::{Tag, tags};

pub fn recognises(head: &str) -> bool {
    let head = head.trim_start();
    head.starts_with("OFXHEADER")
        || head.starts_with('<') && tags(head).next().is_some_and(|tag| tag.name == "OFX")
}

pub fn read(text: &str) -> Result<Statement, Fault> {
    let lines = Lines::of(text);
    let mut statement = Statement::new(Format::Ofx);
    let (mut account, mut currency, mut has_statement, mut is_closed) = (None, None, false, false);
    let mut tags = tags(text).peekable();
    while let Some(tag) = tags.next() {
        let line = lines.at(tag.offset);
        let mut inside = || {
            Vec::from_iter(std::iter::from_fn(|| {
                tags.next_if(|next| !ends(&tag.name, &next.name))
            }))
        };
        match tag.name.as_str() {
            "OFX" | "/OFX" => is_closed = tag.name == "/OFX",
            "STMTRS" | "CCSTMTRS" | "INVSTMTRS" => {
                (account, currency, has_statement) = (None, None, true)
            }
            "CURDEF" => currency = field::filled(&tag.text),
            "ACCTID" => account = field::filled(&tag.text),
            "STMTTRN" | "STMTTRNP" => {
                let fields = inside();
                // The cut explains whatever the last one lacks.
                if tags.peek().is_some() {
                    let mut transaction = entry(&fields, tag.name == "STMTTRNP", line)?;
                    transaction.account.clone_from(&account);
                    transaction.currency = transaction.currency.or_else(|| currency.clone());
                    statement.transactions.push(transaction.finish());
                }
            }
            "LEDGERBAL" => {
                let fields = inside();
                if tags.peek().is_some() && !value(&fields, "BALAMT").is_empty() {
                    let (amount, date) = (
                        amount(value(&fields, "BALAMT"), line)?,
                        field::day(value(&fields, "DTASOF")),
                    );
                    statement.balances.push(Balance {
                        account: account.clone(),
                        date,
                        amount,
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
    transaction.date = date(
        value(fields, if is_pending { "DTTRAN" } else { "DTPOSTED" }),
        line,
    )?;
    transaction.value_date = date(value(fields, "DTAVAIL"), line)?;
    transaction.counterparty = field::filled(value(fields, "NAME"));
    transaction.counterparty_iban = field::iban(value(fields, "ACCTID"));
    // Under ORIGCURRENCY, the amount has been converted already.
    if fields.iter().any(|tag| tag.name == "CURRENCY") {
        transaction.currency = field::filled(value(fields, "CURSYM"));
    }
    for tag in fields {
        match tag.name.as_str() {
            "FITID" | "CHECKNUM" | "REFNUM" | "SRVRTID" => transaction.refer(&tag.text),
            "NAME" | "EXTDNAME" | "MEMO" if tag.text != transaction.description => {
                transaction.describe(&tag.text)
            }
            _ => {}
        }
    }
    Ok(transaction)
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

fn date(text: &str, line: u64) -> Result<Option<Date>, Fault> {
    let is_given = text.bytes().any(|byte| byte != b'0');
    is_given
        .then(|| field::day(text).ok_or_else(|| Fault::field(line, "date", text)))
        .transpose()
}
