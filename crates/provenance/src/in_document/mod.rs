//! Finds a claim in one document.

mod absent;
mod columns;
mod currency;
mod doubts;
mod in_role;
mod line_items;
mod places;
mod quantities;
mod rows;
mod spacing;
mod supplier;

use std::{cell::OnceCell, collections::BTreeSet};

use gate_core::{Phrase, phrase};
use gate_documents::{Document, Element, Format};

use crate::{
    Source,
    anchor::{self, Anchor, Evidence, Found, Miss, Offsets},
    claims::Claim,
    page::{self, FileText, Notation, PageText, Place},
    role::{Dates, Role, Totals, WrongRole},
    rules::{DAY_ORDER, MISPLACED, UNANCHORED},
    value::{Kind, Value},
};
use absent::Spelling;
use columns::Header;
use currency::Currencies;
use rows::Row;

/// A document, with what has been worked out about it. Each part is worked out once, and only if a
/// claim needs it.
pub(crate) struct DocumentSearch<'a> {
    pub source: &'a Source,
    pub document: &'a Document,
    pages: &'a [PageText<'a>],
    file: FileText<'a>,
    /// Whether any amount has decimals or a currency.
    has_money: bool,
    totals: OnceCell<Totals<'a>>,
    dates: OnceCell<Dates<'a>>,
    currencies: OnceCell<Currencies>,
    /// Those of a printed statement.
    headers: OnceCell<Vec<Header>>,
    /// For each page and line, a line of its row.
    rows_by_line: OnceCell<Vec<Vec<usize>>>,
    entries: OnceCell<BTreeSet<Row>>,
    amount_spellings: OnceCell<Vec<Spelling>>,
    date_spellings: OnceCell<Vec<Spelling>>,
    identifier_spellings: OnceCell<Vec<Spelling>>,
}

/// A source that is a document, with the text of its pages.
type Text<'a> = (&'a Source, &'a Document, Vec<PageText<'a>>);

pub(crate) fn texts(sources: &[Source], notation: Notation) -> Vec<Text<'_>> {
    let mut texts = Vec::new();
    for source in sources {
        if let Some(document) = source.document() {
            let file = FileText::new(document.format, &source.bytes);
            let pages = PageText::all(&document.pages, &file, notation);
            texts.push((source, document, pages));
        }
    }
    texts
}

impl<'a> DocumentSearch<'a> {
    pub(crate) fn all(texts: &'a [Text<'a>]) -> Vec<Self> {
        texts
            .iter()
            .map(|(source, document, pages)| Self::new(source, document, pages))
            .collect()
    }

    fn new(source: &'a Source, document: &'a Document, pages: &'a [PageText]) -> Self {
        Self {
            source,
            document,
            pages,
            file: FileText::new(document.format, &source.bytes),
            has_money: page::has_money(pages),
            totals: OnceCell::new(),
            dates: OnceCell::new(),
            currencies: OnceCell::new(),
            headers: OnceCell::new(),
            rows_by_line: OnceCell::new(),
            entries: OnceCell::new(),
            amount_spellings: OnceCell::new(),
            date_spellings: OnceCell::new(),
            identifier_spellings: OnceCell::new(),
        }
    }

    pub(crate) fn find(&self, claim: &Claim, value: &Value) -> Found {
        self.find_among(claim, value, self.places(value))
    }

    /// Whether the document clearly gives some amount that role.
    pub(crate) fn states(&self, role: Role) -> bool {
        let mut elements = self.document.elements.iter();
        elements.any(|element| element.field == Some(role.field()))
            || self.totals().best(role).is_some()
    }

    /// Narrows the places of the value by the claim's role, its page and its quote, in turn.
    fn find_among(&self, claim: &Claim, value: &Value, mut places: Vec<Place>) -> Found {
        let Some(first) = places.first().cloned() else {
            return Err(self.absent(claim, value));
        };
        let unanchored = |why: Phrase| Miss::new(&UNANCHORED, why, Some(self.anchor(&first)));

        let mut is_labelled = true;
        let mut is_confirmed = true;
        if let Some(role) = claim.role {
            is_labelled = self
                .keep_in_role(role, value, &mut places)
                .map_err(|wrong| self.misplaced(role.description(), wrong, &first))?;
            is_confirmed = self.confirms(role, value, is_labelled);
        } else if let (Some(role), Value::Amount(amount, _)) = (claim.loose_role(), value) {
            is_labelled = self
                .keep_in_loose_role(role, amount, &mut places)
                .map_err(|wrong| self.misplaced(role.description(), wrong, &first))?;
            is_confirmed = is_labelled || self.confirms(role.usual(), value, is_labelled);
        }

        if let Some(page) = claim.page {
            places.retain(|place| self.page_number(place) == page);
            if places.is_empty() {
                let why = phrase!(
                    "is not on page {page}, as the claim says",
                    "ne figure pas à la page {page}, pourtant annoncée"
                );
                return Err(unanchored(why));
            }
        }

        if let Some(quote) = &claim.quote {
            let quotes = self.find_words(Kind::Text, &page::folded(quote));
            if quotes.is_empty() {
                return Err(unanchored(phrase!(
                    "has a quote that is not in the source",
                    "a une citation qui ne figure pas dans la pièce"
                )));
            }
            places.retain(|place| quotes.iter().any(|quote| quote.overlaps(place)));
            if places.is_empty() {
                return Err(unanchored(phrase!(
                    "is not in the quote that the claim gives",
                    "ne figure pas dans la citation annoncée"
                )));
            }
        }

        let Some(best) = places.first() else {
            return Err(Miss::new(
                &UNANCHORED,
                phrase!("is not in the source", "ne figure pas dans la pièce"),
                None,
            ));
        };
        // A date with a role is the one at its best place. Any other may be at any of them.
        let is_order_open = match claim.role {
            Some(_) => self.is_order_open(best),
            None => places.iter().all(|place| self.is_order_open(place)),
        };
        if claim.kind == Kind::Date && is_order_open {
            let seen = self.anchor(best);
            let why = phrase!(
                "is one of two readings of \"{}\": set `dates` to day-first or month-first",
                "est l'une des deux lectures de « {} » : réglez `dates` sur `day-first` ou \
                 `month-first`",
                seen.text
            );
            return Err(Miss::new(&DAY_ORDER, why, Some(seen)));
        }
        Ok(Anchor {
            is_unlabelled: !is_labelled,
            is_role_unconfirmed: !is_confirmed,
            currency: claim.is_operand.then(|| self.currency_at(best)).flatten(),
            ..self.anchor(best)
        })
    }

    fn misplaced(&self, role: gate_core::Text, wrong: WrongRole, seen: &Place) -> Box<Miss> {
        let why = phrase!("is not {}: {}", "n'est pas {:#} : {:#}", role, wrong.why);
        let mut miss = Miss::new(&MISPLACED, why, Some(self.anchor(seen)));
        if let Some(rival) = &wrong.rival {
            miss.candidates.push(self.anchor(rival));
        }
        miss
    }

    fn anchor(&self, place: &Place) -> Anchor {
        let empty = PageText::default();
        let text = self.pages.get(place.page).unwrap_or(&empty);
        let span = &place.span;
        let line = text.line(text.row(span.start));

        let quote = text.quote(span);
        let (evidence, quote) = match self.element(place) {
            Some(element) => (Evidence::Xml, format!("{}: {quote}", element.path)),
            None if line.is_some_and(|line| line.is_ocr) => (Evidence::Ocr, quote),
            None => (Evidence::Text, quote),
        };

        let mut anchor = Anchor::new(self.source, evidence, text.printed(span.clone()), quote);
        anchor.line = line.and_then(|line| line.number);
        anchor.offsets = offsets(text, place);
        let page = self.document.pages.get(place.page);
        if page.is_some_and(|page| page.size.is_some()) {
            anchor.page = Some(place.page as u32 + 1);
            anchor.bounds = Some(anchor::rounded(text.bounds(span)));
        }
        anchor
    }

    /// As a claim counts it. Only a PDF has more than one page.
    fn page_number(&self, place: &Place) -> u32 {
        match self.document.format {
            Format::Pdf => place.page as u32 + 1,
            _ => 1,
        }
    }

    fn is_order_open(&self, place: &Place) -> bool {
        let page = self.pages.get(place.page);
        page.is_some_and(|page| page.is_order_open(&place.span))
    }

    /// The XML element that a place is in, if the document is an e-invoice.
    fn element(&self, place: &Place) -> Option<&Element> {
        if !self.document.format.is_xml() {
            return None;
        }
        let row = self.pages.get(place.page)?.row(place.span.start);
        self.document.elements.get(row)
    }

    fn totals(&self) -> &Totals<'a> {
        self.totals.get_or_init(|| Totals::of(self.pages))
    }

    fn dates(&self) -> &Dates<'a> {
        self.dates.get_or_init(|| Dates::of(self.pages))
    }
}

/// In the file if it is a text, and else in the page as `gate inspect` prints it. That lacks what OCR
/// added to a page that has text of its own.
fn offsets(page: &PageText, place: &Place) -> Option<Offsets> {
    if let Some(range) = page.offsets_in_file(&place.span) {
        return Some(Offsets::in_file(range));
    }
    let is_ocr = |row| page.line(row).is_some_and(|line| line.is_ocr);
    (is_ocr(0) || !is_ocr(page.row(place.span.start))).then(|| Offsets::in_page(place))
}
