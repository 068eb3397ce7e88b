//! Finds a group of claims within one bank transaction.

use gate_bank::{Balance, Statement, Transaction};

use crate::{
    Source,
    anchor::{self, Anchor, Evidence, Found, Miss},
    claims::Claim,
    rules::{MISPLACED, UNANCHORED},
    sheet::{self, Sheet, currency},
    value::{Kind, Value},
};

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    source: &'a Source,
    statement: &'a Statement,
    rank: usize,
    transaction: &'a Transaction,
}

pub(crate) fn entries<'a>(
    source: &'a Source,
    statement: &'a Statement,
) -> impl Iterator<Item = Entry<'a>> {
    statement
        .transactions
        .iter()
        .enumerate()
        .map(move |(rank, transaction)| Entry {
            source,
            statement,
            rank,
            transaction,
        })
}

impl Entry<'_> {
    fn text(&self) -> String {
        let Transaction {
            counterparty,
            counterparty_iban,
            account,
            currency,
            references,
            description,
            ..
        } = self.transaction;
        let parts = counterparty
            .iter()
            .chain([description])
            .chain(references)
            .chain(counterparty_iban)
            .chain(account)
            .chain(currency);
        Vec::from_iter(parts.map(|part| Vec::from_iter(part.split_whitespace()).join(" ")))
            .join("\n|\n")
    }

    fn has_figure(&self, claim: &Claim) -> bool {
        let own = self.transaction;
        match &claim.value {
            Some(Value::Amount(amount, wanted)) => {
                own.amount == *amount
                    && wanted
                        .as_ref()
                        .zip(own.currency.as_ref())
                        .is_none_or(|(wanted, own)| currency::agree(own, wanted))
            }
            Some(Value::Date(date)) => match claim.name.to_lowercase() {
                name if name.contains("value") || name.contains("valeur") => {
                    own.value_date.or(own.date) == Some(*date)
                }
                name if name.contains("book") => own.date.or(own.value_date) == Some(*date),
                _ => [own.date, own.value_date].contains(&Some(*date)),
            },
            _ => false,
        }
    }

    /// Which of the claims it holds.
    fn holds(&self, claims: &[&Claim]) -> Vec<bool> {
        let has_words = claims
            .iter()
            .any(|claim| matches!(claim.value, Some(Value::Words(..))));
        let sheet = if has_words {
            Sheet::of_text(&self.text())
        } else {
            Sheet::default()
        };
        let holds = |claim: &&Claim| match &claim.value {
            Some(Value::Words(kind, wanted)) => !sheet.find(*kind, wanted).is_empty(),
            _ => self.has_figure(claim),
        };
        claims.iter().map(holds).collect()
    }

    /// A quote may be of the file's own lines, or of what was read from them.
    fn quoted(&self, claim: &Claim) -> Found {
        let anchor = self.anchor(claim);
        let Some(quote) = &claim.quote else {
            return Ok(anchor);
        };
        let (file, first) = (
            gate_values::text::decode(&self.source.bytes).unwrap_or_default(),
            self.transaction.line.unwrap_or(1) as usize,
        );
        let next = self
            .statement
            .transactions
            .get(self.rank + 1)
            .and_then(|next| next.line)
            .map_or(first + 50, |line| line as usize);
        let own = Vec::from_iter(
            file.lines()
                .skip(first.saturating_sub(1))
                .take(next.saturating_sub(first))
                .flat_map(str::split_whitespace),
        )
        .join(" ");
        match Sheet::of_text(&[own, self.text(), anchor.quote.clone()].join("\n|\n"))
            .find(Kind::Text, &sheet::folded(quote))
            .is_empty()
        {
            true => Err(Miss::of(
                &UNANCHORED,
                "has a quote that is not in its transaction",
                Some(anchor),
            )),
            false => Ok(anchor),
        }
    }

    fn anchor(&self, claim: &Claim) -> Anchor {
        let own = self.transaction;
        let date = own
            .date
            .or(own.value_date)
            .map(|date| date.to_string())
            .unwrap_or_default();
        let words = Vec::from_iter(
            own.counterparty
                .iter()
                .chain([&own.description])
                .flat_map(|part| part.split_whitespace()),
        )
        .join(" ");
        let words: String = words.chars().take(120).collect();
        let text = match claim.kind {
            Kind::Amount => own.amount.to_string(),
            Kind::Date => date.clone(),
            _ => words.clone(),
        };
        Anchor {
            line: own.line,
            transaction: Some(self.rank + 1),
            fresh: Some(self.source.is_fresh),
            is_pending: own.is_pending,
            is_order_open: claim.kind == Kind::Date && self.statement.is_day_order_guessed,
            ..Anchor::new(
                self.source,
                Evidence::Transaction,
                text,
                format!("{date} {} {words}", own.amount).trim().to_owned(),
            )
        }
    }
}

/// One finding for each claim, in the transaction that holds most of them.
pub(crate) fn find(claims: &[&Claim], entries: &[Entry]) -> Vec<Found> {
    // Figures are quick to compare, and narrow the search. Of two that hold as many, the one with the amount is meant.
    let figures = |entry: &Entry| {
        claims
            .iter()
            .filter(|claim| entry.has_figure(claim))
            .map(|claim| if claim.kind == Kind::Amount { 3 } else { 2 })
            .sum::<usize>()
    };
    let most = entries.iter().map(figures).max();
    let tried = entries
        .iter()
        .rev()
        .filter(|entry| Some(figures(entry)) == most)
        .map(|entry| (entry, entry.holds(claims)));
    let best = tried.max_by_key(|(entry, held)| {
        (
            held.iter().filter(|is| **is).count(),
            entry.source.is_fresh,
            !entry.transaction.is_pending,
        )
    });
    let one = |(rank, claim): (usize, &&Claim)| match &best {
        Some((entry, held)) if held.get(rank) == Some(&true) => entry.quoted(claim),
        best => Err(miss(
            claim,
            best.as_ref()
                .filter(|(_, held)| held.contains(&true))
                .map(|(entry, _)| *entry),
            entries,
        )),
    };
    claims.iter().enumerate().map(one).collect()
}

fn miss(claim: &Claim, meant: Option<&Entry>, entries: &[Entry]) -> Box<Miss> {
    let is_figure = matches!(claim.kind, Kind::Amount | Kind::Date);
    let elsewhere = entries
        .iter()
        .take(if is_figure { usize::MAX } else { 5000 })
        .find(|entry| entry.holds(&[claim]) == [true]);
    let mut miss = match (elsewhere, meant) {
        (Some(other), Some(meant)) => Miss::of(
            &MISPLACED,
            format!(
                "is in transaction {}, and the rest of the claim in transaction {}",
                other.rank + 1,
                meant.rank + 1
            ),
            Some(other.anchor(claim)),
        ),
        _ => Miss::of(&UNANCHORED, "is in no transaction of the statement", None),
    };
    let spellings = Vec::from_iter(
        entries
            .iter()
            .take(5000)
            .filter(|_| is_figure && meant.is_none())
            .map(|entry| (entry.anchor(claim).text, entry)),
    );
    let wanted = claim
        .value
        .as_ref()
        .map(Value::spelling)
        .unwrap_or_default();
    let near = anchor::nearest(
        &wanted,
        spellings
            .iter()
            .map(|(spelling, entry)| (spelling.as_str(), *entry)),
    );
    miss.candidates = meant
        .into_iter()
        .chain(near)
        .map(|entry| entry.anchor(claim))
        .collect();
    miss
}

pub(crate) fn is_balance(claim: &Claim) -> bool {
    claim.kind == Kind::Amount
        && ["balance", "solde"]
            .iter()
            .any(|word| claim.name.to_lowercase().contains(word))
}

/// A claim whose name speaks of a balance, among the statement's own.
pub(crate) fn balance(claim: &Claim, source: &Source, statement: &Statement) -> Option<Anchor> {
    let name = claim.name.to_lowercase();
    let Some(Value::Amount(amount, wanted)) = claim.value.as_ref().filter(|_| is_balance(claim))
    else {
        return None;
    };
    let is_meant = |is_closing: bool| !name.contains(if is_closing { "open" } else { "clos" });
    // A balance is in the currency of its account's transactions.
    let is_in = |wanted: &str, balance: &Balance| {
        let own = statement
            .transactions
            .iter()
            .filter(|one| balance.account.is_none() || one.account == balance.account);
        let mut currencies = own.filter_map(|one| one.currency.as_deref()).peekable();
        currencies.peek().is_none() || currencies.any(|own| currency::agree(own, wanted))
    };
    let balance = statement.balances.iter().find(|balance| {
        balance.amount == *amount
            && is_meant(balance.is_closing)
            && wanted.as_ref().is_none_or(|wanted| is_in(wanted, balance))
    })?;
    let quote = format!(
        "{} balance {amount}",
        if balance.is_closing {
            "closing"
        } else {
            "opening"
        }
    );
    Some(Anchor {
        fresh: Some(source.is_fresh),
        ..Anchor::new(source, Evidence::Transaction, amount.to_string(), quote)
    })
}
