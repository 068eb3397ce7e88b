//! Finds a text that runs from one page on to the next, past the footer and the header.

use super::{PageText, Place, Span};
use crate::value::Kind;

/// How many lines a header or a footer may have.
const MOST_MARGIN_LINES: usize = 3;
/// How many lines of each page a text may take.
const MOST_LINES: usize = 30;

/// The last lines of a page's body and the first of the next one's, as one text.
#[derive(Debug)]
pub(super) struct PageEnd {
    text: PageText<'static>,
    /// Where they are on the first page.
    last_lines: Span,
    /// Where they are on the second.
    first_lines: Span,
}

/// For each match, its part on the first page, then its part on the second.
pub(crate) fn find_across_pages(pages: &[PageText], wanted: &[char]) -> Vec<Place> {
    let mut places = Vec::new();
    for (index, (page, next)) in pages.iter().zip(pages.iter().skip(1)).enumerate() {
        let end = page
            .page_end
            .get_or_init(|| Box::new(PageEnd::of(pages, index, page, next)));
        let border = end.last_lines.len();

        for span in end.text.find(Kind::Text, wanted) {
            if span.start < border && border < span.end {
                let first = end.last_lines.start + span.start..end.last_lines.end - 1;
                let second = end.first_lines.start..end.first_lines.start + span.end - border;
                places.push(Place::new(index, &first));
                places.push(Place::new(index + 1, &second));
            }
        }
    }
    places
}

impl PageEnd {
    fn of(pages: &[PageText], index: usize, page: &PageText, next: &PageText) -> Self {
        let rows = page.line_starts.len();
        let from_bottom = (0..rows).rev().take(MOST_MARGIN_LINES);
        let footer = from_bottom.take_while(|row| is_margin(pages, index, *row));
        let end = rows - footer.count();
        let last_lines = rows_span(page, end.saturating_sub(MOST_LINES)..end);

        let from_top = 0..MOST_MARGIN_LINES;
        let start = from_top
            .take_while(|row| is_margin(pages, index + 1, *row))
            .count();
        let first_lines = rows_span(next, start..start + MOST_LINES);

        let mut text = String::new();
        text.extend(page.printed.get(last_lines.clone()).unwrap_or_default());
        text.extend(next.printed.get(first_lines.clone()).unwrap_or_default());
        Self {
            text: PageText::of_text(&text),
            last_lines,
            first_lines,
        }
    }
}

/// With the last newline.
fn rows_span(page: &PageText, rows: Span) -> Span {
    page.row_span(rows.start).start..page.row_span(rows.end).start
}

/// Whether a line is the page's number, or is repeated in a margin of a page near it.
fn is_margin(pages: &[PageText], index: usize, row: usize) -> bool {
    let Some(own) = pages
        .get(index)
        .map(|page| without_number(page, index, row))
    else {
        return false;
    };
    if matches!(own.trim_matches(['-', ' ']), "#" | "page #") || own.starts_with("page # of ") {
        return true;
    }

    // Left and right pages may have margins of their own.
    let mut near = pages
        .iter()
        .enumerate()
        .take(index + 3)
        .skip(index.saturating_sub(2));
    near.any(|(other, page)| {
        let rows = page.line_starts.len();
        let top = 0..MOST_MARGIN_LINES.min(rows);
        let mut margins = top.chain(rows.saturating_sub(MOST_MARGIN_LINES)..rows);
        other != index && margins.any(|row| without_number(page, other, row) == own)
    })
}

/// On the second page, `Lease, 2 of 2` gives `lease, # of 2`.
fn without_number(page: &PageText, index: usize, row: usize) -> String {
    let line = page.folded(page.row_span(row));
    let runs = line.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let mut runs = Vec::from_iter(runs.map(String::from_iter));

    let number = (index + 1).to_string();
    if let Some(run) = runs.iter_mut().find(|run| **run == number) {
        *run = "#".to_owned();
    }
    runs.concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::folded;

    #[test]
    fn a_text_passes_over_margins_and_nothing_else() {
        let pages = [
            "Lease of Elm Farm\nThe tenant shall keep the\nPage 1 of 2",
            "Lease of Elm Farm\ngarden in good\ncondition.\nPage 2 of 2",
        ];
        let pages = pages.map(PageText::of_text);

        let places = find_across_pages(&pages, &folded("keep the garden"));
        let parts = places
            .iter()
            .map(|place| pages[place.page].printed(place.span.clone()));
        assert_eq!(Vec::from_iter(parts), ["keep the", "garden"]);
        assert_eq!(find_across_pages(&pages, &folded("keep the condition")), []);
    }
}
