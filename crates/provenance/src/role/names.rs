//! Whose number, account or VAT id a code is.

use super::{
    Role,
    cues::{Cue, Cues},
    label, labelled,
};
use crate::sheet::{Sheet, Span};

/// Under a buyer's heading within so many lines, a VAT id is theirs even if the document has no other.
const NEAR: usize = 5;

fn is_buyer(cues: Cues) -> Option<bool> {
    (cues.has(Cue::Buyer) != cues.has(Cue::Seller)).then(|| cues.has(Cue::Buyer))
}

fn is_in_code(sheet: &Sheet, at: usize) -> bool {
    sheet
        .folded(at.saturating_sub(1)..at + 1)
        .iter()
        .all(char::is_ascii_digit)
}

/// Whether the label says so. With `in_full`, it must say "number" too, which a mere mention of an invoice does not.
pub(crate) fn is_invoice_number(sheet: &Sheet, span: &Span, in_full: bool) -> bool {
    let is_own = |cues: Cues| {
        let is_other = [Cue::OtherInvoice, Cue::OtherReference, Cue::Date]
            .iter()
            .any(|cue| cues.has(*cue));
        Some(cues.has(Cue::Invoice) && !(in_full && (is_other || !cues.has(Cue::NumberSign))))
    };
    label::of(sheet, span, |at| is_in_code(sheet, at), is_own)
        .is_some_and(|label| label.meaning && label.side != label::Side::Column)
}

/// Why the code at this place does not have the role, if its label says so.
pub(crate) fn other_role(
    role: Role,
    sheet: &Sheet,
    span: &Span,
    has_other_vat_id: impl Fn() -> bool,
) -> Option<String> {
    let is_value = |at| is_in_code(sheet, at);
    let is_other = |cues: Cues| match role {
        Role::Number if cues.has(Cue::OtherInvoice) => Some(true),
        // "Customer invoice" is an invoice, and "invoice for order" an order.
        Role::Number if cues.has(Cue::OtherReference) => {
            Some(!(cues.has(Cue::Invoice) && cues.has(Cue::Buyer) && !cues.has(Cue::OtherDate)))
        }
        Role::Number => cues.has(Cue::Invoice).then_some(false),
        Role::Iban => cues.has(Cue::Debited).then_some(true),
        _ => is_buyer(cues),
    };
    match label::of(sheet, span, is_value, is_other) {
        Some(label) => label.meaning.then(|| labelled(sheet, &label.span)),
        None if role == Role::SellerVat => {
            let (heading, lines) =
                label::block(sheet, span, is_buyer).filter(|(heading, _)| heading.meaning)?;
            (lines <= NEAR || has_other_vat_id())
                .then(|| format!("it stands under \"{}\"", sheet.printed(heading.span).trim()))
        }
        None => None,
    }
}
