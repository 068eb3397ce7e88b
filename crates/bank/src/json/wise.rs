//! Wise's `statement.json`: an amount includes its fees.

use super::Item;
use crate::{Balance, Format, Period, Statement, Transaction, error::Fault, field};

pub fn read<'a>(root: &Item, items: impl Iterator<Item = Item<'a>>) -> Result<Statement, Fault> {
    let mut statement = Statement::new(Format::WiseJson);
    let account = root.first(&["/query/balanceId", "/query/accountId", "/request/balanceId"]);
    for item in items {
        statement.transactions.push(Transaction {
            account: account.clone(),
            ..entry(&item)?
        });
    }

    let bound = |key: &str| {
        root.first(&[&format!("/query/{key}"), &format!("/request/{key}")])
            .unwrap_or_default()
    };
    let start = bound("intervalStart");
    let end = bound("intervalEnd");
    for timestamp in [&start, &end].into_iter().filter(|text| !text.is_empty()) {
        field::required_day(timestamp, root.line)?;
    }
    let period = Period::between(account.clone(), &start, &end);
    statement.periods.extend(period);

    let eve = field::first_day(&start).and_then(|first| first.yesterday().ok());
    let ends = [
        ("/startOfStatementBalance/value", eve, false),
        ("/endOfStatementBalance/value", field::last_day(&end), true),
    ];
    for (amount, date, is_closing) in ends {
        if !root.text(amount).is_empty() {
            statement.balances.push(Balance {
                account: account.clone(),
                amount: root.amount(amount)?,
                date,
                is_closing,
            });
        }
    }
    if let [opening, closing] = statement.balances.clone().as_slice() {
        let openings = std::slice::from_ref(&opening.amount);
        statement.check_balance(openings, 0, &closing.amount, root.line);
    }
    Ok(statement)
}

fn entry(item: &Item) -> Result<Transaction, Fault> {
    let amount = field::signed(item.amount("/amount/value")?, item.text("/type") == "DEBIT");
    let mut transaction = Transaction::new(amount, item.line);
    transaction.span = Some(item.span.clone());
    transaction.currency = item.first(&["/amount/currency"]);
    let fees = item.amount_or_cents("/totalFees/value")?;
    transaction.include_fee(&fees.unwrap_or_default());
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
        transaction.add_reference(&item.text(pointer));
    }
    for pointer in ["/details/description", "/details/paymentReference"] {
        transaction.add_description(&item.text(pointer));
    }
    Ok(transaction.finish())
}
