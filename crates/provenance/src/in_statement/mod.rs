//! Finds a group of claims within one bank transaction.

pub(crate) mod balance;
mod entry;
pub(crate) mod hidden;
pub(crate) mod offsets;

use gate_bank::Statement;
use gate_core::{Text, phrase};

use crate::{
    Source,
    anchor::{self, Anchor, Found, Miss},
    claims::Claim,
    rules::{MISPLACED, UNANCHORED},
    value::{Kind, Value},
};
use entry::Entry;

/// To explain a miss, the text of only so many transactions is searched.
const MOST_SEARCHED: usize = 5000;

pub(crate) fn entries<'a>(statements: &[(&'a Source, &'a Statement)]) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for &(source, statement) in statements {
        for (number, transaction) in (1..).zip(&statement.transactions) {
            entries.push(Entry {
                source,
                statement,
                number,
                transaction,
            });
        }
    }
    entries
}

/// One answer for each claim, from the transaction that holds most of them.
pub(crate) fn find(claims: &[&Claim], entries: &[Entry]) -> Vec<Found> {
    let Some((best, held)) = best_entry(claims, entries) else {
        let misses = claims.iter().map(|claim| Err(miss(claim, None, entries)));
        return misses.collect();
    };

    let answer = |(claim, is_held): (&&Claim, bool)| {
        if is_held {
            best.confirm(claim)
        } else {
            Err(miss(claim, Some(best), entries))
        }
    };
    claims.iter().zip(held).map(answer).collect()
}

/// The transaction that the claims are about, and which of them it holds. Of two that hold as many,
/// a fresh one is meant, then a booked one, then the first.
fn best_entry<'e, 'a>(
    claims: &[&Claim],
    entries: &'e [Entry<'a>],
) -> Option<(&'e Entry<'a>, Vec<bool>)> {
    // Figures are quick to compare, so the words are searched only in those that match them best.
    let best_score = entries.iter().map(|own| figure_score(own, claims)).max()?;

    let (best, held) = entries
        .iter()
        .rev()
        .filter(|entry| figure_score(entry, claims) == best_score)
        .map(|entry| (entry, entry.holds(claims)))
        .max_by_key(|(entry, held)| {
            let count = held.iter().filter(|is_held| **is_held).count();
            (count, entry.source.is_fresh, !entry.transaction.is_pending)
        })?;
    held.contains(&true).then_some((best, held))
}

/// A transaction that has the claimed amount is preferred to one that has the claimed date.
fn figure_score(entry: &Entry, claims: &[&Claim]) -> usize {
    claims
        .iter()
        .filter(|claim| entry.has_figure(claim))
        .map(|claim| if claim.kind == Kind::Amount { 3 } else { 2 })
        .sum()
}

/// `meant` is the transaction that holds others of the claim's group.
fn miss(claim: &Claim, meant: Option<&Entry>, entries: &[Entry]) -> Box<Miss> {
    const NOWHERE: Text = Text::new(
        "is in no transaction of the statement",
        "ne figure dans aucune opération du relevé",
    );
    let is_figure = matches!(claim.kind, Kind::Amount | Kind::Date);

    let Some(meant) = meant else {
        let mut miss = Miss::new(&UNANCHORED, NOWHERE, None);
        if is_figure {
            for entry in nearest(claim, entries) {
                miss.candidates.push(entry.anchor(claim));
            }
        }
        return miss;
    };

    let limit = if is_figure { usize::MAX } else { MOST_SEARCHED };
    let mut searched = entries.iter().take(limit);
    let mut miss = match searched.find(|entry| entry.holds(&[claim]) == [true]) {
        Some(other) => {
            let why = phrase!(
                "is in transaction {}, and the rest of the claim in transaction {}",
                "figure dans l'opération {}, et les autres valeurs dans l'opération {}",
                other.number,
                meant.number
            );
            Miss::new(&MISPLACED, why, Some(other.anchor(claim)))
        }
        None => Miss::new(&UNANCHORED, NOWHERE, None),
    };
    miss.candidates.push(meant.anchor(claim));
    miss
}

fn no_currency(wanted: &str, seen: Anchor) -> Box<Miss> {
    let why = phrase!(
        "is claimed in {wanted}, and the statement names no currency: claim none",
        "porte la devise {wanted}, et le relevé n'en nomme aucune : n'en annoncez pas"
    );
    Miss::new(&UNANCHORED, why, Some(seen))
}

/// Like any file but a PDF, a statement is one page.
fn check_page(claim: &Claim, anchor: &Anchor) -> Result<(), Box<Miss>> {
    match claim.page {
        None | Some(1) => Ok(()),
        Some(page) => {
            let why = phrase!(
                "is not on page {page}: the statement has no pages",
                "ne figure pas à la page {page} : le relevé n'a pas de pages"
            );
            Err(Miss::new(&UNANCHORED, why, Some(anchor.clone())))
        }
    }
}

fn nearest<'e, 'a>(claim: &Claim, entries: &'e [Entry<'a>]) -> Vec<&'e Entry<'a>> {
    let wanted = claim.value.as_ref().map(Value::spelling);
    let searched = entries.iter().take(MOST_SEARCHED);
    let spellings = Vec::from_iter(searched.map(|entry| entry.anchor(claim).text));

    let spellings = spellings.iter().map(String::as_str).zip(entries);
    anchor::nearest(&wanted.unwrap_or_default(), spellings)
}
