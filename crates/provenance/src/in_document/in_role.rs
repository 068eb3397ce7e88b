//! Of the places at which a value stands, those where it has its role.

use gate_documents::Field;

use super::{Reading, is_xml};
use crate::{
    role::{self, Objection, Role, Spot},
    sheet::Span,
    value::{Kind, Value},
};

impl Reading<'_> {
    /// The places at which the value has the role, best first, and whether the document says so.
    pub(super) fn in_role(
        &self,
        role: Role,
        value: &Value,
        mut spots: Vec<Spot>,
    ) -> Result<(Vec<Spot>, bool), Objection> {
        if is_xml(self.document) {
            return self.in_field(role, spots).map(|spots| (spots, true));
        }
        let best = match value {
            Value::Amount(amount, _) => self.totals().judge(role, amount, self.sheets)?,
            Value::Date(date) => self.dates().judge(role, *date, self.sheets)?,
            Value::Words(_, own) => {
                let is_vat_id = |spelling: &String| {
                    (10..=14).contains(&spelling.len())
                        && spelling.chars().take(2).all(char::is_alphabetic)
                        && !spelling.contains('-')
                };
                let has_other = || {
                    self.spellings(Kind::VatId).iter().any(|(spelling, _)| {
                        is_vat_id(spelling) && *spelling != String::from_iter(own)
                    })
                };
                let objection = |(page, span): &Spot| {
                    role::other_role(role, self.sheets.get(*page)?, span, has_other)
                };
                let first = spots.first().and_then(objection);
                spots.retain(|spot| objection(spot).is_none());
                if let Some(why) = first.filter(|_| spots.is_empty()) {
                    return Err(Objection { why, rival: None });
                }
                return (role == Role::Number)
                    .then(|| self.other_number(&spots))
                    .flatten()
                    .map_or(Ok((spots, true)), |rival| {
                        Err(Objection {
                            why: "another reference is".to_owned(),
                            rival: Some(rival),
                        })
                    });
            }
        };
        spots.sort_by_key(|spot| Some(spot) != best.as_ref());
        Ok((spots, best.is_some()))
    }

    /// A reference on the first page that is labelled as the invoice's number, if none of these is.
    fn other_number(&self, own: &[Spot]) -> Option<Spot> {
        let is_number = |(page, span): &Spot, in_full| {
            self.sheets
                .get(*page)
                .is_some_and(|sheet| role::is_invoice_number(sheet, span, in_full))
        };
        let overlaps = |span: &Span| {
            own.iter()
                .any(|(page, own)| *page == 0 && own.start < span.end && span.start < own.end)
        };
        let codes = self
            .sheets
            .first()
            .filter(|_| !own.iter().any(|spot| is_number(spot, false)))?
            .identifiers();
        codes
            .into_iter()
            .filter(|span| span.len() > 2 && !overlaps(span))
            .map(|span| (0, span))
            .find(|spot| is_number(spot, true))
    }

    /// An e-invoice names its fields. Only one that it lacks is looked for in its notes, or a total in what is payable.
    fn in_field(&self, role: Role, mut spots: Vec<Spot>) -> Result<Vec<Spot>, Objection> {
        let row = self
            .document
            .elements
            .iter()
            .position(|element| element.field == Some(role.field()));
        let fallback = if role == Role::Total {
            Field::Payable
        } else {
            Field::Note
        };
        let path = spots
            .first()
            .and_then(|spot| self.element(spot))
            .map(|element| element.path.clone())
            .unwrap_or_default();
        spots.retain(|spot| {
            self.element(spot).and_then(|element| element.field)
                == Some(row.map_or(fallback, |_| role.field()))
        });
        let rival = row
            .zip(self.sheets.first())
            .map(|(row, sheet)| (0, sheet.row_span(row)));
        if spots.is_empty() {
            Err(Objection {
                why: format!("it is the element {path}"),
                rival,
            })
        } else {
            Ok(spots)
        }
    }

    /// Whether the value is printed with that role.
    pub(crate) fn shows(&self, role: Role, value: &Value) -> bool {
        Some(self.spots(value))
            .filter(|spots| !spots.is_empty())
            .is_some_and(|spots| self.in_role(role, value, spots).is_ok())
    }
}
