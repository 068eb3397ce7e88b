//! Every place at which a value stands whole, whatever its role.

use gate_documents::{Field, Format};
use gate_values::{Amount, WordList, currency};

use super::{
    DocumentSearch,
    currency::{column_heading, named_by},
};
use crate::{
    page::{self, PageText, Place, PrintedAmount, Span},
    role,
    value::{Kind, Value},
};

/// How many words before an amount may name its currency.
const CURRENCY_WORDS: usize = 8;

static MONEY_COLUMNS: WordList = WordList::new(include_str!("../../data/money-columns.txt"));

impl<'a> DocumentSearch<'a> {
    pub(super) fn places(&self, value: &Value) -> Vec<Place> {
        match value {
            Value::Amount(amount, currency) => self.find_amount(amount, currency.as_deref()),
            Value::Number(number) => self.find_figure(number, PageText::numbers),
            Value::Percent(rate) => self.find_figure(rate, PageText::percents),
            Value::Date(date) => self
                .dates()
                .all()
                .filter(|(_, printed)| printed.may_be(*date))
                .map(|(place, _)| place)
                .collect(),
            Value::Words(Kind::VatId, wanted) => self.find_vat_id(wanted),
            Value::Words(kind, wanted) => self.find_words(*kind, wanted),
        }
    }

    pub(crate) fn holds(&self, value: &Value) -> bool {
        !self.places(value).is_empty()
    }

    /// Where the document's title would be. An e-invoice has none.
    pub(crate) fn first_page(&self) -> Option<&'a PageText<'a>> {
        // A mail's first page is its subject.
        let index = usize::from(self.document.format == Format::Mail);
        self.pages
            .get(index)
            .filter(|_| !self.document.format.is_xml())
    }

    /// The page and the row of each place.
    pub(crate) fn rows(&self, value: &Value) -> Vec<(usize, usize)> {
        let row_of = |place: Place| {
            let row = self.pages.get(place.page)?.row(place.span.start);
            Some((place.page, row))
        };
        self.places(value).into_iter().filter_map(row_of).collect()
    }

    pub(super) fn find_words(&self, kind: Kind, wanted: &[char]) -> Vec<Place> {
        let mut places = Vec::new();
        for (page, text) in self.pages.iter().enumerate() {
            for span in text.find(kind, wanted) {
                places.push(Place { page, span });
            }
        }

        if places.is_empty() && kind == Kind::Text && self.document.format == Format::Pdf {
            return page::find_across_pages(self.pages, wanted);
        }
        places
    }

    fn find_figure<Figures: Iterator<Item = &'a PrintedAmount>>(
        &self,
        wanted: &Amount,
        figures_of: impl Fn(&'a PageText<'a>) -> Figures,
    ) -> Vec<Place> {
        let mut places = Vec::new();
        for (page, text) in self.pages.iter().enumerate() {
            for printed in figures_of(text).filter(|printed| printed.is_number(wanted)) {
                let place = Place::new(page, &printed.span);
                if !self.is_spacing_open(&place, printed) {
                    places.push(place);
                }
            }
        }
        places
    }

    /// Italy and Spain print a VAT id without its country: `IT12345678901` is in
    /// `P. IVA 12345678901`, and `ESB12345678` in `C.I.F. B12345678`.
    fn find_vat_id(&self, wanted: &[char]) -> Vec<Place> {
        let whole = self.find_words(Kind::VatId, wanted);
        let (number, label) = match wanted {
            _ if !whole.is_empty() => return whole,
            ['i', 't', number @ ..] if number.len() == 11 => (number, "iva"),
            ['e', 's', number @ ..] if number.len() == 9 => (number, "if"),
            _ => return whole,
        };

        let mut places = self.find_words(Kind::VatId, number);
        places.retain(|place| {
            let quote = self.anchor(place).quote.to_lowercase();
            quote.replace('.', "").contains(label)
        });
        places
    }

    pub(super) fn find_amount(&self, amount: &Amount, wanted: Option<&str>) -> Vec<Place> {
        let opposite = -amount.clone();
        self.amounts()
            .filter(|(_, printed)| printed.is(amount) || printed.is(&opposite))
            .filter(|(place, printed)| {
                self.has_sign_of(place, printed, amount)
                    && self.is_amount(place, printed)
                    && !self.is_spacing_open(place, printed)
                    && wanted.is_none_or(|wanted| self.is_in_currency(place, printed, wanted))
            })
            .map(|(place, _)| place)
            .collect()
    }

    pub(super) fn amounts(&self) -> impl Iterator<Item = (Place, &'a PrintedAmount)> {
        self.pages.iter().enumerate().flat_map(|(page, text)| {
            let amounts = text.amounts.iter();
            amounts.map(move |printed| (Place::new(page, &printed.span), printed))
        })
    }

    /// `120,00` and the 120 of `Total 120` are amounts. That of `120 Main Street` is one only in a
    /// document that has no other kind.
    fn is_amount(&self, place: &Place, printed: &PrintedAmount) -> bool {
        if let Some(element) = self.element(place) {
            let is_note = element.field == Some(Field::Note);
            return element.currency.is_some() || is_note && printed.is_money;
        }

        let page = self.pages.get(place.page);
        printed.is_money
            || !self.has_money
            || page.is_some_and(|page| role::is_labelled_amount(page, &place.span))
            || page.is_some_and(|page| is_in_money_column(page, &place.span))
    }

    /// Beside the amount, on its XML element, or in its label, as in `Total (USD): 120.00`.
    pub(super) fn own_currency(&self, place: &Place, printed: &PrintedAmount) -> Option<&str> {
        let of_element = || self.element(place)?.currency.as_deref();
        let of_heading = || printed.scaling.as_ref()?.currency;
        if let Some(own) = printed.currency.or_else(of_heading).or_else(of_element) {
            return Some(own);
        }

        let page = self.pages.get(place.page)?;
        let line = page.row_span(page.row(place.span.start));
        page.printed(line.start..place.span.start)
            .rsplit([' ', '(', ')', ':'])
            .take(CURRENCY_WORDS)
            .find_map(named_by)
    }

    /// The currency that an amount is printed in, of either sign, if it is never the expected one.
    pub(crate) fn other_currency(&self, amount: &Amount, expected: &str) -> Option<&str> {
        let opposite = -amount.clone();
        let currencies: Vec<&str> = self
            .amounts()
            .filter(|(_, printed)| printed.is(amount) || printed.is(&opposite))
            .filter_map(|(place, printed)| self.own_currency(&place, printed))
            .collect();
        if currencies.iter().any(|own| currency::agree(own, expected)) {
            return None;
        }
        currencies.first().copied()
    }
}

/// Whether it fills a cell under a heading such as `Amount (EUR)`, or beside a key such as
/// `unit_price`.
fn is_in_money_column(page: &PageText, figure: &Span) -> bool {
    let row = page.row(figure.start);
    let is_in_table = page.line(row).is_some_and(|line| line.row.is_some());
    let cells = Vec::from_iter(page.cells(row));
    if !is_in_table || !cells.contains(figure) {
        return false;
    }

    let names_money = |name: Span| {
        let words = page.folded(name).rsplit(|letter| !letter.is_alphabetic());
        words
            .filter(|word| !word.is_empty())
            .find(|word| currency::named_by_letters(word).is_none())
            .is_some_and(|word| MONEY_COLUMNS.contains(&String::from_iter(word)))
    };
    matches!(cells.as_slice(), [key, _] if names_money(key.clone()))
        || column_heading(page, figure).is_some_and(names_money)
}
