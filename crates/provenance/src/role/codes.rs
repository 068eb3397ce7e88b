//! Whose number, account or VAT id a code is.

use gate_core::{Phrase, phrase};

use super::{
    Role,
    cues::{Cue, Cues},
    heading, is_labelled_message,
    label::{self, Side},
};
use crate::page::{PageText, Span};

/// Under a buyer's heading within so many lines, a VAT id is theirs even if the document has no
/// other.
const NEAR: usize = 5;
/// How far back the start of a URN or a URL is looked for.
const LONGEST_URI: usize = 200;

/// Whether the label mentions an invoice, as in `Invoice FA-42`.
pub(crate) fn is_called_invoice(page: &PageText, span: &Span) -> bool {
    has_label(page, span, |cues| cues.has(Cue::Invoice))
}

/// Whether the label is that of an invoice for a part of the work, as in `Deposit invoice no. 5`.
pub(crate) fn is_called_instalment(page: &PageText, span: &Span) -> bool {
    has_label(page, span, |cues| {
        cues.has(Cue::Invoice) && cues.has(Cue::Instalment)
    })
}

/// Whether the label says so in full. `Invoice no. FA-42` does; `Invoice FA-42` and `Original
/// invoice no. FA-41` do not.
pub(crate) fn is_called_invoice_number(page: &PageText, span: &Span) -> bool {
    let says_so = |cues: Cues| {
        cues.has(Cue::Invoice)
            && cues.has(Cue::NumberSign)
            && !cues.has_any(&[Cue::OtherInvoice, Cue::OtherReference, Cue::Date])
    };
    has_label(page, span, says_so) && !is_in_uri(page, span)
}

/// `1p0` is, in `urn:factur-x.eu:1p0:basic`. The words before it there are no label.
fn is_in_uri(page: &PageText, span: &Span) -> bool {
    let start = (span.start.saturating_sub(LONGEST_URI)..span.start)
        .rfind(|at| page.at(*at).is_whitespace())
        .map_or(span.start.saturating_sub(LONGEST_URI), |space| space + 1);
    let mut fours = page.folded(start..span.end).windows(4);
    fours.any(|four| matches!(four, ['u', 'r', 'n', ':'] | [_, ':', '/', '/']))
}

fn has_label(page: &PageText, span: &Span, test: impl Fn(Cues) -> bool) -> bool {
    label::find(
        page,
        span,
        |at| is_in_code(page, at),
        |cues| Some(test(cues)),
    )
    .is_some_and(|label| label.meaning && label.side != Side::Column)
}

/// Why the code at this place does not have the role, if its label says so. `Order no. 42` is not
/// the invoice's number, and a VAT id under `Bill to` is not the seller's.
pub(crate) fn why_other_role(
    role: Role,
    page: &PageText,
    span: &Span,
    has_other_vat_id: impl Fn() -> bool,
) -> Option<Phrase> {
    if role == Role::Number && is_in_uri(page, span) {
        return Some(phrase!(
            "it is part of a URN or a URL",
            "il fait partie d'un URN ou d'une URL"
        ));
    }

    let is_other = |cues: Cues| match role {
        Role::Number => is_other_number(cues),
        // "Debited from your account"
        Role::Iban => cues.has(Cue::Debited).then_some(true),
        _ => is_buyer(cues),
    };
    if let Some(label) = label::find(page, span, |at| is_in_code(page, at), is_other) {
        let is_other = label.meaning;
        return is_other.then(|| is_labelled_message(page, &label.span));
    }
    if role != Role::SellerVat {
        return None;
    }

    let heading = heading::find(page, span, is_buyer)?;
    let is_buyers = heading.meaning && (heading.distance <= NEAR || has_other_vat_id());
    is_buyers.then(|| {
        phrase!(
            "it stands under \"{}\"",
            "il figure sous « {} »",
            page.printed(heading.span.clone()).trim()
        )
    })
}

/// "Customer invoice" and "VAT invoice" are invoices, and "Invoice for order" is an order. "Ref." is
/// neither.
fn is_other_number(cues: Cues) -> Option<bool> {
    if cues.has(Cue::OtherInvoice) {
        Some(true)
    } else if cues.has(Cue::OtherReference) {
        let is_invoice = cues.has(Cue::Invoice)
            && cues.has_any(&[Cue::Buyer, Cue::Tax])
            && !cues.has(Cue::OtherDate);
        Some(!is_invoice)
    } else {
        cues.has(Cue::Invoice).then_some(false)
    }
}

/// "Your VAT id" is the buyer's, and "Our VAT id" is not. "VAT id" is neither.
fn is_buyer(cues: Cues) -> Option<bool> {
    (cues.has(Cue::Buyer) != cues.has(Cue::Seller)).then(|| cues.has(Cue::Buyer))
}

/// Two digits together end another code, and so bound a label. The code of a document's type does
/// not, as in `Invoice (380) no.`.
fn is_in_code(page: &PageText, at: usize) -> bool {
    let last_two = page.folded(at.saturating_sub(1)..at + 1);
    let is_type_code = || {
        let mut fives = page.following(at.saturating_sub(3), 6).windows(5);
        fives.any(|five| matches!(five, ['(', '0'..='9', '0'..='9', '0'..='9', ')']))
    };
    last_two.iter().all(char::is_ascii_digit) && !is_type_code()
}
