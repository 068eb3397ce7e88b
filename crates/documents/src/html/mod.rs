//! A web page, laid out just enough that a table's cells stand beside and under each other.

mod style;

use scraper::{ElementRef, Html};

use crate::{
    Document, DocumentError, Format, Hidden, Page,
    layout::{self, COLUMN, LEADING, ROW, Word},
};
use style::{Look, Sheet};

const MOST_DEPTH: usize = 200;
const MOST_TAGS: usize = 200_000;
const TOO_DEEP: DocumentError = DocumentError::Limit("HTML may be nested 200 deep");
/// So wide that no cell runs into the next, even in a table within tables.
const PAGE_WIDTH: f32 = 500_000.0;
const UNSHOWN: &str = "head script style template noscript title iframe object";
const BLOCKS: &str = "address article aside blockquote caption center dl dt div fieldset figure footer form h1 h2 h3 h4 h5 h6 \
    header hr li main nav ol p pre section table ul";
/// Elements that may nest, and whose end tag may not be left out.
const CONTAINERS: &str = "div span table address article aside blockquote center details dialog dl fieldset figure footer \
    header main menu nav ol pre section ul";

/// `start` is in lower case.
pub(crate) fn is_html(start: &str) -> bool {
    let tags = [
        "<!doctype html",
        "<html",
        "<body",
        "<table",
        "<div",
        "<p>",
        "<p ",
        "<br",
        "<span",
        "<h1",
        "<style",
    ];
    tags.iter().any(|tag| start.contains(tag))
}

pub(crate) fn read(markup: &str) -> Result<Document, DocumentError> {
    if markup.matches('<').count() > MOST_TAGS || unclosed(markup) > 10 * MOST_DEPTH {
        return Err(DocumentError::Limit(
            "HTML may have 200,000 tags, nested 200 deep",
        ));
    }
    let page = Html::parse_document(markup);
    let sheet = Sheet::of(&page).ok_or(DocumentError::Limit(
        "the page has too many style rules for its size",
    ))?;
    let mut flow = Flow {
        sheet,
        words: Vec::new(),
        hidden: Vec::new(),
        x: 0.0,
        row: 0,
        is_after_space: false,
    };
    flow.element(page.root_element(), Look::PLAIN, (0.0, PAGE_WIDTH), 0)?;
    let mut document = Document::new(
        Format::Html,
        vec![Page::of_lines(layout::lines(flow.words))],
    );
    document.hidden = flow.hidden;
    Ok(document)
}

/// About how deep it is, found without the parser, whose time grows with the square of the depth.
fn unclosed(markup: &str) -> usize {
    let is_container = |tag: &str| {
        let name = tag
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        CONTAINERS
            .split(' ')
            .any(|container| container.eq_ignore_ascii_case(name))
    };
    let step = |open: &mut usize, tag: &str| {
        *open = match tag.strip_prefix('/') {
            Some(closing) => open.saturating_sub(is_container(closing).into()),
            None => *open + usize::from(is_container(tag)),
        };
        Some(*open)
    };
    markup.split('<').skip(1).scan(0, step).max().unwrap_or(0)
}

/// The left edge and the width of what is being filled.
type Frame = (f32, f32);

struct Flow {
    sheet: Sheet,
    words: Vec<Word>,
    hidden: Vec<Hidden>,
    x: f32,
    row: usize,
    is_after_space: bool,
}

impl Flow {
    fn element(
        &mut self,
        element: ElementRef,
        look: Look,
        frame: Frame,
        depth: usize,
    ) -> Result<(), DocumentError> {
        let name = element.value().name();
        let is_in = |list: &str| list.split(' ').any(|listed| listed == name);
        if depth > MOST_DEPTH {
            return Err(TOO_DEEP);
        } else if is_in(UNSHOWN) {
            return Ok(());
        }
        let look = look.within(element, &self.sheet);
        let is_block = is_in(BLOCKS) && look.why_hidden().is_none() || name == "br";
        if is_block {
            self.new_line(frame);
        }
        let columns = if name == "tr" {
            Some(usize::MAX)
        } else {
            look.columns.filter(|_| {
                element.children().all(|child| {
                    child
                        .value()
                        .as_text()
                        .is_none_or(|text| text.trim().is_empty())
                })
            })
        };
        if let Some(columns) = columns {
            let cells = Vec::from_iter(element.child_elements());
            return cells
                .chunks(columns)
                .try_for_each(|row| self.cells(row, look, frame, depth));
        }
        let mut follows_element = false;
        for child in element.children() {
            if let Some(inner) = ElementRef::wrap(child) {
                let (last, text) = (
                    self.words
                        .last()
                        .and_then(|word| word.text.chars().next_back()),
                    inner.text().next().unwrap_or_default(),
                );
                let are_figures = last.is_some_and(|last| last.is_ascii_digit())
                    && text.starts_with(|c: char| c.is_ascii_digit());
                match inner.value().name() {
                    // Small raised cents, as on a price tag.
                    "sup" if are_figures && text.len() == 2 => self.text(",", look, None),
                    // Styles that are not read here may set two elements far apart.
                    name if name == "dd" || are_figures && (follows_element || name == "sup") => {
                        self.x += 3.0 * COLUMN
                    }
                    _ => {
                        self.is_after_space |=
                            follows_element && last.is_some_and(char::is_alphabetic)
                    }
                }
                let is_folded = name == "details"
                    && element.attr("open").is_none()
                    && inner.value().name() != "summary";
                self.element(inner, look.folded(is_folded), frame, depth + 1)?;
            } else if let Some(text) = child.value().as_text() {
                self.text(
                    text,
                    look.folded(name == "details" && element.attr("open").is_none()),
                    (name == "pre").then_some(frame),
                );
            }
            follows_element = child.value().is_element();
        }
        if is_block && name != "dt" || name == "dd" {
            self.new_line(frame);
        }
        Ok(())
    }

    fn cells(
        &mut self,
        row: &[ElementRef],
        look: Look,
        (left, width): Frame,
        depth: usize,
    ) -> Result<(), DocumentError> {
        let span = |cell: &ElementRef| {
            cell.attr("colspan")
                .and_then(|span| span.trim().parse::<u8>().ok())
                .map_or(1.0, f32::from)
        };
        self.new_line((left, width));
        let (column, top) = (width / row.iter().map(span).sum::<f32>().max(1.0), self.row);
        let (mut x, mut bottom) = (left, top);
        for &cell in row {
            let frame = (x, column * span(&cell));
            (self.x, self.row) = (x, top);
            self.element(cell, look, frame, depth + 1)?;
            self.new_line(frame);
            (x, bottom) = (x + frame.1, bottom.max(self.row));
        }
        (self.x, self.row) = (left, bottom);
        Ok(())
    }

    fn new_line(&mut self, (left, _): Frame) {
        self.row += usize::from(self.x > left);
        self.x = left;
    }

    /// Preformatted text comes with its frame, and keeps its lines and spaces.
    fn text(&mut self, text: &str, look: Look, preformatted: Option<Frame>) {
        if let Some(reason) = look.why_hidden() {
            let text = Vec::from_iter(text.split_whitespace()).join(" ");
            self.hidden
                .extend(text.contains(char::is_alphanumeric).then_some(Hidden {
                    text,
                    reason,
                    place: None,
                }));
            return;
        }
        for piece in text.split_inclusive(char::is_whitespace) {
            let (word, top) = (piece.trim_end(), self.row as f32 * LEADING);
            if !word.is_empty() {
                let left = self.x + if self.is_after_space { COLUMN } else { 0.0 };
                self.x = left + word.chars().count() as f32 * COLUMN;
                self.words.push(Word {
                    text: word.to_owned(),
                    bounds: [left, top, self.x, top + ROW],
                    ..Word::default()
                });
            }
            match preformatted {
                Some(frame) if piece.ends_with('\n') => self.new_line(frame),
                Some(_) if word.is_empty() => self.x += COLUMN,
                _ => {}
            }
            self.is_after_space = word.len() < piece.len();
        }
    }
}
