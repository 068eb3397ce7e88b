//! The words after an amount that say what it is, as in `800 € HT`.

use gate_values::WordList;

use super::PrintedAmount;
use crate::page::{PageText, Span};

static QUALIFIERS: WordList = WordList::new(include_str!("../../../data/amount-qualifiers.txt"));

/// A word between two amounts labels the second, unless that one has a word after it too. In
/// `20,00 TTC 120,00`, the 20 has no qualifier; in `100,00 HT 120,00 TTC`, each has its own.
pub(super) fn attach(page: &PageText, amounts: &mut [PrintedAmount]) {
    // Where the next amount starts, if it has no qualifier.
    let mut bare_next = None;

    for amount in amounts.iter_mut().rev() {
        if let Some(word) = qualifier_at(page, amount.span.end)
            && !bare_next.is_some_and(|next| is_only_words(page, word.end..next))
        {
            amount.span.end = word.end;
            amount.is_money = true;
            amount.qualifier = Some(word);
            bare_next = None;
        } else {
            bare_next = Some(amount.span.start);
        }
    }
}

fn qualifier_at(page: &PageText, amount_end: usize) -> Option<Span> {
    let start = amount_end + usize::from(page.at(amount_end) == ' ');
    if !page.at(start).is_alphabetic() && page.at(start) != '+' {
        return None;
    }

    let word = QUALIFIERS.iter().find(|word| {
        let mut letters = (start..).zip(word.chars());
        letters.all(|(at, letter)| page.at(at) == letter)
            && !page.at(start + word.len()).is_alphanumeric()
    })?;
    Some(start..start + word.len())
}

fn is_only_words(page: &PageText, span: Span) -> bool {
    let mut letters = page.folded(span).iter().take(40);
    letters.all(|letter| letter.is_alphabetic() || matches!(letter, ' ' | ':'))
}
