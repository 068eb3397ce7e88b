//! Finds a claim in one document.

mod absent;
mod in_role;

use std::cell::OnceCell;

use gate_documents::{Document, Element, Field, Format};
use gate_values::DecimalMark;

use crate::{
    Source,
    anchor::{self, Anchor, Evidence, Found, Miss},
    claims::Claim,
    role::{self, Dates, Objection, Role, Spot, Totals},
    rules::{MISPLACED, UNANCHORED},
    sheet::{self, PrintedAmount, Sheet, currency},
    value::{Kind, Value},
};

/// What is worked out about a document is worked out once, and only if a claim needs it.
pub(crate) struct Reading<'a> {
    pub source: &'a Source,
    pub document: &'a Document,
    sheets: &'a [Sheet<'a>],
    /// Whether any amount has decimals or a currency.
    has_money: bool,
    totals: OnceCell<Totals>,
    dates: OnceCell<Dates<'a>>,
    /// The amounts, the dates and the identifiers, as they are compared for nearness.
    spellings: [OnceCell<Vec<(String, Spot)>>; 3],
}

fn is_xml(document: &Document) -> bool {
    matches!(document.format, Format::Cii | Format::Ubl)
}

pub(crate) fn sheets(document: &Document) -> Vec<Sheet<'_>> {
    Sheet::all(
        &document.pages,
        is_xml(document).then_some(DecimalMark::Point),
    )
}

impl<'a> Reading<'a> {
    pub(crate) fn new(source: &'a Source, document: &'a Document, sheets: &'a [Sheet<'a>]) -> Self {
        Self {
            source,
            document,
            sheets,
            has_money: sheet::has_money(sheets),
            totals: OnceCell::new(),
            dates: OnceCell::new(),
            spellings: Default::default(),
        }
    }

    fn totals(&self) -> &Totals {
        self.totals.get_or_init(|| Totals::of(self.sheets))
    }

    fn dates(&self) -> &Dates<'a> {
        self.dates.get_or_init(|| Dates::of(self.sheets))
    }

    /// The XML element that a place is in, if the document is an e-invoice.
    fn element(&self, (page, span): &Spot) -> Option<&Element> {
        self.document
            .elements
            .get(self.sheets.get(*page)?.row(span.start))
            .filter(|_| is_xml(self.document))
    }

    fn amounts(&self) -> impl Iterator<Item = (usize, &'a PrintedAmount)> {
        self.sheets
            .iter()
            .enumerate()
            .flat_map(|(page, sheet)| sheet.amounts.iter().map(move |printed| (page, printed)))
    }

    fn is_amount(&self, page: usize, printed: &PrintedAmount) -> bool {
        match self.element(&(page, printed.span.clone())) {
            Some(element) => {
                element.currency.is_some() || element.field == Some(Field::Note) && printed.is_money
            }
            None => {
                printed.is_money
                    || self
                        .sheets
                        .get(page)
                        .is_some_and(|sheet| role::is_labelled_amount(sheet, &printed.span))
                    || !self.has_money
            }
        }
    }

    /// Beside the amount, or in its label.
    fn own_currency(&self, spot: &Spot, printed: &PrintedAmount) -> Option<&str> {
        printed
            .currency
            .or_else(|| self.element(spot)?.currency.as_deref())
            .or_else(|| {
                let sheet = self.sheets.get(spot.0)?;
                let before =
                    sheet.folded(sheet.row_span(sheet.row(spot.1.start)).start..spot.1.start);
                before
                    .rsplit(|letter| " \t():".contains(*letter))
                    .take(8)
                    .find_map(currency::named)
            })
    }

    fn names_currency(&self, wanted: &str) -> bool {
        self.amounts()
            .filter_map(|(_, printed)| printed.currency)
            .any(|other| currency::agree(other, wanted))
            || !self.words(Kind::Text, &sheet::folded(wanted)).is_empty()
    }

    fn words(&self, kind: Kind, wanted: &[char]) -> Vec<Spot> {
        self.sheets
            .iter()
            .enumerate()
            .flat_map(|(page, sheet)| {
                sheet
                    .find(kind, wanted)
                    .into_iter()
                    .map(move |span| (page, span))
            })
            .collect()
    }

    /// Every place at which the value stands whole.
    fn spots(&self, value: &Value) -> Vec<Spot> {
        match value {
            Value::Amount(amount, wanted) => {
                let equal = self
                    .amounts()
                    .filter(|(page, printed)| printed.is(amount) && self.is_amount(*page, printed));
                let spots = equal.map(|(page, printed)| ((page, printed.span.clone()), printed));
                // An amount with no currency of its own has any that the document names.
                let is_named = OnceCell::new();
                let is_in =
                    |wanted: &str, spot: &Spot, printed| match self.own_currency(spot, printed) {
                        Some(own) => currency::agree(own, wanted),
                        None => *is_named.get_or_init(|| self.names_currency(wanted)),
                    };
                spots
                    .filter(|(spot, printed)| {
                        wanted
                            .as_ref()
                            .is_none_or(|wanted| is_in(wanted, spot, *printed))
                    })
                    .map(|(spot, _)| spot)
                    .collect()
            }
            Value::Date(date) => {
                let equal = self
                    .dates()
                    .all()
                    .filter(|(_, printed)| printed.date == *date || printed.other == Some(*date));
                equal
                    .map(|(page, printed)| (page, printed.span.clone()))
                    .collect()
            }
            Value::Words(kind, wanted) => {
                let spots = self.words(*kind, wanted);
                // Italy and Spain print a VAT id without its country.
                let national = match wanted.as_slice() {
                    ['i', 't', number @ ..] if number.len() == 11 => Some((number, "iva")),
                    ['e', 's', number @ ..] if number.len() == 9 => Some((number, "if")),
                    _ => None,
                };
                let Some((number, label)) =
                    national.filter(|_| *kind == Kind::VatId && spots.is_empty())
                else {
                    return spots;
                };
                let is_labelled = |spot: &Spot| {
                    self.anchor(spot)
                        .quote
                        .to_lowercase()
                        .replace('.', "")
                        .contains(label)
                };
                self.words(*kind, number)
                    .into_iter()
                    .filter(is_labelled)
                    .collect()
            }
        }
    }

    pub(crate) fn anchor(&self, spot: &Spot) -> Anchor {
        let ((page, span), empty) = (spot, Sheet::default());
        let sheet = self.sheets.get(*page).unwrap_or(&empty);
        let line = sheet.line(sheet.row(span.start));
        let (evidence, quote) = match self.element(spot) {
            Some(element) => (
                Evidence::Xml,
                format!("{}: {}", element.path, sheet.quote(span)),
            ),
            None => (
                if line.is_some_and(|line| line.is_ocr) {
                    Evidence::Ocr
                } else {
                    Evidence::Text
                },
                sheet.quote(span),
            ),
        };
        let has_pages = self
            .document
            .pages
            .get(*page)
            .is_some_and(|page| page.size.is_some());
        Anchor {
            page: has_pages.then_some(*page as u32 + 1),
            bounds: has_pages.then(|| anchor::rounded(sheet.bounds(span))),
            line: line.and_then(|line| line.number),
            ..Anchor::new(self.source, evidence, sheet.printed(span.clone()), quote)
        }
    }

    pub(crate) fn find(&self, claim: &Claim, value: &Value) -> Found {
        let spots = self.spots(value);
        let Some(first) = spots.first().map(|spot| self.anchor(spot)) else {
            return Err(self.absent(claim, value));
        };
        let (mut spots, is_labelled) = match claim
            .role
            .map(|role| self.in_role(role, value, spots.clone()))
            .unwrap_or(Ok((spots, true)))
        {
            Ok(spots) => spots,
            Err(Objection { why, rival }) => {
                let why = format!(
                    "is not {}: {why}",
                    claim.role.map(Role::words).unwrap_or_default()
                );
                return Err(Box::new(Miss {
                    candidates: Vec::from_iter(rival.map(|rival| self.anchor(&rival))),
                    ..*Miss::of(&MISPLACED, why, Some(first))
                }));
            }
        };
        if let Some(page) = claim.page {
            spots.retain(|(own, _)| if self.document.format == Format::Pdf { *own as u32 + 1 } else { 1 } == page);
            if spots.is_empty() {
                return Err(Miss::of(
                    &UNANCHORED,
                    format!("is not on page {page}, as the claim says"),
                    Some(first),
                ));
            }
        }
        if let Some(quote) = &claim.quote {
            let quoted = self.words(Kind::Text, &sheet::folded(quote));
            spots.retain(|(page, span)| {
                quoted.iter().any(|(other, quote)| {
                    other == page && quote.start < span.end && span.start < quote.end
                })
            });
            if spots.is_empty() {
                let why = if quoted.is_empty() {
                    "has a quote that is not in the source"
                } else {
                    "is not in the quote that the claim gives"
                };
                return Err(Miss::of(&UNANCHORED, why, Some(first)));
            }
        }
        let is_open = |(page, span): &Spot| {
            self.sheets
                .get(*page)
                .is_some_and(|sheet| sheet.is_order_open(span))
        };
        let best = spots
            .first()
            .ok_or_else(|| Miss::of(&UNANCHORED, "is not in the source", None))?;
        Ok(Anchor {
            is_unlabelled: !is_labelled,
            is_order_open: claim.kind == Kind::Date
                && (spots.iter().all(is_open) || claim.role.is_some() && is_open(best)),
            ..self.anchor(best)
        })
    }
}
