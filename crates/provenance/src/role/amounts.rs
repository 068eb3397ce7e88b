//! What the label of one amount says.

use gate_values::WordList;

use super::{
    CLEAR, FAINT, LIKELY, POSSIBLE, Weight,
    cues::{Cue::*, Cues},
    label::{self, Label, Side},
};
use crate::page::{PageText, PrintedAmount, Span};

static BESIDE_CHANGE: WordList = WordList::new(include_str!("../../data/words-beside-change.txt"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// The total with VAT.
    Gross(Weight),
    Net(Weight),
    Vat(Weight),
    /// The total, and so the net too if no VAT is charged.
    Sum(Weight),
    /// Paid already: the total or more on a receipt, and a part of it elsewhere.
    Paid,
    /// Given back at a till.
    Change,
    Rounding,
    Tip,
    /// None of the three, such as a discount.
    Other,
}

/// The first test that holds decides. Each has a label that it is for.
fn meaning(cues: Cues) -> Option<Meaning> {
    let has = |cue| cues.has(cue);
    let is_sum = has(Total) || has(Grand);
    let is_about_tax = has(Tax) && !has(Including) && !has(Net);
    let is_tender = has(Tender) && !cues.has_any(&[Grand, Gross, Net, Tax, Subtotal, Remaining]);
    let clear_unless_subtotal = if has(Subtotal) { POSSIBLE } else { CLEAR };

    let meaning = if has(Extra) && !(has(After) && is_sum) {
        Meaning::Other // "Discount", but not "Total after discount"
    } else if has(Rounding) && !is_sum && !has(ToPay) && !has(After) {
        Meaning::Rounding // "Rounding", but not "Total after rounding"
    } else if has(Change) && !cues.has_any(&[Grand, Gross, Net, Tax, ToPay]) {
        Meaning::Change // "Change due"
    } else if has(Tax) && has(Within) {
        Meaning::Vat(LIKELY) // "VAT included in total"
    } else if has(ToPay) && has(Gross) && !has(Remaining) {
        Meaning::Gross(CLEAR) // "Net à payer TTC"
    } else if has(ToPay) && !is_about_tax && has(Remaining) {
        Meaning::Sum(POSSIBLE) // "Balance due"
    } else if has(ToPay) && !is_about_tax {
        Meaning::Sum(LIKELY) // "Amount due", but not "VAT payable"
    } else if has(Paid) && !cues.has_any(&[Gross, Net, Tax]) || is_tender {
        Meaning::Paid // "Deposit", "Cash"
    } else if has(Remaining) || has(Paid) && !is_sum {
        Meaning::Sum(FAINT) // "Outstanding", "Acompte TTC"
    } else if has(Gross) || has(Including) && has(Tax) && is_sum {
        Meaning::Gross(clear_unless_subtotal) // "Total TTC", "Total incl. VAT"
    } else if has(Net) {
        Meaning::Net(clear_unless_subtotal) // "Total HT"
    } else if has(Base) {
        Meaning::Net(POSSIBLE) // "Taxable amount"
    } else if has(Tax) && is_sum {
        Meaning::Vat(CLEAR) // "Total VAT"
    } else if has(Tax) {
        Meaning::Vat(LIKELY) // "VAT 20 %"
    } else if has(Subtotal) {
        Meaning::Net(POSSIBLE) // "Subtotal"
    } else if has(Grand) || has(Total) && has(After) && has(Rounding) {
        Meaning::Sum(CLEAR) // "Grand total", "Total after rounding"
    } else if has(Total) {
        Meaning::Sum(POSSIBLE) // "Total"
    } else if has(Tip) {
        Meaning::Tip // "Gratuity", but not "Total with tip"
    } else {
        return None;
    };
    Some(meaning)
}

/// The label before an amount, or the qualifier after it. `Total 800 € HT` is clearly the net,
/// `Chair 80 € HT` may be, and `Discount 8 € HT` is not.
pub(super) fn label_of(page: &PageText, printed: &PrintedAmount) -> Option<Label<Meaning>> {
    let mut before = label::find(page, &printed.span, |at| page.is_in_value(at), meaning);

    // In `Taxable at 19 % VAT  198,00  37,62`, the amount after the base may be its tax.
    if let Some(label) = &mut before
        && (label.meaning, label.side) == (Meaning::Net(POSSIBLE), Side::Above)
        && page.row(label.span.start) == page.row(printed.span.start)
        && page.folded(label.span.clone()).contains(&'%')
    {
        label.meaning = Meaning::Vat(FAINT);
    }

    let Some(span) = printed.qualifier.clone() else {
        return before;
    };
    let meaning = qualifier_meaning(page.folded(span.clone()))?;

    let side = match &before {
        Some(label) => match label.meaning {
            Meaning::Other | Meaning::Paid | Meaning::Change | Meaning::Rounding => return before,
            Meaning::Sum(POSSIBLE..) | Meaning::Gross(CLEAR) | Meaning::Net(CLEAR) => label.side,
            _ => Side::Above,
        },
        None => Side::Above,
    };
    Some(Label {
        meaning,
        side,
        span,
    })
}

/// Whether its label says what sum it is, as `Total` and `Discount` do.
pub(crate) fn has_amount_label(page: &PageText, printed: &PrintedAmount) -> bool {
    label::find(page, &printed.span, |at| page.is_in_value(at), meaning).is_some()
}

/// Whether a label that stands before any total or payment is that of an item, as `Oil change` and
/// `Felt tip` are. `Your change` is not.
pub(super) fn names_item(page: &PageText, label: &Label<Meaning>) -> bool {
    let is_foreign = |word: &[char]| {
        word.len() > 2
            && !Cues::of(word).has_any(&[Change, Tip])
            && !BESIDE_CHANGE.contains(&String::from_iter(word))
    };
    let mut words = page
        .folded(label.span.clone())
        .split(|letter| !letter.is_alphabetic());
    matches!(label.meaning, Meaning::Change | Meaning::Tip) && words.any(is_foreign)
}

/// `plus VAT` and `+ VAT` follow the net, and `incl. VAT` the total.
fn qualifier_meaning(qualifier: &[char]) -> Option<Meaning> {
    let cues = Cues::of(qualifier);
    match qualifier {
        ['p' | '+', ..] => Some(Meaning::Net(CLEAR)),
        _ if cues.has(Including) => Some(Meaning::Gross(CLEAR)),
        _ => meaning(cues),
    }
}

/// Whether a whole number with no currency is an amount by its label. That of `Total 120` is, and
/// those of `Total quantity 120` and `Total 120 items` are not.
pub(crate) fn is_labelled_amount(page: &PageText, span: &Span) -> bool {
    let ends_cell = matches!(page.folded(span.end..span.end + 1), ['\t' | '\n']);
    if !ends_cell || span.len() > 8 {
        return false;
    }

    let names_sum = |cues: Cues| {
        let is_sum = cues.has_any(&[Total, Grand, ToPay, Subtotal, Gross]);
        Some(is_sum && !cues.has_any(&[Extra, NumberSign]))
    };
    label::find(page, span, |at| page.is_in_value(at), names_sum)
        .is_some_and(|label| label.meaning && label.side == Side::Beside)
}
