//! What the label of one amount says.

use super::{
    CLEAR, Weight,
    cues::{Cue::*, Cues},
    label::{self, Label, Side},
};
use crate::sheet::{PrintedAmount, Sheet, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// The weights for the total, the net and the VAT.
    Role([Weight; 3]),
    /// The total, and so the net too if no VAT is charged.
    Sum(Weight),
    /// Paid already: all of the total on a receipt, and a part of it elsewhere.
    Paid,
    Other,
}

fn meaning(cues: Cues) -> Option<Meaning> {
    let has = |cue| cues.has(cue);
    let (is_sum, clear) = (
        has(Total) || has(Grand),
        if has(Subtotal) { 2 } else { CLEAR },
    );
    Some(match () {
        () if has(Extra) && !(has(After) && is_sum) => Meaning::Other,
        () if has(ToPay) && has(Gross) && !has(Remaining) => Meaning::Role([CLEAR, 0, 0]),
        () if has(ToPay) && !(has(Tax) && !has(Including) && !has(Net)) => {
            Meaning::Sum(if has(Remaining) { 2 } else { 3 })
        }
        () if has(Paid) && !has(Gross) && !has(Net) && !has(Tax) => Meaning::Paid,
        () if has(Remaining) || has(Paid) && !is_sum => Meaning::Sum(1),
        () if has(Gross) || has(Including) && has(Tax) && is_sum => Meaning::Role([clear, 0, 0]),
        () if has(Net) => Meaning::Role([0, clear, 0]),
        () if has(Base) => Meaning::Role([0, 2, 0]),
        () if has(Tax) => Meaning::Role([0, 0, if is_sum { CLEAR } else { 3 }]),
        () if has(Subtotal) => Meaning::Role([0, 2, 0]),
        () if has(Grand) => Meaning::Sum(CLEAR),
        () if has(Total) => Meaning::Sum(2),
        () => return None,
    })
}

pub(super) fn label_of(sheet: &Sheet, printed: &PrintedAmount) -> Option<Label<Meaning>> {
    let before = label::of(
        sheet,
        &printed.span,
        |at| sheet.value_at(at).is_some(),
        meaning,
    );
    let Some(span) = printed.qualifier.clone() else {
        return before;
    };
    let cues = Cues::of(sheet.folded(span.clone()));
    let meaning = match sheet.folded(span.clone()) {
        ['p' | '+', ..] => Meaning::Role([0, CLEAR, 0]),
        _ if cues.has(Including) => Meaning::Role([CLEAR, 0, 0]),
        _ => meaning(cues)?,
    };
    // An item's price is `HT` too, so the word is clear only after a "Total".
    match before.as_ref().map(|label| (label.meaning, label.side)) {
        Some((Meaning::Other | Meaning::Paid, _)) => before,
        Some((Meaning::Sum(2..) | Meaning::Role([CLEAR, ..] | [_, CLEAR, _]), side)) => {
            Some(Label {
                meaning,
                side,
                span,
            })
        }
        _ => Some(Label {
            meaning,
            side: Side::Above,
            span,
        }),
    }
}

/// Whether a whole number with no currency is an amount by its label, as in "Total 120".
pub(crate) fn is_labelled_amount(sheet: &Sheet, span: &Span) -> bool {
    let ends_cell = matches!(sheet.folded(span.end..span.end + 1), ['\t' | '\n']);
    let is_sum = |cues: Cues| {
        Some(
            [Total, Grand, ToPay, Subtotal, Gross]
                .iter()
                .any(|cue| cues.has(*cue))
                && !cues.has(Extra)
                && !cues.has(NumberSign),
        )
    };
    let label = || label::of(sheet, span, |at| sheet.value_at(at).is_some(), is_sum);
    ends_cell
        && span.len() < 9
        && label().is_some_and(|label| label.meaning && label.side == Side::Beside)
}
