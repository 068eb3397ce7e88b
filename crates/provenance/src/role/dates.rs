//! Which date is that of issue, and which the due date.

use gate_values::Date;

use super::{
    CLEAR, Objection, Role, Spot, Weight,
    cues::{Cue, Cues},
    label::{self, Label, Side},
    labelled,
};
use crate::sheet::{PrintedDate, Sheet, Span};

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

/// The words after a date that make it the end of a discount: "mit 2 % Skonto".
fn offer(sheet: &Sheet, date: &Span) -> Option<Span> {
    let after = sheet.folded(date.end..(date.end + 30).min(sheet.len()));
    let is_with = [" mit ", " with ", " avec ", " abz"]
        .iter()
        .any(|word| word.chars().eq(after.iter().copied().take(word.len())));
    let length = is_with.then(|| {
        after
            .windows(2)
            .position(|two| matches!(two, [',' | ';', ' '] | ['\n' | '\t', _]))
            .unwrap_or(after.len())
    })?;
    Some(date.end..date.end + length)
        .filter(|words| Cues::of(sheet.folded(words.clone())).has(Cue::OtherDate))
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
            let offers = Vec::from_iter(
                sheet
                    .dates
                    .iter()
                    .filter_map(|printed| offer(sheet, &printed.span)),
            );
            let label = move |span: &Span| match offer(sheet, span) {
                Some(span) => Some(Label {
                    meaning: [0, 0],
                    side: Side::Beside,
                    span,
                }),
                None => label::of(
                    sheet,
                    span,
                    |at| {
                        sheet.value_at(at).is_some()
                            || offers.iter().take(10).any(|offer| offer.contains(&at))
                    },
                    meaning,
                ),
            };
            sheet.dates.iter().map(move |printed| Labelled {
                page,
                printed,
                label: label(&printed.span),
            })
        });
        // Eight digits are a date only where a label says so.
        let is_dated = |seen: &Labelled| {
            seen.label
                .as_ref()
                .is_some_and(|label| label.meaning != [2, 0])
        };
        Self(
            all.filter(|seen| !seen.printed.is_compact || is_dated(seen))
                .collect(),
        )
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (usize, &'a PrintedDate)> {
        self.0.iter().map(|seen| (seen.page, seen.printed))
    }

    /// Where the date best stands in this role.
    pub(crate) fn judge(
        &self,
        role: Role,
        date: Date,
        sheets: &[Sheet],
    ) -> Result<Option<Spot>, Objection> {
        let weight = |seen: &Labelled| {
            let (meaning, side) = seen
                .label
                .as_ref()
                .map(|label| (label.meaning, label.side))?;
            let weight = if role == Role::IssueDate {
                meaning[0]
            } else {
                meaning[1]
            };
            Some(if side == Side::Column {
                weight.min(1)
            } else {
                weight
            })
        };
        let spot = |seen: &Labelled| (seen.page, seen.printed.span.clone());
        let (own, others): (Vec<_>, Vec<_>) = self
            .0
            .iter()
            .partition(|seen| seen.printed.date == date || seen.printed.other == Some(date));
        // A place with no label is better than one with another role's.
        let Some(best) = own
            .iter()
            .rev()
            .max_by_key(|seen| weight(seen).map_or(1, |weight| 2 * weight))
        else {
            return Ok(None);
        };
        let rival = others
            .iter()
            .rev()
            .max_by_key(|seen| weight(seen))
            .filter(|rival| {
                weight(rival)
                    >= Some(if weight(best).unwrap_or(0) == 0 {
                        3
                    } else {
                        CLEAR
                    })
                    && weight(rival) > weight(best)
            });
        let why = match (&best.label, sheets.get(best.page)) {
            (Some(label), Some(sheet)) if weight(best) == Some(0) => labelled(sheet, &label.span),
            _ if rival.is_some() => format!("another date is {}", role.words()),
            _ => return Ok(weight(best).map(|_| spot(best))),
        };
        Err(Objection {
            why,
            rival: rival.map(|rival| spot(rival)),
        })
    }
}
