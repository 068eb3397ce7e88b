//! A page's text, ready to be searched: folded, and with its amounts and dates read.

mod amounts;
mod boundaries;
mod dates;
mod day_order;
mod decimal_mark;
mod file_text;
mod geometry;
mod identifiers;
mod language;
mod letters;
mod matching;
mod page_end;
mod tokens;

use std::{cell::OnceCell, ops::Range};

use gate_documents::{Line, Page};
use gate_values::{Date, currency};

pub(crate) use amounts::PrintedAmount;
use amounts::{Heading, Unit};
pub(crate) use dates::{PrintedDate, names_date};
pub use day_order::DateOrder;
pub use decimal_mark::DecimalSeparator;
pub(crate) use file_text::FileText;
pub(crate) use geometry::{Cell, Rect};
pub(crate) use letters::folded;
pub(crate) use page_end::find_across_pages;

/// Positions of characters in a page's text.
pub(crate) type Span = Range<usize>;

/// How the user says that sources write their dates and numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Notation {
    pub dates: Option<DateOrder>,
    pub decimal_mark: Option<DecimalSeparator>,
}

/// A span of one of a document's pages, counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Place {
    pub page: usize,
    pub span: Span,
}

impl Place {
    pub(crate) fn new(page: usize, span: &Span) -> Self {
        Self {
            page,
            span: span.clone(),
        }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.page == other.page
            && self.span.start < other.span.end
            && other.span.start < self.span.end
    }
}

#[derive(Debug, Default)]
pub(crate) struct PageText<'a> {
    lines: &'a [Line],
    /// A space parts words, a tab cells, and a newline lines.
    folded: Vec<char>,
    /// The same, character for character, as it is printed.
    printed: Vec<char>,
    line_starts: Vec<usize>,
    /// Each line's cells with their places, once a label has been looked for.
    placed_cells: OnceCell<Vec<Vec<Cell>>>,
    /// Its last lines with the next page's first, once a text has been looked for there.
    page_end: OnceCell<Box<page_end::PageEnd>>,
    pub amounts: Vec<PrintedAmount>,
    /// Numbers that cannot be money, as in `20 %` and `12kg`.
    measures: Vec<PrintedAmount>,
    pub dates: Vec<PrintedDate>,
    /// Such as `in thousands`.
    headings: Vec<Heading>,
}

/// The words of all the parts, with one space between each two.
pub(crate) fn single_spaced<'t>(parts: impl IntoIterator<Item = &'t str>) -> String {
    Vec::from_iter(parts.into_iter().flat_map(str::split_whitespace)).join(" ")
}

/// Whether any amount has decimals or a currency.
pub(crate) fn has_money(pages: &[PageText]) -> bool {
    pages
        .iter()
        .flat_map(|page| &page.amounts)
        .any(|printed| printed.is_money)
}

impl<'a> PageText<'a> {
    /// The pages of one document, which share their decimal mark and their order of day and month.
    pub(crate) fn all(pages: &'a [Page], file: &FileText, notation: Notation) -> Vec<Self> {
        let mut texts = Vec::with_capacity(pages.len());
        for page in pages {
            let lines = page.lines.iter().map(|line| line.text.as_str());
            texts.push(Self::scan(lines, &page.lines));
        }

        day_order::settle(&mut texts, notation.dates);
        amounts::scale_tables(&mut texts, file.format);
        decimal_mark::settle(&mut texts, file, notation.decimal_mark);
        texts
    }

    /// A text that is on no page, and so has no geometry.
    pub(crate) fn of_text(text: &str) -> Self {
        Self::scan(text.lines(), &[])
    }

    fn scan<'t>(texts: impl Iterator<Item = &'t str>, lines: &'a [Line]) -> Self {
        let length = lines.iter().map(|line| line.text.len() + 1).sum();
        let mut page = Self {
            lines,
            printed: Vec::with_capacity(length),
            ..Self::default()
        };
        for text in texts {
            page.line_starts.push(page.printed.len());
            page.printed.extend(text.chars());
            page.printed.push('\n');
        }
        page.folded = letters::fold_each(&page.printed);

        // Dates come first, since their figures are no amounts.
        let tokens = tokens::split(&page.folded);
        page.dates = dates::scan(&page, &tokens);
        (page.amounts, page.measures) = amounts::scan(&page, &tokens);
        page.headings = amounts::scan_headings(&page, &tokens);
        page
    }

    /// Counts and measures: the figures that have neither a currency nor a percent sign. Pounds
    /// may be a weight.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = &PrintedAmount> {
        let figures = self.amounts.iter().chain(&self.measures);
        figures.filter(|printed| {
            matches!(printed.currency, None | Some("pounds")) && printed.unit != Some(Unit::Percent)
        })
    }

    pub(crate) fn percents(&self) -> impl Iterator<Item = &PrintedAmount> {
        let figures = self.measures.iter();
        figures.filter(|printed| printed.unit == Some(Unit::Percent))
    }

    /// The date that the whole text is, if it can be read in one way. `Monday 12 January 2026` has
    /// one; `01/02/2026` and `12 January 2026, room 4` have none.
    pub(crate) fn only_date(&self) -> Option<Date> {
        let [only] = self.dates.as_slice() else {
            return None;
        };
        let has_other_digits = (0..self.len())
            .any(|index| self.at(index).is_ascii_digit() && !only.span.contains(&index));
        (!has_other_digits && only.month_first.is_none()).then_some(only.date)
    }

    /// The figure that the whole text is, if it has a word of scale, as `$2.5 million` has.
    pub(crate) fn only_scaled_amount(mut self) -> Option<PrintedAmount> {
        let mut only = self.amounts.pop()?;
        only.resolve(only.mark_of_scale()?);
        (only.span == (0..self.len() - 1)).then_some(only)
    }

    pub(crate) fn len(&self) -> usize {
        self.folded.len()
    }

    /// The folded character. Beyond either end, a newline.
    pub(crate) fn at(&self, index: usize) -> char {
        self.folded.get(index).copied().unwrap_or('\n')
    }

    pub(crate) fn before(&self, index: usize, back: usize) -> char {
        index.checked_sub(back).map_or('\n', |index| self.at(index))
    }

    /// Where these folded words end, if they stand here and no word goes on from them.
    fn end_of(&self, words: &str, start: usize) -> Option<usize> {
        let mut end = start;
        for letter in words.chars() {
            if self.at(end) != letter {
                return None;
            }
            end += 1;
        }

        let last = self.before(end, 1);
        (letters::is_hangul(last) || !letters::are_one_word(last, self.at(end))).then_some(end)
    }

    /// The folded word that ends here or one space before, and where it starts. It may be empty.
    pub(crate) fn word_ending(&self, index: usize) -> (String, usize) {
        let end = index - usize::from(self.before(index, 1) == ' ');
        let before = self.folded(end.saturating_sub(30)..end).iter().rev();
        let start = end - before.take_while(|letter| letter.is_alphabetic()).count();
        (String::from_iter(self.folded(start..end)), start)
    }

    /// Whether its cell has nothing else, but for brackets around it.
    fn fills_cell(&self, span: &Span) -> bool {
        let brackets = usize::from(self.before(span.start, 1) == '(' && self.at(span.end) == ')');
        matches!(self.before(span.start, 1 + brackets), '\t' | '\n')
            && matches!(self.at(span.end + brackets), '\t' | '\n')
    }

    /// Those that start within the span.
    pub(crate) fn amounts_in(&self, span: &Span) -> &[PrintedAmount] {
        let passed = |index| self.amounts.partition_point(|own| own.span.start < index);
        let within = passed(span.start)..passed(span.end);
        self.amounts.get(within).unwrap_or_default()
    }

    /// Past one space, if there is one here.
    pub(crate) fn after_space(&self, index: usize) -> usize {
        index + usize::from(self.at(index) == ' ')
    }

    fn is_capital(&self, index: usize) -> bool {
        self.printed
            .get(index)
            .is_some_and(|letter| letter.is_uppercase())
    }

    /// Empty if the span goes beyond the end.
    pub(crate) fn folded(&self, span: Span) -> &[char] {
        self.folded.get(span).unwrap_or_default()
    }

    /// Up to `length` folded characters from here on.
    pub(crate) fn following(&self, start: usize, length: usize) -> &[char] {
        self.folded(start..(start + length).min(self.len()))
    }

    /// As it is printed, on one line.
    pub(crate) fn printed(&self, span: Span) -> String {
        let letters = self.printed.get(span).unwrap_or_default();
        letters
            .iter()
            .map(|&letter| if letter.is_whitespace() { ' ' } else { letter })
            .collect()
    }

    /// The index of the line that holds this character.
    pub(crate) fn row(&self, index: usize) -> usize {
        self.line_starts
            .partition_point(|start| *start <= index)
            .saturating_sub(1)
    }

    pub(crate) fn line(&self, row: usize) -> Option<&Line> {
        self.lines.get(row)
    }

    /// Without its newline.
    pub(crate) fn row_span(&self, row: usize) -> Span {
        let start_of = |row: usize| self.line_starts.get(row).copied().unwrap_or(self.len());
        let start = start_of(row);
        start..start_of(row + 1).saturating_sub(1).max(start)
    }

    pub(crate) fn cells(&self, row: usize) -> impl Iterator<Item = Span> {
        let line = self.row_span(row);
        let mut start = line.start;
        let cells = self.folded(line).split(|letter| *letter == '\t');
        cells.map(move |cell| {
            let span = start..start + cell.len();
            start = span.end + 1;
            span
        })
    }

    /// The start of the cell that holds this character, or 200 characters back if that is nearer.
    pub(crate) fn cell_start(&self, index: usize) -> usize {
        let earliest = index.saturating_sub(200);
        (earliest..index)
            .rfind(|at| matches!(self.at(*at), '\t' | '\n'))
            .map_or(earliest, |at| at + 1)
    }

    /// Whether it has letters that are no part of an amount or a date. `Total` has, and `120 EUR`
    /// and `13 January 2026` have not.
    pub(crate) fn has_words(&self, span: &Span) -> bool {
        let is_word = |letters: &[char]| match letters.len() {
            0 | 1 => false,
            2..=5 => currency::named_by_letters(letters).is_none(),
            _ => true,
        };
        let mut runs = self.folded(span.clone()).split(|c| !c.is_alphabetic());

        runs.any(is_word)
            && self
                .value_at(span.start)
                .is_none_or(|value| value.end + 1 < span.end)
    }

    /// The span, with the whole words of up to 50 characters of its line before it and 20 after.
    pub(crate) fn quote(&self, span: &Span) -> String {
        let line_start = self.row_span(self.row(span.start)).start;
        let line_end = self.row_span(self.row(span.end)).end;
        let earliest = line_start.max(span.start.saturating_sub(50));
        let latest = line_end.min(span.end + 20);

        let start = (earliest..span.start).find(|at| self.before(*at, 1).is_whitespace());
        let end = (span.end..=latest).rfind(|at| self.at(*at).is_whitespace());
        self.printed(start.unwrap_or(span.start)..end.unwrap_or(span.end))
    }

    /// Whether a date or a sum of money covers this character.
    pub(crate) fn is_in_value(&self, index: usize) -> bool {
        self.value_at(index).is_some()
    }

    /// Whether the amount at this place may be half of one, as `418,20` is of `3  418,20`.
    pub(crate) fn may_be_half(&self, span: &Span) -> bool {
        let passed = self
            .amounts
            .partition_point(|own| own.span.end <= span.start);
        self.amounts
            .get(passed)
            .is_some_and(|own| own.span == *span && own.may_be_half)
    }

    /// Whether the date at this place can be read in two ways.
    pub(crate) fn is_order_open(&self, span: &Span) -> bool {
        self.first_date_from(span.start)
            .is_some_and(|date| date.span == *span && date.month_first.is_some())
    }

    fn value_at(&self, index: usize) -> Option<&Span> {
        self.date_at(index).or_else(|| self.money_at(index))
    }

    fn date_at(&self, index: usize) -> Option<&Span> {
        let date = self.first_date_from(index)?;
        (!date.is_compact && date.span.contains(&index)).then_some(&date.span)
    }

    fn first_date_from(&self, index: usize) -> Option<&PrintedDate> {
        let passed = self.dates.partition_point(|date| date.span.end <= index);
        self.dates.get(passed)
    }

    fn money_at(&self, index: usize) -> Option<&Span> {
        let passed = self.amounts.partition_point(|own| own.span.end <= index);
        let amount = self.amounts.get(passed)?;
        (amount.is_money && amount.span.contains(&index)).then_some(&amount.span)
    }
}
