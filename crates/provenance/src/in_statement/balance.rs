//! Finds a claim among a statement's opening and closing balances.

use gate_bank::{Balance, Statement};
use gate_values::currency;

use crate::{
    Source,
    anchor::{Anchor, Evidence, Found, Miss},
    claims::Claim,
    rules::UNANCHORED,
    value::{Kind, Value},
};

/// Whether it is an amount with a name such as `closing_balance` or `solde`.
pub(crate) fn is_claimed(claim: &Claim) -> bool {
    let name = claim.name.to_lowercase();
    claim.kind == Kind::Amount && (name.contains("balance") || name.contains("solde"))
}

pub(crate) fn find(claim: &Claim, statements: &[(&Source, &Statement)]) -> Found {
    for (source, statement) in statements {
        if let Some(anchor) = find_in(claim, source, statement) {
            return Ok(anchor);
        }
    }
    let why = "is no opening or closing balance of the statement";
    Err(Miss::new(&UNANCHORED, why, None))
}

fn find_in(claim: &Claim, source: &Source, statement: &Statement) -> Option<Anchor> {
    let Some(Value::Amount(amount, wanted)) = &claim.value else {
        return None;
    };
    let name = claim.name.to_lowercase();

    let balance = statement.balances.iter().find(|balance| {
        // `opening_balance` is never the closing one. A plain `balance` may be either.
        let other_end = if balance.is_closing { "open" } else { "clos" };
        balance.amount == *amount
            && !name.contains(other_end)
            && wanted
                .as_ref()
                .is_none_or(|wanted| is_in_currency(balance, wanted, statement))
    })?;

    let quote = if balance.is_closing {
        format!("closing balance {amount}")
    } else {
        format!("opening balance {amount}")
    };
    Some(Anchor {
        fresh: Some(source.is_fresh),
        ..Anchor::new(source, Evidence::Transaction, amount.to_string(), quote)
    })
}

/// A balance is in the currency of its account's transactions, or in any if they name none.
fn is_in_currency(balance: &Balance, wanted: &str, statement: &Statement) -> bool {
    let mut currencies = statement
        .transactions
        .iter()
        .filter(|own| balance.account.is_none() || own.account == balance.account)
        .filter_map(|own| own.currency.as_deref())
        .peekable();
    currencies.peek().is_none() || currencies.any(|own| currency::agree(own, wanted))
}
