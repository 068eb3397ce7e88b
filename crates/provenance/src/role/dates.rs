//! Which date is that of issue, and which the due date.

use gate_values::Date;

use super::{
    CLEAR, Objection, Role, Spot, Weight,
    cues::{Cue, Cues},
    label::{self, Label, Side},
    labelled,
};
use crate::sheet::{PrintedDate, Sheet};

/// The weights for the date of issue and the due date.
fn meaning(cues: Cues) -> Option<[Weight; 2]> {
    match () {
        () if cues.has(Cue::OtherInvoice) => Some([0, 0]),
        () if cues.has(Cue::Issued) && !cues.has(Cue::Due) => Some([CLEAR, 0]),
        () if cues.has(Cue::OtherDate) => Some([0, 0]),
        () if cues.has(Cue::Due) => Some([0, CLEAR]),
        () if cues.has(Cue::Date) => Some([3, 0]),
        () if cues.has(Cue::Invoice) => Some([2, 0]),
        () => None,
    }
}

struct Labelled<'a> {
    page: usize,
    printed: &'a PrintedDate,
    label: Option<Label<[Weight; 2]>>,
}

pub(crate) struct Dates<'a>(Vec<Labelled<'a>>);

impl<'a> Dates<'a> {
    pub(crate) fn of(sheets: &'a [Sheet]) -> Self {
        let all = sheets.iter().enumerate().flat_map(|(page, sheet)| {
            let is_value = |at| sheet.value_at(at).is_some();
            sheet.dates.iter().map(move |printed| Labelled {
                page,
                printed,
                label: label::of(sheet, &printed.span, is_value, meaning),
            })
        });
        // Eight digits are a date only where a label says so.
        let is_dated = |seen: &Labelled| seen.label.as_ref().is_some_and(|label| label.meaning != [2, 0]);
        Self(all.filter(|seen| !seen.printed.is_compact || is_dated(seen)).collect())
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (usize, &'a PrintedDate)> {
        self.0.iter().map(|seen| (seen.page, seen.printed))
    }

    /// Where the date best stands in this role.
    pub(crate) fn judge(&self, role: Role, date: Date, sheets: &[Sheet]) -> Result<Option<Spot>, Objection> {
        let weight = |seen: &Labelled| {
            let (meaning, side) = seen.label.as_ref().map(|label| (label.meaning, label.side))?;
            let weight = if role == Role::IssueDate { meaning[0] } else { meaning[1] };
            Some(if side == Side::Column { weight.min(1) } else { weight })
        };
        let spot = |seen: &Labelled| (seen.page, seen.printed.span.clone());
        let (own, others): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|seen| seen.printed.date == date || seen.printed.other == Some(date));
        // A place with no label is better than one with another role's.
        let Some(best) = own.iter().rev().max_by_key(|seen| weight(seen).map_or(1, |weight| 2 * weight)) else {
            return Ok(None);
        };
        let rival = others.iter().rev().max_by_key(|seen| weight(seen)).filter(|rival| {
            weight(rival) >= Some(if weight(best).unwrap_or(0) == 0 { 3 } else { CLEAR })
                && weight(rival) > weight(best)
        });
        let why = match (&best.label, sheets.get(best.page)) {
            (Some(label), Some(sheet)) if weight(best) == Some(0) => labelled(sheet, &label.span),
            _ if rival.is_some() => format!("another date is {}", role.words()),
            _ => return Ok(Some(spot(best))),
        };
        Err(Objection { why, rival: rival.map(|rival| spot(rival)) })
    }
}
