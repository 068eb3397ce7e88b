//! A credit note that is drafted as a bill, or the reverse. Both may print the same figures.

use gate_core::phrase;
use gate_values::WordList;

use crate::{
    anchor::{Found, Miss},
    claims::Claim,
    in_document::DocumentSearch,
    role::Role,
    rules::MISPLACED,
    value::{Kind, Value},
};

static CREDIT_NOTE: WordList = WordList::new(include_str!("../../data/credit-note-titles.txt"));
static INVOICE: WordList = WordList::new(include_str!("../../data/invoice-titles.txt"));

/// What may stand between a title and its number.
const SIGNS: [&str; 8] = ["", "n°", "no", "no.", "nr", "nr.", "number", "#"];

/// Refuses a number that the source prints under the other title, as in `Avoir n° 12`.
pub(super) fn refuse_other_title(claims: &[Claim], document: &DocumentSearch, found: &mut [Found]) {
    let total = claims.iter().find(|claim| claim.role == Some(Role::Total));
    let Some(total @ Value::Amount(amount, _)) = total.and_then(|claim| claim.value.as_ref())
    else {
        return;
    };

    for (claim, found) in claims.iter().zip(found) {
        if claim.role != Some(Role::Number) {
            continue;
        }
        let Ok(anchor) = found else { continue };

        let is_titled = |titles: &WordList| has_title(document, titles, &claim.written);
        let why = if !amount.is_negative() && is_titled(&CREDIT_NOTE) {
            phrase!(
                "is a credit note in the source, and is drafted as an invoice",
                "est un avoir dans la pièce, et une facture dans la saisie"
            )
        } else if amount.is_negative()
            // Some suppliers credit by an invoice with a negative total.
            && !document.holds(total)
            && !CREDIT_NOTE.iter().any(|title| shows(document, title))
            && is_titled(&INVOICE)
        {
            phrase!(
                "is an invoice in the source, and is drafted as a credit note",
                "est une facture dans la pièce, et un avoir dans la saisie"
            )
        } else {
            continue;
        };
        *found = Err(Miss::new(&MISPLACED, why, Some(anchor.clone())));
    }
}

fn has_title(document: &DocumentSearch, titles: &WordList, number: &str) -> bool {
    for title in titles.iter().filter(|title| shows(document, title)) {
        for sign in SIGNS {
            let spellings = ["", ":"].map(|colon| format!("{title} {sign}{colon} {number}"));
            if spellings.iter().any(|text| shows(document, text)) {
                return true;
            }
        }
    }
    false
}

fn shows(document: &DocumentSearch, text: &str) -> bool {
    Value::read(Kind::Text, text, None).is_some_and(|value| document.holds(&value))
}
