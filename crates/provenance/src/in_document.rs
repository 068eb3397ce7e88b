//! Finds a claim in one document.

use std::cell::OnceCell;

use gate_documents::{Document, Element, Field, Format};
use gate_values::DecimalMark;

use crate::{
    Source,
    anchor::{self, Anchor, Evidence, Finding, Miss},
    claims::Claim,
    role::{self, Dates, Objection, Role, Spot, Totals},
    rules::{MISPLACED, UNANCHORED},
    sheet::{self, PrintedAmount, Sheet, Span, currency},
    value::{Kind, Value},
};

const MOST_CANDIDATES: usize = 3;

/// What is worked out about a document is worked out once, and only if a claim needs it.
pub(crate) struct Reading<'a> {
    pub source: &'a Source,
    pub document: &'a Document,
    sheets: &'a [Sheet<'a>],
    totals: OnceCell<Totals>,
    dates: OnceCell<Dates<'a>>,
    /// The amounts, the dates and the identifiers, as they are compared for nearness.
    spellings: [OnceCell<Vec<(String, Spot)>>; 3],
}

fn is_xml(document: &Document) -> bool {
    matches!(document.format, Format::Cii | Format::Ubl)
}

pub(crate) fn sheets(document: &Document) -> Vec<Sheet<'_>> {
    Sheet::all(&document.pages, is_xml(document).then_some(DecimalMark::Point))
}

impl<'a> Reading<'a> {
    pub(crate) fn new(source: &'a Source, document: &'a Document, sheets: &'a [Sheet<'a>]) -> Self {
        Self {
            source,
            document,
            sheets,
            totals: OnceCell::new(),
            dates: OnceCell::new(),
            spellings: Default::default(),
        }
    }

    fn dates(&self) -> &Dates<'a> {
        self.dates.get_or_init(|| Dates::of(self.sheets))
    }

    /// The XML element that a place is in, if the document is an e-invoice.
    fn element(&self, (page, span): &Spot) -> Option<&Element> {
        self.document.elements.get(self.sheets.get(*page)?.row(span.start)).filter(|_| is_xml(self.document))
    }

    fn amounts(&self) -> impl Iterator<Item = (usize, &'a PrintedAmount)> {
        self.sheets
            .iter()
            .enumerate()
            .flat_map(|(page, sheet)| sheet.amounts.iter().map(move |printed| (page, printed)))
    }

    fn is_amount(&self, page: usize, printed: &PrintedAmount) -> bool {
        match self.element(&(page, printed.span.clone())) {
            Some(element) => element.currency.is_some() || element.field == Some(Field::Note) && printed.is_money,
            None => {
                printed.is_money
                    || self.sheets.get(page).is_some_and(|sheet| role::is_labelled_amount(sheet, &printed.span))
                    || !self.amounts().any(|(_, other)| other.is_money)
            }
        }
    }

    /// Beside the amount, or in its label, or else anywhere in the document.
    fn has_currency(&self, spot: &Spot, printed: &PrintedAmount, wanted: &str) -> bool {
        let own = printed.currency.or_else(|| self.element(spot)?.currency.as_deref()).or_else(|| {
            let sheet = self.sheets.get(spot.0)?;
            let before = sheet.folded(sheet.row_span(sheet.row(spot.1.start)).start..spot.1.start);
            before
                .rsplit(|letter| " \t():".contains(*letter))
                .take(8)
                .find_map(|word| currency::named(&String::from_iter(word)))
        });
        let is_named = || self.sheets.iter().any(|sheet| !sheet.find(Kind::Text, &sheet::folded(wanted)).is_empty());
        let mut others = self.amounts().filter_map(|(_, other)| other.currency);
        own.map_or_else(
            || others.any(|other| currency::agree(other, wanted)) || is_named(),
            |own| currency::agree(own, wanted),
        )
    }

    fn words(&self, kind: Kind, wanted: &[char]) -> Vec<Spot> {
        self.sheets
            .iter()
            .enumerate()
            .flat_map(|(page, sheet)| sheet.find(kind, wanted).into_iter().map(move |span| (page, span)))
            .collect()
    }

    /// Every place at which the value stands whole.
    fn spots(&self, value: &Value) -> Vec<Spot> {
        match value {
            Value::Amount(amount, wanted) => {
                let equal =
                    self.amounts().filter(|(page, printed)| printed.is(amount) && self.is_amount(*page, printed));
                let spots = equal.map(|(page, printed)| ((page, printed.span.clone()), printed));
                spots
                    .filter(|(spot, printed)| {
                        wanted.as_ref().is_none_or(|wanted| self.has_currency(spot, printed, wanted))
                    })
                    .map(|(spot, _)| spot)
                    .collect()
            }
            Value::Date(date) => {
                let equal =
                    self.dates().all().filter(|(_, printed)| printed.date == *date || printed.other == Some(*date));
                equal.map(|(page, printed)| (page, printed.span.clone())).collect()
            }
            Value::Words(kind, wanted) => {
                let spots = self.words(*kind, wanted);
                // Italy and Spain print a VAT id without its country.
                let national = match wanted.as_slice() {
                    ['i', 't', number @ ..] if number.len() == 11 => Some((number, "iva")),
                    ['e', 's', number @ ..] if number.len() == 9 => Some((number, "if")),
                    _ => None,
                };
                let Some((number, label)) = national.filter(|_| *kind == Kind::VatId && spots.is_empty()) else {
                    return spots;
                };
                let is_labelled = |spot: &Spot| self.anchor(spot).quote.to_lowercase().replace('.', "").contains(label);
                self.words(*kind, number).into_iter().filter(is_labelled).collect()
            }
        }
    }

    pub(crate) fn anchor(&self, spot: &Spot) -> Anchor {
        let ((page, span), empty) = (spot, Sheet::default());
        let sheet = self.sheets.get(*page).unwrap_or(&empty);
        let line = sheet.line(sheet.row(span.start));
        let (evidence, quote) = match self.element(spot) {
            Some(element) => (Evidence::Xml, format!("{}: {}", element.path, sheet.quote(span))),
            None => {
                (if line.is_some_and(|line| line.is_ocr) { Evidence::Ocr } else { Evidence::Text }, sheet.quote(span))
            }
        };
        let has_pages = self.document.pages.get(*page).is_some_and(|page| page.size.is_some());
        Anchor {
            page: has_pages.then_some(*page as u32 + 1),
            bounds: has_pages.then(|| anchor::rounded(sheet.bounds(span))),
            line: line.and_then(|line| line.number),
            ..Anchor::new(self.source, evidence, sheet.printed(span.clone()), quote)
        }
    }

    /// The places at which the value has the role, best first, and whether the document says so.
    fn in_role(&self, role: Role, value: &Value, mut spots: Vec<Spot>) -> Result<(Vec<Spot>, bool), Objection> {
        if is_xml(self.document) {
            return self.in_field(role, spots).map(|spots| (spots, true));
        }
        let best = match value {
            Value::Amount(amount, _) => {
                self.totals.get_or_init(|| Totals::of(self.sheets)).judge(role, amount, self.sheets)?
            }
            Value::Date(date) => self.dates().judge(role, *date, self.sheets)?,
            Value::Words(_, own) => {
                let is_vat_id = |spelling: &String| {
                    (10..=14).contains(&spelling.len())
                        && spelling.chars().take(2).all(char::is_alphabetic)
                        && !spelling.contains('-')
                };
                let has_other = || {
                    self.spellings(Kind::VatId)
                        .iter()
                        .any(|(spelling, _)| is_vat_id(spelling) && *spelling != String::from_iter(own))
                };
                let objection = |(page, span): &Spot| role::other_role(role, self.sheets.get(*page)?, span, has_other);
                let first = spots.first().and_then(objection);
                spots.retain(|spot| objection(spot).is_none());
                if let Some(why) = first.filter(|_| spots.is_empty()) {
                    return Err(Objection { why, rival: None });
                }
                return (role == Role::Number)
                    .then(|| self.other_number(&spots))
                    .flatten()
                    .map_or(Ok((spots, true)), |rival| {
                        Err(Objection { why: "another reference is".to_owned(), rival: Some(rival) })
                    });
            }
        };
        spots.sort_by_key(|spot| Some(spot) != best.as_ref());
        Ok((spots, best.is_some()))
    }

    /// A reference on the first page that is labelled as the invoice's number, if none of these is.
    fn other_number(&self, own: &[Spot]) -> Option<Spot> {
        let is_number = |(page, span): &Spot, in_full| {
            self.sheets.get(*page).is_some_and(|sheet| role::is_invoice_number(sheet, span, in_full))
        };
        let overlaps =
            |span: &Span| own.iter().any(|(page, own)| *page == 0 && own.start < span.end && span.start < own.end);
        let codes = self.sheets.first().filter(|_| !own.iter().any(|spot| is_number(spot, false)))?.identifiers();
        codes
            .into_iter()
            .filter(|span| span.len() > 2 && !overlaps(span))
            .map(|span| (0, span))
            .find(|spot| is_number(spot, true))
    }

    /// An e-invoice names its fields. Only one that it lacks is looked for in its notes, or a total in what is payable.
    fn in_field(&self, role: Role, mut spots: Vec<Spot>) -> Result<Vec<Spot>, Objection> {
        let row = self.document.elements.iter().position(|element| element.field == Some(role.field()));
        let fallback = if role == Role::Total { Field::Payable } else { Field::Note };
        let path =
            spots.first().and_then(|spot| self.element(spot)).map(|element| element.path.clone()).unwrap_or_default();
        spots.retain(|spot| {
            self.element(spot).and_then(|element| element.field) == Some(row.map_or(fallback, |_| role.field()))
        });
        let rival = row.zip(self.sheets.first()).map(|(row, sheet)| (0, sheet.row_span(row)));
        if spots.is_empty() { Err(Objection { why: format!("it is the element {path}"), rival }) } else { Ok(spots) }
    }

    /// Whether the value is printed with that role.
    pub(crate) fn shows(&self, role: Role, value: &Value) -> bool {
        Some(self.spots(value))
            .filter(|spots| !spots.is_empty())
            .is_some_and(|spots| self.in_role(role, value, spots).is_ok())
    }

    pub(crate) fn find(&self, claim: &Claim, value: &Value) -> Finding {
        let spots = self.spots(value);
        let Some(first) = spots.first().map(|spot| self.anchor(spot)) else {
            return Err(Box::new(Miss {
                candidates: self.candidates(claim, value),
                ..*Miss::of(&UNANCHORED, self.why_absent(value), None)
            }));
        };
        let (mut spots, is_labelled) =
            match claim.role.map(|role| self.in_role(role, value, spots.clone())).unwrap_or(Ok((spots, true))) {
                Ok(spots) => spots,
                Err(Objection { why, rival }) => {
                    let why = format!("is not {}: {why}", claim.role.map(Role::words).unwrap_or_default());
                    return Err(Box::new(Miss {
                        candidates: Vec::from_iter(rival.map(|rival| self.anchor(&rival))),
                        ..*Miss::of(&MISPLACED, why, Some(first))
                    }));
                }
            };
        if let Some(page) = claim.page {
            spots.retain(|(own, _)| if self.document.format == Format::Pdf { *own as u32 + 1 } else { 1 } == page);
            if spots.is_empty() {
                return Err(Miss::of(&UNANCHORED, format!("is not on page {page}, as the claim says"), Some(first)));
            }
        }
        if let Some(quote) = &claim.quote {
            let quoted = self.words(Kind::Text, &sheet::folded(quote));
            spots.retain(|(page, span)| {
                quoted.iter().any(|(other, quote)| other == page && quote.start < span.end && span.start < quote.end)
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
        let is_open = |spot: &Spot| {
            self.dates()
                .all()
                .any(|(page, printed)| (page, &printed.span) == (spot.0, &spot.1) && printed.other.is_some())
        };
        let best = spots.first().ok_or_else(|| Miss::of(&UNANCHORED, "is not in the source", None))?;
        Ok(Anchor {
            is_unlabelled: !is_labelled,
            is_order_open: claim.kind == Kind::Date
                && (spots.iter().all(is_open) || claim.role.is_some() && is_open(best)),
            ..self.anchor(best)
        })
    }

    fn why_absent(&self, value: &Value) -> String {
        let is_hidden = || {
            let hidden = Sheet::of_text(
                &Vec::from_iter(self.document.hidden.iter().map(|hidden| hidden.text.as_str())).join("\n"),
            );
            match value {
                Value::Amount(amount, _) => hidden.amounts.iter().any(|printed| printed.is(amount)),
                Value::Date(date) => hidden.dates.iter().any(|printed| printed.date == *date),
                Value::Words(kind, wanted) => !hidden.find(*kind, wanted).is_empty(),
            }
        };
        match value {
            Value::Amount(amount, Some(wanted)) if !self.spots(&Value::Amount(amount.clone(), None)).is_empty() => {
                format!("is not in {wanted} in the source")
            }
            Value::Amount(amount, _) if !self.spots(&Value::Amount(-amount.clone(), None)).is_empty() => {
                "has the other sign in the source".to_owned()
            }
            _ if is_hidden() => "is only in text that a person does not see".to_owned(),
            _ => "is not in the source".to_owned(),
        }
    }

    fn spellings(&self, kind: Kind) -> &[(String, Spot)] {
        let [amounts, dates, identifiers] = &self.spellings;
        match kind {
            Kind::Amount => amounts.get_or_init(|| {
                let money = self.amounts().filter(|(_, printed)| printed.is_money);
                money.map(|(page, printed)| (printed.amount.to_string(), (page, printed.span.clone()))).collect()
            }),
            Kind::Date => dates.get_or_init(|| {
                self.dates()
                    .all()
                    .map(|(page, printed)| (printed.date.to_string(), (page, printed.span.clone())))
                    .collect()
            }),
            _ => identifiers.get_or_init(|| {
                let all = self
                    .sheets
                    .iter()
                    .enumerate()
                    .flat_map(|(page, sheet)| sheet.identifiers().into_iter().map(move |span| (sheet, page, span)));
                all.map(|(sheet, page, span)| {
                    (sheet.folded(span.clone()).iter().filter(|letter| **letter != ' ').collect(), (page, span))
                })
                .collect()
            }),
        }
    }

    fn candidates(&self, claim: &Claim, value: &Value) -> Vec<Anchor> {
        let (kind, wanted) = (claim.kind, value.spelling());
        let role = claim.role.filter(|_| kind == Kind::Amount && !is_xml(self.document));
        if let Some(best) = role.and_then(|role| self.totals.get_or_init(|| Totals::of(self.sheets)).best(role)) {
            return vec![self.anchor(&best)];
        }
        let cells: Vec<(String, Spot)>;
        let spellings = if kind == Kind::Text {
            let rows = self.sheets.iter().enumerate().flat_map(|(page, sheet)| {
                (0..=sheet.row(sheet.len())).flat_map(move |row| sheet.cells(row).map(move |span| (sheet, page, span)))
            });
            let alike = rows.filter(|(.., span)| span.len() <= 2 * wanted.len()).take(2000);
            cells = alike
                .map(|(sheet, page, span)| {
                    (sheet.folded(span.clone()).iter().filter(|letter| **letter != ' ').collect(), (page, span))
                })
                .collect();
            &cells
        } else {
            self.spellings(kind)
        };
        let near = anchor::nearest(
            &wanted,
            spellings.iter().map(|(spelling, spot)| (spelling.as_str(), spot)),
            MOST_CANDIDATES,
        );
        near.into_iter().map(|spot| self.anchor(spot)).collect()
    }
}
