//! Wise's `statement.json`: an amount includes its fees.

use super::Item;
use crate::{Balance, Format, Statement, Transaction, error::Fault, field};

pub fn read<'a>(root: &Item, items: impl Iterator<Item = Item<'a>>) -> Result<Statement, Fault> {
    let mut statement = Statement::new(Format::WiseJson);
    let account = root.first(&["/query/balanceId", "/query/accountId", "/request/balanceId"]);
    for item in items {
        statement.transactions.push(Transaction {
            account: account.clone(),
            ..entry(&item)?
        });
    }
    for (amount, date, is_closing) in [
        (
            "/startOfStatementBalance/value",
            "/query/intervalStart",
            false,
        ),
        ("/endOfStatementBalance/value", "/query/intervalEnd", true),
    ] {
        if !root.text(amount).is_empty() {
            let (amount, date) = (root.amount(amount)?, root.date(&[date])?);
            statement.balances.push(Balance {
                account: account.clone(),
                date,
                amount,
                is_closing,
            });
        }
    }
    Ok(statement)
}

fn entry(item: &Item) -> Result<Transaction, Fault> {
    let amount = field::signed(item.amount("/amount/value")?, item.text("/type") == "DEBIT");
    let mut transaction = Transaction::new(amount, item.line);
    transaction.currency = item.first(&["/amount/currency"]);
    transaction.date = item.date(&["/date"])?;
    transaction.counterparty = item.first(&[
        "/details/merchant/name",
        "/details/recipient/name",
        "/details/senderName",
        "/details/originator",
    ]);
    transaction.counterparty_iban = item
        .first(&["/details/recipient/bankAccount", "/details/senderAccount"])
        .and_then(|text| field::iban(&text));
    for pointer in ["/referenceNumber", "/details/paymentReference"] {
        transaction.refer(&item.text(pointer));
    }
    for pointer in ["/details/description", "/details/paymentReference"] {
        transaction.describe(&item.text(pointer));
    }
    Ok(transaction.finish())
}
