//! Finds a claim among a statement's opening and closing balances.

use gate_bank::{Balance, Statement};
use gate_core::phrase;
use gate_values::{currency, fold};

use super::entry::currency_of;
use crate::{
    Source,
    anchor::{Anchor, Evidence, Found, Miss},
    claims::Claim,
    page,
    rules::UNANCHORED,
    value::{Kind, Value},
};

/// Whether it is an amount with a name such as `closing_balance` or `solde`.
pub(crate) fn is_claimed(claim: &Claim) -> bool {
    let name = claim.name.to_lowercase();
    claim.kind == Kind::Amount && (name.contains("balance") || name.contains("solde"))
}

pub(crate) fn find(claim: &Claim, statements: &[(&Source, &Statement)]) -> Found {
    let anchors = statements
        .iter()
        .filter(|(source, _)| claim.allows(&source.name))
        .filter_map(|(source, statement)| Some((source, find_in(claim, source, statement)?)));
    let answers = anchors.map(|(source, anchor)| confirm(claim, source, anchor));

    answers.reduce(Result::or).unwrap_or_else(|| {
        let why = phrase!(
            "is no opening or closing balance of the statement",
            "n'est ni le solde d'ouverture ni le solde de clôture du relevé"
        );
        Err(Miss::new(&UNANCHORED, why, None))
    })
}

/// Checks the claim's currency, page and quote. A quote is of the file, or the anchor's own.
fn confirm(claim: &Claim, source: &Source, anchor: Anchor) -> Found {
    if let Some(Value::Amount(_, Some(wanted))) = &claim.value
        && anchor.currency.is_none()
    {
        return Err(super::no_currency(wanted, anchor));
    }
    super::check_page(claim, &anchor)?;

    if let Some(quote) = &claim.quote {
        let file = gate_bank::decode(&source.bytes).and_then(Result::ok);
        let quotable = page::single_spaced([&*file.unwrap_or_default(), anchor.quote.as_str()]);
        if !fold::text(&quotable).contains(&fold::text(&page::single_spaced([quote.as_str()]))) {
            let why = phrase!(
                "has a quote that is not in the statement",
                "a une citation qui ne figure pas dans le relevé"
            );
            return Err(Miss::new(&UNANCHORED, why, Some(anchor)));
        }
    }
    Ok(anchor)
}

fn find_in(claim: &Claim, source: &Source, statement: &Statement) -> Option<Anchor> {
    let Some(Value::Amount(amount, wanted)) = &claim.value else {
        return None;
    };
    let name = claim.name.to_lowercase();

    let balance = statement.balances.iter().find(|balance| {
        // `opening_balance` is never the closing one. A plain `balance` may be either.
        let other_end = if balance.is_closing { "open" } else { "clos" };
        let is_in = |wanted: &String| {
            let mut own = currencies(balance, statement).peekable();
            own.peek().is_none() || own.any(|own| currency::agree(own, wanted))
        };
        balance.amount == *amount && !name.contains(other_end) && wanted.as_ref().is_none_or(is_in)
    })?;

    let quote = if balance.is_closing {
        format!("closing balance {amount}")
    } else {
        format!("opening balance {amount}")
    };
    Some(Anchor {
        currency: currencies(balance, statement).next().map(str::to_owned),
        fresh: Some(source.is_fresh),
        ..Anchor::new(source, Evidence::Transaction, amount.to_string(), quote)
    })
}

/// A balance is in the currency of its account's transactions.
fn currencies<'a>(balance: &Balance, statement: &'a Statement) -> impl Iterator<Item = &'a str> {
    statement
        .transactions
        .iter()
        .filter(|own| balance.account.is_none() || own.account == balance.account)
        .filter_map(currency_of)
}
