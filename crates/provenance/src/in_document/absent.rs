//! What to say of a value that a document lacks: why, and which of its own are nearest.

use super::{Reading, is_xml};
use crate::{
    anchor::{self, Anchor, Miss},
    claims::Claim,
    role::Spot,
    rules::UNANCHORED,
    sheet::Sheet,
    value::{self, Kind, Value},
};

/// Of the cells that are compared with a text.
const MOST_CELLS: usize = 2000;

impl Reading<'_> {
    pub(super) fn absent(&self, claim: &Claim, value: &Value) -> Box<Miss> {
        let candidates = self.candidates(claim, value);
        Box::new(Miss {
            rule: &UNANCHORED,
            why: self.why_absent(value),
            seen: None,
            candidates,
        })
    }

    fn why_absent(&self, value: &Value) -> String {
        let is_hidden = || {
            let hidden = Sheet::of_text(
                &Vec::from_iter(
                    self.document
                        .hidden
                        .iter()
                        .map(|hidden| hidden.text.as_str()),
                )
                .join("\n"),
            );
            match value {
                Value::Amount(amount, _) => hidden.amounts.iter().any(|printed| printed.is(amount)),
                Value::Date(date) => hidden.dates.iter().any(|printed| printed.date == *date),
                Value::Words(kind, wanted) => !hidden.find(*kind, wanted).is_empty(),
            }
        };
        match value {
            Value::Amount(amount, Some(wanted))
                if !self.spots(&Value::Amount(amount.clone(), None)).is_empty() =>
            {
                format!("is not in {wanted} in the source")
            }
            Value::Amount(amount, _)
                if !self.spots(&Value::Amount(-amount.clone(), None)).is_empty() =>
            {
                "has the other sign in the source".to_owned()
            }
            _ if is_hidden() => "is only in text that a person does not see".to_owned(),
            _ => "is not in the source".to_owned(),
        }
    }

    pub(super) fn spellings(&self, kind: Kind) -> &[(String, Spot)] {
        let [amounts, dates, identifiers] = &self.spellings;
        match kind {
            Kind::Amount => amounts.get_or_init(|| {
                let money = self.amounts().filter(|(_, printed)| printed.is_money);
                money
                    .map(|(page, printed)| {
                        (printed.amount.to_string(), (page, printed.span.clone()))
                    })
                    .collect()
            }),
            Kind::Date => dates.get_or_init(|| {
                self.dates()
                    .all()
                    .map(|(page, printed)| (printed.date.to_string(), (page, printed.span.clone())))
                    .collect()
            }),
            _ => identifiers.get_or_init(|| {
                let all = self.sheets.iter().enumerate().flat_map(|(page, sheet)| {
                    sheet
                        .identifiers()
                        .into_iter()
                        .map(move |span| (sheet, page, span))
                });
                all.map(|(sheet, page, span)| {
                    (value::unspaced(sheet.folded(span.clone())), (page, span))
                })
                .collect()
            }),
        }
    }

    fn candidates(&self, claim: &Claim, value: &Value) -> Vec<Anchor> {
        let (kind, wanted) = (claim.kind, value.spelling());
        let role = claim
            .role
            .filter(|_| kind == Kind::Amount && !is_xml(self.document));
        if let Some(best) = role.and_then(|role| self.totals().best(role)) {
            return vec![self.anchor(&best)];
        }
        let cells: Vec<(String, Spot)>;
        let spellings = if kind == Kind::Text {
            let rows = self.sheets.iter().enumerate().flat_map(|(page, sheet)| {
                (0..=sheet.row(sheet.len()))
                    .flat_map(move |row| sheet.cells(row).map(move |span| (sheet, page, span)))
            });
            let alike = rows
                .filter(|(.., span)| span.len() <= 2 * wanted.len())
                .take(MOST_CELLS);
            cells = alike
                .map(|(sheet, page, span)| {
                    (value::unspaced(sheet.folded(span.clone())), (page, span))
                })
                .collect();
            &cells
        } else {
            self.spellings(kind)
        };
        let near = anchor::nearest(
            &wanted,
            spellings
                .iter()
                .map(|(spelling, spot)| (spelling.as_str(), spot)),
        );
        near.into_iter().map(|spot| self.anchor(spot)).collect()
    }
}
