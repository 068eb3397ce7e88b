//! Qonto's `/v2/transactions`: amounts have no sign, and `side` gives it.

use std::collections::{BTreeMap, BTreeSet};

use gate_values::{Amount, Date};
use serde_json::Value;

use super::Item;
use crate::{Balance, Format, Statement, Transaction, error::Fault, field, pages::Pages};

/// A booked entry, with the balances on both its sides.
struct Step {
    /// In UTC, so that the texts sort as the instants do.
    settled_at: String,
    date: Option<Date>,
    before: Amount,
    after: Amount,
}

pub fn read<'a>(
    pages: impl Iterator<Item = Item<'a>>,
    items: impl Iterator<Item = Item<'a>>,
) -> Result<Statement, Fault> {
    let mut statement = Statement::new(Format::QontoJson);
    for page in pages {
        note_page(&page, &mut statement.pages)?;
    }

    let mut accounts = BTreeMap::<_, Vec<Option<Step>>>::new();
    for item in items {
        let transaction = entry(&item)?;
        if !transaction.is_pending {
            let step = item.amount_or_cents("/settled_balance")?.map(|after| Step {
                settled_at: item.text("/settled_at"),
                date: transaction.date,
                before: after.clone() - &transaction.amount,
                after,
            });
            let steps = accounts.entry(transaction.account.clone()).or_default();
            steps.push(step);
        }
        statement.transactions.push(transaction);
    }

    for (account, steps) in accounts {
        if let Some(steps) = Option::<Vec<Step>>::from_iter(steps) {
            statement
                .balances
                .extend(balances(account, &steps).into_iter().flatten());
        }
    }
    Ok(statement)
}

fn note_page(page: &Item, pages: &mut Pages) -> Result<(), Fault> {
    let next = page.count("/meta/next_page")?;
    let previous = page.count("/meta/prev_page")?;
    let number = page
        .count("/meta/current_page")?
        .or(previous.map(|previous| previous.saturating_add(1)))
        .or(next.map(|next| next.saturating_sub(1)))
        .unwrap_or(1);
    let last = page.count("/meta/total_pages")?;
    let is_last = next.is_none() && last.is_none_or(|last| number >= last);
    // Pages that disagree on the count are of two queries, or the list moved between them.
    pages.add_numbered(None, &page.text("/meta/total_count"), number, is_last);

    if let Some(total) = page.count("/meta/total_count")? {
        if number <= 1 {
            pages.announced = pages.announced.saturating_add(total);
        }
        let entries = page.value.get("transactions").and_then(Value::as_array);
        pages.listed += entries.map_or(0, Vec::len) as u64;
    }
    Ok(())
}

/// The balances before the oldest entry and after the newest. A list may be in any order, and
/// entries may share an instant, as a payment and its fee do. Of those, the first is the one that
/// no other leads to.
fn balances(account: Option<String>, steps: &[Step]) -> Option<[Balance; 2]> {
    let instants = || steps.iter().map(|step| &step.settled_at);
    let at =
        |instant: &String| Vec::from_iter(steps.iter().filter(|step| step.settled_at == *instant));

    let oldest = at(instants().min()?);
    let reached = BTreeSet::from_iter(oldest.iter().map(|step| &step.after));
    let first = oldest.iter().find(|step| !reached.contains(&step.before));
    let first = first.or(oldest.last())?;

    let newest = at(instants().max()?);
    let left = BTreeSet::from_iter(newest.iter().map(|step| &step.before));
    let last = newest.iter().find(|step| !left.contains(&step.after));
    let last = last.or(newest.first())?;

    Some([
        Balance {
            account: account.clone(),
            date: first.date.and_then(|day| day.yesterday().ok()),
            amount: first.before.clone(),
            is_closing: false,
        },
        Balance {
            account,
            date: last.date,
            amount: last.after.clone(),
            is_closing: true,
        },
    ])
}

fn entry(item: &Item) -> Result<Transaction, Fault> {
    let amount = item
        .amount_or_cents("/amount")?
        .ok_or_else(|| Fault::field(item.line, "amount", ""))?;
    let is_out = match item.text("/side").as_str() {
        "debit" => true,
        "credit" => false,
        other => return Err(Fault::field(item.line, "side", other)),
    };

    let mut transaction = Transaction::new(field::signed(amount, is_out), item.line);
    transaction.span = Some(item.span.clone());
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
