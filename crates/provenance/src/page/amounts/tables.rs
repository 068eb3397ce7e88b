//! Scales the figures that a heading such as `in thousands` stands over.

use gate_documents::Format;
use gate_values::{Amount, WordList};

use super::{
    PrintedAmount,
    headings::{self, Heading},
    scales,
};
use crate::page::{PageText, Rect, Span};

static UNSCALED: WordList =
    WordList::new(include_str!("../../../data/scale-headings/unscaled.txt"));

/// A cell with more words is a sentence.
const LONGEST_LABEL: usize = 11;
const MOST_COLUMNS: usize = 50;

/// What a heading makes of one figure.
#[derive(Debug, Clone)]
pub(crate) struct Scaling {
    /// As it is printed.
    pub heading: String,
    pub currency: Option<&'static str>,
    pub power: u32,
    /// Whether the figure is surely one of the heading's. One in a sentence may not be.
    pub is_sure: bool,
}

impl Scaling {
    fn of(page: &PageText, heading: &Heading) -> Self {
        Self {
            heading: page.printed(heading.span.clone()),
            currency: heading.currency,
            power: heading.power,
            is_sure: true,
        }
    }

    pub(crate) fn apply(&self, figure: Amount) -> Amount {
        scales::times_ten_to(self.power, figure)
    }
}

enum Column {
    Plain,
    Scaled(Scaling),
    /// As under `Note` or `%`.
    Unscaled,
}

/// The headings that are in force, as the lines are read from the top.
#[derive(Default)]
struct Scope {
    table: Option<Scaling>,
    /// Whether `table` is for the whole document, as in `All amounts are in thousands`.
    is_general: bool,
    columns: Vec<(Rect, Column)>,
    has_rows: bool,
    /// Whether the last line with no figures was one such as `Earnings per share:`.
    is_per_share: bool,
}

pub(in crate::page) fn scale(pages: &mut [PageText], format: Format) {
    let mut scope = Scope::default();
    for page in pages {
        if scope.table.is_some() || !page.headings.is_empty() {
            scale_page(page, &mut scope);
        }

        // A table may run on to the next page, and never to the next sheet.
        scope.columns.clear();
        if !scope.is_general {
            let runs_on = |table: &Scaling| table.is_sure && format == Format::Pdf;
            scope.table = scope.table.take().filter(runs_on);
            scope.end_table();
        }
    }
}

fn scale_page(page: &mut PageText, scope: &mut Scope) {
    let mut scalings = Vec::new();
    for row in 0..=page.row(page.len()) {
        let line = page.row_span(row);
        let passed = |index| page.headings.partition_point(|own| own.span.start < index);
        let headings = page
            .headings
            .get(passed(line.start)..passed(line.end))
            .unwrap_or_default();
        let figures = page.amounts_in(&line);
        scalings.extend(scope.read_line(page, row, headings, figures));
    }

    // A heading with nothing under it may be a note on the table above.
    if let (Some(table), [], [_, ..]) =
        (&scope.table, scalings.as_slice(), page.headings.as_slice())
    {
        let unsure = Scaling {
            is_sure: false,
            ..table.clone()
        };
        let figures = page
            .amounts
            .iter()
            .filter(|own| !own.is_scaled() && page.fills_cell(&own.span));
        scalings.extend(figures.map(|own| (own.span.start, unsure.clone())));
    }

    for (start, scaling) in scalings {
        let index = page.amounts.partition_point(|own| own.span.start < start);
        if let Some(figure) = page.amounts.get_mut(index) {
            figure.scale_by(scaling);
        }
    }
}

impl Scope {
    /// Where each figure of the line starts that a heading bears on, with its scaling.
    fn read_line(
        &mut self,
        page: &PageText,
        row: usize,
        headings: &[Heading],
        figures: &[PrintedAmount],
    ) -> Vec<(usize, Scaling)> {
        let cells = Vec::from_iter(page.cells(row).take(MOST_COLUMNS));
        let label = cells.first().cloned().unwrap_or_default();
        let words = page.folded(label.clone()).split(|c| !c.is_alphabetic());
        let is_sentence = words.filter(|word| word.len() > 1).count() > LONGEST_LABEL;

        let mut figures = scalable(headings, figures);
        let is_in_table = |figure: &PrintedAmount| {
            page.fills_cell(&figure.span) || !is_sentence && ends_label(page, figure)
        };
        let is_year = |figure: &PrintedAmount| headings::is_year(page, figure.span.start);
        let has_values = figures.iter().any(|own| is_in_table(own) && !is_year(own));
        if !has_values && are_years(page, &figures) {
            figures.retain(|own| own.is_money || !is_year(own));
        }

        let is_row = figures.iter().any(|own| is_in_table(own));
        if !is_row && !figures.iter().any(|own| has_prefix(page, headings, own)) {
            self.read_header(page, row, &cells, headings);
            self.is_per_share = headings.is_empty() && is_unscaled(page, &label);
            if is_sentence && headings.is_empty() && self.has_rows {
                self.end_table();
            }
        }
        self.has_rows |= is_row;

        let is_exempt = is_unscaled(page, &label);
        let mut scalings = Vec::new();
        for figure in figures {
            // As in `Revenue (€m)  12  14` and `Revenue  12  M€`.
            let passed = headings.partition_point(|own| own.span.end <= figure.span.start);
            let own = headings.get(passed.saturating_sub(1));
            let scaling = match own {
                Some(heading) => Some(Scaling::of(page, heading)),
                None if is_exempt && !is_sentence || self.is_per_share && figure.has_cents => None,
                None => self.over(page, figure),
            };

            let is_sure = is_in_table(figure) || has_prefix(page, headings, figure);
            if let Some(mut scaling) = scaling
                && (is_sure || figure.is_money || figure.open_mark().is_some())
            {
                scaling.is_sure &= is_sure;
                scalings.push((figure.span.start, scaling));
            }
        }
        scalings
    }

    /// A heading in a line's first cell, or after a label such as `Unit`, is the whole table's. Any
    /// other is its column's.
    fn read_header(&mut self, page: &PageText, row: usize, cells: &[Span], headings: &[Heading]) {
        let heading_in = |cell: &Span| headings.iter().find(|own| cell.contains(&own.span.start));
        let label = cells.first().cloned().unwrap_or_default();
        let heads_figures = cells.len() > 1 && {
            let next = page.cells(row + 1).next().unwrap_or_default();
            !page.has_words(&next) && !headings::is_year(page, next.start)
        };
        let is_declared = cells.len() == 2 && headings::is_lead(&page.word_ending(label.end).0);
        let of_table = match heading_in(&label) {
            _ if is_declared => headings.first(),
            heading => heading.filter(|_| !heads_figures),
        };

        if let Some(heading) = of_table {
            let mut words = page.folded(label.clone()).split(|c| !c.is_alphabetic());
            *self = Self {
                table: Some(Scaling::of(page, heading)),
                is_general: words.any(|word| {
                    matches!(
                        String::from_iter(word).as_str(),
                        "all" | "alle" | "tous" | "unless"
                    )
                }),
                ..Self::default()
            };
        }

        // A header may take several lines. One that follows rows starts another table.
        let is_header = !headings.is_empty() || self.columns.is_empty() || self.has_rows;
        if cells.len() > 1 && !is_declared && is_header {
            let column = |cell: &Span| match heading_in(cell) {
                Some(heading) => Column::Scaled(Scaling::of(page, heading)),
                None if is_unscaled(page, cell) => Column::Unscaled,
                None => Column::Plain,
            };
            let columns =
                Vec::from_iter(cells.iter().map(|cell| (page.extent(cell), column(cell))));
            let is_record = page.line(row).is_some_and(|line| line.row.is_some())
                && self.has_rows
                && headings.is_empty();
            if !is_record {
                self.columns = columns;
                self.has_rows = false;
            }
        }
    }

    fn over(&self, page: &PageText, figure: &PrintedAmount) -> Option<Scaling> {
        let own = page.extent(&figure.span);
        let columns = self.columns.iter();
        let nearest =
            columns.max_by(|(a, _), (b, _)| a.shared_width(&own).total_cmp(&b.shared_width(&own)));
        match nearest {
            Some((_, Column::Scaled(scaling))) => Some(scaling.clone()),
            Some((head, Column::Unscaled)) if head.is_aligned_with(&own) => None,
            _ => self.table.clone(),
        }
    }

    /// What follows may be another table, with no scale.
    fn end_table(&mut self) {
        self.columns.clear();
        if let Some(table) = &mut self.table {
            table.is_sure = self.is_general;
        }
    }
}

/// Those that have no scale of their own, and are no part of a heading such as `$000`.
fn scalable<'f>(headings: &[Heading], figures: &'f [PrintedAmount]) -> Vec<&'f PrintedAmount> {
    let is_in_heading = |figure: &PrintedAmount| {
        let passed = headings.partition_point(|own| own.span.end <= figure.span.start);
        let next = headings.get(passed);
        next.is_some_and(|own| own.span.start < figure.span.end)
    };
    let plain = figures.iter().filter(|own| !own.is_scaled());
    plain.filter(|own| !is_in_heading(own)).collect()
}

/// As the 450 of `TEUR 450` has.
fn has_prefix(page: &PageText, headings: &[Heading], figure: &PrintedAmount) -> bool {
    let start = figure.span.start;
    page.before(start, 1) == ' '
        && headings
            .binary_search_by_key(&start, |own| own.span.end + 1)
            .is_ok()
}

/// The figures of `Revenue 1,234 1,100` do. Those of `It was $1,234.` and `December 31,` do not.
fn ends_label(page: &PageText, figure: &PrintedAmount) -> bool {
    let rest = page.following(figure.span.end, 80).iter();
    let rest = Vec::from_iter(rest.take_while(|c| !matches!(c, '\t' | '\n')));
    let is_in_label = page.at(figure.span.end + rest.len()) == '\t'
        && !figure.is_money
        && figure.open_mark().is_none();
    !is_in_label
        && !rest.iter().any(|c| c.is_alphabetic())
        && !matches!(rest.last(), Some('.' | ',' | ':' | ';'))
}

/// `2025  2024` head two columns. `2010  1960` are amounts.
fn are_years(page: &PageText, figures: &[&PrintedAmount]) -> bool {
    let years = figures
        .iter()
        .filter(|own| headings::is_year(page, own.span.start));
    let years = Vec::from_iter(years.map(|own| &own.amount));
    years.windows(2).all(|two| match two {
        [a, b] => ((*a).clone() - b).abs() <= Amount::from_cents(500),
        _ => true,
    })
}

/// A phrase such as `per share` counts anywhere in a label, and a word only at its end: `Notes
/// payable` and `Staff costs` are sums.
fn is_unscaled(page: &PageText, label: &Span) -> bool {
    let text = String::from_iter(page.folded(label.clone()).iter().take(200));
    let words = text.trim_end_matches(|c: char| !c.is_alphabetic() && c != '%');
    UNSCALED
        .iter()
        .any(|entry| match words.strip_suffix(entry) {
            Some(before) => !before.ends_with(char::is_alphabetic) && !before.ends_with(['-', '/']),
            None => entry.contains(' ') && words.contains(entry),
        })
}
