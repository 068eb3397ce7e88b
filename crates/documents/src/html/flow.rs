//! Lays a page out just enough that a table's cells stand beside and under each other.

use gate_values::WordList;
use scraper::ElementRef;

use super::{MOST_DEPTH, style::Style, stylesheet::Stylesheet};
use crate::{
    DocumentError, Hidden,
    layout::{CHARACTER_HEIGHT, CHARACTER_WIDTH, LINE_PITCH},
    line::Word,
};

/// So wide that no cell runs into the next, even in a table within tables.
const PAGE: Frame = Frame {
    left: 0.0,
    width: 500_000.0,
};

static UNRENDERED: WordList = WordList::new(include_str!("../../data/html-unrendered.txt"));
static BLOCKS: WordList = WordList::new(include_str!("../../data/html-blocks.txt"));

/// The words that a person sees, with their places, and the text that they do not.
pub(super) fn lay_out(
    root: ElementRef,
    stylesheet: &Stylesheet,
) -> Result<(Vec<Word>, Vec<Hidden>), DocumentError> {
    let mut flow = Flow {
        stylesheet,
        words: Vec::new(),
        hidden: Vec::new(),
        x: 0.0,
        row: 0,
        is_after_space: false,
    };
    flow.element(root, Style::INITIAL, PAGE, 0)?;
    Ok((flow.words, flow.hidden))
}

/// The page or the cell that is being filled.
#[derive(Clone, Copy)]
struct Frame {
    left: f32,
    width: f32,
}

struct Flow<'a> {
    stylesheet: &'a Stylesheet,
    words: Vec<Word>,
    hidden: Vec<Hidden>,
    /// Where the next word goes.
    x: f32,
    row: usize,
    is_after_space: bool,
}

impl Flow<'_> {
    fn element(
        &mut self,
        element: ElementRef,
        inherited: Style,
        frame: Frame,
        depth: usize,
    ) -> Result<(), DocumentError> {
        if depth > MOST_DEPTH {
            return Err(DocumentError::Limit("HTML may be nested 200 deep"));
        }
        let name = element.value().name();
        if UNRENDERED.contains(name) {
            return Ok(());
        }

        let style = inherited.for_child(element, self.stylesheet);
        let is_block = name == "br" || BLOCKS.contains(name) && style.why_hidden().is_none();
        if is_block {
            self.new_line(frame);
        }

        if let Some(columns) = cells_per_row(element, style) {
            let cells = Vec::from_iter(element.child_elements());
            for row in cells.chunks(columns) {
                self.cells(row, style, frame, depth)?;
            }
            return Ok(());
        }

        self.children(element, style, frame, depth)?;
        // A term and its definition share a line, as a label and its value do.
        if is_block && name != "dt" || name == "dd" {
            self.new_line(frame);
        }
        Ok(())
    }

    fn children(
        &mut self,
        parent: ElementRef,
        style: Style,
        frame: Frame,
        depth: usize,
    ) -> Result<(), DocumentError> {
        let name = parent.value().name();
        let preformatted = (name == "pre").then_some(frame);
        let is_collapsed = name == "details" && parent.attr("open").is_none();
        let content_style = if is_collapsed {
            style.collapsed()
        } else {
            style
        };

        let mut follows_element = false;
        for child in parent.children() {
            if let Some(element) = ElementRef::wrap(child) {
                self.separate(element, follows_element, style);
                let is_summary = element.value().name() == "summary";
                let inherited = if is_summary { style } else { content_style };
                self.element(element, inherited, frame, depth + 1)?;
            } else if let Some(text) = child.value().as_text() {
                self.text(text, content_style, preformatted);
            }
            follows_element = child.value().is_element();
        }
        Ok(())
    }

    /// Parts an inline element from the text before it, since styles that are not read here may set
    /// the two far apart. `<b>3</b><b>120</b>` gives two cells, and `<b>Total</b><b>9</b>` two
    /// words; `1<b>20</b>` stays `120`, and `12<sup>50</sup>` gives `12,50`.
    fn separate(&mut self, next: ElementRef, follows_element: bool, style: Style) {
        let name = next.value().name();
        let text = next.text().next().unwrap_or_default();
        let last = self.words.last().and_then(|word| word.text.chars().last());
        let digits_meet = last.is_some_and(|last| last.is_ascii_digit())
            && text.starts_with(|c: char| c.is_ascii_digit());

        if digits_meet && name == "sup" && text.len() == 2 {
            self.text(",", style, None);
        } else if name == "dd" || digits_meet && (follows_element || name == "sup") {
            self.x += 3.0 * CHARACTER_WIDTH;
        } else if follows_element && last.is_some_and(char::is_alphabetic) {
            self.is_after_space = true;
        }
    }

    /// One row. Its cells share the frame's width by their `colspan`.
    fn cells(
        &mut self,
        row: &[ElementRef],
        style: Style,
        frame: Frame,
        depth: usize,
    ) -> Result<(), DocumentError> {
        self.new_line(frame);
        let column_width = frame.width / row.iter().map(colspan).sum::<f32>().max(1.0);
        let top = self.row;

        let mut left = frame.left;
        let mut bottom = top;
        for cell in row {
            let cell_frame = Frame {
                left,
                width: column_width * colspan(cell),
            };
            self.x = left;
            self.row = top;
            self.element(*cell, style, cell_frame, depth + 1)?;
            self.new_line(cell_frame);

            left += cell_frame.width;
            bottom = bottom.max(self.row);
        }

        self.x = frame.left;
        self.row = bottom;
        Ok(())
    }

    /// Ends the line, if it holds anything.
    fn new_line(&mut self, frame: Frame) {
        if self.x > frame.left {
            self.row += 1;
        }
        self.x = frame.left;
    }

    /// Preformatted text comes with its frame, and keeps its lines and spaces.
    fn text(&mut self, text: &str, style: Style, preformatted: Option<Frame>) {
        if let Some(reason) = style.why_hidden() {
            if text.contains(char::is_alphanumeric) {
                self.hidden.push(Hidden {
                    text: crate::single_spaced(text),
                    reason,
                    place: None,
                });
            }
            return;
        }

        for piece in text.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            if !word.is_empty() {
                self.word(word);
            }
            match preformatted {
                Some(frame) if piece.ends_with('\n') => self.new_line(frame),
                Some(_) if word.is_empty() => self.x += CHARACTER_WIDTH,
                _ => {}
            }
            self.is_after_space = word.len() < piece.len();
        }
    }

    fn word(&mut self, word: &str) {
        if self.is_after_space {
            self.x += CHARACTER_WIDTH;
        }
        let left = self.x;
        let top = self.row as f32 * LINE_PITCH;
        self.x += word.chars().count() as f32 * CHARACTER_WIDTH;

        self.words.push(Word {
            text: word.to_owned(),
            bounds: [left, top, self.x, top + CHARACTER_HEIGHT],
            ..Word::default()
        });
    }
}

/// How many children stand in a row, if they are cells: those of a `<tr>`, or of a flex box or a
/// grid that has no text of its own.
fn cells_per_row(element: ElementRef, style: Style) -> Option<usize> {
    if element.value().name() == "tr" {
        return Some(usize::MAX);
    }

    let columns = style.columns?;
    let has_own_text = element
        .children()
        .filter_map(|child| child.value().as_text())
        .any(|text| !text.trim().is_empty());
    (!has_own_text).then_some(columns)
}

fn colspan(cell: &ElementRef) -> f32 {
    let span = cell.attr("colspan").unwrap_or_default();
    span.trim().parse::<u8>().map_or(1.0, f32::from)
}
