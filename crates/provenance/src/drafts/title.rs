//! A credit note or a quote that is drafted as a bill, or a bill as a credit note. All may print the
//! same figures.

use gate_core::phrase;
use gate_values::WordList;

use crate::{
    anchor::{Found, Miss},
    claims::Claim,
    in_document::DocumentSearch,
    page::{PageText, Span},
    role::Role,
    rules::MISPLACED,
    value::{Kind, Value},
};

static CREDIT_NOTE: WordList = WordList::new(include_str!("../../data/credit-note-titles.txt"));
static INVOICE: WordList = WordList::new(include_str!("../../data/invoice-titles.txt"));
static OTHER: WordList = WordList::new(include_str!("../../data/other-titles.txt"));

/// How far down the first page a title is looked for.
const MOST_ROWS: usize = 40;
/// What may stand between a title and its number.
const SIGNS: [&str; 8] = ["", "n°", "no", "no.", "nr", "nr.", "number", "#"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Title {
    Invoice,
    CreditNote,
    /// A quote, an order or a delivery note.
    Other,
}

/// Refuses a number that the source prints under another title, as in `Avoir n° 12`.
pub(super) fn refuse_other_title(claims: &[Claim], document: &DocumentSearch, found: &mut [Found]) {
    let total = claims.iter().find(|claim| claim.role == Some(Role::Total));
    let Some(total @ Value::Amount(amount, _)) = total.and_then(|claim| claim.value.as_ref())
    else {
        return;
    };

    let title = document.first_page().and_then(first_title);
    for (claim, found) in claims.iter().zip(found) {
        if claim.role != Some(Role::Number) {
            continue;
        }
        let Ok(anchor) = found else { continue };

        let is_titled = |titles: &WordList| has_title(document, titles, &claim.written);
        let why = if title == Some(Title::Other) || is_titled(&OTHER) && title.is_none() {
            phrase!(
                "is a quote, an order or a delivery note in the source, and is drafted as a bill",
                "est un devis, une commande ou un bon de livraison, et une facture dans la saisie"
            )
        } else if !amount.is_negative()
            && (title == Some(Title::CreditNote) || is_titled(&CREDIT_NOTE))
        {
            phrase!(
                "is a credit note in the source, and is drafted as an invoice",
                "est un avoir dans la pièce, et une facture dans la saisie"
            )
        } else if amount.is_negative()
            // Some suppliers credit by an invoice with a negative total.
            && !document.holds(total)
            && !CREDIT_NOTE.iter().any(|title| shows(document, title))
            && (title == Some(Title::Invoice) || is_titled(&INVOICE))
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

/// Only the first counts: further down, `Devis` may head the quote that an invoice refers to.
fn first_title(page: &PageText) -> Option<Title> {
    (0..MOST_ROWS).find_map(|row| {
        let cells = Vec::from_iter(page.cells(row));
        let titles = cells
            .iter()
            .filter_map(|cell| title_in(page, cell, cells.len() == 1));
        // Of two on one line, the other is the heading of a reference.
        titles.min_by_key(|title| *title != Title::Invoice)
    })
}

/// A title fills its cell, and has its line to itself or is in capitals. An invoice's may also go
/// on with a number, as `Facture n° 12` does.
fn title_in(page: &PageText, cell: &Span, is_alone: bool) -> Option<Title> {
    let text = String::from_iter(page.folded(cell.clone()));
    let is_one_of =
        |titles: &WordList| titles.iter().any(|title| letters(title).eq(letters(&text)));
    let is_numbered_invoice = INVOICE.iter().any(|title| {
        let rest = text.strip_prefix(title).unwrap_or_default();
        let mut words = rest.split([' ', ':']).filter(|word| !SIGNS.contains(word));
        words
            .next()
            .is_some_and(|word| word.contains(|c: char| c.is_ascii_digit()))
    });
    if is_one_of(&INVOICE) || is_numbered_invoice {
        return Some(Title::Invoice);
    }

    let stands_out = is_alone || !page.printed(cell.clone()).contains(char::is_lowercase);
    if !stands_out || text.ends_with(':') {
        None
    } else if is_one_of(&CREDIT_NOTE) {
        Some(Title::CreditNote)
    } else {
        is_one_of(&OTHER).then_some(Title::Other)
    }
}

/// `pro-forma` and `p r o f o r m a` give the same.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| letter.is_alphanumeric())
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
