//! A page's text, ready to be searched: folded, cut into tokens, and with its amounts and dates read.

mod amounts;
pub(crate) mod currency;
mod dates;
mod words;

use std::{cell::OnceCell, ops::Range};

pub(crate) use amounts::PrintedAmount;
pub(crate) use dates::PrintedDate;
use gate_documents::{Bounds, Line, Page};
use gate_values::{Date, DayOrder, DecimalMark};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Of characters.
pub(crate) type Span = Range<usize>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    Digits,
    Letters,
    /// Any one other character.
    Mark(char),
}

#[derive(Debug, Clone, Copy)]
struct Token {
    class: Class,
    start: usize,
    end: usize,
}

#[derive(Debug)]
pub(crate) struct Cell {
    pub span: Span,
    pub place: Bounds,
    pub has_words: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Sheet<'a> {
    lines: &'a [Line],
    /// A space parts words, a tab cells, and a newline lines.
    text: Vec<char>,
    /// The same, character for character, as it is printed.
    printed: Vec<char>,
    line_starts: Vec<usize>,
    /// Each line's cells with their places, once a label has been looked for.
    placed: OnceCell<Vec<Vec<Cell>>>,
    pub amounts: Vec<PrintedAmount>,
    pub dates: Vec<PrintedDate>,
}

/// Lower case, with no accent, and one kind of dash and of apostrophe.
fn fold(letter: char) -> char {
    match letter {
        _ if letter.is_ascii() => letter.to_ascii_lowercase(),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '’' | '‘' | 'ʼ' | '´' => '\'',
        'º' | '№' => '°',
        _ if letter.is_whitespace() => ' ',
        _ => letter
            .nfd()
            .flat_map(char::to_lowercase)
            .next()
            .unwrap_or(letter),
    }
}

/// A claim's text as a sheet would hold it.
pub(crate) fn folded(text: &str) -> Vec<char> {
    Vec::from_iter(text.split_whitespace())
        .join(" ")
        .nfc()
        .filter(|letter| !is_combining_mark(*letter))
        .map(fold)
        .collect()
}

/// Whether any amount has decimals or a currency.
pub(crate) fn has_money(sheets: &[Sheet]) -> bool {
    sheets
        .iter()
        .flat_map(|sheet| &sheet.amounts)
        .any(|printed| printed.is_money)
}

impl<'a> Sheet<'a> {
    /// The sheets of one document, whose pages share their decimal mark and their order of day and month.
    pub(crate) fn all(pages: &'a [Page], mark: Option<DecimalMark>) -> Vec<Self> {
        let mut sheets = Vec::from_iter(pages.iter().map(|page| {
            Self::scan(
                page.lines.iter().map(|line| line.text.as_str()),
                &page.lines,
            )
        }));
        let order: Option<DayOrder> = dates::order(sheets.iter().flat_map(|sheet| &sheet.dates));
        let mark = mark.or_else(|| amounts::mark(sheets.iter().flat_map(|sheet| &sheet.amounts)));
        for sheet in &mut sheets {
            sheet.dates.iter_mut().for_each(|date| date.settle(order));
            sheet
                .amounts
                .iter_mut()
                .for_each(|amount| amount.settle(mark));
        }
        sheets
    }

    pub(crate) fn of_text(text: &str) -> Self {
        Self::scan(text.lines(), &[])
    }

    fn scan<'t>(texts: impl Iterator<Item = &'t str>, lines: &'a [Line]) -> Self {
        let printed = Vec::with_capacity(lines.iter().map(|line| line.text.len() + 1).sum());
        let mut sheet = Self {
            lines,
            printed,
            ..Self::default()
        };
        for text in texts {
            sheet.line_starts.push(sheet.printed.len());
            sheet.printed.extend(text.chars().chain(['\n']));
        }
        sheet.text = sheet.printed.iter().copied().map(fold).collect();
        let mut tokens = Vec::<Token>::with_capacity(sheet.text.len() / 2);
        for (start, letter) in sheet.text.iter().enumerate() {
            let class = if letter.is_ascii_digit() {
                Class::Digits
            } else if letter.is_alphabetic() {
                Class::Letters
            } else {
                Class::Mark(*letter)
            };
            match tokens.last_mut() {
                Some(last) if last.class == class && !matches!(class, Class::Mark(_)) => {
                    last.end += 1
                }
                _ => tokens.push(Token {
                    class,
                    start,
                    end: start + 1,
                }),
            }
        }
        sheet.dates = dates::scan(&sheet, &tokens);
        sheet.amounts = amounts::scan(&sheet, &tokens);
        sheet
    }

    /// The date that the whole text is, if it can be read in one way.
    pub(crate) fn only_date(&self) -> Option<Date> {
        let [only] = self.dates.as_slice() else {
            return None;
        };
        let is_rest_words = self
            .text
            .iter()
            .enumerate()
            .all(|(at, letter)| only.span.contains(&at) || !letter.is_ascii_digit());
        (is_rest_words && only.other.is_none()).then_some(only.date)
    }

    /// Beyond either end, a newline.
    fn at(&self, index: usize) -> char {
        self.text.get(index).copied().unwrap_or('\n')
    }

    fn before(&self, index: usize, back: usize) -> char {
        index.checked_sub(back).map_or('\n', |index| self.at(index))
    }

    pub(crate) fn folded(&self, span: Span) -> &[char] {
        self.text.get(span).unwrap_or_default()
    }

    pub(crate) fn printed(&self, span: Span) -> String {
        self.printed
            .get(span)
            .into_iter()
            .flatten()
            .map(|letter| if letter.is_whitespace() { ' ' } else { *letter })
            .collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    /// The rank of the line that holds this character.
    pub(crate) fn row(&self, index: usize) -> usize {
        self.line_starts
            .partition_point(|start| *start <= index)
            .saturating_sub(1)
    }

    pub(crate) fn line(&self, row: usize) -> Option<&Line> {
        self.lines.get(row)
    }

    pub(crate) fn row_span(&self, row: usize) -> Span {
        let start = |row: usize| self.line_starts.get(row).copied().unwrap_or(self.len());
        start(row)..start(row + 1).saturating_sub(1).max(start(row))
    }

    pub(crate) fn cells(&self, row: usize) -> impl Iterator<Item = Span> {
        let line = self.row_span(row);
        self.folded(line.clone())
            .split(|letter| *letter == '\t')
            .scan(line.start, |start, cell| {
                let span = *start..*start + cell.len();
                *start = span.end + 1;
                Some(span)
            })
    }

    pub(crate) fn placed_cells(&self, row: usize) -> &[Cell] {
        let of_row = |row| {
            let (line, start) = (self.line(row), self.row_span(row).start);
            let place = |span: &Span| {
                line.map(|line| line.extent(span.start - start..span.end - start))
                    .unwrap_or_default()
            };
            self.cells(row)
                .map(|span| Cell {
                    place: place(&span),
                    has_words: self.has_words(&span),
                    span,
                })
                .collect()
        };
        self.placed
            .get_or_init(|| (0..self.line_starts.len()).map(of_row).collect())
            .get(row)
            .map_or(&[], Vec::as_slice)
    }

    /// Whether it has letters that are not part of an amount or a date.
    pub(crate) fn has_words(&self, span: &Span) -> bool {
        let letters = self.folded(span.clone());
        let mut words = letters
            .split(|letter| !letter.is_alphabetic())
            .filter(|word| word.len() > 1);
        words.any(|word| word.len() > 5 || currency::named(word).is_none())
            && self
                .value_at(span.start)
                .is_none_or(|value| value.end + 1 < span.end)
    }

    /// The start of the cell that holds this character, if it is near.
    pub(crate) fn cell_start(&self, index: usize) -> usize {
        let nearest = index.saturating_sub(200);
        (nearest..index)
            .rev()
            .find(|at| matches!(self.at(*at), '\t' | '\n'))
            .map_or(nearest, |at| at + 1)
    }

    /// Where a span is, as its first line is read.
    pub(crate) fn extent(&self, span: &Span) -> Bounds {
        self.on_line(span, Line::extent).next().unwrap_or_default()
    }

    /// Where a span is on the page, over all its lines.
    pub(crate) fn bounds(&self, span: &Span) -> Bounds {
        let all = self.on_line(span, Line::bounds);
        all.reduce(|a, b| {
            [
                a[0].min(b[0]),
                a[1].min(b[1]),
                a[2].max(b[2]),
                a[3].max(b[3]),
            ]
        })
        .unwrap_or_default()
    }

    fn on_line(
        &self,
        span: &Span,
        place: fn(&Line, Span) -> Bounds,
    ) -> impl Iterator<Item = Bounds> {
        (self.row(span.start)..=self.row(span.end.saturating_sub(1))).filter_map(move |row| {
            let start = self.row_span(row).start;
            Some(place(
                self.line(row)?,
                span.start.saturating_sub(start)..span.end - start,
            ))
        })
    }

    /// The span with some of its line around it.
    pub(crate) fn quote(&self, span: &Span) -> String {
        let (first, last) = (
            self.row_span(self.row(span.start)),
            self.row_span(self.row(span.end)),
        );
        let start = (first.start.max(span.start.saturating_sub(50))..span.start)
            .find(|at| self.before(*at, 1).is_whitespace());
        let end = (span.end..=last.end.min(span.end + 20))
            .rev()
            .find(|at| self.at(*at).is_whitespace());
        self.printed(start.unwrap_or(span.start)..end.unwrap_or(span.end))
    }

    /// The amount or date that covers this character.
    pub(crate) fn value_at(&self, index: usize) -> Option<&Span> {
        self.date_at(index)
            .or_else(|| self.amount_at(index).map(|amount| &amount.span))
    }

    /// Whether the date at this place can be read in two ways.
    pub(crate) fn is_order_open(&self, span: &Span) -> bool {
        let date = self.dates.get(
            self.dates
                .partition_point(|date| date.span.end <= span.start),
        );
        date.is_some_and(|date| date.span == *span && date.other.is_some())
    }

    fn date_at(&self, index: usize) -> Option<&Span> {
        let date = self
            .dates
            .get(self.dates.partition_point(|date| date.span.end <= index));
        date.filter(|date| !date.is_compact)
            .map(|date| &date.span)
            .filter(|span| span.contains(&index))
    }

    fn amount_at(&self, index: usize) -> Option<&PrintedAmount> {
        let amount = self.amounts.get(
            self.amounts
                .partition_point(|amount| amount.span.end <= index),
        );
        amount.filter(|amount| amount.is_money && amount.span.contains(&index))
    }

    /// Whether a word goes on to the left, as it does from `0042` in `FA-0042`.
    fn is_joined_left(&self, start: usize) -> bool {
        match self.before(start, 1) {
            '-' | '/' | '_' => self.before(start, 2).is_alphanumeric(),
            '.' | ',' | ':' | '\'' => {
                self.before(start, 2).is_ascii_digit() && self.at(start).is_ascii_digit()
            }
            other => other.is_alphanumeric() || other == char::REPLACEMENT_CHARACTER,
        }
    }

    fn is_joined_right(&self, end: usize) -> bool {
        match self.at(end) {
            '-' | '/' | '_' => self.at(end + 1).is_alphanumeric(),
            '.' | ',' | ':' | '\'' => {
                self.at(end + 1).is_ascii_digit() && self.before(end, 1).is_ascii_digit()
            }
            other => other.is_alphanumeric() || other == char::REPLACEMENT_CHARACTER,
        }
    }
}
