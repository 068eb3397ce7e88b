//! Qonto's `/v2/transactions`: amounts have no sign, and `side` gives it.

use gate_values::Amount;
use serde_json::Value;

use super::Item;
use crate::{Format, Statement, Transaction, error::Fault, field};

pub fn read<'a>(items: impl Iterator<Item = Item<'a>>) -> Result<Statement, Fault> {
    let transactions = items.map(|item| entry(&item)).collect::<Result<_, _>>()?;
    Ok(Statement {
        transactions,
        ..Statement::new(Format::QontoJson)
    })
}

fn entry(item: &Item) -> Result<Transaction, Fault> {
    let cents = item.value.get("amount_cents").and_then(Value::as_i64);
    let amount = match cents {
        Some(cents) if item.text("/amount").is_empty() => Amount::from_cents(cents),
        _ => item.amount("/amount")?,
    };
    let is_out = match item.text("/side").as_str() {
        "debit" => true,
        "credit" => false,
        other => return Err(Fault::field(item.line, "side", other)),
    };

    let mut transaction = Transaction::new(field::signed(amount, is_out), item.line);
    transaction.currency = item.first(&["/currency"]);
    transaction.date = item.date(&["/settled_at", "/emitted_at"])?;
    transaction.account = item.first(&["/bank_account_id"]);
    transaction.counterparty = item.first(&["/label", "/clean_counterparty_name"]);
    transaction.counterparty_iban = [
        "transfer",
        "income",
        "direct_debit",
        "swift_income",
        "direct_debit_collection",
    ]
    .iter()
    .find_map(|kind| field::iban(&item.text(&format!("/{kind}/counterparty_account_number"))));
    for pointer in [
        "/transaction_id",
        "/id",
        "/reference",
        "/check/check_number",
    ] {
        transaction.add_reference(&item.text(pointer));
    }
    for pointer in ["/label", "/reference", "/note"] {
        transaction.add_description(&item.text(pointer));
    }

    let status = item.text("/status");
    transaction.is_pending = !matches!(status.as_str(), "completed" | "");
    if transaction.is_pending && status != "pending" {
        transaction.add_description(&status);
    }
    Ok(transaction.finish())
}
