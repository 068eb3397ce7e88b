//! The currency that a document gives an amount.

use std::collections::BTreeSet;

use gate_values::{WordList, currency};

use super::DocumentSearch;
use crate::{
    page::{self, PageText, Place, PrintedAmount, Span},
    value::Kind,
};

static LABELS: WordList = WordList::new(include_str!("../../data/currency-labels.txt"));

/// How many lines above an amount its column's heading may be.
const MOST_ROWS: usize = 200;
/// How many characters after its label a declared currency may end.
const LABEL_REACH: usize = 16;

/// The currencies that a whole document names.
pub(super) struct Currencies {
    /// That of an amount with none nearer to it.
    default: Option<&'static str>,
    named: BTreeSet<&'static str>,
}

impl DocumentSearch<'_> {
    /// Whether the document shows that the amount is in that currency.
    pub(super) fn is_in_currency(
        &self,
        place: &Place,
        printed: &PrintedAmount,
        wanted: &str,
    ) -> bool {
        if let Some(own) = self.currency_of(place, printed) {
            return currency::agree(own, wanted);
        }
        // A code that is not listed, such as `KWD`, counts where it is printed in capitals.
        let is_in_capitals = |place: &Place| self.anchor(place).text == wanted;
        currency::named(wanted).is_none()
            && self
                .find_words(Kind::Text, &page::folded(wanted))
                .iter()
                .any(is_in_capitals)
    }

    /// That of the amount at this place, if there is one.
    pub(super) fn currency_at(&self, place: &Place) -> Option<String> {
        let (_, printed) = self.amounts().find(|(own, _)| own == place)?;
        self.currency_of(place, printed).map(str::to_owned)
    }

    /// Its own, else that of its row, of its column, or of the document. `$` is CAD in a document
    /// that names that dollar and no other.
    fn currency_of(&self, place: &Place, printed: &PrintedAmount) -> Option<&str> {
        let page = self.pages.get(place.page)?;
        let shown = self
            .own_currency(place, printed)
            .or_else(|| in_row(page, &place.span))
            .or_else(|| in_heading(page, &place.span))
            .or_else(|| self.currencies().default)?;
        if currency::code(shown).is_some() {
            return Some(shown);
        }

        let named = self.currencies().named.iter().copied();
        let meant = named.filter(|code| *code != shown && currency::agree(shown, code));
        only(meant).or(Some(shown))
    }

    fn currencies(&self) -> &Currencies {
        self.currencies.get_or_init(|| {
            let named = BTreeSet::from_iter(
                self.pages
                    .iter()
                    .flat_map(|page| named_in(page, 0..page.len())),
            );
            let beside = BTreeSet::from_iter(self.amounts().filter_map(|(_, own)| own.currency));

            // The strongest evidence that there is decides, and only if it is of one currency.
            let evidence = [self.declared_currencies(), beside, named.clone()];
            let strongest = evidence.into_iter().find(|found| !found.is_empty());
            Currencies {
                default: strongest.and_then(only),
                named,
            }
        })
    }

    /// As in `Currency: USD` and `All amounts are in EUR`.
    fn declared_currencies(&self) -> BTreeSet<&'static str> {
        let mut declared = BTreeSet::new();
        for label in LABELS.iter() {
            for Place { page, span } in self.find_words(Kind::Text, &page::folded(label)) {
                if let Some(page) = self.pages.get(page) {
                    let end = page
                        .row_span(page.row(span.end))
                        .end
                        .min(span.end + LABEL_REACH);
                    declared.extend(named_in(page, span.end..end).first());
                }
            }
        }
        declared
    }
}

/// A cell that is only a currency, on the amount's line or in its record.
fn in_row(page: &PageText, amount: &Span) -> Option<&'static str> {
    let own = page.row(amount.start);
    let record = page.line(own)?.row;
    let near = own.saturating_sub(MOST_ROWS)..own + MOST_ROWS;
    let lines = near.filter(|line| {
        *line == own || record.is_some() && page.line(*line).is_some_and(|line| line.row == record)
    });

    let cells = lines.flat_map(|line| page.cells(line));
    only(cells.filter_map(|cell| named_by(&page.printed(cell))))
}

/// As `Price (USD)` gives the amounts under it.
fn in_heading(page: &PageText, amount: &Span) -> Option<&'static str> {
    only(named_in(page, column_heading(page, amount)?))
}

/// The nearest cell above that has no figure.
pub(super) fn column_heading(page: &PageText, amount: &Span) -> Option<Span> {
    let extent = page.extent(amount);
    let own = page.row(amount.start);
    for line in (own.saturating_sub(MOST_ROWS)..own).rev() {
        let cells = page.placed_cells(line);
        let above = cells.iter().find(|cell| cell.rect.is_aligned_with(&extent));
        if let Some(cell) = above
            && cells.len() > 1
            && !page
                .folded(cell.span.clone())
                .iter()
                .any(char::is_ascii_digit)
        {
            return Some(cell.span.clone());
        }
    }
    None
}

fn named_in(page: &PageText, span: Span) -> Vec<&'static str> {
    let parts_words =
        |c: char| c.is_whitespace() || c.is_numeric() || c.is_ascii_punctuation() && c != '$';
    page.printed(span)
        .split(parts_words)
        .filter_map(named_by)
        .collect()
}

/// A code counts in capitals alone, since `try` and `Ron` are words.
pub(super) fn named_by(word: &str) -> Option<&'static str> {
    let named = currency::named(word)?;
    let is_code_in_lower_case =
        named != word && named.eq_ignore_ascii_case(word) && word.len() == 3;
    (!is_code_in_lower_case).then_some(named)
}

/// The one currency that all of these are. `$` and `USD` are USD.
fn only(currencies: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    let all = Vec::from_iter(currencies);
    let code = all.iter().find(|own| currency::code(own).is_some());
    let first = code.or(all.first())?;
    all.iter()
        .all(|own| currency::agree(own, first))
        .then_some(first)
}
